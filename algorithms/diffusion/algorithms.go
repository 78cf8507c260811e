package diffusion

import (
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Algorithms declares gradient and diffusion.
func Algorithms() []*algorithms.Algorithm { return []*algorithms.Algorithm{gradient, diffusion} }

var gradient = declare.Algorithm[GradientOptions]{
	Name:    "gradient",
	Summary: "Derivatives by central differences, as numpy.gradient",
	Params: func(o *GradientOptions) []declare.Param {
		return []declare.Param{{Name: "axes", Var: &o.Axes, Help: "the axes to differentiate along; by default all but channels and frames"}}
	},
	Outputs:  []algorithms.Output{{Name: "out", Help: "a derivative for each of axes, stacked on a new first axis"}},
	Describe: describeGradient,
	Reach:    gradientReach,
	Variants: []declare.Variant[GradientOptions]{{Name: "device", Help: "every axis in one pass", Prepare: prepareGradient}},
	Reference: func(call algorithms.Call, _ GradientOptions, host declare.Host) ([]*array.Array, error) {
		axes, err := call.Axes()
		return []*array.Array{referenceGradient(host.Input[0], axes)}, err
	},
}.Build()

func describeGradient(call algorithms.Call, _ GradientOptions) (algorithms.Description, error) {
	axes, err := call.Axes()
	out := gradientOutput(call.Layout(), axes)
	description := call.Out(out, 2*int64(out.Len()))
	// The derivatives are independent images, and have no black or white.
	description.Outputs[0].Meaning = algorithms.Meaning{}
	if known := call.Slot().Axes; known != nil {
		description.Outputs[0].Axes = slices.Concat([]algorithms.Axis{{Role: algorithms.Time}}, known)
	}
	return description, err
}

// gradientReach leaves out the result's first axis, which the input lacks.
func gradientReach(call algorithms.Call, _ GradientOptions) []algorithms.Reach {
	rank := call.Layout().Rank()
	r := algorithms.Batch(1 + rank)
	r.Axes[0], r.Along.Input = algorithms.AxisReach{}, [][]int{algorithms.LastAxes(rank, 1+rank)}
	axes, _ := call.Axes() // describe has accepted the call
	for _, axis := range axes {
		r.Axes[1+axis] = algorithms.Halo(1, false)
	}
	return []algorithms.Reach{r}
}

func prepareGradient(scope *clrt.Scope, call algorithms.Call, o GradientOptions) (_ declare.Run, err error) {
	if o.Axes, err = call.Axes(); err != nil {
		return nil, err
	}
	plan, err := NewGradientPlan(scope, call.Layout(), o)
	return declare.OneToOne(plan.Run), err
}

var params declare.Params[Options] = func(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "iterations", Var: &o.Iterations, Required: true, Range: algorithms.Between(1, 100_000), Help: "the number of time steps"},
		{Name: "dt", Var: &o.DT, Default: 0.125, Range: algorithms.Above(0), Help: "the time step; stable up to 0.25, or 0.125 for curvature"},
		{Name: "conductance", Var: &o.Conductance, Default: 1.0, Range: algorithms.Above(0),
			Help: "the gradient at which smoothing falls off, in units of the plane's RMS gradient"},
		{Name: "equation", Var: &o.Equation, Default: string(PeronaMalik), Choices: []string{string(PeronaMalik), string(Curvature)},
			Help: "Perona and Malik's equation, or modified curvature diffusion"},
		{Name: "flux", Var: &o.Flux, Default: string(Exponential), Choices: []string{string(Exponential), string(Quadratic)},
			Help: "how conductance falls as the gradient grows"},
	}
}

var diffusion = declare.Algorithm[Options]{
	Name:     "diffusion",
	Summary:  "Anisotropic diffusion, which smooths an image and keeps its edges",
	Params:   params,
	Outputs:  []algorithms.Output{{Name: "out", Help: "the smoothed planes, neither clipped nor rescaled"}},
	Describe: describeDiffusion,
	Reach:    declare.BeforeImages[Options],
	Variants: []declare.Variant[Options]{
		{Name: "fused", Help: "sums the squared gradient as it is made, and shares each flux between its two pixels", Prepare: prepareDiffusion(false)},
		{Name: "naive", Help: "stores the squared gradient, and gives each pixel a work-item", Prepare: prepareDiffusion(true)},
	},
	Reference: func(_ algorithms.Call, o Options, host declare.Host) ([]*array.Array, error) {
		return []*array.Array{o.diffuse(host.Input[0])}, nil
	},
}.Build()

func describeDiffusion(call algorithms.Call, o Options) (algorithms.Description, error) {
	if err := call.Slot().CheckImages(); err != nil {
		return algorithms.Description{}, err
	}
	in := call.Layout()
	if _, err := o.resolve(in); err != nil {
		return algorithms.Description{}, err
	}
	const operationsPerPixel = 70
	out := in.As(in.DType.Real())
	description := call.Out(out, int64(operationsPerPixel*o.Iterations*in.Len()))
	// No pixel can be updated before its plane's mean squared gradient is known, so each iteration
	// reads twice and writes once.
	description.Bytes = int64(2*in.Bytes() + (3*o.Iterations-2)*out.Bytes())
	declare.NeedSpread(&description, call.Slot(), 1, 1e-15, 1e15) // differences are squared, and summed over a plane
	if o.DT > o.stableDT() {
		description.Warnings = []string{fmt.Sprintf("dt %v is unstable, and the result may oscillate or grow; use at most %v, with more iterations", o.DT, o.stableDT())}
	}
	return description, nil
}

func prepareDiffusion(naive bool) func(*clrt.Scope, algorithms.Call, Options) (declare.Run, error) {
	return func(scope *clrt.Scope, call algorithms.Call, o Options) (declare.Run, error) {
		o.naive = naive
		plan, err := NewPlan(scope, call.Layout(), o)
		return declare.OneToOne(plan.Run), err
	}
}
