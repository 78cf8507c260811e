// Package threshold splits images into foreground and background at a level that is given, or found
// by the method of N. Otsu (1979) or of C. H. Li and P. K. S. Tam (1998).
package threshold

import (
	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/planes"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Method says how a level is found.
type Method int

// The methods.
const (
	Otsu Method = iota // the greatest variance between the two classes
	Li                 // the least cross entropy
)

// Options describe a threshold.
type Options struct {
	Method Method
	// Value, if set, is the level.
	Value *float64
	// Axes span the values that share a level; nil is all of them.
	Axes []int
}

var params declare.Params[Options] = func(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "method", Var: &o.Method, Default: "otsu", Choices: []string{"otsu", "li"}, Help: "how the level is found, where no value is given"},
		{Name: "value", Var: &o.Value, Help: "a fixed level, in the input's units"},
		planes.AxesParam(&o.Axes),
	}
}

// Algorithms declares threshold.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{declare.Algorithm[Options]{
		Name:    "threshold",
		Summary: "Make a mask of the values above a level, which is given or found by Otsu's or Li's method.",
		Params:  params,
		Outputs: []algorithms.Output{
			{Name: "out", Help: "true where the input is above the level"},
			{Name: "level", Help: "the level of each channel and frame; shape [1] if there is only one image"},
		},
		Describe:  describe,
		Reach:     reach,
		Variants:  []declare.Variant[Options]{{Name: "device", Help: "a histogram of exact counts", Prepare: prepare}},
		Reference: reference,
	}.Build()}
}

type problem struct {
	Options
	planes.Split
}

func newProblem(in array.Layout, options Options) (p problem, err error) {
	p.Options = options
	if p.Split, err = planes.New(in, options.Axes); err != nil {
		return p, err
	}
	if p.Value != nil && p.Method != Otsu {
		return p, algorithms.ParamErrorf("value", "it stands in for method; remove one of the two")
	}
	return p, nil
}

func problemOf(call algorithms.Call, options Options) (_ problem, err error) {
	// A fixed level mixes nothing, so it needs no axis to be told from colour.
	if options.Axes, err = call.Axes(); err != nil && (options.Value == nil || call.Params.Has("axes")) {
		return problem{}, err
	}
	return newProblem(call.Layout(), options)
}

// bins is the length of the histogram. Otsu's method has scikit-image's bins for floats.
func (p problem) bins() int {
	if p.In.DType.Size() == 1 || p.In.DType.IsFloat() && p.Method == Otsu {
		return 256
	}
	return 4096
}

func (p problem) levels() array.Layout {
	layout := array.Layout{DType: p.In.DType.Real()}
	for _, axis := range p.Others {
		layout.Shape = append(layout.Shape, p.In.Shape[axis])
	}
	if layout.Shape == nil {
		layout.Shape = []int{1}
	}
	return layout
}

func describe(call algorithms.Call, options Options) (algorithms.Description, error) {
	p, err := problemOf(call, options)
	if err != nil {
		return algorithms.Description{}, err
	}
	description, in := call.Out(p.In.As(array.Bool), int64(p.In.Len())), call.Slot()
	description.Outputs[0].Range = 1
	level := algorithms.Slot{Name: "level", Layout: p.levels(), Meaning: algorithms.Meaning{Range: in.Range}}
	for _, axis := range p.Others {
		if in.Axes != nil {
			level.Axes = append(level.Axes, in.Axes[axis])
		}
	}
	description.Outputs = append(description.Outputs, level)
	return description, nil
}

func prepare(scope *clrt.Scope, call algorithms.Call, options Options) (declare.Run, error) {
	p, _ := problemOf(call, options) // describe has accepted the call
	plan, err := NewPlan(scope, call.Layout(), p.Options)
	return func(d declare.Device) error { return plan.run(d.Found, d.Input[0], d.Outputs[0], d.Outputs[1]) }, err
}
