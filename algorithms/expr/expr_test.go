package expr

import (
	"errors"
	"maps"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func call(in *array.Array, formula string, others algotest.Params) algotest.Case {
	params := algotest.Params{"formula": formula}
	maps.Copy(params, others)
	return algotest.Case{Algorithm: Algorithms()[0], Input: in, Params: params}
}

func TestIntegers(t *testing.T) {
	for _, c := range []struct {
		formula  string
		in, want *array.Array
	}{
		{"x * x - x - 100", array.Of([]uint8{0, 255}), array.Of([]float32{-100, 64670})},
		{"x + x - 4294967000", array.Of([]int32{math.MaxInt32}), array.Of([]float32{294})},
		{"x == 16777217", array.Of([]int32{16777216, 16777217}), array.Of([]bool{false, true})},
		{"~x & 1023 | (x > 5)", array.Of([]uint16{1, 65535}), array.Of([]uint16{1022, 1})},
		{"x", array.Of([]float32{-1, 0.5, 2.5, 0.49999997, 300, float32(math.NaN())}), array.Of([]uint8{0, 1, 3, 0, 255, 0})},
		{"x", array.Of([]float64{-2.5, 1e30, -1e30, 1 << 62}), array.Of([]int64{-3, math.MaxInt64, math.MinInt64, 1 << 62})},
	} {
		for _, variant := range []string{"reference", "device"} {
			got := call(c.in, c.formula, algotest.Params{"dtype": c.want.DType.String()}).Run(t, variant)
			algotest.SameBytes(t, variant+": "+c.formula, got, []*array.Array{c.want})
		}
	}
}

func TestIntegersThatWouldRoundAreRefused(t *testing.T) {
	small, large := array.Of([]int64{1, 1<<53 - 1}), array.Of([]int64{1, -1<<53 - 1})
	for want, c := range map[string]algotest.Case{
		"int64 input reaches":   call(large, "x == a", algotest.Params{"a": small}),
		"int64 array b reaches": call(small, "x + a == b", algotest.Params{"a": small, "b": large}),
	} {
		if err, ok := errors.AsType[*algorithms.InputError](c.Failure()); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := call(small, "x == a", algotest.Params{"a": small, "unused": large}).Failure(); err != nil {
		t.Error(err)
	}
}

var others = algotest.Params{
	"dark": algotest.Noise(array.Float32, 5), "wide": algotest.Noise(array.Float64, 5), "z": algotest.Noise(array.Complex64, 5),
	"labels": algotest.Noise(array.Int64, 5), "mask": algotest.Noise(array.Bool, 5), "flat": algotest.Noise(array.Float32, 3), "gain": 2,
}

func TestTypesAndRanges(t *testing.T) {
	axes := []algorithms.Axis{{Role: algorithms.Y, Spacing: 0.5, Unit: "µm"}, {Role: algorithms.X}}
	for formula, want := range map[string]struct {
		dtype     array.DType
		dataRange float64
	}{
		"x - 1": {array.Float32, 255}, "x / 255": {array.Float32, 0}, "x + wide": {array.Float64, 0}, "x * z": {array.Complex64, 0},
		"abs(z * wide)": {array.Float64, 0}, "x > gain": {array.Bool, 1}, "mask + mask": {array.Float32, 0}, "~mask": {array.Bool, 1},
		"where(mask, x, 0)": {array.Uint8, 255}, "where(mask, x, -1)": {array.Float32, 255}, "min(x, gain)": {array.Float32, 255},
		"max(x, labels)": {array.Int64, 0}, "clip(x, 1, 2**8 - 1)": {array.Uint8, 255}, "2 * pi": {array.Float32, 0},
	} {
		c := call(algotest.Noise(array.Uint8, 4, 5), formula, others)
		c.Meaning = algorithms.Meaning{Axes: axes, Range: 255}
		signature, err := c.Describe()
		if err != nil {
			t.Fatal(err)
		}
		if got := signature.Arrays[0]; got.DType != want.dtype || got.Range != want.dataRange || !reflect.DeepEqual(got.Axes, axes) {
			t.Errorf("%s gives %v with %+v, want %v", formula, got.Layout, got.Meaning, want)
		}
	}
}

var faults = map[string]string{
	"x - drak":                      `column 5: unknown name "drak"; did you mean "dark"?`,
	"sqr(x)":                        `column 1: unknown function "sqr"; did you mean "sqrt"?`,
	"maximum(x, 1)":                 `did you mean "max"?`,
	"x - mean(x)":                   "column 5: a formula works element by element",
	"x / max(x)":                    "use a reduce step",
	"x - dark + flat":               "column 12: flat, of shape [3], does not broadcast with x, of shape [4 5]",
	"x > 1 & x < 2":                 "column 11: comparisons do not chain",
	"mask & dark > 1":               "column 6: & takes masks",
	"labels & 1":                    "up to 32 bits",
	"x ^ 2":                         `column 3: expected an operator, found "^"; write ** for a power`,
	"x // 2":                        "floor(a / b)",
	"np.exp(x)":                     "column 3",
	"(x + 1":                        "column 7: expected an operator or the ) that closes column 1, found the end",
	"µ + ":                          "column 5: expected a number",
	"":                              "column 1",
	"2x":                            "column 2",
	"1e999":                         "too large",
	"clip(x, 1)":                    "takes 3 argument(s), not 2",
	"z < 1":                         "column 3: < takes no complex values",
	"index(2)":                      "no axis 2",
	"index(gain)":                   "written out",
	"x; }":                          "column 2",
	strings.Repeat("(", 99):         "nested more than 50 deep",
	strings.Repeat("x+", 1e3) + "x": "the limit is 2000",
}

func TestFaultsNameTheirColumn(t *testing.T) {
	for formula, want := range faults {
		err := call(algotest.Noise(array.Uint8, 4, 5), formula, others).Refusal()
		if fault, ok := errors.AsType[*algorithms.ParamError](err); !ok || fault.Param != "formula" || !strings.Contains(fault.Problem, want) {
			t.Errorf("%.40q gives %v, want %q", formula, err, want)
		}
	}
}

func TestNumbersAndNamesStayOutOfTheProgram(t *testing.T) {
	program := func(name string, value float64, shape ...int) string {
		options := Options{Formula: "x ** " + name + " * (1 - " + name + ")", Numbers: map[string]float64{name: value}}
		f, err := newFormula(array.Layout{DType: array.Float32, Shape: shape}, options)
		if err != nil {
			t.Fatal(err)
		}
		defines, _ := f.compile()
		return defines.String()
	}
	if a, b := program("gain", 2, 8, 8), program("kernel", 0.5, 3); a != b {
		t.Errorf("the programs differ:\n%s\n%s", a, b)
	}
}

// Whatever the text, it is refused as a fault of a parameter, or it compiles and has a value.
func FuzzFormula(f *testing.F) {
	for formula := range faults {
		f.Add(formula)
	}
	f.Add("where(~mask | (x >= 1.5e1), -log(x - dark) ** -gain % 3, abs(z ** z)) * index(-1)")
	f.Fuzz(func(t *testing.T, formula string) {
		c := call(algotest.Noise(array.Uint8, 2, 5), formula, others)
		if err := c.Refusal(); err != nil {
			if _, ok := errors.AsType[*algorithms.ParamError](err); !ok {
				t.Fatal(err)
			}
			return
		}
		c.Reference(t)
		params, _ := algorithms.Bind(c.Algorithm.ParamsFor(c.Params), c.Params)
		checked, _ := newFormula(c.Input.Layout, Options{Formula: formula}.withNames(algorithms.Call{Params: params}))
		if defines, _ := checked.compile(); strings.Contains(defines.String(), "$") || strings.Contains(defines.String(), "= ;") {
			t.Errorf("%q gives unfinished code: %v", formula, defines["FORMULA"])
		}
	})
}
