// Package distance gives each pixel's exact Euclidean distance to the background, one axis after
// another (T. Saito and J. Toriwaki, Pattern Recognition 27(11), 1994).
package distance

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/planes"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Options describe a distance transform.
type Options struct {
	// Spacing is the distance between neighbours: one for all of Axes, or one for each. Nil is 1.
	Spacing []float64
	// Axes is nil for every axis.
	Axes []int
}

var params declare.Params[Options] = func(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "spacing", Var: &o.Spacing, Range: algorithms.Above(0), Help: "the distance between neighbours, one or one for each axis; by default the data's, else 1"},
		planes.AxesParam(&o.Axes),
	}
}

// Algorithms declares distance.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{declare.Algorithm[Options]{
		Name:            "distance",
		Summary:         "Give each pixel's Euclidean distance to the nearest zero.",
		Params:          params,
		Outputs:         []algorithms.Output{{Name: "out", Help: "the distances, in the spacing's unit; infinite in an image with no zero"}},
		Describe:        describe,
		Reach:           declare.BeforeAxes[Options],
		Variants:        []declare.Variant[Options]{{Name: "device", Help: "an exact search along each axis, from coarse to fine", Prepare: prepare}},
		Reference:       reference,
		OwnIntegerCheck: true,
	}.Build()}
}

// maxRatio bounds one axis's spacing over another's, so that squared distances fit in float32.
const maxRatio = 1e9

// maxHeight keeps the offsets along a column exact in float32.
const maxHeight = 1<<24 - 32

type problem struct {
	planes.Split
	// sides and spacing leave out the axes of length 1, unless all are.
	sides   []int
	spacing []float64
}

func newProblem(in array.Layout, options Options) (p problem, err error) {
	if p.Split, err = planes.New(in, options.Axes); err != nil {
		return p, err
	}
	if options.Spacing == nil {
		options.Spacing = []float64{1}
	}
	spacing, err := planes.PerAxis(p.Split, "spacing", options.Spacing)
	if err != nil {
		return p, err
	}
	for i, side := range p.Sides {
		if side > 1 || p.Size == 1 && i == 0 {
			p.sides, p.spacing = append(p.sides, side), append(p.spacing, spacing[i])
		}
	}
	if slices.ContainsFunc(p.sides[:len(p.sides)-1], func(side int) bool { return side > maxHeight }) {
		return p, fmt.Errorf("distance takes sides of up to %d on all but an image's last axis, not %v; transpose the input", maxHeight, in)
	}
	if least, greatest := slices.Min(p.spacing), slices.Max(p.spacing); greatest/least > maxRatio || least < 1e-30 || greatest > 1e25 {
		return p, algorithms.ParamErrorf("spacing", "%v is too extreme to compute with; give values from 1e-30 to 1e25, within a factor of %g of one another", spacing, maxRatio)
	}
	return p, nil
}

// optionsOf fills in what a call leaves to its input.
func optionsOf(call algorithms.Call, options Options) (_ Options, err error) {
	if options.Axes, err = call.AxesFor(len(options.Spacing)); err != nil || options.Spacing != nil {
		return options, err
	}
	in, first := call.Slot(), -1
	for _, i := range options.Axes {
		axis := in.Axis(i)
		if first < 0 && in.Shape[i] > 1 {
			first = i
		}
		if other := in.Axis(first); in.Shape[i] > 1 && ((axis.Spacing == 0) != (other.Spacing == 0) || axis.Spacing != 0 && axis.Unit != other.Unit) {
			return options, algorithms.ParamErrorf("spacing", "the input's axes %d and %d do not have their spacing in one unit; set it, with a value for each axis", first, i)
		}
		if axis.Spacing == 0 {
			axis.Spacing = 1
		}
		options.Spacing = append(options.Spacing, axis.Spacing)
	}
	return options, nil
}

func describe(call algorithms.Call, options Options) (description algorithms.Description, err error) {
	if options, err = optionsOf(call, options); err != nil {
		return description, err
	}
	p, err := newProblem(call.Layout(), options)
	if err != nil {
		return description, err
	}
	description = call.Out(p.In.As(p.In.DType.Real()), 3*int64(len(p.sides)*p.In.Len()))
	description.Outputs[0].Range = 0
	return description, nil
}

func prepare(scope *clrt.Scope, call algorithms.Call, options Options) (declare.Run, error) {
	options, _ = optionsOf(call, options) // describe has accepted the call
	plan, err := NewPlan(scope, call.Layout(), options)
	return declare.OneToOne(plan.Run), err
}

func reference(call algorithms.Call, options Options, operands declare.Host) ([]*array.Array, error) {
	options, _ = optionsOf(call, options) // describe has accepted the call
	p, _ := newProblem(call.Layout(), options)
	values, indices, squares := operands.Input[0].Float64s(), p.Indices(), make([]float64, p.In.Len())
	for i, index := range indices {
		if values[index] != 0 {
			squares[i] = math.Inf(1)
		}
	}
	stride := 1
	for axis, n := range slices.Backward(p.sides) {
		before := slices.Clone(squares)
		for i := range squares {
			for d, at := 1, i/stride%n; d < n; d++ {
				square := float64(d) * p.spacing[axis] * float64(d) * p.spacing[axis]
				if square >= squares[i] {
					break
				}
				if at-d >= 0 {
					squares[i] = min(squares[i], before[i-d*stride]+square)
				}
				if at+d < n {
					squares[i] = min(squares[i], before[i+d*stride]+square)
				}
			}
		}
		stride *= n
	}
	out := make([]float64, len(squares))
	for i, index := range indices {
		out[index] = math.Sqrt(squares[i])
	}
	return []*array.Array{array.Of(out, p.In.Shape...).Convert(p.In.DType.Real())}, nil
}
