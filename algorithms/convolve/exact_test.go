package convolve_test

import (
	"math"
	"slices"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func TestSumsAreAsPreciseAsTheOutput(t *testing.T) {
	white := array.Of(slices.Repeat([]uint16{65535}, 21*21), 21, 21)
	ones := array.Of(slices.Repeat([]float64{1}, 21*21), 21, 21)
	for _, c := range []struct {
		algotest.Case
		want *array.Array
	}{
		{dense(white, params{"filter": ones, "size": "valid", "output_dtype": "int64"}), array.Of([]int64{28900935}, 1, 1)},
		{separable(white, params{"filter": slices.Repeat([]int{1}, 21), "size": "valid", "output_dtype": "int64"}), array.Of([]int64{28900935}, 1, 1)},
		{dense(array.Of([]int32{1<<30 + 3, 1 << 30}), params{"filter": []int{-1, 1}, "size": "valid", "output_dtype": "int8"}), array.Of([]int8{3})},
		{dense(array.Of([]float32{1, 2}), params{"filter": []float64{0.1, 0.7}, "size": "valid", "output_dtype": "float64"}), array.Of([]float64{0.9})},
	} {
		for _, variant := range c.Algorithm.VariantNames() {
			if err := algotest.Within(1e-14)(runNatively(t, c.Case, variant), []*array.Array{c.want}); err != nil {
				t.Errorf("%s of %v: %v", variant, c.Input.Layout, err)
			}
		}
	}
}

func TestZeroTapsIgnoreNaN(t *testing.T) {
	nan := math.NaN()
	signal := array.Of([]float64{1, 2, nan, 4, 5}).Convert(array.Float32)
	image := array.Of([]float64{1, nan, 3, math.Inf(1), nan, nan, 5, nan, 7}, 3, 3).Convert(array.Float32)
	taps := []float64{0.5, 0, 0.5}
	for _, c := range []struct {
		algotest.Case
		want *array.Array
	}{
		{dense(signal, params{"filter": taps}), array.Of([]float64{1.5, nan, 3, nan, 4.5})},
		{dense(image, params{"filter": [][]float64{{1, 0, 1}, {0, 0, 0}, {1, 0, 1}}, "size": "valid"}), array.Of([]float64{16}, 1, 1)},
		{separable(image, params{"filter": taps, "size": "valid"}), array.Of([]float64{4}, 1, 1)},
	} {
		for _, variant := range []string{"tiled", "naive", "texture", "reference"} {
			if err := algotest.MaxAbs(c.Run(t, variant)[0], c.want, 0); err != nil {
				t.Errorf("%s, %s of %v: %v", c.Algorithm.Name, variant, c.Input.Layout, err)
			}
		}
	}
}

// The fft variant would be faster here, but would spread the NaN.
func TestNaNStaysUnderALargeFilterByDefault(t *testing.T) {
	image := single(100, 100)
	array.Values[float32](image)[50*100+50] = float32(math.NaN())
	c := dense(image, params{"filter": single(63, 63)})
	spoiled := slices.DeleteFunc(runNatively(t, c, c.Algorithm.Variants[0].Name)[0].Float64s(), func(v float64) bool { return !math.IsNaN(v) })
	if len(spoiled) != 63*63 {
		t.Errorf("%d outputs are NaN, want the %d under the filter", len(spoiled), 63*63)
	}
}

func TestSeparableSeesTheSameConstantAsDense(t *testing.T) {
	flat := array.Of(slices.Repeat([]float32{5}, 20), 4, 5)
	for _, sobel := range [][][]float64{{{1, 2, 1}, {1, 0, -1}}, {{1, 0, -1}, {1, 2, 1}}} {
		c := separable(flat, params{"filters": sobel, "mode": "constant", "cval": 5})
		for _, variant := range c.Algorithm.VariantNames() {
			if err := algotest.MaxAbs(runNatively(t, c, variant)[0], array.Of(make([]float32, 20), 4, 5), 0); err != nil {
				t.Errorf("%s with %v: %v", variant, sobel, err)
			}
		}
	}
}

// runNatively leaves out the GPU schedules, for what is decided before a schedule is chosen.
func runNatively(t *testing.T, c algotest.Case, variant string) []*array.Array {
	if variant == "reference" {
		return c.Reference(t)
	}
	return c.RunOn(t, algotest.Queue(t), variant)
}
