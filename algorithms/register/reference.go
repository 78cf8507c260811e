package register

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/clexp/clexp/algorithms/fft"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/compute/border"
)

// A shift is along z, y and x.
type shift [3]float64

func (p problem) reference(in, to *array.Array) ([]*array.Array, error) {
	size := p.fine.image.Len()
	moving, fixed := in.Float64s(), to.Float64s()
	out, table := make([]float64, len(moving)), []float64{}
	for frame := range p.moving.count {
		var s shift
		for _, r := range []round{p.coarse, p.fine} {
			own, other := p.binned(r, moving, p.moving, frame), p.binned(r, fixed, p.fixed, min(frame, p.fixed.count-1))
			surface, err := r.correlate(r.windowed(r.laplacian(other), s, +1), r.windowed(r.laplacian(own), s, -1))
			if err != nil {
				return nil, err
			}
			for axis, binned := range r.climb(surface) {
				s[axis] = binned * float64(r.block[axis])
			}
		}
		table = append(table, s[3-p.Rank:]...)
		for channel := range p.moving.channels {
			start := p.moving.image(frame, channel) * size
			copy(out[start:], p.moved(moving[start:][:size], s))
		}
	}
	return []*array.Array{array.Of(out, in.Shape...).Convert(p.dtype()), array.Of(table, p.shifts().Shape...).Convert(p.dtype())}, nil
}

// binned sums a frame over its channels and a round's blocks.
func (p problem) binned(r round, images []float64, frames frames, frame int) []float64 {
	sums, whole := make([]float64, r.image.Len()), p.fine.image
	for channel := range frames.channels {
		image := images[frames.image(frame, channel)*whole.Len():]
		for i := range sums {
			at := r.image.Position(i)
			corner := whole.Index([3]int{at[0] * r.block[0], at[1] * r.block[1], at[2] * r.block[2]})
			for k := range r.block.Len() {
				sums[i] += image[corner+whole.Index(r.block.Position(k))]
			}
		}
	}
	return sums
}

func (r round) laplacian(image []float64) []float64 {
	sums := make([]float64, len(image))
	for i := range sums {
		for neighbour := range 6 {
			at, axis := r.image.Position(i), neighbour/2
			at[axis] = border.Nearest.Index(at[axis]+neighbour%2*2-1, r.image.Sides[axis])
			sums[i] += image[r.image.Index(at)] - image[i]
		}
	}
	return sums
}

func (r round) windowed(image []float64, s shift, sign float64) *array.Array {
	values := make([]float64, r.box.Len())
	for i, v := range image {
		at := r.image.Position(i)
		for axis := 3 - r.rank; axis < 3; axis++ {
			length, before := float64(r.image.Sides[axis])-math.Abs(s[axis]), float64(at[axis])+0.5-max(sign*s[axis], 0)
			rise := min(max(min(before, length-before)*4/max(length, 1), 0), 1)
			v *= rise * rise * (3 - 2*rise)
		}
		values[r.box.Index(at)] = v
	}
	return array.Of(values, r.box.Layout(array.Float64, 1).Shape...)
}

func (r round) correlate(fixed, moving *array.Array) (_ []float64, err error) {
	forward, inverse := r.transforms()
	if fixed, err = fft.Reference(fixed, forward); err != nil {
		return nil, err
	}
	if moving, err = fft.Reference(moving, forward); err != nil {
		return nil, err
	}
	cross, weights := array.Values[complex128](fixed), r.weights(r.box.Sides[2]/2+1)
	for i, g := range moving.Complex128s() {
		if cross[i] *= cmplx.Conj(g); cross[i] != 0 {
			cross[i] *= complex(weights[i]/math.Sqrt(cmplx.Abs(cross[i])), 0)
		}
	}
	surface, err := fft.Reference(fixed, inverse)
	if err != nil {
		return nil, err
	}
	return surface.Float64s(), nil
}

// climb goes from the highest sample to the peak of the interpolated surface, as register/peak.cl does.
func (r round) climb(surface []float64) (s shift) {
	top := slices.Max(surface)
	if math.IsNaN(top) {
		return shift{top, top, top}
	}
	peak := r.box.Position(slices.Index(surface, top))
	height := func(offset shift) float64 {
		return interpolate(r.box.Sides, peak, border.Wrap, [3][]tap{sinc(offset[0]), sinc(offset[1]), sinc(offset[2])}, func(i int) float64 { return surface[i] - top })
	}
	for turn := range r.climbs() {
		best, highest := s, height(s)
		for move := range 27 {
			trial := s
			for axis, digits := 2, move; axis >= 0; axis, digits = axis-1, digits/3 {
				if moved := s[axis] + math.Ldexp(float64((digits+1)%3-1), -1-turn/2); r.box.Sides[axis] > 2 && math.Abs(moved) <= 1 {
					trial[axis] = moved
				}
			}
			if h := height(trial); h > highest {
				best, highest = trial, h
			}
		}
		s = best
	}
	for axis, whole := range peak {
		if whole > r.box.Sides[axis]/2 {
			whole -= r.box.Sides[axis]
		}
		s[axis] = (float64(whole*r.upsample) + math.RoundToEven(s[axis]*float64(r.upsample))) / float64(r.upsample)
	}
	return s
}

func (p problem) moved(image []float64, s shift) []float64 {
	if math.IsNaN(s[2]) {
		return slices.Repeat(s[2:], len(image))
	}
	out, taps := make([]float64, len(image)), [3][]tap{cubic(-s[0]), cubic(-s[1]), cubic(-s[2])}
	for i := range out {
		out[i] = interpolate(p.fine.image.Sides, p.fine.image.Position(i), p.mode, taps, func(i int) float64 { return image[i] })
	}
	return out
}
