// Package fft computes discrete Fourier transforms of any length, along any axes.
//
// Planner.Transform is the primitive: complex, in place and unnormalised. Plan fuses padding, real
// data and scaling into the same passes, and Circular a product with the spectra of filters.
package fft

import (
	"cmp"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
)

// Plan is one transform, prepared for arrays of one layout.
type Plan struct {
	in, out  array.Layout
	input    *cast.Input
	sequence *sequence
}

// NewPlan prepares a transform. It works in double precision for float64 and complex128, and in
// single precision for all other types.
func NewPlan(scope *clrt.Scope, in array.Layout, options Options) (*Plan, error) {
	problem, err := newProblem(in, options)
	if err != nil {
		return nil, err
	}
	return newPlan(scope, problem)
}

func newPlan(scope *clrt.Scope, problem problem) (_ *Plan, err error) {
	in := problem.in
	plan := &Plan{in: in, out: problem.out}
	if problem.in.DType = in.DType.Real(); in.DType.IsComplex() || problem.real && problem.inverse {
		problem.in.DType = in.DType.Complex()
	}
	if plan.sequence, err = NewPlanner(scope).plan(problem); err != nil {
		return nil, err
	}
	if plan.input, err = cast.NewInput(scope, in, problem.in.DType); err != nil {
		return nil, err
	}
	return plan, nil
}

// NewRealPair prepares the orthonormal transform of real data along its last rank axes, and its inverse.
// A row of the half spectrum may end in unused columns, which hold any values.
func NewRealPair(scope *clrt.Scope, data array.Layout, rank int) (forward, inverse *Plan, err error) {
	options := Options{Axes: algorithms.LastAxes(rank, data.Rank()), Real: true, Norm: NormOrtho}
	there, err := newProblem(data, options)
	if err != nil {
		return nil, nil, err
	}
	options.Inverse, options.Shape = true, there.lengths
	back, err := newProblem(there.out, options)
	if err != nil {
		return nil, nil, err
	}
	if last := data.Rank() - 1; scope.Device().GPU && data.Shape[last]%2 == 0 {
		back.pitch = NewPlanner(scope).newSequence(there.out.DType).halfPitch(data.Shape)
		there.out.Shape[last], back.in.Shape[last] = back.pitch, back.pitch
	}
	if forward, err = newPlan(scope, there); err != nil {
		return nil, nil, err
	}
	inverse, err = newPlan(scope, back)
	return forward, inverse, err
}

// Output is the layout of the result.
func (p *Plan) Output() array.Layout { return p.out }

// Run enqueues the transform of in into out. It leaves in unchanged, unless that is also out. The two
// may not overlap in any other way.
func (p *Plan) Run(in, out *clrt.Array) error {
	err := launch.Check(in, p.in, out, p.out)
	if sameArray(in, out) {
		err = cmp.Or(in.Expect("input", p.in), out.Expect("output", p.out))
	}
	if err != nil {
		return err
	}
	if in, err = p.input.Run(in); err != nil {
		return err
	}
	return p.sequence.run(in, out)
}

// sameArray reports whether two arrays have one layout and begin at the same byte.
func sameArray(a, b *clrt.Array) bool {
	firstByte := array.Layout{DType: array.Uint8, Shape: []int{1}}
	return a.Equal(b.Layout) && a.Overlaps(b) && a.View(firstByte).Overlaps(b.View(firstByte))
}

// plan transforms one axis after another.
func (p *Planner) plan(problem problem) (*sequence, error) {
	s := p.newSequence(problem.in.DType.Complex())
	shape, order := slices.Clone(problem.in.Shape), problem.order()
	source := func(index int) entry {
		return entry{length: shape[index], real: len(s.steps) == 0 && !problem.in.DType.IsComplex()}
	}
	// Cutting before any padding keeps every intermediate array near the size of the input or output.
	for _, i := range order[1:] {
		if index := problem.axes[i]; shape[index] > problem.used(i) {
			from := source(index)
			shape[index] = problem.used(i)
			s.cut(axisOf(shape, index), from)
		}
	}
	pitch := 0
	for n, i := range order {
		index := problem.axes[i]
		from, to := source(index), plainExit(problem.out.Shape[index])
		from.pitch, pitch = pitch, 0
		from.conjugate, to.conjugate = problem.inverse, problem.inverse
		if i == order[len(order)-1] {
			to.scale = problem.scale
		}
		shape[index] = problem.lengths[i]
		switch a := axisOf(shape, index); {
		case !problem.halves(i):
			s.transform(a, from, to)
		case problem.inverse:
			s.fromHalfSpectrum(a, from.length, to)
		default:
			if n+1 < len(order) && problem.axes[order[n+1]] == index-1 {
				pitch = s.pitchBetween(a, from, axis{length: problem.lengths[order[n+1]], inner: to.length})
			}
			to.length = max(to.length, pitch)
			s.toHalfSpectrum(a, from, to)
		}
		shape[index] = problem.out.Shape[index]
	}
	if err := s.finish(); err != nil {
		return nil, err
	}
	return s, nil
}
