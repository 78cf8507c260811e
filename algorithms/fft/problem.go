package fft

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
)

// Norm says which direction is divided by N, the product of the transformed lengths.
type Norm string

// The normalisations; all but NormNone are NumPy's.
const (
	NormBackward Norm = "backward" // the inverse
	NormForward  Norm = "forward"  // the forward transform
	NormOrtho    Norm = "ortho"    // both, by √N
	NormNone     Norm = "none"     // neither
)

var norms = []string{string(NormBackward), string(NormForward), string(NormOrtho), string(NormNone)}

// Options describe a transform. The zero value is numpy.fft.fftn.
type Options struct {
	// Axes are transformed, and the others are a batch; nil is all. Negative ones count from the end.
	Axes []int
	// Shape has a length for each of Axes, to which the input is first cut or padded with zeros.
	// For a real inverse its last length is that of the output, by default 2(m-1) for m coefficients.
	Shape   []int
	Inverse bool
	// Real says that the signal is real, and that the spectrum has only the coefficients 0 to n/2
	// along the last of Axes.
	Real bool
	// Norm is NormBackward if empty.
	Norm Norm
}

// A problem is Options, checked against an input.
type problem struct {
	in, out       array.Layout
	axes, lengths []int
	inverse, real bool
	scale         float64
	// pitch, if set, is the length of a half spectrum's rows with their unused columns.
	pitch int
}

func newProblem(in array.Layout, options Options) (problem, error) {
	p := problem{in: in, axes: algorithms.LastAxes(in.Rank(), in.Rank()), inverse: options.Inverse, real: options.Real}
	err := in.Check()
	if err != nil {
		return p, err
	}
	if in.Rank() == 0 || in.Len() == 0 {
		return p, fmt.Errorf("a transform needs at least one axis and one element, not %v", in)
	}
	if options.Axes != nil {
		if p.axes, err = algorithms.NormalizeAxes(options.Axes, in.Rank()); err != nil {
			return p, err
		}
	}
	if options, err = parameters.Check(options); err != nil {
		return p, err
	}
	if p.real && !p.inverse && in.DType.IsComplex() {
		return p, algorithms.ParamErrorf("real", "the input is %v, which has no half spectrum; leave real out, or set inverse", in.DType)
	}
	if p.lengths, err = p.lengthsFor(options.Shape); err != nil {
		return p, err
	}
	p.out = array.Layout{DType: in.DType.Complex(), Shape: slices.Clone(in.Shape)}
	for i, axis := range p.axes {
		p.out.Shape[axis] = p.lengths[i]
	}
	if p.halves(p.last()) && p.inverse {
		p.out.DType = in.DType.Real()
	} else if p.real {
		p.out.Shape[p.axes[p.last()]] = p.coefficients(p.last())
	}
	if err := p.out.Check(); err != nil && options.Shape != nil {
		return p, algorithms.ParamErrorf("shape", "%v", err)
	} else if err != nil {
		return p, err
	}
	p.scale = p.scaleFor(options.Norm)
	return p, nil
}

func (p problem) lengthsFor(shape []int) ([]int, error) {
	if shape != nil {
		if len(shape) != len(p.axes) {
			return nil, algorithms.ParamErrorf("shape", "has %d lengths for the %d axes %v; give one for each, or set axes", len(shape), len(p.axes), p.axes)
		}
		return slices.Clone(shape), nil
	}
	lengths := make([]int, len(p.axes))
	for i, axis := range p.axes {
		if lengths[i] = p.in.Shape[axis]; p.halves(i) && p.inverse {
			lengths[i] = 2 * (lengths[i] - 1)
		}
	}
	if lengths[p.last()] == 0 {
		return nil, algorithms.ParamErrorf("shape", "a half spectrum of one coefficient implies no length; set shape, ending in 1")
	}
	return lengths, nil
}

func (p problem) scaleFor(norm Norm) float64 {
	points := float64(p.points())
	switch {
	case norm == NormOrtho:
		return 1 / math.Sqrt(points)
	case norm == NormBackward && p.inverse, norm == NormForward && !p.inverse:
		return 1 / points
	}
	return 1
}

func (p problem) points() int { return array.Layout{Shape: p.lengths}.Len() }
func (p problem) last() int   { return len(p.axes) - 1 }

// halves reports whether the spectrum is a half one along the i-th of the axes.
func (p problem) halves(i int) bool { return p.real && i == p.last() }

// coefficients is the length of the spectrum along the i-th of the axes.
func (p problem) coefficients(i int) int {
	if p.halves(i) {
		return max(p.lengths[i]/2+1, p.pitch)
	}
	return p.lengths[i]
}

// used is how much of the input along the i-th of the axes can reach the result.
func (p problem) used(i int) int {
	if p.inverse {
		return p.coefficients(i)
	}
	return p.lengths[i]
}

// order lists indices into axes, as they are transformed. The axis of a half spectrum comes first in a
// forward transform and last in an inverse, where the data is real.
func (p problem) order() []int {
	order := algorithms.LastAxes(len(p.axes), len(p.axes))
	if !p.real || !p.inverse {
		slices.Reverse(order)
	}
	return order
}
