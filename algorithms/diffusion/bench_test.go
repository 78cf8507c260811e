package diffusion

import (
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

// benchmarkInputs have nearly the same number of pixels, so that their times compare.
func benchmarkInputs(b *testing.B) (round, odd, batch, volume *array.Array) {
	side := 4096
	if algotest.Queue(b).Device().GPU {
		side = 8192
	}
	values := array.Values[float32](algotest.Noise(array.Float32, side*side))
	return array.Of(values, side, side), array.Of(values[1:], side-1, side+1), array.Of(values, 4096, side/64, side/64), array.Of(values, side*side>>18, 512, 512)
}

func BenchmarkDiffusion(b *testing.B) {
	round, odd, batch, _ := benchmarkInputs(b)
	run := func(name, variant string, input *array.Array, params algotest.Params) {
		b.Run(name, func(b *testing.B) { diffused(input, params).Benchmark(b, variant) })
	}
	once := algotest.Params{"iterations": 1}
	run("round", "fused", round, once)
	run("odd", "fused", odd, once)
	run("batch", "fused", batch, once)
	run("naive", "naive", round, once)
	run("quadratic", "fused", round, algotest.Params{"iterations": 1, "flux": "quadratic"})
	run("curvature", "fused", round, algotest.Params{"iterations": 1, "equation": "curvature"})
	run("small", "fused", algotest.Noise(array.Float32, 512, 512), algotest.Params{"iterations": 10})
}

func BenchmarkGradient(b *testing.B) {
	round, odd, batch, volume := benchmarkInputs(b)
	run := func(name string, input *array.Array, axes ...int) {
		b.Run(name, func(b *testing.B) { differentiated(input, algotest.Params{"axes": axes}).Benchmark(b, "device") })
	}
	run("round", round, 0, 1)
	run("odd", odd, 0, 1)
	run("batch", batch, 1, 2)
	run("volume", volume, 0, 1)
}
