package dtcwt

import (
	"fmt"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

type workload struct {
	name  string
	rank  int
	shape []int
}

// workloads have about as many samples each: 4096² on a GPU, and 2048² elsewhere.
func workloads(b *testing.B) []workload {
	side, depth := 2048, 64
	if algotest.Queue(b).Device().GPU {
		side, depth = 4096, 256
	}
	return []workload{
		{"round", 2, []int{side, side}},
		{"odd", 2, []int{side - 1, side + 1}},
		{"batch", 2, []int{side * side / 4096, 64, 64}},
		{"signal", 1, []int{side * side}},
		{"volume", 3, []int{depth, 256, 256}},
	}
}

func (w workload) forward() algotest.Case {
	return algotest.Case{Algorithm: forward, Input: algotest.Noise(array.Float32, w.shape...), Params: algotest.Params{"levels": 4, "rank": w.rank}}
}

func BenchmarkForward(b *testing.B) {
	for _, w := range workloads(b) {
		for _, variant := range []string{"fused", "naive"} {
			b.Run(fmt.Sprint(w.name, "/", variant), func(b *testing.B) { w.forward().Benchmark(b, variant) })
		}
	}
}

// BenchmarkDenoise also shows the inverse, among its kernels.
func BenchmarkDenoise(b *testing.B) {
	for _, w := range workloads(b) {
		b.Run(w.name, func(b *testing.B) {
			c := w.forward()
			c.Algorithm = denoise
			c.Benchmark(b, "fused")
		})
	}
}
