package render

import (
	"bytes"
	"image"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/clexp/clexp/array"
)

// Source is an array, or a part of one, of which only what is drawn is read.
type Source struct {
	array.Layout
	data io.ReaderAt
	// origin is the place of the first element, and strides are the steps along each axis, in elements.
	origin  int
	strides []int
}

// NewSource reads elements that lie in C order from the start of data, on several goroutines.
// It takes what cannot be read for zeros, so the caller must watch data for errors.
func NewSource(layout array.Layout, data io.ReaderAt) *Source {
	strides := make([]int, layout.Rank())
	for axis := range strides {
		strides[axis] = array.Layout{Shape: layout.Shape[axis+1:]}.Len()
	}
	return &Source{Layout: layout, data: data, strides: strides}
}

// InMemory is the Source of an array, or nil if that is nil.
func InMemory(a *array.Array) *Source {
	if a == nil {
		return nil
	}
	return NewSource(a.Layout, bytes.NewReader(a.Data))
}

// Flat reads the elements from index start up to end, of an array that has not been cropped.
func (s *Source) Flat(start, end int) *array.Array {
	part, _ := array.New(array.Layout{DType: s.DType, Shape: []int{end - start}}) // no larger than the array
	s.readBytes(part.Data, s.origin+start)
	return part
}

// Load reads all of an array that has not been cropped.
func (s *Source) Load() *array.Array {
	return &array.Array{Layout: s.Layout, Data: s.Flat(0, s.Len()).Data}
}

// Last keeps a number of the last axes, at index 0 of the others.
func (s *Source) Last(axes int) *Source {
	part := *s
	part.Shape, part.strides = s.Shape[s.Rank()-axes:], s.strides[s.Rank()-axes:]
	return &part
}

// Crop keeps a rectangle of an array's last two axes, as far as it lies inside. If none does, it keeps the nearest pixel.
func Crop(a Titled, r image.Rectangle) *Titled {
	down, across := a.Rank()-2, a.Rank()-1
	r.Min = image.Pt(min(r.Min.X, a.Shape[across]-1), min(r.Min.Y, a.Shape[down]-1))
	r = r.Intersect(image.Rect(0, 0, a.Shape[across], a.Shape[down]))
	part := *a.Source
	part.Shape = append(slices.Clone(a.Shape[:down]), r.Dy(), r.Dx())
	part.origin += r.Min.Y*a.strides[down] + r.Min.X*a.strides[across]
	a.Source = &part
	return &a
}

// A disk reads whole pages, so elements that are closer than one are read with all that lies between them.
const pageBytes, bufferBytes = 4096, 64 << 10

var buffers = sync.Pool{New: func() any { return new([bufferBytes]byte) }}

// part says which number stands for a complex element. Of a real one, the magnitude keeps its sign.
type part int

const (
	magnitude part = iota
	realPart
	imaginaryPart
)

func (s *Source) readBytes(data []byte, at int) {
	n, _ := s.data.ReadAt(data, int64(at)*int64(s.DType.Size())) // see NewSource
	clear(data[n:])
}

// read fills values with the elements at a place and at each stride after it.
func (s *Source) read(values []float64, at, stride int, which part) {
	if which == imaginaryPart && !s.DType.IsComplex() {
		clear(values)
		return
	}
	buffer := buffers.Get().(*[bufferBytes]byte)
	defer buffers.Put(buffer)
	size, together := s.DType.Size(), 1
	if stride*size < pageBytes {
		together = bufferBytes / (stride * size)
	}
	for some := range slices.Chunk(values, together) {
		span := &array.Array{Layout: s.Layout, Data: buffer[:((len(some)-1)*stride+1)*size]}
		s.readBytes(span.Data, at)
		converters[s.DType](some, span, stride, which)
		at += together * stride
	}
}

var converters = [...]func(values []float64, from *array.Array, stride int, which part){
	array.Bool: fromBytes, array.Uint8: fromBytes, array.Uint16: fromReal[uint16], array.Uint32: fromReal[uint32], array.Uint64: fromReal[uint64],
	array.Int8: fromReal[int8], array.Int16: fromReal[int16], array.Int32: fromReal[int32], array.Int64: fromReal[int64],
	array.Float32: fromReal[float32], array.Float64: fromReal[float64], array.Complex64: fromComplex[complex64], array.Complex128: fromComplex[complex128],
}

func fromBytes(values []float64, from *array.Array, stride int, _ part) {
	widen(values, from.Data, stride)
}

type number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func fromReal[T number](values []float64, from *array.Array, stride int, _ part) {
	widen(values, array.Values[T](from), stride)
}

func widen[T number](values []float64, from []T, stride int) {
	for i := range values {
		values[i] = float64(from[i*stride])
	}
}

func fromComplex[T complex64 | complex128](values []float64, from *array.Array, stride int, which part) {
	elements := array.Values[T](from)
	for i := range values {
		switch z := complex128(elements[i*stride]); which {
		case realPart:
			values[i] = real(z)
		case imaginaryPart:
			values[i] = imag(z)
		default:
			values[i] = math.Hypot(real(z), imag(z))
		}
	}
}
