package datasets

import (
	"math"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/parallel"
)

// blockSize is how many elements are held as float64 at a time.
const blockSize = 1 << 14

// fill makes an array from blocks of float64 values, each given the index of its first element.
func fill(layout array.Layout, block func(start, end int) []float64) (*array.Array, error) {
	out, err := array.New(layout)
	if err != nil {
		return nil, err
	}
	parallel.Blocks(out.Len(), blockSize, func(start, end int) {
		copy(out.Flat(start, end).Data, array.Of(block(start, end)).Convert(out.DType).Data)
	})
	return out, nil
}

// converted applies normalize and dtype.
func (item Item) converted() (Item, error) {
	stored, method := item.Layout.DType, item.Options.Choice("normalize")
	dtype := stored
	if method != "none" {
		dtype = stored.Real()
	}
	if !item.Options.Has("shape") { // for raw binary, dtype has named the stored type
		dtype = dtypeOption(item.Options, dtype)
	}
	layout := item.Layout.As(dtype)
	switch err := layout.Check(); {
	case err != nil:
		return Item{}, item.faultf("dtype", "%v", err)
	case method != "none" && stored.IsComplex():
		return Item{}, item.faultf("normalize", "complex data has no order to rescale by; remove normalize")
	case stored.IsComplex() && !dtype.IsComplex():
		return Item{}, item.faultf("dtype", "%v would drop the imaginary parts; use complex64 or complex128", dtype)
	case method == "none":
		convert := func(a *array.Array) (*array.Array, error) { return a.Convert(dtype), nil }
		return item.then(layout, convert, func(read partReader) partReader { return read.then(convert) }), nil
	case !dtype.IsFloat() && !dtype.IsComplex():
		return Item{}, item.faultf("dtype", "%v cannot hold normalized values; use float32 or float64", dtype)
	}
	if stored == array.Float64 {
		item.Revision++ // for values whose squares or differences overflow
	}
	normalize := func(a *array.Array) (*array.Array, error) {
		return scaleOf(stored, method, func(visit func(float64)) { eachFinite(a, visit) }).apply(a, dtype)
	}
	return item.then(layout, normalize, normalizedParts(item.Layout, method, dtype)), nil
}

// scaling has the value that becomes 0 and the distance that becomes 1, both times scale. That is
// a power of two, which changes no rounding and keeps sums and squares within the range of float64.
type scaling struct{ scale, origin, unit float64 }

func (s scaling) apply(a *array.Array, dtype array.DType) (*array.Array, error) {
	if s.unit == 0 {
		s.unit = 1 // constant data becomes zeros
	}
	return fill(a.As(dtype), func(start, end int) []float64 {
		values := a.Flat(start, end).Float64s()
		for i, v := range values {
			values[i] = (float64(v*s.scale) - s.origin) / s.unit
		}
		return values
	})
}

// scaleOf takes a function that visits the finite values in C order.
func scaleOf(stored array.DType, method string, each func(visit func(float64))) scaling {
	if method == "unit" && !stored.IsFloat() {
		_, highest := stored.Limits()
		return scaling{1, 0, highest}
	}
	lowest, highest := math.MaxFloat64, -math.MaxFloat64
	each(func(v float64) { lowest, highest = min(lowest, v), max(highest, v) })
	if lowest >= highest {
		return scaling{1, lowest, 0}
	}
	_, exponent := math.Frexp(max(-lowest, highest))
	scale := math.Ldexp(1, min(max(-exponent, -1022), 1022))
	if method != "zscore" {
		return scaling{scale, lowest * scale, float64(highest*scale) - float64(lowest*scale)}
	}
	sum, n, squares := 0.0, 0.0, 0.0
	each(func(v float64) { sum, n = sum+float64(v*scale), n+1 })
	mean := sum / n
	each(func(v float64) { d := float64(v*scale) - mean; squares += float64(d * d) })
	return scaling{scale, mean, math.Sqrt(squares / n)}
}

// eachFinite skips NaN and infinity, so that a masked pixel does not spoil the rest.
func eachFinite(a *array.Array, visit func(float64)) {
	for start := 0; start < a.Len(); start += blockSize {
		for _, v := range a.Flat(start, min(start+blockSize, a.Len())).Float64s() {
			if math.Abs(v) <= math.MaxFloat64 {
				visit(v)
			}
		}
	}
}
