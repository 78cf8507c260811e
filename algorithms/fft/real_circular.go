package fft

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
)

// RealCircular is the circular convolution of real data with any one of several fixed filters.
type RealCircular struct {
	data      array.Layout
	sequences []*sequence
}

// SuitsRealCircular reports whether NewRealCircular takes a length, which may be that of the last axis.
func SuitsRealCircular(length int, last bool) bool {
	return factorize(length) != nil && (!last || length%2 == 0)
}

// NewRealCircular prepares for floats of shape (B, n₁ … nᵣ), with r of 2 or more, and real filters of
// shape (n₁ … nᵣ). The last length must be even, and none may have a prime factor above 13.
func NewRealCircular(scope *clrt.Scope, data array.Layout, filters ...*array.Array) (*RealCircular, error) {
	if !data.DType.IsFloat() || data.Rank() < 3 || data.Len() == 0 || len(filters) == 0 ||
		slices.ContainsFunc(filters, func(f *array.Array) bool { return !slices.Equal(f.Shape, data.Shape[1:]) }) {
		return nil, fmt.Errorf("the data must be floats of shape (B, n…) with three or more axes, and each filter of shape (n…), but the data is %v", data)
	}
	for i, length := range data.Shape[1:] {
		if !SuitsRealCircular(length, i == data.Rank()-2) {
			return nil, fmt.Errorf("the length %d is odd and the last, or has a prime factor above 13", length)
		}
	}
	c, planner := &RealCircular{data: data}, NewPlanner(scope)
	for _, filter := range filters {
		s := planner.newSequence(data.DType.Complex())
		pitch := s.halfPitch(data.Shape)
		spectrum, err := s.halfSpectrumOf(filter.Convert(data.DType), pitch)
		if err != nil {
			return nil, err
		}
		s.convolveReal(data.Shape, pitch, spectrum)
		if c.sequences = append(c.sequences, s); len(c.sequences) == 1 || s.err != nil {
			if err := s.finishZeroed(); err != nil {
				return nil, err
			}
		}
		for i := range s.steps { // every filter uses the first one's scratch arrays
			s.steps[i].target = c.sequences[0].steps[i].target
		}
	}
	return c, nil
}

// Run enqueues the convolution of in with the filter of the given index, into out.
func (c *RealCircular) Run(filter int, in, out *clrt.Array) error {
	if err := cmp.Or(in.Expect("input", c.data), out.Expect("output", c.data)); err != nil {
		return err
	}
	return c.sequences[filter].run(in, out)
}

// halfPitch is the room for a row of a half spectrum.
func (s *sequence) halfPitch(shape []int) int {
	half, _ := axisOf(shape, len(shape)-1).packed()
	oneImage := axis{half.outer / shape[0], half.length, 1}
	if !s.takesOnePass(half) || !s.takesOnePass(oneImage) {
		return half.length + 1
	}
	return s.alignedPitch(half.length + 1)
}

// finishZeroed keeps whatever the scratch arrays held, which may be slow denormals, out of the unused columns.
func (s *sequence) finishZeroed() error {
	err := s.finish()
	if err == nil && s.steps[0].target != nil {
		err = s.scope.Fill(s.steps[0].target, 0)
	}
	return err
}

// forwardReal adds the transforms of real data along its axes from the last back to first, and gives the spectrum's shape.
func (s *sequence) forwardReal(shape []int, pitch, first int, scale float64) []int {
	last := len(shape) - 1
	s.toHalfSpectrum(axisOf(shape, last), entry{length: shape[last], real: true}, exit{length: pitch, scale: scale})
	shape = append(slices.Clone(shape[:last]), pitch)
	for index := last - 1; index >= first; index-- {
		s.transform(axisOf(shape, index), entry{length: shape[index]}, plainExit(shape[index]))
	}
	return shape
}

// halfSpectrumOf is toSpectra for one real filter.
func (p *Planner) halfSpectrumOf(filter *array.Array, pitch int) (*clrt.Array, error) {
	once := p.scope.Child()
	defer once.Release()
	s := NewPlanner(once).newSequence(filter.DType.Complex())
	shape := s.forwardReal(filter.Shape, pitch, 0, 1/float64(filter.Len()))
	if err := s.finishZeroed(); err != nil {
		return nil, err
	}
	taps, err := once.Upload(filter)
	if err != nil {
		return nil, err
	}
	spectrum, err := p.scope.NewArray(array.Layout{DType: s.dtype, Shape: shape})
	if err != nil {
		return nil, err
	}
	return spectrum, cmp.Or(p.scope.Fill(spectrum, 0), s.run(taps, spectrum))
}

// convolveReal adds the whole convolution. From the fused pass on the data is conjugated, as in NewCircular.
func (s *sequence) convolveReal(shape []int, pitch int, spectrum *clrt.Array) {
	last := len(shape) - 1
	halved := s.forwardReal(shape, pitch, 2, 1)
	for index := 1; index < last; index++ {
		a := axisOf(halved, index)
		from, to := entry{length: a.length}, exit{length: a.length, scale: 1, conjugate: index == last-1}
		if index == 1 {
			s.convolve(a, product{spectrum, shape[0], 1}, from, to)
		} else {
			s.transform(a, from, to)
		}
	}
	s.fromHalfSpectrum(axisOf(shape, last), pitch, exit{length: shape[last], scale: 1, conjugate: true})
}

// SnugLength is the least length from n on that is a power of two times a number up to 10, and even if asked.
// It pads less than FastLength, which counts when it does so along several axes.
func SnugLength(n int, even bool) int {
	unit := 1
	for 10*unit < n || even && unit == 1 {
		unit *= 2
	}
	return launch.RoundUp(n, unit)
}
