package convolve_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

// everyBorder repeats a case in each mode, and each of the sizes.
func everyBorder(c algotest.Case, sizes ...string) (cases []algotest.Case) {
	for _, mode := range []string{"reflect", "nearest", "wrap", "constant", "mirror"} {
		c.Params = maps.Clone(c.Params)
		c.Params["mode"], c.Params["cval"] = mode, 0.75
		cases = append(cases, c)
		for _, size := range sizes {
			sized := c
			sized.Params = maps.Clone(c.Params)
			sized.Params["size"] = size
			cases = append(cases, sized)
		}
	}
	return cases
}

func askSciPy(t *testing.T, cases []algotest.Case) map[string]*array.Array {
	inputs := map[string]*array.Array{}
	var calls []params
	for n, c := range cases {
		filters, _ := c.Params["filters"].([]*array.Array)
		if filter, ok := c.Params["filter"].(*array.Array); ok {
			filters = append(filters, filter)
		}
		inputs[fmt.Sprint(n, ".in")] = c.Input
		for k, filter := range filters {
			inputs[fmt.Sprint(n, ".filter", k)] = filter
		}
		call := maps.Clone(c.Params)
		delete(call, "filter")
		call["algorithm"], call["filters"] = c.Algorithm.Name, len(filters)
		calls = append(calls, call)
	}
	text, err := json.Marshal(calls)
	if err != nil {
		t.Fatal(err)
	}
	return algotest.Python(t, "testdata/with_scipy.py", inputs, string(text))
}

func TestAgreesWithSciPy(t *testing.T) {
	noise := algotest.Noise
	var cases []algotest.Case
	add := func(c algotest.Case, sizes ...string) { cases = append(cases, everyBorder(c, sizes...)...) }
	along := func(input, filter *array.Array, axes ...int) algotest.Case {
		return dense(input, params{"filter": filter, "axes": axes})
	}
	each := func(input *array.Array, axes []int, filters ...*array.Array) algotest.Case {
		return separable(input, params{"filters": filters, "axes": axes})
	}
	add(along(single(11, 19), single(4, 7), 0, 1), "full", "valid")
	add(along(single(3, 2), single(4, 7), 0, 1), "full")
	add(along(single(19, 11), single(7, 4), 1, 0), "full", "valid")
	add(along(single(11, 3, 19), single(4, 7), 0, 2), "full", "valid")
	add(along(single(5, 9, 10), single(3, 2, 4), 0, 1, 2), "full", "valid")
	add(along(single(2, 1, 11, 19), single(3, 4, 7), -2, -1), "full", "valid")
	add(along(single(11, 19), single(2, 3, 4, 7), -2, -1))
	add(along(noise(array.Uint8, 11, 19), single(4, 7), 0, 1))
	add(along(single(11, 19), noise(array.Complex64, 4, 7), 0, 1), "full")
	add(along(noise(array.Complex128, 9, 19), noise(array.Complex128, 2, 3), 0, 1), "full")
	for axis := range 3 {
		add(along(single(7, 9, 19), single(6), axis), "full", "valid")
	}
	add(each(single(11, 19), []int{0, 1}, single(6), single(3)), "full", "valid")
	add(each(single(11, 19), []int{1, 0}, single(6), single(6)), "full")
	add(each(single(2, 1), []int{0, 1}, single(6), single(3)), "full")
	add(each(single(7, 9, 19), []int{0, 1, 2}, single(6), single(6), single(3)), "full", "valid")
	add(gaussian(single(23, 19), params{"sigma": 1, "axes": []int{0, 1}}))
	add(gaussian(single(2, 23, 19), params{"sigma": []float64{0, 1.3, 1.5}, "truncate": 2.8, "axes": []int{0, 1, 2}}))

	answers := askSciPy(t, cases)
	for n, c := range cases {
		want := []*array.Array{answers[fmt.Sprint(n, ".out")]}
		for _, variant := range c.Algorithm.VariantNames() {
			t.Run(fmt.Sprint(c.Algorithm.Name, "/", variant, "/", n), func(t *testing.T) {
				tolerance := 2e-6
				if c.Input.DType.Real() == array.Float64 {
					tolerance = 1e-14
				}
				run := c.Run
				if variant == "tiled" && c.Params["mode"] == "constant" {
					// This mode doubles the GPU schedules' programs; TestTiledGivesNaiveBytes builds those.
					run = func(t testing.TB, variant string) []*array.Array { return c.RunOn(t, algotest.Queue(t), variant) }
				}
				if err := algotest.Within(tolerance)(run(t, variant), want); err != nil {
					t.Errorf("%v in mode %v, size %v: %v", c.Input.Layout, c.Params["mode"], c.Params["size"], err)
				}
			})
		}
	}
}
