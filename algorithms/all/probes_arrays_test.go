package all

import (
	"math"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func init() { probes = append(probes, reduceProbes, rearrangeProbes) }

func callByName(name string, in *array.Array, params algotest.Params) algotest.Case {
	algorithm, _ := Find(name)
	return algotest.Case{Algorithm: algorithm, Input: in, Params: params}
}

func reduceProbes() []probe {
	along := func(op string, axes []int, dtype array.DType, shape ...int) algotest.Case {
		return callByName("reduce", algotest.Noise(dtype, shape...), algotest.Params{"op": op, "axes": axes})
	}
	holed := along("max", []int{0}, array.Float32, 5, 21)
	array.Values[float32](holed.Input)[30] = float32(math.NaN())
	return []probe{
		{name: "rows", Case: along("sum", []int{1}, array.Float32, 3, 100), small: true},
		{name: "ragged rows", Case: along("std", []int{1}, array.Float32, 2, 1107), small: true},
		{name: "columns", Case: along("mean", []int{0}, array.Float32, 70, 19), small: true},
		{name: "axes apart", Case: along("sum", []int{0, 2}, array.Uint8, 3, 5, 7), small: true},
		{name: "nan", Case: holed, small: true},
		{name: "median of frames", Case: along("median", []int{0}, array.Float32, 4, 3, 7), small: true},
		{name: "median of rows", Case: along("median", []int{1}, array.Float32, 2, 130), small: true},
		{name: "median of columns", Case: along("median", []int{1}, array.Float32, 2, 70, 9), small: true},
		{name: "deep columns", Case: along("std", []int{0}, array.Float32, 131, 68), small: true},
		{name: "deeper columns", Case: along("std", []int{1}, array.Float32, 2, 1100, 132)},
		{name: "median of all", Case: along("median", []int{0, 1}, array.Float32, 200, 200), compare: algotest.Within(0), small: true},
		{name: "channels", Case: along("std", []int{1}, array.Float32, 37, 3), small: true},
		{name: "median of channels", Case: along("median", []int{1}, array.Float32, 37, 3), small: true},
		{name: "many channels", Case: along("std", []int{1}, array.Float32, 2*682*16+5, 3)},
		{name: "several strips", Case: along("sum", []int{0}, array.Float32, 9, 2053)},
	}
}

func rearrangeProbes() []probe {
	volume, large := algotest.Noise(array.Float32, 3, 19, 37), algotest.Noise(array.Float32, 2048, 2051)
	return []probe{
		{name: "crop", Case: callByName("slice", volume, algotest.Params{"index": "1:, 2:-3, 1:"}), small: true},
		{name: "backwards", Case: callByName("slice", volume, algotest.Params{"index": "1, ::-2, ::-1"}), small: true},
		{name: "reflect", Case: callByName("pad", volume, algotest.Params{"width": []int{4, 1}, "mode": "reflect"}), small: true},
		{name: "constant", Case: callByName("pad", algotest.Noise(array.Uint8, 3, 40), algotest.Params{"width": 2, "cval": 9}), small: true},
		{name: "planes", Case: callByName("transpose", volume, algotest.Params{"axes": []int{0, 2, 1}}), small: true},
		{name: "channels last", Case: callByName("transpose", algotest.Noise(array.Uint8, 3, 9, 11), algotest.Params{"axes": []int{1, 2, 0}}), small: true},
		{name: "channels first", Case: callByName("transpose", algotest.Noise(array.Float32, 2, 4133, 4), algotest.Params{"axes": []int{0, 2, 1}})},
		{name: "streamed", Case: callByName("slice", large, algotest.Params{"index": ":, 1:"})},
		{name: "streamed", Case: callByName("transpose", large, nil)},
		{name: "prefetched", Case: callByName("transpose", algotest.Noise(array.Float32, 2051, 2050), nil)},
		{name: "skewed tiles", Case: callByName("transpose", algotest.Noise(array.Float32, 67, 65), nil), small: true},
		{name: "several tiles", Case: callByName("transpose", algotest.Noise(array.Float32, 70, 530), nil)},
	}
}
