package convolve_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/clexp/clexp/algorithms/convolve"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

type params = algotest.Params

func single(shape ...int) *array.Array { return algotest.Noise(array.Float32, shape...) }

func dense(input *array.Array, p params) algotest.Case {
	return algotest.Case{Algorithm: convolve.Algorithms()[0], Input: input, Params: p}
}

func separable(input *array.Array, p params) algotest.Case {
	return algotest.Case{Algorithm: convolve.Algorithms()[1], Input: input, Params: p}
}

func gaussian(input *array.Array, p params) algotest.Case {
	return algotest.Case{Algorithm: convolve.Algorithms()[2], Input: input, Params: p}
}

func expectValues(t *testing.T, c algotest.Case, tolerance float64, want ...float64) {
	t.Helper()
	for _, variant := range c.Algorithm.VariantNames() {
		t.Run(variant, func(t *testing.T) {
			if err := algotest.Within(tolerance)(c.Run(t, variant), []*array.Array{array.Of(want)}); err != nil {
				t.Errorf("%v: %v", c.Params, err)
			}
		})
	}
}

func TestBordersFoldAsOftenAsNeeded(t *testing.T) {
	signal, filter := array.Of([]float32{1, 2}), []int{1, 2, 3, 4, 5, 6, 7}
	for mode, want := range map[string][]float64{"reflect": {46, 42}, "nearest": {34, 38}, "wrap": {44, 40}, "constant": {10, 13}} {
		expectValues(t, dense(signal, params{"filter": filter, "mode": mode}), 1e-6, want...)
	}
}

func TestEvenFiltersCentreAsInNdimage(t *testing.T) {
	c := dense(array.Of([]float32{1, 2, 3, 4, 5}), params{"filter": []int{1, 10, 100, 1000}, "mode": "constant"})
	expectValues(t, c, 1e-6, 123, 1234, 2345, 3450, 4500)
}

func TestIntegerOutputRoundsOnceAndSaturates(t *testing.T) {
	// A pass along the axis of one sample halves the data, so rounding after it would show.
	input := array.Of([]int16{1, -1, 3, -3, 5, 2, 600, -600}, 1, 8)
	c := separable(input, params{"filters": [][]float64{{0.5}, {0.5}}, "output_dtype": "int8"})
	want := array.Of([]int8{0, 0, 1, -1, 1, 1, 127, -128}, 1, 8)
	for _, variant := range c.Algorithm.VariantNames() {
		if got := c.Run(t, variant)[0]; !got.Equal(want.Layout) || !bytes.Equal(got.Data, want.Data) {
			t.Errorf("%s gives %v %v", variant, got.Layout, got.Float64s())
		}
	}
}

func TestRefusals(t *testing.T) {
	image, stack := single(6, 8), single(3, 6, 8)
	for want, c := range map[string]algotest.Case{
		"filter: it has 3 axes":                     dense(image, params{"filter": single(2, 2, 2)}),
		"filter: it has 0 axes":                     dense(image, params{"filter": array.Of([]float32{1}, []int{}...)}),
		"filter: float32 0 is empty":                dense(image, params{"filter": array.Of([]float32{})}),
		"filter: a batch of 2 filters":              dense(stack, params{"filter": single(2, 3, 3), "axes": []int{1, 2}}),
		"axes: a batch of filters":                  dense(stack, params{"filter": single(3, 3, 3), "axes": []int{0, 1}}),
		"axes: 2 are named":                         dense(image, params{"filter": single(3), "axes": []int{0, 1}}),
		"axes: a filter runs along at most 3":       dense(single(2, 2, 2, 2), params{"filter": single(2, 2, 2, 2), "axes": []int{0, 1, 2, 3}}),
		"axes: the input has no axis 2":             dense(image, params{"filter": single(3), "axes": 2}),
		`size: "valid" leaves nothing`:              dense(image, params{"filter": single(7, 3), "size": "valid"}),
		"output_dtype: that type cannot":            dense(image, params{"filter": algotest.Noise(array.Complex64, 3), "output_dtype": "float32"}),
		"the result is too large":                   separable(stack, params{"filter": single(50000), "size": "full"}),
		"filter: missing":                           separable(image, params{}),
		"filters: filter is set too":                separable(image, params{"filter": single(3), "filters": []*array.Array{single(3)}}),
		"filters: there are 2 for the 3 axes":       separable(stack, params{"filters": []*array.Array{single(3), single(3)}}),
		"filter: a separable filter is a flat list": separable(image, params{"filter": single(3, 3)}),
		"sigma: there are 3 for the 2 axes":         gaussian(image, params{"sigma": []int{1, 2, 3}}),
		"sigma: 1e+12 with truncate 4":              gaussian(image, params{"sigma": 1e12}),
	} {
		if err := c.Refusal(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPlanChecksItsArguments(t *testing.T) {
	scope := algotest.Scope(t, algotest.Queue(t))
	layout := single(6, 8).Layout
	for want, options := range map[string]convolve.Options{
		"filter: missing": {},
		"mode: ":          {Filter: single(3), Mode: 9},
		"size: ":          {Filter: single(3), Size: -1},
		"is a flat list":  {Filters: []*array.Array{nil}},
		`variant "fft"`:   {Filters: []*array.Array{single(3)}, Variant: "fft"},
		"cannot hold":     {Filter: single(3), OutputDType: array.Bool},
		"at least one":    {Filter: single(3), Axes: []int{}},
	} {
		if _, err := convolve.NewPlan(scope, layout, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	plan, err := convolve.NewPlan(scope, layout, convolve.Options{Filter: single(3), Variant: "naive"})
	if err != nil {
		t.Fatal(err)
	}
	arrays, err := scope.NewArrays(layout, single(8, 6).Layout)
	if err != nil {
		t.Fatal(err)
	}
	for _, pair := range [][2]int{{0, 0}, {0, 1}, {1, 0}} {
		if plan.Run(arrays[pair[0]], arrays[pair[1]]) == nil {
			t.Errorf("Run accepts the arrays %v", pair)
		}
	}
	if err := plan.Run(arrays[0], arrays[0].View(layout)); err == nil || !strings.Contains(err.Error(), "in place") {
		t.Errorf("with a view of the input as its output, Run gives %v", err)
	}
}
