package fft

import (
	"fmt"
	"math/cmplx"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// axis is a transform's length in data of shape [outer][length][inner].
type axis struct{ outer, length, inner int }

func axisOf(shape []int, index int) axis {
	return axis{array.Layout{Shape: shape[:index]}.Len(), shape[index], array.Layout{Shape: shape[index+1:]}.Len()}
}

func (a axis) elements() int { return a.outer * a.length * a.inner }

// entry and exit are what a transform does as it first reads and last writes. An inverse is the
// forward transform between two conjugations.
type entry struct {
	length          int // of the source, which is cut or padded with zeros
	pitch           int // if set, the source's inner size with unused columns, which the last pass drops
	real, conjugate bool
	chirp           *clrt.Array
	roots           *clrt.Array // with which a half spectrum is packed
}

type exit struct {
	length    int // of the target, which takes the first coefficients
	scale     float64
	conjugate bool
	chirp     *clrt.Array
	roots     *clrt.Array // with which a half spectrum is unpacked
}

func plainExit(length int) exit { return exit{length: length, scale: 1} }

// product is the multiplication by spectra in the middle of a circular convolution.
type product struct {
	spectra *clrt.Array
	// perFilter values of outer share a filter, and repeat values of inner share an entry of it.
	perFilter, repeat int
}

// transform adds the forward transform along an axis of any length.
func (s *sequence) transform(a axis, from entry, to exit) {
	if !s.fits(a.elements()) {
		return
	}
	if stages := factorize(a.length); stages != nil {
		s.addPasses(s.passes(a, stages), from, to)
	} else {
		s.bluestein(a, from, to)
	}
}

// cut adds a copy of the first a.length elements along an axis, as complex numbers.
func (s *sequence) cut(a axis, from entry) {
	s.addPasses([]pass{{axis: a, radices: radices{1}, done: 1}}, from, plainExit(a.length))
}

// convolve adds a transform, a product and a second forward transform, which leaves the conjugate
// of the circular convolution. The last pass of the one and the first of the other are one fused pass.
func (s *sequence) convolve(a axis, filters product, from entry, to exit) {
	if !s.fits(a.elements()) {
		return
	}
	stages := factorize(a.length)
	passes := s.passes(a, stages)
	last := len(passes) - 1
	returning := s.twiddles(stages.reversed())
	passes[last].fused, passes[last].returnTwiddles = &filters, returning
	done := passes[last].radices.points()
	for i := last - 1; i >= 0; i-- {
		passes = append(passes, pass{axis: a, radices: passes[i].radices.reversed(), done: done, twiddles: returning})
		done *= passes[i].radices.points()
	}
	s.addPasses(passes, from, to)
}

func (s *sequence) twiddles(stages radices) *clrt.Array {
	return s.constants(fmt.Sprint("twiddles", stages), stages.twiddles)
}

// passLimit is the most points that one pass takes on.
func (s *sequence) passLimit(a axis) int {
	if s.scope.Device().GPU {
		return s.groupLimit(a)
	}
	return s.lanesLimit(a)
}

func (s *sequence) takesOnePass(a axis) bool {
	return factorize(a.length) != nil && a.length <= s.passLimit(a)
}

func (s *sequence) passes(a axis, stages radices) (passes []pass) {
	twiddles, done := s.twiddles(stages), 1
	for _, group := range stages.split(s.passLimit(a)) {
		passes = append(passes, pass{axis: a, radices: group, done: done, twiddles: twiddles})
		done *= group.points()
	}
	return passes
}

// bluestein writes a transform as a convolution with the chirp exp(-πik²/n).
func (s *sequence) bluestein(a axis, from entry, to exit) {
	padded := axis{a.outer, FastLength(2*a.length - 2), a.inner}
	if !s.fits(padded.elements()) {
		return
	}
	if from.length > a.length {
		s.cut(a, from)
		from = entry{length: a.length}
	}
	chirp := func(k int) complex128 { return root(k*k, 2*a.length) }
	from.chirp = s.constants(fmt.Sprint("chirp", a.length), func() []complex128 {
		values := make([]complex128, padded.length)
		for k := range values {
			if values[k] = 1; k < a.length {
				values[k] = chirp(k)
			}
		}
		return values
	})
	to.chirp = from.chirp
	fresh := false
	spectrum := s.constants(fmt.Sprint("chirp spectrum", a.length), func() []complex128 {
		fresh = true
		values := make([]complex128, padded.length)
		for k := range a.length {
			values[k] = cmplx.Conj(chirp(k))
			values[(padded.length-k)%padded.length] = values[k]
		}
		return values
	})
	if fresh && s.err == nil {
		s.err = s.toSpectra(spectrum, []int{0})
	}
	s.convolve(padded, product{spectrum, a.outer, a.inner}, from, to)
}

// toSpectra turns filters into what a fused pass multiplies by: their transforms over the number of points.
func (p *Planner) toSpectra(filters *clrt.Array, axes []int) error {
	once := p.scope.Child()
	defer once.Release()
	plan, err := NewPlan(once, filters.Layout, Options{Axes: axes, Norm: NormForward})
	if err != nil {
		return err
	}
	return plan.Run(filters, filters)
}
