package all

import (
	"math"

	"github.com/clexp/clexp/algorithms/convolve"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func init() { probes = append(probes, convolveProbes) }

func convolveProbes() []probe {
	type params = algotest.Params
	noise := algotest.Noise
	single := func(shape ...int) *array.Array { return noise(array.Float32, shape...) }
	notFinite := single(19, 23)
	array.Values[float32](notFinite)[200] = float32(math.NaN())
	array.Values[float32](notFinite)[22] = float32(math.Inf(1))

	var list []probe
	algorithm := convolve.Algorithms()[0]
	add := func(name string, small bool, input *array.Array, p params) {
		list = append(list, probe{name: name, small: small, Case: algotest.Case{Algorithm: algorithm, Input: input, Params: p}})
	}
	add("one sample", true, single(1, 1), params{"filter": single(5, 5)})
	add("prime", true, single(13, 37), params{"filter": single(5, 5), "mode": "mirror"})
	add("several tiles", false, single(2, 131, 523), params{"filter": single(5, 5), "mode": "wrap", "size": "full"})
	list[len(list)-1].knobs = []string{"convolve."}
	add("not finite", false, notFinite, params{"filter": single(5, 5), "mode": "constant", "cval": 2})
	list[len(list)-1].variants = []string{"tiled", "naive", "texture"} // a transform spreads NaN over its tile
	add("zero taps", false, notFinite, params{"filter": [][]float64{{1, 0, 1}, {0, 0, 0}, {1, 0, 1}}})
	list[len(list)-1].variants = []string{"tiled", "naive"}
	add("integers", false, noise(array.Uint8, 17, 29), params{"filter": single(5, 5), "size": "valid"})
	add("signal", true, single(301), params{"filter": single(7), "mode": "nearest"})
	add("down columns", true, single(11, 21), params{"filter": single(7), "axes": 0})
	add("long column", true, single(5, 3), params{"filter": single(103), "axes": 0})
	list[len(list)-1].variants = []string{"tiled"}
	add("volume", true, single(5, 7, 11), params{"filter": single(3, 2, 4), "mode": "constant", "cval": -1})
	add("float64", false, noise(array.Float64, 23, 19), params{"filter": noise(array.Float64, 4, 3), "axes": []int{1, 0}})
	add("complex", false, noise(array.Complex64, 2, 1, 9, 14), params{"filter": noise(array.Complex64, 3, 2, 3), "axes": []int{-2, -1}, "mode": "constant", "cval": 3})

	algorithm = convolve.Algorithms()[1]
	add("prime", true, single(13, 37), params{"filter": single(9)})
	add("long row", true, single(3, 29), params{"filters": []*array.Array{single(2), single(45)}})
	add("several tiles", false, single(2, 131, 523), params{"filter": single(9), "axes": []int{1, 2}, "mode": "constant", "size": "full"})
	list[len(list)-1].knobs = []string{"convolve."}
	add("narrow", true, single(1057, 2, 3), params{"filter": single(3), "axes": []int{1, 2}})
	add("constant", false, single(13, 37), params{"filter": single(9), "mode": "constant", "cval": 2})
	add("not finite", false, notFinite, params{"filter": single(9), "mode": "wrap"})
	add("float64", false, noise(array.Float64, 23, 19), params{"filters": []*array.Array{single(2), single(5)}, "size": "valid"})

	algorithm = convolve.Algorithms()[2]
	add("tiny", true, single(2, 3), params{"sigma": 1})
	add("integers", false, noise(array.Uint8, 67, 31), params{"sigma": 1, "mode": "mirror"})
	add("volume", false, single(11, 13, 17), params{"sigma": 1, "mode": "nearest"})
	return list
}
