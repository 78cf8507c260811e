package datasets

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/box"
)

// HasParts reports whether LoadPart works. It does not for a file that can only be decoded whole, such as a PNG.
func (item Item) HasParts() bool { return item.part != nil }

// LoadPart gives the elements of Load from an index on, in the given shape, and reads little else. Several may run at once.
func (item Item) LoadPart(key uint64, start, shape []int) (*array.Array, error) {
	if item.part == nil {
		return nil, item.named(errors.New("it can only be read whole"))
	}
	inside := len(start) == item.Layout.Rank() && len(shape) == len(start)
	for axis := 0; inside && axis < len(start); axis++ {
		inside = start[axis] >= 0 && shape[axis] > 0 && start[axis]+shape[axis] <= item.Layout.Shape[axis]
	}
	if !inside {
		return nil, fmt.Errorf("%v has no part of %v at %v", item.Layout, shape, start)
	}
	return item.part(key, box.Box{Start: start, Shape: shape})
}

// Chunk is about the shape of the pieces of an item that are decoded whole, however little of one is in a part.
func (item Item) Chunk() []int {
	rank := item.Layout.Rank()
	return slices.Concat(slices.Repeat([]int{1}, rank), item.chunk)[len(item.chunk):]
}

// chunkOf gives the selected elements in a chunk of the stored array, along each axis of the selection.
func (s selection) chunkOf(chunk []int) (selected []int) {
	if len(chunk) != len(s.part) {
		return nil
	}
	axis := -1
	for _, side := range s.layout.Shape {
		if selected = append(selected, 1); side > 1 {
			axis = s.nextAxis(axis)
			selected[len(selected)-1] = max(1, chunk[axis]/s.part[axis].Step)
		}
	}
	return selected
}

// nextAxis is the stored axis of the next side above 1. An index adds and drops only sides of 1, so the others pair up in order.
func (s selection) nextAxis(axis int) int {
	for axis++; s.part[axis].Count == 1; {
		axis++
	}
	return axis
}

// partReader gives a new array with a part of an item.
type partReader func(key uint64, part box.Box) (*array.Array, error)

// then adds a step that takes each element by itself.
func (read partReader) then(step func(*array.Array) (*array.Array, error)) partReader {
	return func(key uint64, b box.Box) (*array.Array, error) {
		a, err := read(key, b)
		if err != nil {
			return nil, err
		}
		return step(a)
	}
}

// withWhole serves any part from a reader that needs all of one axis.
func (read partReader) withWhole(axis, side int) partReader {
	return func(key uint64, b box.Box) (*array.Array, error) {
		wider := b.With(axis, 0, side)
		a, err := read(key, wider)
		if err != nil {
			return nil, err
		}
		return crop(a, wider, b)
	}
}

// crop takes a part out of an array that holds a larger one.
func crop(a *array.Array, held, part box.Box) (*array.Array, error) {
	if slices.Equal(held.Shape, part.Shape) {
		return a, nil
	}
	out, err := array.New(array.Layout{DType: a.DType, Shape: part.Shape})
	if err == nil {
		box.CopyBytes(out.Data, part, a.Data, held, part, a.DType.Size())
	}
	return out, err
}

// parts narrows a selection further for each part. Read learns whether the part ends where the array does.
func (s selection) parts(hasColor bool, read func(s selection, isLast bool) (*array.Array, error)) partReader {
	whole := box.Whole(s.layout.Shape)
	reader := partReader(func(_ uint64, b box.Box) (*array.Array, error) {
		narrow, axis, end := s, -1, slices.Clone(b.Start)
		narrow.part, narrow.layout.Shape = slices.Clone(s.part), b.Shape
		for i, side := range s.layout.Shape {
			if end[i] += b.Shape[i] - 1; side == 1 {
				continue
			}
			axis = s.nextAxis(axis)
			span, skipped := &narrow.part[axis], b.Start[i]
			if slices.Contains(s.reversed, axis) {
				skipped = side - skipped - b.Shape[i]
			}
			span.Start, span.Count = span.Start+skipped*span.Step, b.Shape[i]
		}
		return read(narrow, whole.Offset(end) == s.layout.Len()-1)
	})
	if axis := s.layout.Rank() - 3; hasColor && axis >= 0 {
		return reader.withWhole(axis, s.layout.Shape[axis])
	}
	return reader
}

// recolored is then for a step that takes away the item's axis of colours, from, and gives it the axis to. Either may be -1.
func (item Item) recolored(layout array.Layout, step func(*array.Array, array.Layout) (*array.Array, error), from, to int) Item {
	before := item.Layout.Shape
	return item.then(layout, func(a *array.Array) (*array.Array, error) { return step(a, layout) }, func(read partReader) partReader {
		reader := partReader(func(key uint64, b box.Box) (*array.Array, error) {
			start, shape := slices.Clone(b.Start), slices.Clone(b.Shape)
			if to >= 0 {
				start, shape = slices.Delete(start, to, to+1), slices.Delete(shape, to, to+1)
			}
			if from >= 0 {
				start, shape = slices.Insert(start, from, 0), slices.Insert(shape, from, before[from])
			}
			a, err := read(key, box.Box{Start: start, Shape: shape})
			if err != nil {
				return nil, err
			}
			return step(a, array.Layout{DType: layout.DType, Shape: b.Shape})
		})
		if to >= 0 {
			return reader.withWhole(to, 3)
		}
		return reader
	})
}

// anyPart is the item's reader or, if it has none, one that reads it whole each time.
func (item Item) anyPart() partReader {
	if item.part != nil {
		return item.part
	}
	return func(key uint64, b box.Box) (*array.Array, error) {
		a, err := item.Load(key)
		if err != nil {
			return nil, err
		}
		return crop(a, box.Whole(a.Shape), b)
	}
}

// stackParts reads only the files that a part has.
func stackParts(items []Item) partReader {
	return func(key uint64, b box.Box) (*array.Array, error) {
		out, err := array.New(array.Layout{DType: items[0].Layout.DType, Shape: b.Shape})
		within := box.Box{Start: b.Start[1:], Shape: b.Shape[1:]}
		for i := 0; i < b.Shape[0] && err == nil; i++ {
			var slice *array.Array
			if slice, err = items[b.Start[0]+i].anyPart()(key, within); err == nil {
				copy(out.Data[i*len(slice.Data):], slice.Data)
			}
		}
		return out, err
	}
}

// windowParts is window for parts. The source has the item's shape, after any sides of 1 that tile has added.
func windowParts(before array.Layout, source, origin []int) func(partReader) partReader {
	added := len(source) - before.Rank()
	return func(read partReader) partReader {
		return func(key uint64, b box.Box) (*array.Array, error) {
			// Beyond one period along an axis, the part repeats itself.
			period := box.Box{Start: make([]int, len(source)), Shape: make([]int, len(source))}
			for axis, side := range source {
				period.Start[axis], period.Shape[axis] = b.Start[axis]+origin[axis], min(b.Shape[axis], side)
			}
			for piece, inside := range period.Wrapped(source) {
				if added == 0 && slices.Equal(piece.Shape, b.Shape) { // it needs no copy
					return read(key, inside)
				}
			}
			a, err := array.New(array.Layout{DType: before.DType, Shape: period.Shape})
			if err != nil {
				return nil, err
			}
			for piece, inside := range period.Wrapped(source) {
				part, err := read(key, box.Box{Start: inside.Start[added:], Shape: inside.Shape[added:]})
				if err != nil {
					return nil, err
				}
				box.CopyBytes(a.Data, period, part.Data, piece, piece, a.DType.Size())
			}
			if slices.Equal(period.Shape, b.Shape) {
				return a, nil
			}
			return window(a, array.Layout{DType: a.DType, Shape: b.Shape}, b.Shape, period.Shape, make([]int, len(source)))
		}
	}
}

// normalizedParts reads the whole item for its statistics when the first part is asked for, in pieces of that size.
func normalizedParts(before array.Layout, method string, dtype array.DType) func(partReader) partReader {
	return func(read partReader) partReader {
		var once sync.Once
		var found scaling
		var failure error
		return func(key uint64, b box.Box) (*array.Array, error) {
			once.Do(func() { // files ignore the key, and generators are not normalized
				pieces := box.Whole(before.Shape).Tiles(box.Leading(before.Shape, max(box.Len(b.Shape), blockSize)))
				found = scaleOf(before.DType, method, func(visit func(float64)) {
					for piece := range pieces {
						a, err := read(key, piece)
						if err != nil {
							failure = err
							return
						}
						eachFinite(a, visit)
					}
				})
			})
			if failure != nil {
				return nil, failure
			}
			return read.then(func(a *array.Array) (*array.Array, error) { return found.apply(a, dtype) })(key, b)
		}
	}
}
