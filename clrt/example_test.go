package clrt_test

import (
	"fmt"
	"log"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Build a kernel, run it on an array, and time it.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	devices, err := clrt.Devices()
	check(err)
	queue, err := clrt.Open(devices[0], clrt.Options{ProgramCache: clrt.DefaultProgramCache()})
	check(err)
	defer queue.Close()
	scope := queue.NewScope()
	defer scope.Release()

	program, err := queue.Build(`
		kernel void scale(global float *values, float factor, int count) {
			int i = get_global_id(0);
			if (i < count) values[i] *= factor;
		}`)
	check(err)
	kernel, err := program.Kernel("scale")
	check(err)
	values, err := scope.Upload(array.Of([]float32{1, 2, 3}))
	check(err)

	timeline, err := queue.Profile(func() error {
		return queue.Launch(kernel, clrt.Grid{Global: []int{values.Len()}}, values, float32(2.5), values.Len())
	})
	check(err)
	result, err := queue.Download(values)
	check(err)
	fmt.Println(timeline[0].Name, array.Values[float32](result))
	// Output: scale [2.5 5 7.5]
}
