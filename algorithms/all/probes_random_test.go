package all

import (
	"math"

	"github.com/clexp/clexp/algorithms/random"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func init() { probes = append(probes, randomProbes) }

func randomProbes() []probe {
	type params = algotest.Params
	const key = 0xfedcba9876543210
	draw := func(name string, small bool, p params) probe {
		result := probe{name: name, small: small, Case: algotest.Case{Algorithm: random.Algorithms()[0], Params: p, Key: key}}
		if p["distribution"] != "normal" {
			result.compare = algotest.Within(0)
		}
		return result
	}
	noise := func(name string, small bool, input *array.Array, p params) probe {
		return probe{name: name, small: small, Case: algotest.Case{Algorithm: random.Algorithms()[1], Input: input, Params: p, Key: key}}
	}
	spoiled := algotest.Noise(array.Float32, 67, 71)
	copy(array.Values[float32](spoiled)[4000:], []float32{-float32(math.NaN()), float32(math.Inf(1)), 200})
	return []probe{
		draw("one", true, params{"shape": 1}),
		draw("uniform", false, params{"shape": []int{131, 257}, "offset": 1<<34 - 1001}),
		draw("normal", true, params{"shape": []int{7, 13}, "distribution": "normal", "offset": 3}),
		draw("normal-complex", false, params{"shape": 40009, "distribution": "normal", "dtype": "complex64"}),
		draw("normal-float64", false, params{"shape": 10007, "distribution": "normal", "dtype": "float64", "offset": 2}),
		draw("threefry-bytes", true, params{"shape": 101, "engine": "threefry", "dtype": "int8", "offset": 1}),
		draw("threefry-odd-float64", true, params{"shape": 67, "engine": "threefry", "dtype": "float64", "offset": 7}),
		draw("bool", false, params{"shape": []int{3, 5, 67}, "dtype": "bool"}),
		draw("mtgp", true, params{"shape": 301, "engine": "mtgp", "distribution": "bits", "dtype": "uint16", "offset": 250}),
		draw("mtgp-normal", false, params{"shape": 900001, "engine": "mtgp", "distribution": "normal", "offset": 51199}),
		noise("uint8", true, algotest.Noise(array.Uint8, 7, 13), params{"sigma": 25}),
		noise("nan", false, spoiled, params{"sigma": 0.5}),
		noise("complex128", false, algotest.Noise(array.Complex128, 31, 17), params{"sigma": 2, "engine": "mtgp"}),
		noise("salt-pepper", true, spoiled, params{"kind": "salt_pepper", "amount": 0.3}),
		noise("salt-pepper-int16", false, algotest.Noise(array.Int16, 1, 101), params{"kind": "salt_pepper", "amount": 0.5, "pepper": 0}),
		noise("salt-pepper-float64", false, algotest.Noise(array.Float64, 101), params{"kind": "salt_pepper", "amount": 0.5, "pepper": 7, "engine": "threefry"}),
	}
}
