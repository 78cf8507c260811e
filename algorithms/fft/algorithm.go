package fft

import (
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Algorithms declares fft.
func Algorithms() []*algorithms.Algorithm { return []*algorithms.Algorithm{algorithm} }

var algorithm = &algorithms.Algorithm{
	Name:    "fft",
	Summary: "Discrete Fourier transform of any length, as numpy.fft.fftn, ifftn, rfftn and irfftn",
	Params: []algorithms.Param{
		{Name: "axes", Type: algorithms.Ints, Help: "the axes to transform; by default all, or the picture's in colour data"},
		{Name: "inverse", Type: algorithms.Bool, Default: false, Help: "whether to go from a spectrum back to a signal"},
		{Name: "real", Type: algorithms.Bool, Default: false,
			Help: "whether the signal is real and the spectrum holds only coefficients 0 to n/2 along the last of the axes"},
		{Name: "norm", Type: algorithms.Choice, Default: string(NormBackward), Choices: norms,
			Help: "the direction that is divided by the number of points; ortho divides both by its root"},
		{Name: "shape", Type: algorithms.Ints, Range: algorithms.AtLeast(1),
			Help: "one length for each of the axes, reached by cutting or padding with zeros; a real inverse of odd length needs it"},
	},
	Outputs:  []algorithms.Output{{Name: "out", Help: "the transform: complex, or real after a real inverse"}},
	Describe: describe,
	Variants: []algorithms.Variant{{
		Name:    "stockham",
		Help:    "mixed radices up to 16, and Bluestein's method for prime factors above 13",
		Prepare: prepare,
	}},
	Reference: func(call algorithms.Call, operands algorithms.Operands[*array.Array]) ([]*array.Array, error) {
		problem, err := problemOf(call)
		if err != nil {
			return nil, err
		}
		return []*array.Array{problem.reference(operands.Input[0])}, nil
	},
}

func optionsOf(call algorithms.Call) (Options, error) {
	axes, err := call.Axes()
	p := call.Params
	return Options{Axes: axes, Shape: p.Ints("shape"), Inverse: p.Bool("inverse"), Real: p.Bool("real"), Norm: Norm(p.Choice("norm"))}, err
}

func problemOf(call algorithms.Call) (problem, error) {
	options, err := optionsOf(call)
	if err != nil {
		return problem{}, err
	}
	return newProblem(call.Layout(), options)
}

func describe(call algorithms.Call) (algorithms.Description, error) {
	p, err := problemOf(call)
	if err != nil {
		return algorithms.Description{}, err
	}
	// The customary count: 5·log₂N for each complex element.
	operations := 5 * math.Log2(float64(p.points())) * float64(p.out.Bytes()/p.out.DType.Complex().Size())
	read := array.Layout{DType: p.in.DType, Shape: slices.Clone(p.in.Shape)}
	for i, axis := range p.axes {
		read.Shape[axis] = min(read.Shape[axis], p.used(i))
	}
	description := algorithms.Out(read, p.out, int64(operations))
	if !p.inverse {
		description.Outputs[0].Kind = algorithms.Spectrum
	}
	return description, nil
}

func prepare(scope *clrt.Scope, call algorithms.Call) (algorithms.Runner, error) {
	options, err := optionsOf(call)
	if err != nil {
		return nil, err
	}
	plan, err := NewPlan(scope, call.Layout(), options)
	if err != nil {
		return nil, err
	}
	return algorithms.OneToOne(scope, plan.Output(), plan.Run)
}
