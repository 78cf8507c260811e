package all

import (
	"maps"
	"math"

	"github.com/clexp/clexp/algorithms/dtcwt"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func init() { probes = append(probes, dtcwtProbes) }

func dtcwtProbes() []probe {
	withNaN := algotest.Noise(array.Float32, 90, 84)
	array.Values[float32](withNaN)[84+2] = float32(math.NaN())
	single := func(shape ...int) *array.Array { return algotest.Noise(array.Float32, shape...) }
	family := dtcwt.Algorithms()
	var probes []probe
	for i, p := range []struct {
		name   string
		input  *array.Array
		params algotest.Params
		small  bool
	}{
		{"one sample", single(1, 1), nil, true},
		{"image", single(13, 22), nil, true},
		{"signals", single(2, 83), algotest.Params{"rank": 1}, true},
		{"volume", single(3, 6, 5), algotest.Params{"levels": 2}, true},
		{"no levels", single(3, 5), algotest.Params{"levels": 0}, true},
		{"wide", single(37, 547), nil, false},
		{"tall", single(281, 3), algotest.Params{"levels": 6}, false},
		{"batch", single(11, 7, 11, 18), algotest.Params{"rank": 2}, false},
		{"volumes", single(2, 9, 14, 139), nil, false},
		{"NaN", withNaN, algotest.Params{"levels": 2}, false},
		{"float64", algotest.Noise(array.Float64, 37, 50), nil, false},
		{"uint8", algotest.Noise(array.Uint8, 31, 16), nil, false},
		{"large", single(727, 731), algotest.Params{"levels": 2}, false},
	} {
		with := func(more algotest.Params) algotest.Params {
			maps.Copy(more, p.params)
			return more
		}
		forward := algotest.Case{Algorithm: family[0], Input: p.input, Params: with(algotest.Params{"include_scale": i%2 == 1})}
		denoise := algotest.Case{Algorithm: family[2], Input: p.input, Params: with(algotest.Params{})}
		if i%3 == 2 {
			denoise.Params = with(algotest.Params{"method": "soft", "sigma": 0.4})
		}
		for _, c := range []algotest.Case{forward, {Algorithm: family[1], From: &forward}, denoise} {
			probes = append(probes, probe{name: p.name, Case: c, small: p.small})
			if p.name == "large" { // over 2 MiB, and several parts of the median
				probes[len(probes)-1].knobs = []string{"dtcwt.streamed_mib", "dtcwt_denoise.part"}
			}
		}
	}
	// The highpasses of a single sample are rounding errors, with no scale to compare them on.
	probes[0].compare = func(got, want []*array.Array) error { return algotest.Within(1e-5)(got[:1], want[:1]) }
	return probes
}
