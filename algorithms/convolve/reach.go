package convolve

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
)

// reach is that of the direct variants.
func (p problem) reach() []algorithms.Reach {
	r := algorithms.Batch(p.out.Rank())
	r.Along.Input = [][]int{algorithms.LastAxes(p.in.Rank(), p.out.Rank())}
	for _, g := range p.passes {
		last, filtered := 0, 0
		for i, a := range g.axes {
			switch {
			case a.filter == 1:
			case !a.convolved: // a batch of filters, which is no operand
				r.Axes[i] = algorithms.AxisReach{}
			case a.in == a.out:
				r.Axes[i], last, filtered = algorithms.Halo(a.filter/2, g.mode == Wrap), i, filtered+1
			default:
				r.Axes[i], last, filtered = algorithms.Halo(a.filter-1, g.mode == Wrap), i, filtered+1
			}
		}
		if filtered > 1 { // the order of a dense filter's taps depends on the sides that follow it
			r.Axes = slices.Clip(r.Axes[:last+1])
		}
	}
	return []algorithms.Reach{r}
}
