package random

import (
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func benchmarkCount(b *testing.B) int {
	if algotest.Queue(b).Device().GPU {
		return 1 << 28
	}
	return 1 << 24
}

func BenchmarkRandom(b *testing.B) {
	count := benchmarkCount(b)
	for _, engine := range engines {
		for _, distribution := range distributions {
			b.Run(engine+"/"+distribution, func(b *testing.B) {
				draws(0, algotest.Params{"shape": count, "engine": engine, "distribution": distribution}).Benchmark(b, "device")
			})
		}
	}
	b.Run("offset", func(b *testing.B) { draws(0, algotest.Params{"shape": count - 1, "offset": 1}).Benchmark(b, "device") })
	b.Run("float64", func(b *testing.B) {
		draws(0, algotest.Params{"shape": count / 2, "distribution": "normal", "dtype": "float64"}).Benchmark(b, "device")
	})
}

func BenchmarkNoise(b *testing.B) {
	input := algotest.Noise(array.Float32, benchmarkCount(b)/4)
	for _, kind := range kinds {
		b.Run(kind, func(b *testing.B) {
			noisy(input, algotest.Params{"kind": kind, "sigma": 1, "amount": 0.1}).Benchmark(b, "device")
		})
	}
}
