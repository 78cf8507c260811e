package convolve

import (
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func BenchmarkFFTConvolve(b *testing.B) {
	for _, workload := range []struct {
		name         string
		data, filter []int
	}{
		{"square4096", []int{4096, 4096}, []int{63, 63}},
		{"square2048", []int{2048, 2048}, []int{63, 63}},
		{"odd", []int{4095, 4097}, []int{63, 63}},
		{"batch", []int{4096, 64, 64}, []int{15, 15}},
		{"signal", []int{1 << 24}, []int{1001}},
		{"volume", []int{256, 256, 256}, []int{15, 15, 15}},
	} {
		b.Run(workload.name, func(b *testing.B) {
			algotest.Case{
				Algorithm: Algorithms()[0], Input: algotest.Noise(array.Float32, workload.data...),
				Params: algotest.Params{"filter": algotest.Noise(array.Float32, workload.filter...), "mode": "constant"},
			}.Benchmark(b, "fft")
		})
	}
}
