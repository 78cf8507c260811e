// Package expr evaluates a formula over arrays, element by element, with NumPy's precedence and
// broadcasting. The formula is parsed and checked here, and runs as one kernel.
package expr

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Algorithms declares expr.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{declare.Algorithm[Options]{
		Name:    "expr",
		Summary: "Evaluate a formula over the input, x, and other arrays and numbers, element by element.",
		Params: func(o *Options) []declare.Param {
			return []declare.Param{
				{Name: "formula", Var: &o.Formula, Required: true, Help: `a formula as NumPy would take it, such as "(x - dark) * gain"`},
				{Name: "dtype", Var: &o.DType, Help: "the result's type; integers round and saturate. If absent, arithmetic gives floats and comparisons bool"},
			}
		},
		OtherParams:     "an array or a number that the formula calls NAME",
		Outputs:         []algorithms.Output{{Name: "out", Help: "the values, in the shape that the arrays broadcast to"}},
		Describe:        describe,
		Reach:           reach,
		Variants:        []declare.Variant[Options]{{Name: "device", Help: "one kernel for the whole formula", Prepare: prepare}},
		Reference:       reference,
		OwnIntegerCheck: true,
	}.Build()}
}

// withNames adds the arrays and numbers of a call.
func (o Options) withNames(call algorithms.Call) Options {
	o.Arrays, o.Numbers = map[string]array.Layout{}, map[string]float64{}
	for name, value := range call.Params {
		switch value := value.(type) {
		case float64:
			o.Numbers[name] = value
		case algorithms.Slot, *array.Array:
			o.Arrays[name] = call.Params.Operand(name).Layout
		}
	}
	return o
}

func describe(call algorithms.Call, options Options) (description algorithms.Description, err error) {
	f, err := newFormula(call.Layout(), options.withNames(call))
	if err != nil {
		return description, err
	}
	slots := map[string]algorithms.Slot{inputName: call.Slot()}
	description.Bytes, description.Operations = int64(f.out.Bytes()), int64(f.root.operations()*f.out.Len())
	for _, name := range f.arrays {
		if description.Bytes += int64(f.layouts[name].Bytes()); name != inputName {
			slots[name] = call.Params.Operand(name)
			declare.NeedExactOperand(&description, call, name, f.working)
		}
	}
	description.Outputs = []algorithms.Slot{{Name: "out", Layout: f.out, Meaning: f.meaning(slots)}}
	if f.used[inputName] {
		declare.NeedExactIntegers(&description, call.Slot(), f.working)
	}
	for _, name := range slices.Sorted(maps.Keys(call.Params)) {
		if _, isText := call.Params[name].(string); !isText && !f.used[name] {
			description.Warnings = append(description.Warnings, fmt.Sprintf("the formula does not use %s", name))
		}
	}
	return description, nil
}

// reach lines every array up with the result's last axes.
func reach(call algorithms.Call, options Options) []algorithms.Reach {
	f, _ := newFormula(call.Layout(), options.withNames(call)) // describe has accepted the call
	rank := f.out.Rank()
	r := algorithms.Batch(rank)
	r.Along = algorithms.Operands[[]int]{Input: [][]int{algorithms.LastAxes(call.Layout().Rank(), rank)}, Params: map[string][][]int{}}
	for _, name := range f.arrays {
		layout := f.layouts[name]
		r.Along.Params[name] = [][]int{algorithms.LastAxes(layout.Rank(), rank)}
		for i, side := range layout.Shape {
			if _, isList := call.Params[name].(*array.Array); isList && side > 1 { // no slab has a part of a list
				r.Axes[rank-layout.Rank()+i] = algorithms.AxisReach{}
			}
		}
	}
	return []algorithms.Reach{r}
}

func (n *node) operations() (count int) {
	for _, arg := range n.args {
		count += arg.operations()
	}
	return count + min(len(n.args), 1)
}

// meaning takes each axis from the first array that knows it, the input first.
func (f *formula) meaning(slots map[string]algorithms.Slot) (m algorithms.Meaning) {
	axes := make([]algorithms.Axis, f.out.Rank())
	for _, name := range append([]string{inputName}, f.arrays...) {
		slot := slots[name]
		for i, axis := range slot.Axes {
			if at := i + len(axes) - slot.Rank(); slot.Shape[i] == f.out.Shape[at] {
				m.Axes, axes[at] = axes, cmp.Or(axes[at], axis)
			}
		}
	}
	in := slots[inputName]
	if in.Kind == algorithms.Labels && f.root.dtype == in.DType && f.out.DType.IsInteger() ||
		in.Kind == algorithms.Spectrum && f.out.DType.IsComplex() && slices.Equal(in.Shape, f.out.Shape) {
		m.Kind = in.Kind
	}
	if m.Range = f.root.dataRange(slots); f.root.dtype == array.Bool || f.out.DType == array.Bool {
		m.Range = 1
	}
	return m
}

// dataRange is the range of the arrays that a node adds, rounds or chooses among, if they agree on
// one. It is 0 after anything that may change their scale.
func (n *node) dataRange(slots map[string]algorithms.Slot) float64 {
	args := n.args
	switch n.op {
	case opArray:
		return slots[n.name].Range
	case "where":
		args = args[1:]
	case "+", "-", opNegate, "min", "max", "clip", "abs", "floor", "round", "real", "imag", "conj":
	default:
		return 0
	}
	var ranges []float64
	for _, arg := range args {
		if arg.op != opNumber {
			ranges = append(ranges, arg.dataRange(slots))
		}
	}
	if ranges = slices.Compact(ranges); len(ranges) != 1 {
		return 0
	}
	return ranges[0]
}

// firstOfEach gives the array of each Operand parameter.
func firstOfEach[A any](params map[string][]A) map[string]A {
	arrays := map[string]A{}
	for name, list := range params {
		arrays[name] = list[0]
	}
	return arrays
}

func prepare(scope *clrt.Scope, call algorithms.Call, options Options) (declare.Run, error) {
	plan, err := NewPlan(scope, call.Layout(), options.withNames(call))
	return func(d declare.Device) error { return plan.Run(d.Input[0], firstOfEach(d.Params), d.Outputs[0]) }, err
}
