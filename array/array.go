// Package array holds n-dimensional arrays in host memory, and reads and writes them as .npy.
package array

import (
	"fmt"
	"slices"
	"unsafe"
)

// Array is a dense array in C order. Data holds the elements, little-endian.
type Array struct {
	Layout
	Data []byte
}

// Element is a Go type that has a DType.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		float32 | float64 | complex64 | complex128
}

// New allocates an array of zeros.
func New(layout Layout) (*Array, error) {
	if err := layout.CheckHeld(); err != nil {
		return nil, err
	}
	words := make([]uint64, (layout.Bytes()+7)/8) // aligned for every element type
	layout.Shape = append([]int{}, layout.Shape...)
	return &Array{layout, reinterpret[byte](words)[:layout.Bytes()]}, nil
}

// Of wraps values without copying them. With no shape the array has one axis.
// It panics if the shape does not hold len(values) elements.
func Of[T Element](values []T, shape ...int) *Array {
	if shape == nil {
		shape = []int{len(values)}
	}
	layout := Layout{dtypeOf[T](), slices.Clone(shape)}
	if layout.Len() != len(values) {
		panic(fmt.Sprintf("array: %d values cannot have shape %v", len(values), shape))
	}
	return &Array{layout, reinterpret[byte](values)}
}

// Values is a view of the elements. It panics if T is not the array's type.
func Values[T Element](a *Array) []T {
	if want := dtypeOf[T](); a.DType != want {
		panic(fmt.Sprintf("array: %v viewed as %v", a.Layout, want))
	}
	return reinterpret[T](a.Data)
}

func reinterpret[To, From any](from []From) []To {
	if len(from) == 0 {
		return nil
	}
	var to To
	n := len(from) * int(unsafe.Sizeof(from[0])) / int(unsafe.Sizeof(to))
	return unsafe.Slice((*To)(unsafe.Pointer(&from[0])), n)
}

func dtypeOf[T Element]() DType {
	dtype, _ := ParseDType(fmt.Sprintf("%T", *new(T))) // Go and NumPy spell these types alike
	return dtype
}

// Flat is a view of the elements from index start up to end, in C order, with one axis.
func (a *Array) Flat(start, end int) *Array {
	size := a.DType.Size()
	return &Array{Layout{a.DType, []int{end - start}}, a.Data[start*size : end*size]}
}
