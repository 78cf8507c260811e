package register

import (
	"math/bits"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/fft"
	"github.com/clexp/clexp/internal/base/portable"
	"github.com/clexp/clexp/internal/compute/stack"
)

// A round is one estimate of the shifts.
type round struct {
	rank, upsample int
	// smooth drops the highest frequencies, which places the peak precisely. With them a small image shows it more surely.
	smooth bool
	// block is the samples of a frame that are summed into one of the image.
	block stack.Sides
	// box is the image padded to lengths that transform fast.
	image, box stack.Box
}

// roundsFor gives the two rounds. The first only places the windows of the second, so it bins long sides.
func roundsFor(shape []int, upsample int) (coarse, fine round) {
	const leastBinned, mostBlock = 128, 4
	coarse, fine = round{rank: len(shape), upsample: 16}, round{rank: len(shape), upsample: upsample, smooth: true}
	for axis, side := range stack.SidesOf(shape) {
		coarse.block[axis], fine.block[axis] = min(max(side/leastBinned, 1), mostBlock), 1
		for _, r := range []*round{&coarse, &fine} {
			r.image.Sides[axis] = side / r.block[axis]
			r.box.Sides[axis] = fft.SnugLength(r.image.Sides[axis], axis == 2)
		}
	}
	return coarse, fine
}

// climbs is the number of moves toward the peak: two for each step from 1/2 down to under 1/(4·upsample).
func (r round) climbs() int { return 2 * bits.Len(uint(4*r.upsample)) }

// transforms are those of a stack of boxes, there and back.
func (r round) transforms() (forward, inverse fft.Options) {
	forward = fft.Options{Axes: algorithms.LastAxes(r.rank, 4), Shape: r.box.Sides[3-r.rank:], Real: true, Norm: fft.NormOrtho}
	inverse = forward
	inverse.Inverse = true
	return forward, inverse
}

// weights multiply the half cross spectrum, whose rows are pitch long. They undo the Laplacian except at the
// lowest frequencies, and in a smooth round fall to 0 at the highest, so that a short interpolator
// suits the correlation.
func (r round) weights(pitch int) []float64 {
	const lowest = 0.005 // in sin² πf
	var sines [3][]float64
	for axis, n := range r.box.Sides {
		for k := range n {
			sin, _ := portable.SinCosPi(float64(k) / float64(n))
			sines[axis] = append(sines[axis], sin*sin)
		}
	}
	half := stack.Sides{r.box.Sides[0], r.box.Sides[1], pitch}
	weights := make([]float64, half.Len())
	for i := range weights {
		taper, laplacian := 1.0, lowest
		for axis, k := range half.Position(i) {
			sine := sines[axis][k%r.box.Sides[axis]]
			taper, laplacian = taper*(1-sine), laplacian+sine
		}
		if weights[i] = 1 / laplacian; r.smooth {
			weights[i] = taper * taper / laplacian
		}
	}
	return weights
}
