package random

import (
	"math"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// noiseReach draws each slab's noise from its place in the stream. MTGP cannot start at any place.
func noiseReach(call algorithms.Call, o NoiseOptions) []algorithms.Reach {
	o, _ = o.resolve(call.Layout().DType) // describe has accepted the call
	if o.Engine == MTGP {
		return nil
	}
	r := algorithms.Batch(call.Layout().Rank())
	if r.ByOrigin = true; o.Kind == SaltPepper && (o.Pepper == nil || o.Salt == nil) {
		levels := array.Layout{DType: noiseOutput(call.Layout()).DType, Shape: []int{2}}
		r.Survey = &algorithms.Survey{Found: levels, Run: func(_ *clrt.Scope, in algorithms.Scan) (*array.Array, error) {
			least, greatest, err := in.Extent()
			if least >= 0 {
				least = 0 // and never −0
			}
			return array.Of([]float64{valueOr(o.Pepper, least), valueOr(o.Salt, math.Max(greatest, 1))}).Convert(levels.DType), err
		}}
	}
	return []algorithms.Reach{r}
}
