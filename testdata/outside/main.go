// This program is built in a module of its own. It smooths a .npy picture, and saves its spectrum.
package main

import (
	"log"
	"os"

	"github.com/clexp/clexp/algorithms/convolve"
	"github.com/clexp/clexp/algorithms/fft"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

func main() {
	picture := must(array.Load(os.Args[1]))
	queue := must(clrt.Open(must(clrt.Devices())[0], clrt.Options{ProgramCache: clrt.DefaultProgramCache()}))
	defer queue.Close()
	scope := queue.NewScope()
	defer scope.Release()

	taps := array.Of([]float32{0.25, 0.5, 0.25})
	blur := must(convolve.NewPlan(scope, picture.Layout, convolve.Options{Filters: []*array.Array{taps}, Mode: convolve.Wrap}))
	transform := must(fft.NewPlan(scope, blur.Output(), fft.Options{}))

	in := must(scope.Upload(picture))
	smooth := must(scope.NewArray(blur.Output()))
	spectrum := must(scope.NewArray(transform.Output()))
	check(blur.Run(in, smooth))
	check(transform.Run(smooth, spectrum))
	check(must(queue.Download(spectrum)).Save(os.Args[2]))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
