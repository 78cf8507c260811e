package all

import (
	"math"

	"github.com/clexp/clexp/algorithms/regions"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func init() { probes = append(probes, regionsProbes) }

func regionsProbes() []probe {
	of := func(name string, small bool, input *array.Array, params algotest.Params) probe {
		c := algotest.Case{Algorithm: regions.Algorithms()[0], Input: input, Params: params}
		return probe{name: name, Case: c, small: small, compare: algotest.Within(0)}
	}
	holed := algotest.Noise(array.Float32, 7, 37)
	array.Values[float32](holed)[40] = float32(math.NaN())
	fourTiles := of("four tiles", true, algotest.Noise(array.Bool, 61, 509), algotest.Params{"connectivity": 8})
	fourTiles.variants = []string{"unionfind"}
	streamed := of("streamed", false, algotest.Noise(array.Bool, 2049, 2048), nil)
	streamed.variants = fourTiles.variants
	return []probe{
		of("one pixel", true, array.Of([]bool{true}, 1, 1), algotest.Params{"stats": true}),
		of("NaN", true, holed, algotest.Params{"threshold": -0.2}),
		of("planes", true, algotest.Noise(array.Int16, 3, 13, 41), algotest.Params{"rank": 2, "threshold": 49.5, "stats": true}),
		fourTiles,
		streamed,
		of("volumes", true, algotest.Noise(array.Int16, 2, 4, 5, 37), algotest.Params{"rank": 3, "threshold": 80, "connectivity": 18}),
		{name: "volumes", small: true, compare: algotest.Within(0),
			Case: algotest.Case{Algorithm: regions.Algorithms()[1], Input: algotest.Noise(array.Bool, 2, 5, 9, 37), Params: algotest.Params{"axes": []int{1, 2, 3}}}},
		of("float64", false, algotest.Noise(array.Float64, 401, 1229), algotest.Params{"threshold": -0.2, "stats": true}),
	}
}
