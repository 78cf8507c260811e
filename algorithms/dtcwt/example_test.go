package dtcwt_test

import (
	"fmt"
	"log"

	"github.com/clexp/clexp/algorithms/dtcwt"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	queue := must(clrt.Open(must(clrt.Devices())[0], clrt.Options{}))
	defer queue.Close()
	scope := queue.NewScope()
	defer scope.Release()

	image := must(scope.Upload(array.Of(make([]float32, 37*50), 37, 50)))
	plan := must(dtcwt.NewPlan(scope, image.Layout, dtcwt.ForwardOptions{Options: dtcwt.Options{Levels: 2}}))
	coefficients := must(scope.NewArrays(plan.Outputs()...))
	if err := plan.Run(image, coefficients); err != nil {
		log.Fatal(err)
	}
	for _, onDevice := range coefficients {
		fmt.Println(must(queue.Download(onDevice)).Layout)
	}
	// Output:
	// float32 20×26
	// complex64 19×25×6
	// complex64 10×13×6
}
