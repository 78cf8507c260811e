package fft_test

import (
	"fmt"
	"log"

	"github.com/clexp/clexp/algorithms/fft"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleNewPlan() {
	queue := must(clrt.Open(must(clrt.Devices())[0], clrt.Options{}))
	defer queue.Close()
	scope := queue.NewScope()
	defer scope.Release()

	signal := must(scope.Upload(array.Of([]float32{1, 2, 3, 4})))
	plan := must(fft.NewPlan(scope, signal.Layout, fft.Options{Real: true}))
	spectrum := must(scope.NewArray(plan.Output()))
	if err := plan.Run(signal, spectrum); err != nil {
		log.Fatal(err)
	}
	fmt.Println(array.Values[complex64](must(queue.Download(spectrum))))
	// Output: [(10+0i) (-2+2i) (-2+0i)]
}
