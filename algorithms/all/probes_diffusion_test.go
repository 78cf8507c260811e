package all

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms/diffusion"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func init() {
	probes = append(probes, diffusionProbes)
	conformanceKinds["stretched"] = compareStretched
}

func diffusionProbes() []probe {
	type params = algotest.Params
	of := func(algorithm int) func(string, bool, *array.Array, params) probe {
		return func(name string, small bool, input *array.Array, p params) probe {
			return probe{name: name, small: small, Case: algotest.Case{Algorithm: diffusion.Algorithms()[algorithm], Input: input, Params: p}}
		}
	}
	gradient, diffuse := of(0), of(1)
	noise := algotest.Noise
	spoiled := noise(array.Float32, 2, 11, 19)
	array.Values[float32](spoiled)[30] = -float32(math.NaN())
	return []probe{
		gradient("one", true, noise(array.Float32, 1), nil),
		gradient("nan", true, spoiled, nil),
		gradient("long", false, noise(array.Float32, 3, 4099), params{"axes": []int{-1, 0}}),
		gradient("inner-axes", false, noise(array.Uint8, 5, 1, 7, 331), params{"axes": []int{2, 1, 0}}),
		gradient("streamed", false, noise(array.Float32, 1031, 128, 16), params{"axes": []int{0, 2}}),
		gradient("float64", false, noise(array.Float64, 37, 50), nil),
		gradient("complex", false, noise(array.Complex64, 13, 2, 29), nil),
		diffuse("one", false, noise(array.Float32, 1, 1), params{"iterations": 1}),
		diffuse("column", false, noise(array.Float32, 67, 1), params{"iterations": 2}),
		diffuse("wide", false, noise(array.Float32, 3, 4129), params{"iterations": 2}),
		diffuse("nan", true, spoiled, params{"iterations": 2}),
		diffuse("batch", false, noise(array.Uint8, 3, 2, 131, 257), params{"iterations": 3, "conductance": 0.5, "dt": 0.2}),
		diffuse("narrow", true, noise(array.Float32, 15, 139, 3), params{"iterations": 1}),
		diffuse("small planes", false, noise(array.Float64, 131, 17, 13), params{"iterations": 2, "equation": "curvature"}),
		diffuse("aligned", true, noise(array.Float32, 18, 32), params{"iterations": 1, "flux": "quadratic"}),
		diffuse("curvature", false, noise(array.Float32, 37, 48), params{"iterations": 2, "equation": "curvature"}),
		diffuse("curvature-quadratic-float64", false, noise(array.Float64, 37, 50), params{"iterations": 2, "equation": "curvature", "flux": "quadratic"}),
		diffuse("float64", false, noise(array.Float64, 41, 20), params{"iterations": 4}),
	}
}

// compareStretched compares a result with an 8-bit image of it, from its minimum to its maximum.
func compareStretched(got, want []*array.Array, _ float64) error {
	if !slices.Equal(got[0].Shape, want[0].Shape) {
		return fmt.Errorf("shape %v, want %v", got[0].Shape, want[0].Shape)
	}
	values := got[0].Float64s()
	low, high, count := slices.Min(values), slices.Max(values), float64(len(values))
	var squares, near float64
	for i, level := range want[0].Float64s() {
		difference := math.Floor((values[i]-low)/(high-low)*255) - level
		if squares += difference * difference; math.Abs(difference) <= 1 {
			near++
		}
	}
	if rms := math.Sqrt(squares / count); !(rms < 0.6 && near >= 0.995*count) {
		return fmt.Errorf("RMS error %.3f with %.2f%% of pixels within 1; want under 0.6 and 99.5%%", rms, 100*near/count)
	}
	return nil
}
