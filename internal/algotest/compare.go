package algotest

import (
	"fmt"
	"math/cmplx"
	"slices"

	"github.com/clexp/clexp/array"
)

// Comparison says how two lists of outputs differ, or returns nil.
type Comparison func(got, want []*array.Array) error

// Within allows each element an error of tolerance times the largest finite magnitude of its
// wanted array. Shapes must agree, and so must the places of NaN.
func Within(tolerance float64) Comparison {
	return func(got, want []*array.Array) error {
		if len(got) != len(want) {
			return fmt.Errorf("%d arrays, want %d", len(got), len(want))
		}
		for i := range want {
			largest := 0.0
			for _, v := range want[i].Complex128s() {
				if !cmplx.IsNaN(v) && !cmplx.IsInf(v) {
					largest = max(largest, cmplx.Abs(v))
				}
			}
			if err := MaxAbs(got[i], want[i], tolerance*largest); err != nil {
				return fmt.Errorf("array %d: %w", i, err)
			}
		}
		return nil
	}
}

// MaxAbs allows each element an absolute error. Shapes must agree, and so must the places of NaN.
func MaxAbs(got, want *array.Array, limit float64) error {
	if !slices.Equal(got.Shape, want.Shape) {
		return fmt.Errorf("shape %v, want %v", got.Shape, want.Shape)
	}
	g, w := got.Complex128s(), want.Complex128s()
	wrong, first := 0, 0
	for i := range slices.Backward(w) {
		if g[i] != w[i] && !(cmplx.IsNaN(g[i]) && cmplx.IsNaN(w[i])) && !(cmplx.Abs(g[i]-w[i]) <= limit) {
			wrong, first = wrong+1, i
		}
	}
	if wrong > 0 {
		return fmt.Errorf("%d of %v are off by more than %.3g; the first, at %d, is %v, want %v", wrong, want.Layout, limit, first, g[first], w[first])
	}
	return nil
}
