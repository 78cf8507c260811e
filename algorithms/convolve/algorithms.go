package convolve

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/border"
	"github.com/clexp/clexp/internal/declare"
)

// Algorithms declares convolve, separable and gaussian.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{
		build("convolve", "Convolution with a dense filter of one to three axes, or a batch of them", denseParams, denseOptions, denseVariants, 1),
		build("separable", "Convolution with a 1-D filter along each of several axes", separableParams, separableOptions, directVariants, 1),
		build("gaussian", "Gaussian blur, as scipy.ndimage.gaussian_filter", gaussianParams, gaussianOptions, directVariants, 0),
	}
}

// build declares an algorithm whose parameters optionsOf turns into a convolution.
func build[O any](name, summary string, params declare.Params[O], optionsOf func(algorithms.Call, O) (Options, error), variants []variant, revision int) *algorithms.Algorithm {
	problemOf := func(call algorithms.Call, o O) (problem, error) {
		options, err := optionsOf(call, o)
		if err != nil {
			return problem{}, err
		}
		return newProblem(call.Layout(), options)
	}
	algorithm := declare.Algorithm[O]{
		Name: name, Summary: summary, Params: params, ReferenceRevision: revision,
		Outputs: []algorithms.Output{{Name: "out", Help: "the filtered data"}},
		Describe: func(call algorithms.Call, o O) (algorithms.Description, error) {
			p, err := problemOf(call, o)
			if err != nil {
				return algorithms.Description{}, err
			}
			return p.describe(call), nil
		},
		Reach: func(call algorithms.Call, o O) []algorithms.Reach {
			p, _ := problemOf(call, o) // Describe has accepted the call
			return p.reach()
		},
		Reference: func(call algorithms.Call, o O, host declare.Host) ([]*array.Array, error) {
			p, err := problemOf(call, o)
			if err != nil {
				return nil, err
			}
			return []*array.Array{p.reference(host.Input[0])}, nil
		},
	}
	for _, v := range variants {
		prepare := func(s *clrt.Scope, call algorithms.Call, o O) (declare.Run, error) {
			p, err := problemOf(call, o)
			if err != nil {
				return nil, err
			}
			run, err := v.prepare(s, p)
			return declare.OneToOne(run), err
		}
		declared := declare.Variant[O]{Name: v.name, Help: v.help, Revision: revision, Prepare: prepare}
		if !v.isDirect {
			declared.Reach = func(algorithms.Call, O) []algorithms.Reach { return nil }
		}
		algorithm.Variants = append(algorithm.Variants, declared)
	}
	return algorithm.Build()
}

func (o *Options) modeParam() declare.Param {
	return declare.Param{Name: "mode", Var: &o.Mode, Default: "reflect", Choices: border.Names,
		Help: "what lies beyond the edges, as in scipy.ndimage"}
}

func (o *Options) cvalParam() declare.Param {
	return declare.Param{Name: "cval", Var: &o.CVal, Default: 0.0, Help: `the value beyond the edges in mode "constant"`}
}

func (o *Options) sizeParam() declare.Param {
	return declare.Param{Name: "size", Var: &o.Size, Default: "same", Choices: sizeNames,
		Help: "the outputs kept for N samples and L taps: N, N+L−1 or N−L+1"}
}

func (o *Options) outputParam() declare.Param {
	return declare.Param{Name: "output_dtype", Var: &o.OutputDType,
		Choices: slices.DeleteFunc(array.DTypeNames(), func(name string) bool { return name == "bool" }),
		Help:    "the type of the result, which the sums are precise enough for; integers round halves away from zero and saturate"}
}

func (o *Options) everyAxisParam() declare.Param {
	return declare.Param{Name: "axes", Var: &o.Axes, Help: "the axes to filter along; by default all but channels and frames"}
}

// choiceParams are those that a Go program can set to a value with no meaning.
func choiceParams(o *Options) []declare.Param { return []declare.Param{o.modeParam(), o.sizeParam()} }

func denseParams(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "filter", Var: &o.Filter, Required: true,
			Help: "the taps, such as [[1, 2], [3, 4]]; axes before those that are convolved make a batch"},
		{Name: "axes", Var: &o.Axes,
			Help: "the axes that the filter's last axes run along; by default the input's last, as many as the filter has, but for channels and frames"},
		o.modeParam(), o.cvalParam(), o.sizeParam(), o.outputParam(),
	}
}

// denseOptions keeps channels and frames apart: a filter with more axes than the space axes is a batch.
func denseOptions(call algorithms.Call, o Options) (_ Options, err error) {
	if call.Params.Has("axes") {
		o.Axes, err = call.Axes()
	} else if in := call.Slot(); hasChannelsOrFrames(in) && o.Filter.Rank() > 0 {
		o.Axes, err = call.Axes()
		o.Axes = o.Axes[max(0, len(o.Axes)-o.Filter.Rank()):]
	} else if o.Filter.Rank() != in.Rank() {
		err = in.CheckMixing(algorithms.LastAxes(min(o.Filter.Rank(), in.Rank()), in.Rank()))
	}
	return o, err
}

func separableParams(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "filter", Var: &o.Filter, Help: "the taps for every axis, such as [1, 2, 1]"},
		{Name: "filters", Var: &o.Filters, Help: "the taps for each of the axes, in place of filter"},
		o.everyAxisParam(), o.modeParam(), o.cvalParam(), o.sizeParam(), o.outputParam(),
	}
}

func separableOptions(call algorithms.Call, o Options) (_ Options, err error) {
	if o.Filter != nil && o.Filters == nil {
		o.Filter, o.Filters = nil, []*array.Array{o.Filter}
	}
	o.Axes, err = call.AxesFor(len(o.Filters))
	return o, err
}

type blurOptions struct {
	Options
	sigmas   []float64
	truncate float64
}

func gaussianParams(o *blurOptions) []declare.Param {
	return []declare.Param{
		{Name: "sigma", Var: &o.sigmas, Required: true, Range: algorithms.AtLeast(0),
			Help: "the standard deviation in samples, one for all axes or one for each"},
		{Name: "truncate", Var: &o.truncate, Default: 4.0, Range: algorithms.AtLeast(0),
			Help: "the filter's radius, in standard deviations"},
		o.everyAxisParam(), o.modeParam(), o.cvalParam(),
	}
}

func gaussianOptions(call algorithms.Call, o blurOptions) (_ Options, err error) {
	if o.Axes, err = call.AxesFor(len(o.sigmas)); err != nil {
		return Options{}, err
	}
	if len(o.sigmas) != 1 && len(o.sigmas) != len(o.Axes) {
		return Options{}, algorithms.ParamErrorf("sigma", "there are %d for the %d axes %v; give one, or one for each (to try several, use sweep)", len(o.sigmas), len(o.Axes), o.Axes)
	}
	o.multipliesZeros = true
	o.Filters, err = Gaussian(o.truncate, o.sigmas...)
	return o.Options, err
}
