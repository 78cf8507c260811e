package sift_test

import (
	"testing"

	"github.com/clexp/clexp/algorithms/sift"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets"
	"github.com/clexp/clexp/internal/algotest"
)

var siftAlgorithm, matchAlgorithm = sift.Algorithms()[0], sift.Algorithms()[1]

func find(in *array.Array, params algotest.Params) algotest.Case {
	return algotest.Case{Algorithm: siftAlgorithm, Input: in, Params: params}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// camera repeats the photograph to fill a shape; each plane begins further in.
func camera(shape ...int) *array.Array {
	photo := must(must(datasets.Open(map[string]any{"sample": "camera"}, ""))[0].Load(0))
	height, width := shape[len(shape)-2], shape[len(shape)-1]
	values := make([]float32, array.Layout{Shape: shape}.Len())
	for i := range values {
		plane := i / (height * width)
		x, y := i%width+plane*width, i/width%height+plane*width/512*height
		values[i] = float32(photo.Data[y%512*512+x%512])
	}
	return array.Of(values, shape...)
}

func BenchmarkSIFT2048(b *testing.B) { find(camera(2048, 2048), nil).Benchmark(b, "device") }

func BenchmarkSIFT1024(b *testing.B) { find(camera(1024, 1024), nil).Benchmark(b, "device") }

func BenchmarkOdd(b *testing.B) { find(camera(2047, 2049), nil).Benchmark(b, "device") }

func BenchmarkSIFT4096(b *testing.B) { find(camera(4096, 4096), nil).Benchmark(b, "device") }

func BenchmarkStack(b *testing.B) { find(camera(4096, 32, 32), nil).Benchmark(b, "device") }

func BenchmarkGLOH(b *testing.B) {
	find(camera(1024, 1024), algotest.Params{"descriptor": "gloh"}).Benchmark(b, "device")
}

func BenchmarkMatch(b *testing.B) {
	features := find(camera(1024, 1024), algotest.Params{"double": false, "contrast": 0.005})
	algotest.Case{Algorithm: matchAlgorithm, From: &features, Params: algotest.Params{"other": features}}.Benchmark(b, "device")
}
