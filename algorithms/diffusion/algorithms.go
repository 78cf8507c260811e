package diffusion

import (
	"fmt"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Algorithms declares gradient and diffusion.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{gradientAlgorithm(), diffusionAlgorithm()}
}

func gradientAlgorithm() *algorithms.Algorithm {
	return &algorithms.Algorithm{
		Name:    "gradient",
		Summary: "Derivatives by central differences, as numpy.gradient",
		Params: []algorithms.Param{
			{Name: "axes", Type: algorithms.Ints, Help: "the axes to differentiate along; by default all, or the picture's in colour data"},
		},
		Outputs: []algorithms.Output{{Name: "out", Help: "a derivative for each of axes, stacked on a new first axis"}},
		Describe: func(call algorithms.Call) (algorithms.Description, error) {
			axes, err := call.Axes()
			out := gradientOutput(call.Layout(), axes)
			return algorithms.Out(call.Layout(), out, 2*int64(out.Len())), err
		},
		Variants: []algorithms.Variant{{Name: "device", Help: "every axis in one pass", Prepare: prepareGradient}},
		Reference: func(call algorithms.Call, operands algorithms.Operands[*array.Array]) ([]*array.Array, error) {
			axes, err := call.Axes()
			return []*array.Array{referenceGradient(operands.Input[0], axes)}, err
		},
	}
}

func prepareGradient(scope *clrt.Scope, call algorithms.Call) (algorithms.Runner, error) {
	axes, err := call.Axes()
	if err != nil {
		return nil, err
	}
	plan, err := NewGradientPlan(scope, call.Layout(), GradientOptions{Axes: axes})
	if err != nil {
		return nil, err
	}
	return algorithms.OneToOne(scope, plan.Output(), plan.Run)
}

func diffusionAlgorithm() *algorithms.Algorithm {
	return &algorithms.Algorithm{
		Name:    "diffusion",
		Summary: "Anisotropic diffusion, which smooths a picture and keeps its edges",
		Params: []algorithms.Param{
			{Name: "iterations", Type: algorithms.Int, Required: true, Range: algorithms.Between(1, maxIterations), Help: "the number of time steps"},
			{Name: "dt", Type: algorithms.Float, Default: defaultDT, Range: algorithms.Above(0), Help: "the time step; stable up to 0.25, or 0.125 for curvature"},
			{Name: "conductance", Type: algorithms.Float, Default: 1.0, Range: algorithms.Above(0), Help: "the gradient at which smoothing falls off, in units of the plane's RMS gradient"},
			{Name: "equation", Type: algorithms.Choice, Choices: []string{"gradient", "curvature"}, Default: "gradient", Help: "Perona and Malik's equation, or modified curvature diffusion"},
			{Name: "flux", Type: algorithms.Choice, Choices: []string{"exponential", "quadratic"}, Default: "exponential", Help: "how conductance falls as the gradient grows"},
		},
		Outputs:  []algorithms.Output{{Name: "out", Help: "the smoothed planes, neither clipped nor rescaled"}},
		Describe: describeDiffusion,
		Variants: []algorithms.Variant{
			{Name: "fused", Help: "sums the squared gradient as it is made, and shares each flux between its two pixels", Prepare: prepareDiffusion(false)},
			{Name: "naive", Help: "stores the squared gradient, and gives each pixel a work-item", Prepare: prepareDiffusion(true)},
		},
		Reference: func(call algorithms.Call, operands algorithms.Operands[*array.Array]) ([]*array.Array, error) {
			options, err := optionsOf(call).resolve(call.Layout())
			if err != nil {
				return nil, err
			}
			return []*array.Array{options.diffuse(operands.Input[0])}, nil
		},
	}
}

func optionsOf(call algorithms.Call) Options {
	params := call.Params
	return Options{
		Iterations: params.Int("iterations"), DT: params.Float("dt"), Conductance: params.Float("conductance"),
		Curvature: params.Choice("equation") == "curvature", Quadratic: params.Choice("flux") == "quadratic",
	}
}

func describeDiffusion(call algorithms.Call) (algorithms.Description, error) {
	in := call.Layout()
	options, err := optionsOf(call).resolve(in)
	if err != nil {
		return algorithms.Description{}, err
	}
	const operationsPerPixel = 70
	out := in.As(in.DType.Real())
	description := algorithms.Out(in, out, int64(operationsPerPixel*options.Iterations*in.Len()))
	// No pixel can move before its plane's scale is known, so each iteration reads twice and writes once.
	description.Bytes = int64(2*in.Bytes() + (3*options.Iterations-2)*out.Bytes())
	if options.DT > options.stableDT() {
		description.Warnings = []string{fmt.Sprintf("dt %v is unstable, and the result may oscillate or grow; use at most %v, with more iterations", options.DT, options.stableDT())}
	}
	return description, nil
}

func prepareDiffusion(naive bool) func(*clrt.Scope, algorithms.Call) (algorithms.Runner, error) {
	return func(scope *clrt.Scope, call algorithms.Call) (algorithms.Runner, error) {
		options := optionsOf(call)
		options.Naive = naive
		plan, err := NewPlan(scope, call.Layout(), options)
		if err != nil {
			return nil, err
		}
		return algorithms.OneToOne(scope, plan.Output(), plan.Run)
	}
}
