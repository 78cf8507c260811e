package regions_test

import (
	"fmt"
	"log"

	"github.com/clexp/clexp/algorithms/regions"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

func Example() {
	devices, err := clrt.Devices()
	if err != nil {
		log.Fatal(err)
	}
	queue, err := clrt.Open(devices[0], clrt.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer queue.Close()
	scope := queue.NewScope()
	defer scope.Release()

	mask, err := scope.Upload(array.Of([]uint8{
		1, 0, 0, 1,
		1, 0, 1, 1,
	}, 2, 4))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := regions.NewPlan(scope, mask.Layout, regions.Options{Connectivity: 4})
	if err != nil {
		log.Fatal(err)
	}
	labels, err := scope.NewArray(plan.Output())
	if err != nil {
		log.Fatal(err)
	}
	if err := plan.Run(mask, labels); err != nil {
		log.Fatal(err)
	}
	host, err := queue.Download(labels)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(array.Values[int32](host))
	// Output: [1 0 0 2 1 0 2 2]
}
