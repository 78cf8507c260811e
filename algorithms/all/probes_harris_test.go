package all

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms/harris"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func init() {
	probes = append(probes, harrisProbes)
	conformanceKinds["corners"] = func(got, want []*array.Array, _ float64) error { return sameCorners(1)(got, want) }
}

// sameCorners wants the same positions, in any order, with responses within slack plus 1e-5 of their size.
func sameCorners(slack float64) algotest.Comparison {
	return func(got, want []*array.Array) error {
		if !slices.Equal(got[0].Shape, want[0].Shape) {
			return fmt.Errorf("corners of shape %v, want %v", got[0].Shape, want[0].Shape)
		}
		byPosition := func(a *array.Array) [][]float64 {
			return slices.SortedFunc(slices.Chunk(a.Float64s(), a.Shape[1]), slices.Compare)
		}
		wanted := byPosition(want[0])
		for i, g := range byPosition(got[0]) {
			w := wanted[i]
			if !slices.Equal(g[:2], w[:2]) || !slices.Equal(g[3:], w[3:]) || !(math.Abs(g[2]-w[2]) <= slack+1e-5*w[2]) {
				return fmt.Errorf("corner %v, want %v", g, w)
			}
		}
		return nil
	}
}

func harrisProbes() []probe {
	of := func(name string, small bool, input *array.Array, params algotest.Params) probe {
		c := algotest.Case{Algorithm: harris.Algorithms()[0], Input: input, Params: params}
		return probe{name: name, Case: c, small: small, compare: sameCorners(0)}
	}
	holed := algotest.Noise(array.Float32, 61, 139)
	array.Values[float32](holed)[20*139+20] = float32(math.NaN())
	array.Values[float32](holed)[30*139+40] = float32(math.Inf(1))
	dense := make([]uint8, 73*79)
	for i := range dense {
		dense[i] = []string{"0009", "0909", "0900", "0000"}[i/79%4][i%79%4]
	}
	return []probe{
		of("dense", true, array.Of(dense, 73, 79), algotest.Params{"max_corners": 2000, "sigma": 0.5}),
		of("one candidate", true, algotest.Noise(array.Float32, 9, 9), nil),
		of("NaN", true, holed, algotest.Params{"max_corners": 20}),
		of("planes", true, algotest.Noise(array.Uint8, 3, 19, 23), algotest.Params{"max_corners": 3}),
		of("small planes", false, algotest.Noise(array.Float32, 2115, 17, 22), algotest.Params{"max_corners": 2}),
		of("threshold", false, algotest.Noise(array.Uint8, 307, 1031), algotest.Params{"max_corners": 0}),
		of("float64 even window", true, algotest.Noise(array.Float64, 23, 67), algotest.Params{"block_size": 4}),
		of("longest window", false, algotest.Noise(array.Float32, 211, 587), algotest.Params{"sigma": 5}),
	}
}
