package convolve_test

import (
	"fmt"
	"log"

	"github.com/clexp/clexp/algorithms/convolve"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	devices, err := clrt.Devices()
	check(err)
	queue, err := clrt.Open(devices[0], clrt.Options{})
	check(err)
	defer queue.Close()
	scope := queue.NewScope()
	defer scope.Release()

	in, err := scope.Upload(array.Of([]float32{0, 0, 0, 0, 1, 0, 0, 0, 0}, 3, 3))
	check(err)
	plan, err := convolve.NewPlan(scope, in.Layout, convolve.Options{
		Filters: []*array.Array{array.Of([]float32{1, 2, 1})},
		Mode:    convolve.Constant,
	})
	check(err)
	out, err := scope.NewArray(plan.Output())
	check(err)
	check(plan.Run(in, out))

	result, err := queue.Download(out)
	check(err)
	fmt.Println(array.Values[float32](result))
	// Output: [1 2 1 2 4 2 1 2 1]
}
