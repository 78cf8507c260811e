package array

import (
	"fmt"
	"math"
	"strings"
)

// DType is the type of an array's elements, named as NumPy names it.
type DType uint8

// The element types. The zero DType is none of them.
const (
	Bool DType = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Complex64
	Complex128
)

var dtypes = [...]struct {
	name string
	kind byte // NumPy's kind letter
	size int
}{
	{"invalid", 0, 0},
	{"bool", 'b', 1},
	{"int8", 'i', 1}, {"int16", 'i', 2}, {"int32", 'i', 4}, {"int64", 'i', 8},
	{"uint8", 'u', 1}, {"uint16", 'u', 2}, {"uint32", 'u', 4}, {"uint64", 'u', 8},
	{"float32", 'f', 4}, {"float64", 'f', 8},
	{"complex64", 'c', 8}, {"complex128", 'c', 16},
}

// DTypeNames lists the names that ParseDType accepts.
func DTypeNames() []string {
	var names []string
	for _, d := range dtypes[1:] {
		names = append(names, d.name)
	}
	return names
}

// ParseDType finds a type by its NumPy name, in any letter case.
func ParseDType(name string) (DType, error) {
	for d := Bool; d <= Complex128; d++ {
		if strings.EqualFold(name, d.String()) {
			return d, nil
		}
	}
	return 0, fmt.Errorf("unknown dtype %q; use one of %s", name, strings.Join(DTypeNames(), ", "))
}

func (d DType) valid() bool { return d >= Bool && d <= Complex128 }

func (d DType) String() string { return dtypes[d].name }

// MarshalText gives the NumPy name.
func (d DType) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads the NumPy name.
func (d *DType) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDType(string(text))
	return err
}

// Size is the bytes in one element.
func (d DType) Size() int { return dtypes[d].size }

// IsInteger reports whether d is a signed or unsigned integer type.
func (d DType) IsInteger() bool { return dtypes[d].kind == 'i' || dtypes[d].kind == 'u' }

// IsFloat reports whether d is float32 or float64.
func (d DType) IsFloat() bool { return dtypes[d].kind == 'f' }

// IsComplex reports whether d is complex64 or complex128.
func (d DType) IsComplex() bool { return dtypes[d].kind == 'c' }

// Real is the real type that data of type d is computed in: float64 for float64 and
// complex128, and float32 for all the rest.
func (d DType) Real() DType {
	if d == Float64 || d == Complex128 {
		return Float64
	}
	return Float32
}

// Complex is the complex type whose parts are d.Real().
func (d DType) Complex() DType {
	if d.Real() == Float64 {
		return Complex128
	}
	return Complex64
}

// Limits are the least and greatest values of an integer type, and 0 and 1 for the other types.
func (d DType) Limits() (lowest, highest float64) {
	half := math.Ldexp(1, 8*d.Size()-1)
	switch dtypes[d].kind {
	case 'i':
		return -half, half - 1
	case 'u':
		return 0, 2*half - 1
	}
	return 0, 1
}
