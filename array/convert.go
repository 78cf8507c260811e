package array

import "math"

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

type number interface{ integer | float32 | float64 }

// Float64s copies the elements out as float64. Complex elements give their real part.
func (a *Array) Float64s() []float64 { return numbers(a, widen[float64]) }

// Complex128s copies the elements out as complex128.
func (a *Array) Complex128s() []complex128 {
	out := make([]complex128, a.Len())
	switch a.DType {
	case Complex128:
		copy(out, Values[complex128](a))
	case Complex64:
		for i, v := range Values[complex64](a) {
			out[i] = complex128(v)
		}
	default:
		for i, v := range a.Float64s() {
			out[i] = complex(v, 0)
		}
	}
	return out
}

// Convert gives the elements in another type, without rescaling; it returns a itself if that
// is its type. Values pass through float64. Integer types round halves away from zero,
// saturate, and take NaN as 0. Real types drop an imaginary part. Every NaN becomes NumPy's.
func (a *Array) Convert(dtype DType) *Array {
	if dtype == a.DType {
		return a
	}
	var data []byte
	switch dtype {
	case Bool:
		data = bytesOf(a, func(v float64) bool { return v != 0 })
	case Int8:
		data = bytesOf(a, saturate[int8](math.MinInt8, math.MaxInt8))
	case Int16:
		data = bytesOf(a, saturate[int16](math.MinInt16, math.MaxInt16))
	case Int32:
		data = bytesOf(a, saturate[int32](math.MinInt32, math.MaxInt32))
	case Int64:
		data = bytesOf(a, saturate[int64](math.MinInt64, math.MaxInt64))
	case Uint8:
		data = bytesOf(a, saturate[uint8](0, math.MaxUint8))
	case Uint16:
		data = bytesOf(a, saturate[uint16](0, math.MaxUint16))
	case Uint32:
		data = bytesOf(a, saturate[uint32](0, math.MaxUint32))
	case Uint64:
		data = bytesOf(a, saturate[uint64](0, math.MaxUint64))
	case Float32:
		data = bytesOf(a, widen[float32])
	case Float64:
		data = bytesOf(a, widen[float64])
	case Complex64, Complex128:
		parts := Of(reinterpret[float64](a.Complex128s()))
		data = parts.Convert(dtype.Real()).Data
	}
	return &Array{a.As(dtype), data}
}

// numpyNaN narrows to 0x7fc00000. Go's own NaN has another payload.
var numpyNaN = math.Float64frombits(0x7ff8 << 48)

func widen[T float32 | float64](v float64) T {
	if math.IsNaN(v) {
		return T(numpyNaN)
	}
	return T(v)
}

func saturate[T integer](lowest, highest T) func(float64) T {
	return func(v float64) T {
		switch v = math.Round(v); {
		case math.IsNaN(v):
			return 0
		case v <= float64(lowest):
			return lowest
		case v >= float64(highest):
			return highest
		}
		return T(v)
	}
}

func bytesOf[T Element](a *Array, convert func(float64) T) []byte {
	return reinterpret[byte](numbers(a, convert))
}

// numbers passes the real part of each element through convert.
func numbers[T Element](a *Array, convert func(float64) T) []T {
	out := make([]T, a.Len())
	switch a.DType {
	case Bool, Uint8:
		mapInto[uint8](out, a.Data, 1, convert)
	case Int8:
		mapInto[int8](out, a.Data, 1, convert)
	case Int16:
		mapInto[int16](out, a.Data, 1, convert)
	case Int32:
		mapInto[int32](out, a.Data, 1, convert)
	case Int64:
		mapInto[int64](out, a.Data, 1, convert)
	case Uint16:
		mapInto[uint16](out, a.Data, 1, convert)
	case Uint32:
		mapInto[uint32](out, a.Data, 1, convert)
	case Uint64:
		mapInto[uint64](out, a.Data, 1, convert)
	case Float32, Complex64:
		mapInto[float32](out, a.Data, a.DType.Size()/4, convert)
	case Float64, Complex128:
		mapInto[float64](out, a.Data, a.DType.Size()/8, convert)
	}
	return out
}

func mapInto[From number, To Element](out []To, data []byte, stride int, convert func(float64) To) {
	in := reinterpret[From](data)
	for i := range out {
		out[i] = convert(float64(in[i*stride]))
	}
}
