// Package rearrange slices, pads and transposes arrays as NumPy does. It only moves elements, so
// every type and every bit is kept.
package rearrange

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/border"
	"github.com/clexp/clexp/internal/declare"
)

// Algorithms declares slice, pad and transpose.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{
		build("slice", "Take a part of an array, by NumPy's basic indexing.", "the part; shape [1] if no axis is left",
			func(o *SliceOptions) []declare.Param {
				return []declare.Param{{Name: "index", Var: &o.Index, Required: true, Help: `what NumPy takes in square brackets, such as "10:20, ::-1, 3"`}}
			}),
		build("pad", "Extend an array beyond its edges.", "the padded array",
			func(o *PadOptions) []declare.Param {
				return []declare.Param{
					{Name: "width", Var: &o.Width, Required: true, Help: "the elements to add: one number, [before, after], or such a pair for each axis"},
					{Name: "mode", Var: &o.Mode, Default: "constant", Choices: border.Names, Help: "what lies beyond the edges, named as for convolve"},
					{Name: "cval", Var: &o.CVal, Default: 0.0, Help: `the value beyond the edges in mode "constant"`},
					{Name: "axes", Var: &o.Axes, Help: "the axes to pad; all if absent"},
				}
			}),
		build("transpose", "Put an array's axes in another order.", "the same elements, on the reordered axes",
			func(o *TransposeOptions) []declare.Param {
				return []declare.Param{{Name: "axes", Var: &o.Axes, Help: "the input's axis for each of the output's; reversed if absent"}}
			}),
	}
}

func build[O Options](name, summary, output string, params declare.Params[O]) *algorithms.Algorithm {
	return declare.Algorithm[O]{
		Name: name, Summary: summary, Params: params,
		Outputs: []algorithms.Output{{Name: "out", Help: output}},
		Describe: func(call algorithms.Call, options O) (algorithms.Description, error) {
			v, err := options.view(call.Layout())
			if err != nil {
				return algorithms.Description{}, err
			}
			out := algorithms.Slot{Name: "out", Layout: v.output(), Meaning: v.meaning(call.Slot())}
			return algorithms.Description{Outputs: []algorithms.Slot{out}, Bytes: int64(min(v.in.Bytes(), out.Bytes()) + out.Bytes())}, nil
		},
		Reach: func(call algorithms.Call, options O) []algorithms.Reach {
			v, _ := options.view(call.Layout()) // Describe has accepted the call
			return []algorithms.Reach{v.reach()}
		},
		Variants: []declare.Variant[O]{{Name: "device", Help: "one copy", Prepare: func(scope *clrt.Scope, call algorithms.Call, options O) (declare.Run, error) {
			plan, err := NewPlan(scope, call.Layout(), options)
			return declare.OneToOne(plan.Run), err
		}}},
		Reference: func(call algorithms.Call, options O, operands declare.Host) ([]*array.Array, error) {
			v, _ := options.view(call.Layout()) // Describe has accepted the call
			out, err := reference(v, operands.Input[0])
			return []*array.Array{out}, err
		},
	}.Build()
}

func reference(v view, in *array.Array) (*array.Array, error) {
	out, err := array.New(v.output())
	if err != nil {
		return nil, err
	}
	size := in.DType.Size()
	for i := range out.Len() {
		offset, rest, element := v.origin, i, v.outside.Data
		inside := true
		for _, a := range slices.Backward(v.axes) {
			position := v.mode.Index(a.start+rest%a.side*a.step, a.length)
			offset, rest, inside = offset+position*a.stride, rest/a.side, inside && position != border.Outside
		}
		if inside {
			element = in.Data[offset*size:][:size]
		}
		copy(out.Data[i*size:], element)
	}
	return out, nil
}
