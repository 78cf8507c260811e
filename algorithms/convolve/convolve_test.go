package convolve_test

import (
	"github.com/clexp/clexp/algorithms/convolve"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

type params = algotest.Params

func single(shape ...int) *array.Array { return algotest.Noise(array.Float32, shape...) }

func dense(input *array.Array, p params) algotest.Case {
	return algotest.Case{Algorithm: convolve.Algorithms()[0], Input: input, Params: p}
}

func separable(input *array.Array, p params) algotest.Case {
	return algotest.Case{Algorithm: convolve.Algorithms()[1], Input: input, Params: p}
}

func gaussian(input *array.Array, p params) algotest.Case {
	return algotest.Case{Algorithm: convolve.Algorithms()[2], Input: input, Params: p}
}
