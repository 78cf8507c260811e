package diffusion

import (
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func diffused(input *array.Array, params algotest.Params) algotest.Case {
	return algotest.Case{Algorithm: diffusionAlgorithm(), Input: input, Params: params}
}

func differentiated(input *array.Array, params algotest.Params) algotest.Case {
	return algotest.Case{Algorithm: gradientAlgorithm(), Input: input, Params: params}
}
