package random

import (
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

const testKey = 0x299f31d0a4093822

func draws(key uint64, params algotest.Params) algotest.Case {
	return algotest.Case{Algorithm: randomAlgorithm(), Params: params, Key: key}
}

func noisy(input *array.Array, params algotest.Params) algotest.Case {
	return algotest.Case{Algorithm: noiseAlgorithm(), Input: input, Params: params, Key: testKey}
}
