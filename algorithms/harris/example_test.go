package harris_test

import (
	"fmt"
	"log"

	"github.com/clexp/clexp/algorithms/harris"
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

	pixels := make([]float32, 40*60)
	for y := 10; y < 30; y++ {
		for x := 15; x < 45; x++ {
			pixels[y*60+x] = 255
		}
	}
	image := must(scope.Upload(array.Of(pixels, 40, 60)))
	plan := must(harris.NewPlan(scope, image.Layout, harris.DefaultOptions()))
	corners := array.Values[float32](must(queue.Download(must(plan.Run(image)))))
	for i := 0; i < len(corners); i += 3 {
		fmt.Println(corners[i], corners[i+1])
	}
	// Output:
	// 15 10
	// 44 10
	// 15 29
	// 44 29
}
