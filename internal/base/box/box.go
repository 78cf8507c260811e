// Package box is the arithmetic of rectangular parts of arrays in C order.
package box

import (
	"iter"
	"slices"
)

// Box is Shape indices from Start on, along each axis. Its methods never change the slices.
type Box struct{ Start, Shape []int }

// Whole is all of an array.
func Whole(shape []int) Box { return Box{make([]int, len(shape)), shape} }

// Len is the number of elements in a shape.
func Len(shape []int) int {
	n := 1
	for _, side := range shape {
		n *= side
	}
	return n
}

// With gives the box with another range on one axis.
func (b Box) With(axis, start, side int) Box {
	b = Box{slices.Clone(b.Start), slices.Clone(b.Shape)}
	b.Start[axis], b.Shape[axis] = start, side
	return b
}

// Offset counts the elements of b that come before an index.
func (b Box) Offset(index []int) (offset int) {
	for axis, side := range b.Shape {
		offset = offset*side + index[axis] - b.Start[axis]
	}
	return offset
}

// Tiles cuts the box into parts of a shape, in C order. The last along an axis may be shorter.
func (b Box) Tiles(shape []int) iter.Seq[Box] {
	return func(yield func(Box) bool) {
		counts := Counts(b.Shape, shape)
		for i := range Len(counts) {
			tile := Box{make([]int, len(shape)), make([]int, len(shape))}
			for axis, count := range slices.Backward(counts) {
				skipped := i % count * shape[axis]
				tile.Start[axis], tile.Shape[axis], i = b.Start[axis]+skipped, min(shape[axis], b.Shape[axis]-skipped), i/count
			}
			if !yield(tile) {
				return
			}
		}
	}
}

// Counts gives the number of tiles along each axis.
func Counts(whole, tile []int) []int {
	counts := make([]int, len(whole))
	for axis, side := range whole {
		counts[axis] = (side + tile[axis] - 1) / max(tile[axis], 1)
	}
	return counts
}

// Run is the shape of the longest parts of a box that are consecutive in each of the arrays that hold it.
func Run(shape []int, holders ...[]int) []int {
	run := slices.Repeat([]int{1}, len(shape))
	for axis, side := range slices.Backward(shape) {
		if run[axis] = side; slices.ContainsFunc(holders, func(holder []int) bool { return holder[axis] != side }) {
			break
		}
	}
	return run
}

// Leading is the shape of the longest consecutive parts of an array with at most count elements, and at least one.
func Leading(whole []int, count int) []int {
	shape := make([]int, len(whole))
	for axis, side := range slices.Backward(whole) {
		shape[axis] = max(1, min(side, count))
		count /= side
	}
	return shape
}

// Copy lists the runs of elements that move part from an array that holds the box from to one that holds the box to.
func Copy(to, from, part Box, move func(to, from, count int) error) error {
	shape := Run(part.Shape, to.Shape, from.Shape)
	for run := range part.Tiles(shape) {
		if err := move(to.Offset(run.Start), from.Offset(run.Start), Len(shape)); err != nil {
			return err
		}
	}
	return nil
}

// CopyBytes is Copy between two arrays in memory, whose elements have size bytes.
func CopyBytes(dst []byte, to Box, src []byte, from, part Box, size int) {
	_ = Copy(to, from, part, func(to, from, count int) error { // it cannot fail
		copy(dst[to*size:], src[from*size:][:count*size])
		return nil
	})
}

// Wrapped cuts a box in an endlessly repeated array where the array ends. It gives each piece, and where in the array it lies.
func (b Box) Wrapped(sides []int) iter.Seq2[Box, Box] {
	return func(yield func(piece, inside Box) bool) { b.wrapFrom(0, b, sides, yield) }
}

func (b Box) wrapFrom(axis int, inside Box, sides []int, yield func(piece, inside Box) bool) bool {
	if axis == len(sides) {
		return yield(b, inside)
	}
	for start, end := b.Start[axis], b.Start[axis]+b.Shape[axis]; start < end; {
		first := (start%sides[axis] + sides[axis]) % sides[axis]
		count := min(end-start, sides[axis]-first)
		if !b.With(axis, start, count).wrapFrom(axis+1, inside.With(axis, first, count), sides, yield) {
			return false
		}
		start += count
	}
	return true
}
