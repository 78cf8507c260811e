package fft

import (
	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Algorithms declares fft.
func Algorithms() []*algorithms.Algorithm { return []*algorithms.Algorithm{algorithm} }

var parameters declare.Params[Options] = func(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "axes", Var: &o.Axes, Help: "the axes to transform; by default all but channels and frames"},
		{Name: "inverse", Var: &o.Inverse, Default: false, Help: "whether to go from a spectrum back to a signal"},
		{Name: "real", Var: &o.Real, Default: false,
			Help: "whether the signal is real and the spectrum holds only coefficients 0 to n/2 along the last of the axes"},
		{Name: "norm", Var: &o.Norm, Default: string(NormBackward), Choices: norms,
			Help: "the direction that is divided by the number of points; ortho divides both by its root"},
		{Name: "shape", Var: &o.Shape, IsShape: true, Range: algorithms.AtLeast(1),
			Help: "one length for each of the axes, reached by cutting or padding with zeros; a real inverse of odd length needs it"},
	}
}

var algorithm = declare.Algorithm[Options]{
	Name:    "fft",
	Summary: "Discrete Fourier transform of any length, as numpy.fft.fftn, ifftn, rfftn and irfftn",
	Params:  parameters,
	Outputs: []algorithms.Output{{Name: "out", Help: "the transform: complex, or real after a real inverse"}},
	Describe: func(call algorithms.Call, o Options) (algorithms.Description, error) {
		p, err := problemOf(call, o)
		if err != nil {
			return algorithms.Description{}, err
		}
		return p.describe(call.Slot()), nil
	},
	Reach: declare.BeforeAxes[Options],
	Variants: []declare.Variant[Options]{{
		Name:    "stockham",
		Help:    "mixed radices up to 16, and Bluestein's method for prime factors above 13",
		Prepare: prepare,
	}},
	Reference: func(call algorithms.Call, o Options, host declare.Host) ([]*array.Array, error) {
		p, err := problemOf(call, o)
		if err != nil {
			return nil, err
		}
		return []*array.Array{p.reference(host.Input[0])}, nil
	},
}.Build()

func problemOf(call algorithms.Call, o Options) (_ problem, err error) {
	if o.Axes, err = call.Axes(); err != nil {
		return problem{}, err
	}
	return newProblem(call.Layout(), o)
}

func prepare(scope *clrt.Scope, call algorithms.Call, o Options) (_ declare.Run, err error) {
	if o.Axes, err = call.Axes(); err != nil {
		return nil, err
	}
	plan, err := NewPlan(scope, call.Layout(), o)
	if err != nil {
		return nil, err
	}
	return declare.OneToOne(plan.Run), nil
}
