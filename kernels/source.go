// Package kernels holds the OpenCL C sources, a folder a family, with the shared headers in
// include/, and builds them for a device.
package kernels

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

//go:embed */*
var files embed.FS

// Files is every source, by a path such as "include/prelude.h".
func Files() fs.FS { return files }

// Defines are the macros that specialise a source. A bool is 1 or 0, an array.DType is its
// OpenCL type (uchar for bool, a vector of two for complex), and anything else prints as with %v.
type Defines map[string]any

// Build compiles a source such as "convolve/tiled.cl" after include/prelude.h and the defines.
// A double-precision DType among them is unsupported on a device without it.
func Build(q *clrt.Queue, name string, defines Defines) (*clrt.Program, error) {
	for _, value := range defines {
		if dtype, ok := value.(array.DType); ok && dtype.Real() == array.Float64 && !q.Device().Float64 {
			return nil, q.Device().NeedFloat64()
		}
	}
	source, err := specialised(name, defines.String())
	if err != nil {
		return nil, err
	}
	program, err := q.Build(source)
	if err != nil {
		return nil, fmt.Errorf("building %s: %w", name, err)
	}
	return program, nil
}

// Kernel builds a source and finds one entry point in it.
func Kernel(q *clrt.Queue, name, entry string, defines Defines) (*clrt.Kernel, error) {
	program, err := Build(q, name, defines)
	if err != nil {
		return nil, err
	}
	return program.Kernel(entry)
}

// String gives the #define lines, sorted so that equal defines give equal source.
func (d Defines) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(d)) {
		value := d[name]
		switch v := value.(type) {
		case bool:
			if value = 0; v {
				value = 1
			}
		case array.DType:
			value = typeNames[v]
		}
		fmt.Fprintf(&text, "#define %s %v\n", name, value)
	}
	return text.String()
}

var typeNames = map[array.DType]string{
	array.Bool: "uchar", array.Int8: "char", array.Int16: "short", array.Int32: "int", array.Int64: "long",
	array.Uint8: "uchar", array.Uint16: "ushort", array.Uint32: "uint", array.Uint64: "ulong",
	array.Float32: "float", array.Float64: "double", array.Complex64: "float2", array.Complex128: "double2",
}

// sources has those that have been assembled, by name and defines, since a metric asks for its own in every case.
var sources sync.Map

// specialised follows a source's includes once, for all its defines.
func specialised(name, defines string) (source string, err error) {
	key := [2]string{name, defines}
	if known, ok := sources.Load(key); ok {
		return known.(string), nil
	}
	if defines != "" {
		source, err = specialised(name, "")
	} else if source, err = readEmbedded(name); err == nil {
		source, err = Assemble(Origin{name, 1, source}, readEmbedded)
	}
	if err != nil {
		return "", err
	}
	source = defines + source
	sources.Store(key, source)
	return source, nil
}
