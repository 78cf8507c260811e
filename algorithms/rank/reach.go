package rank

import (
	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/planes"
)

// reachOf gives each of the call's axes the halo of its value of a parameter.
func reachOf[T any](call algorithms.Call, mode Mode, values []T, halo func(T) int) []algorithms.Reach {
	axes, _ := call.AxesFor(len(values)) // describe has accepted the call
	split, _ := planes.New(call.Layout(), axes)
	values, _ = planes.PerAxis(split, "", values)
	r := algorithms.Batch(call.Layout().Rank())
	for i, axis := range split.Axes {
		r.Axes[axis] = algorithms.Halo(halo(values[i]), mode == Wrap)
	}
	return []algorithms.Reach{r}
}

func medianReach(call algorithms.Call, o MedianOptions) []algorithms.Reach {
	return reachOf(call, o.Mode, o.Size, func(side int) int { return side / 2 })
}

func morphologyReach(call algorithms.Call, o MorphologyOptions) []algorithms.Reach {
	return reachOf(call, o.Mode, o.Radius, func(radius float64) int { return int(radius) * len(o.Op.dilations()) })
}
