package fft

import (
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func BenchmarkFFT(b *testing.B) {
	rows := algotest.Params{"axes": -1}
	for _, workload := range []struct {
		name   string
		dtype  array.DType
		shape  []int
		params algotest.Params
	}{
		{"rows4096", array.Complex64, []int{4096, 4096}, rows},
		{"square4096", array.Complex64, []int{4096, 4096}, nil},
		{"square2048", array.Complex64, []int{2048, 2048}, nil},
		{"rows1000", array.Complex64, []int{4096, 1000}, rows},
		{"rows3000", array.Complex64, []int{4096, 3000}, rows},
		{"rows8191", array.Complex64, []int{1024, 8191}, rows},
		{"rows1009", array.Complex64, []int{4096, 1009}, rows},
		{"rows8192", array.Complex64, []int{1024, 8192}, rows},
		{"rows16", array.Complex64, []int{1 << 19, 16}, rows},
		{"square1000", array.Complex64, []int{1000, 1000}, nil},
		{"square3000", array.Complex64, []int{3000, 3000}, nil},
		{"cube256", array.Complex64, []int{256, 256, 256}, nil},
		{"line2^24", array.Complex64, []int{1 << 24}, nil},
		{"real4096", array.Float32, []int{4096, 4096}, algotest.Params{"real": true}},
		{"double2048", array.Complex128, []int{2048, 2048}, nil},
	} {
		b.Run(workload.name, func(b *testing.B) {
			input := algotest.Noise(workload.dtype, workload.shape...)
			algotest.Case{Algorithm: algorithm, Input: input, Params: workload.params}.Benchmark(b, "stockham")
		})
	}
}
