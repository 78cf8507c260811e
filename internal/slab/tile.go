package slab

import (
	"fmt"
	"slices"
	"sync"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/base/box"
	"github.com/clexp/clexp/internal/execute"
)

// receiver gets a value that holds a box of an output, and copies what it wants before it returns.
type receiver func(output int, value *execute.Value, holds box.Box) error

// pending is a part whose files are being read. Calling it computes the rest.
type pending func(receiver) error

// start begins to get a part of a source. The shape is that of the largest part which the pass asks for.
func (r *Run) start(s *Source, shape []int, part box.Box) pending {
	switch {
	case s.isHeld():
		return func(receive receiver) error { return receive(0, s.value, box.Whole(s.Shape)) }
	case s.read != nil:
		read := sync.OnceValues(func() (*array.Array, error) { return s.read(part) })
		go read()
		return func(receive receiver) error {
			a, err := read()
			if err != nil {
				return err
			}
			return receive(0, execute.OnHost(a)[0], part)
		}
	}
	tile := s.step.tileAt(s.output, part, s.step.tileFor(s.output, shape))
	return r.startTile(s.step, tile.Shape, tile)
}

// startTile is start for a box of a step, halos included.
func (r *Run) startTile(s *step, shape []int, tile box.Box) pending {
	gather := make([]func() (*execute.Value, error), len(s.operands))
	for i, o := range s.operands {
		gather[i] = r.startValue(r.queueFor(s.onHost), o.source, o.shapeIn(shape), o.within(tile))
	}
	return func(receive receiver) (err error) {
		values := make([]*execute.Value, len(gather))
		defer release(values)
		for i := range gather {
			if values[i], err = gather[i](); err != nil {
				return err
			}
		}
		for run := range tile.Tiles(s.runShape(tile.Shape)) {
			if err := r.compute(s, values, tile, run, receive); err != nil {
				return err
			}
		}
		return nil
	}
}

func (r *Run) queueFor(onHost bool) *clrt.Queue {
	if onHost {
		return nil
	}
	return r.Queue
}

func release(values []*execute.Value) {
	for _, v := range values {
		if v != nil {
			v.Release()
		}
	}
}

// startValue is start for a part that is wanted as a value of its own. It may lie beyond the ends of the source, which then wraps.
func (r *Run) startValue(q *clrt.Queue, s *Source, shape []int, part box.Box) func() (*execute.Value, error) {
	var fills []func(*execute.Value) error
	for piece, inside := range part.Wrapped(s.Shape) {
		get, moved := r.start(s, shape, inside), box.Box{Start: slices.Clone(part.Start), Shape: part.Shape}
		for axis := range moved.Start {
			moved.Start[axis] += inside.Start[axis] - piece.Start[axis]
		}
		fills = append(fills, func(v *execute.Value) error {
			return get(func(output int, from *execute.Value, holds box.Box) error {
				if output != s.output {
					return nil
				}
				return paste(v, moved, from, holds, inside)
			})
		})
	}
	return func() (*execute.Value, error) {
		v, err := execute.New(q, array.Layout{DType: s.DType, Shape: part.Shape})
		for i := 0; i < len(fills) && err == nil; i++ {
			err, fills[i] = fills[i](v), nil
		}
		return v, err
	}
}

// paste copies as much of a part as a value holds.
func paste(dst *execute.Value, to box.Box, src *execute.Value, from, part box.Box) error {
	part = box.Box{Start: slices.Clone(part.Start), Shape: slices.Clone(part.Shape)}
	for axis, start := range part.Start {
		part.Start[axis] = max(start, from.Start[axis])
		if part.Shape[axis] = min(start+part.Shape[axis], from.Start[axis]+from.Shape[axis]) - part.Start[axis]; part.Shape[axis] <= 0 {
			return nil
		}
	}
	return box.Copy(to, from, part, func(to, from, count int) error { return dst.CopyRange(to, src, from, count) })
}

// compute runs a step on a box of a tile, whose operands have been gathered.
func (r *Run) compute(s *step, gathered []*execute.Value, tile, run box.Box, receive receiver) (err error) {
	values := gathered
	if !slices.Equal(run.Shape, tile.Shape) {
		values = make([]*execute.Value, len(gathered))
		defer release(values)
		for i, o := range s.operands {
			part := o.within(run)
			if values[i], err = execute.New(r.queueFor(s.onHost), array.Layout{DType: o.DType, Shape: part.Shape}); err == nil {
				err = paste(values[i], part, gathered[i], o.within(tile), part)
			}
			if err != nil {
				return err
			}
		}
	}
	job := s.jobFor(run.Shape)
	job.Operands = algorithms.Operands[*execute.Value]{Key: s.job.Operands.Key, Params: map[string][]*execute.Value{}}
	if s.reach.ByOrigin {
		job.Operands.Origin = box.Whole(s.sides).Offset(run.Start)
	}
	for i, o := range s.operands {
		switch {
		case o.isInput:
			job.Operands.Input = append(job.Operands.Input, values[i])
		case o.param != "":
			job.Operands.Params[o.param] = append(job.Operands.Params[o.param], values[i])
		default:
			job.Operands.Found = values[i]
		}
	}
	result, err := r.execute(s, job)
	if err != nil {
		return err
	}
	defer result.Release()
	for i, v := range result.Values {
		made := box.Whole(v.Shape)
		if !s.reach.Lists {
			made = s.made(s.outputs[i], run)
		}
		if !slices.Equal(v.Shape, made.Shape) {
			return fmt.Errorf("%s gave %v for a slab of %v; it cannot be cut as it says", job.Algorithm.Name, v.Layout, made.Shape)
		}
		if err := receive(i, v, made); err != nil {
			return err
		}
	}
	return nil
}

// execute runs a job, and adds up the time of the case's own.
func (r *Run) execute(s *step, job execute.Job) (*execute.Result, error) {
	if r.Hint != nil {
		job = r.Hint(job)
	}
	x, err := r.executor.Start(job)
	if err != nil {
		return nil, err
	}
	defer x.Close()
	if s != r.own {
		if err := x.Run(); err != nil {
			return nil, err
		}
		return x.Result()
	}
	// A driver may compile in a first launch, and a user's kernel is checked in each first run.
	if variant, _ := job.Algorithm.Variant(job.Variant); r.IsTimed && !s.onHost && (r.Elapsed == 0 || variant.SingleUse) {
		if err := x.Run(); err != nil {
			return nil, err
		}
	}
	timeline, err := x.Time()
	if err != nil {
		return nil, err
	}
	r.Elapsed, r.Knobs, r.Warnings = r.Elapsed+timeline.Total(), x.Knobs(), x.Warnings
	return x.Result()
}
