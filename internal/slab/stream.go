package slab

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/base/box"
	"github.com/clexp/clexp/internal/execute"
)

// errStopped ends a pass whose slabs are no longer wanted.
var errStopped = errors.New("the pass was stopped")

// oneAhead calls start for each box, and calls what that returns once the next has been started.
func oneAhead(boxes iter.Seq[box.Box], start func(box.Box) func() error) error {
	finish := func() error { return nil }
	for b := range boxes {
		next := start(b)
		if err := finish(); err != nil {
			return err
		}
		finish = next
	}
	return finish()
}

// pass is one reading of some outputs from start to end.
type pass struct {
	outputs []*Source
	cut
	// write, if set, gets each output's parts in order, on another goroutine.
	write func(output int, part *array.Array) error
	// isQuiet keeps it out of the progress.
	isQuiet bool
}

// each makes the slabs, and visits those of the first output. A slab is valid until visit returns.
func (r *Run) each(p pass, visit func(*array.Array) error) (err error) {
	first := p.outputs[0]
	var buffers [2][]*array.Array
	written, writing := make([]int, len(p.outputs)), make(chan error, 1)
	writing <- nil
	defer func() { err = cmp.Or(err, <-writing) }()

	var slab box.Box
	var parts []*array.Array
	var boxes []box.Box
	done, total := 0, box.Len(box.Counts(first.Shape, p.slab))
	begin := func() error {
		own := &buffers[0]
		if p.write != nil {
			own = &buffers[done%2]
		}
		parts, boxes = nil, nil
		for i, s := range p.outputs {
			if len(*own) == i && s.read == nil {
				buffer, err := array.New(array.Layout{DType: s.DType, Shape: partOf(p.outputs, i, box.Whole(p.slab)).Shape})
				if err != nil {
					return err
				}
				*own = append(*own, buffer)
			}
			if boxes, parts = append(boxes, partOf(p.outputs, i, slab)), append(parts, nil); s.read == nil {
				parts[i] = &array.Array{Layout: array.Layout{DType: s.DType, Shape: boxes[i].Shape}, Data: (*own)[i].Data[:s.bytesOf(boxes[i].Shape)]}
			}
		}
		return nil
	}
	end := func() error {
		if p.write != nil {
			if err := <-writing; err != nil {
				writing <- nil
				return err
			}
			due := slices.Clone(parts)
			for i, s := range p.outputs {
				if box.Whole(s.Shape).Offset(boxes[i].Start) == written[i] {
					written[i] += due[i].Len()
				} else {
					due[i] = nil // an earlier slab had the same part of this output
				}
			}
			go func() { writing <- writeAll(p.write, due) }()
		}
		if done++; !p.isQuiet {
			if err := r.progress(done, total); err != nil {
				return err
			}
		}
		return visit(parts[0])
	}
	var next box.Box
	tiles := func(yield func(box.Box) bool) {
		for next = range box.Whole(first.Shape).Tiles(p.slab) {
			for tile := range next.Tiles(p.tile) {
				if !yield(tile) {
					return
				}
			}
		}
	}
	return oneAhead(tiles, func(tile box.Box) func() error {
		get, within := r.start(first, p.tile, tile), next
		return func() error {
			if slab = within; slices.Equal(tile.Start, slab.Start) {
				if err := begin(); err != nil {
					return err
				}
			}
			err := get(func(output int, v *execute.Value, holds box.Box) (err error) {
				switch i := output - first.output; {
				case first.read != nil:
					parts[0], err = v.Host()
				case i >= 0 && i < len(parts):
					err = paste(execute.OnHost(parts[i])[0], boxes[i], v, holds, partOf(p.outputs, i, tile))
				}
				return err
			})
			if err != nil || !endsAlike(tile, slab) {
				return err
			}
			return end()
		}
	})
}

func endsAlike(a, b box.Box) bool {
	for axis := range a.Start {
		if a.Start[axis]+a.Shape[axis] != b.Start[axis]+b.Shape[axis] {
			return false
		}
	}
	return true
}

func writeAll(write func(int, *array.Array) error, parts []*array.Array) error {
	for i, part := range parts {
		if part != nil {
			if err := write(i, part); err != nil {
				return err
			}
		}
	}
	return nil
}

// reader hands out the elements of a pass in pieces of any length.
type reader struct {
	dtype array.DType
	pull  func() (*array.Array, bool)
	stop  func()
	err   error
	// rest is what is left of the last slab.
	rest *array.Array
}

func (r *Run) newReader(p pass) *reader {
	in := &reader{dtype: p.outputs[0].DType}
	in.pull, in.stop = iter.Pull(func(yield func(*array.Array) bool) {
		in.err = r.each(p, func(slab *array.Array) error {
			if !yield(slab) {
				return errStopped
			}
			return nil
		})
	})
	return in
}

// next gives a new value, on the host if the queue is nil.
func (in *reader) next(q *clrt.Queue, count int) (*execute.Value, error) {
	v, err := execute.New(q, array.Layout{DType: in.dtype, Shape: []int{count}})
	for filled := 0; filled < count && err == nil; {
		if in.rest == nil || in.rest.Len() == 0 {
			var ok bool
			if in.rest, ok = in.pull(); !ok {
				return v, cmp.Or(in.err, errStopped)
			}
		}
		n := min(count-filled, in.rest.Len())
		err = v.CopyRange(filled, execute.OnHost(in.rest)[0], 0, n)
		filled, in.rest = filled+n, in.rest.Flat(n, in.rest.Len())
	}
	return v, err
}

// finish follows the last piece, and waits for the writing.
func (in *reader) finish() error {
	in.pull()
	return in.err
}

// extentOf finds the least and greatest finite value of a source, or zeros.
func (r *Run) extentOf(s *Source) (least, greatest float64, err error) {
	if s.extent != nil {
		return s.extent[0], s.extent[1], nil
	}
	c, err := r.free().cutStream([]*Source{s}, 1)
	if err != nil {
		return 0, 0, err
	}
	defer r.tidy()
	least, greatest = math.Inf(1), math.Inf(-1)
	err = r.each(pass{outputs: []*Source{s}, cut: c}, func(slab *array.Array) error {
		const block = 1 << 12
		for start := 0; start < slab.Len(); start += block {
			for _, v := range slab.Flat(start, min(start+block, slab.Len())).Float64s() {
				if (v < least || v > greatest) && !math.IsInf(v, 0) {
					least, greatest = min(least, v), max(greatest, v)
				}
			}
		}
		return nil
	})
	if least > greatest {
		least, greatest = 0, 0
	}
	if err == nil {
		s.extent = &[2]float64{least, greatest}
	}
	return least, greatest, err
}
