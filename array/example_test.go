package array_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/clexp/clexp/array"
)

// Wrap a slice, and take it through a .npy file.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	path := filepath.Join(dir, "ramp.npy")
	if err := array.Of([]float32{0, 1, 2, 3, 4, 5}, 2, 3).Save(path); err != nil {
		log.Fatal(err)
	}
	ramp, err := array.Load(path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(ramp.Layout, array.Values[float32](ramp))
	// Output: float32 2×3 [0 1 2 3 4 5]
}

func ExampleArray_Convert() {
	pixels := array.Of([]float64{-3, 0.5, 127.4, 300}).Convert(array.Uint8)
	fmt.Println(array.Values[uint8](pixels))
	// Output: [0 1 127 255]
}
