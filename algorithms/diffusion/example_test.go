package diffusion_test

import (
	"fmt"
	"log"

	"github.com/clexp/clexp/algorithms/diffusion"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Diffusion smooths the ripple on each side of a step, and keeps the step.
func Example() {
	devices, err := clrt.Devices()
	check(err)
	queue, err := clrt.Open(devices[0], clrt.Options{})
	check(err)
	defer queue.Close()
	scope := queue.NewScope()
	defer scope.Release()

	in, err := scope.Upload(array.Of([]float32{8, 12, 8, 12, 98, 102, 98, 102}, 1, 8))
	check(err)
	plan, err := diffusion.NewPlan(scope, in.Layout, diffusion.Options{Iterations: 40, Conductance: 0.5})
	check(err)
	out, err := scope.NewArray(plan.Output())
	check(err)
	check(plan.Run(in, out))
	smooth, err := queue.Download(out)
	check(err)
	fmt.Printf("%.0f\n", array.Values[float32](smooth))
	// Output: [10 10 10 10 100 100 100 100]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
