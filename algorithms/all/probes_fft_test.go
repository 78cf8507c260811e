package all

import (
	"math"

	"github.com/clexp/clexp/algorithms/fft"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func init() { probes = append(probes, fftProbes) }

func fftProbes() []probe {
	type params = algotest.Params
	noise := algotest.Noise
	of := func(input *array.Array, p params) algotest.Case {
		return algotest.Case{Algorithm: fft.Algorithms()[0], Input: input, Params: p}
	}
	withNaN := noise(array.Complex64, 3, 30)
	array.Values[complex64](withNaN)[40] = complex(float32(math.NaN()), float32(math.NaN()))
	return []probe{
		{name: "one_element", Case: of(noise(array.Float32, 1), nil)},
		{name: "non_square", Case: of(noise(array.Complex64, 18, 30), nil), small: true},
		{name: "prime", Case: of(noise(array.Complex64, 17, 37), params{"inverse": true}), small: true},
		{name: "several_passes", Case: of(noise(array.Complex64, 16384), params{"norm": "ortho"}), knobs: []string{"fft.pass_points", "fft.split_columns", "fft.workers_per_core"}},
		{name: "long_columns", Case: of(noise(array.Complex64, 3000, 12), params{"axes": 0}), knobs: []string{"fft.column", "fft.exchange_batches"}},
		{name: "long_half_columns", Case: of(noise(array.Float32, 2, 2990, 60), params{"real": true, "axes": []int{1, 2}, "shape": []int{3000, 60}})},
		{name: "long_rows", Case: of(noise(array.Complex64, 16, 8192), params{"axes": 1}), knobs: []string{"fft.whole_points"}},
		{name: "long_prime", Case: of(noise(array.Complex64, 2, 8191), params{"axes": 1})},
		{name: "nan", Case: of(withNaN, params{"axes": -1})},
		{name: "integer_padded", Case: of(noise(array.Uint8, 9, 7), params{"shape": []int{4, 16}}), small: true},
		{name: "half_spectrum", Case: of(noise(array.Float32, 5, 60), params{"real": true, "axes": -1}), small: true},
		{name: "from_half_spectrum", Case: of(noise(array.Complex64, 3, 2), params{"real": true, "inverse": true}), small: true},
		{name: "to_odd_length", Case: of(noise(array.Complex64, 3, 16), params{"real": true, "inverse": true, "axes": 1, "shape": 15}), small: true},
		{name: "float64", Case: of(noise(array.Float64, 19, 96), params{"real": true, "norm": "forward"})},
	}
}
