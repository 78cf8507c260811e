package algorithms_test

import (
	"fmt"
	"log"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/all"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Run an algorithm by its name, with parameters as a spec would give them, on a device and in plain Go.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	signal := array.Of([]float32{1, 2, 3, 4})
	algorithm, err := all.Find("convolve")
	check(err)
	params, err := algorithms.Bind(algorithm.Params, map[string]any{"filter": array.Of([]float32{1, 1, 1}), "mode": "wrap"})
	check(err)
	call := algorithms.Call{Params: params, Input: algorithms.Signature{Arrays: []algorithms.Slot{{Layout: signal.Layout}}}}
	_, _, err = algorithm.Check(call)
	check(err)
	onHost := algorithms.Operands[*array.Array]{Input: []*array.Array{signal}}

	devices, err := clrt.Devices()
	check(err)
	queue, err := clrt.Open(devices[0], clrt.Options{})
	check(err)
	defer queue.Close()
	scope := queue.NewScope()
	defer scope.Release()
	run, err := algorithm.Variants[0].Prepare(scope, call)
	check(err)
	onDevice, err := algorithms.Upload(scope, onHost)
	check(err)
	outputs, err := run(onDevice)
	check(err)
	result, err := queue.Download(outputs[0])
	check(err)

	reference, err := algorithm.Reference(call, onHost)
	check(err)
	fmt.Println(array.Values[float32](result), array.Values[float32](reference[0]))
	// Output: [7 6 9 8] [7 6 9 8]
}
