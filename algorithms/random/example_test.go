package random_test

import (
	"fmt"
	"log"

	"github.com/clexp/clexp/algorithms/random"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// The first words of Philox with key 0 are those that Random123 publishes.
func Example() {
	devices, err := clrt.Devices()
	check(err)
	queue, err := clrt.Open(devices[0], clrt.Options{})
	check(err)
	defer queue.Close()
	scope := queue.NewScope()
	defer scope.Release()

	plan, err := random.NewPlan(scope, array.Layout{DType: array.Uint32, Shape: []int{4}}, random.Options{Distribution: random.Bits})
	check(err)
	out, err := scope.NewArray(plan.Output())
	check(err)
	check(plan.Run(out))
	words, err := queue.Download(out)
	check(err)
	fmt.Printf("%x\n", array.Values[uint32](words))
	// Output: [6627e8d5 e169c58d bc57ac4c 9b00dbd8]
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
