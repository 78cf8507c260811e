package dtcwt

import (
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Algorithms declares dtcwt, idtcwt and dtcwt_denoise.
func Algorithms() []*algorithms.Algorithm { return []*algorithms.Algorithm{forward, inverse, denoise} }

var transformParams declare.Params[Options] = func(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "levels", Var: &o.Levels, Default: 3, Range: algorithms.Between(0, maxLevels), Help: "the number of levels"},
		{Name: "biort", Var: &o.Biort, Default: "near_sym_a", Choices: biortNames, Help: "the filters of level 1"},
		{Name: "qshift", Var: &o.Qshift, Default: "qshift_a", Choices: qshiftNames, Help: "the filters of the higher levels"},
		{Name: "rank", Var: &o.Rank, Range: algorithms.Between(1, maxRank),
			Help: "how many of the last axes are transformed (at most 3, and no channels or frames)"},
	}
}

// pyramidOf is the transform of a call's input. By default it takes the space axes that come last.
func pyramidOf(call algorithms.Call, o Options) (*pyramid, error) {
	if o.Rank == 0 {
		space := call.Slot().SpaceAxes()
		for o.Rank < maxRank && slices.Contains(space, call.Layout().Rank()-1-o.Rank) {
			o.Rank++
		}
		if err := call.Slot().CheckMixing(algorithms.LastAxes(o.Rank, call.Layout().Rank())); err != nil {
			return nil, err
		}
	}
	if o.Rank == 0 {
		return nil, algorithms.ParamErrorf("rank", "the input's last axis holds channels or frames, which are not mixed by default; say how many of the last axes to transform")
	}
	return newPyramid(call.Layout(), o)
}

func batchOf(call algorithms.Call, o Options) []algorithms.Reach {
	p, _ := pyramidOf(call, o) // Describe has accepted the call
	return []algorithms.Reach{algorithms.Batch(len(p.batch))}
}

var forward = declare.Algorithm[ForwardOptions]{
	Name:    "dtcwt",
	Summary: "The dual-tree complex wavelet transform of a signal, image or volume",
	Params: func(o *ForwardOptions) []declare.Param {
		return append(transformParams(&o.Options),
			declare.Param{Name: "include_scale", Var: &o.IncludeScale, Default: false, Help: "whether to keep the lowpass of every level"})
	},
	Outputs: []algorithms.Output{
		{Name: "lowpass", Help: "what is left after the last level"},
		{Name: "highpassN", Help: "the complex coefficients of level N, with a last axis of 6 subbands in 2-D and 28 in 3-D"},
		{Name: "scaleN", Help: "with include_scale, the lowpass of level N"},
	},
	Describe: describeForward,
	Reach:    func(call algorithms.Call, o ForwardOptions) []algorithms.Reach { return batchOf(call, o.Options) },
	Variants: []declare.Variant[ForwardOptions]{
		{Name: "fused", Help: "a level's row and column filters and its complex subbands in one kernel", Prepare: prepareForward(false)},
		{Name: "naive", Help: "a pass through memory for each filter, and one for each band's subbands", Prepare: prepareForward(true)},
	},
	Reference: func(call algorithms.Call, o ForwardOptions, host declare.Host) ([]*array.Array, error) {
		p, err := pyramidOf(call, o.Options)
		if err != nil {
			return nil, err
		}
		return p.referenceForward(host.Input[0], o.IncludeScale), nil
	},
}.Build()

func describeForward(call algorithms.Call, o ForwardOptions) (algorithms.Description, error) {
	p, err := pyramidOf(call, o.Options)
	if err != nil {
		return algorithms.Description{}, err
	}
	bytes, operations := p.cost()
	return algorithms.Description{
		Outputs: p.slots(call.Slot().Meaning, o.IncludeScale), Attributes: attributes{p.Options, call.Layout().Shape},
		Bytes: bytes, Operations: operations,
	}, nil
}

func prepareForward(naive bool) func(*clrt.Scope, algorithms.Call, ForwardOptions) (declare.Run, error) {
	return func(scope *clrt.Scope, call algorithms.Call, o ForwardOptions) (declare.Run, error) {
		p, err := pyramidOf(call, o.Options)
		if err != nil {
			return nil, err
		}
		o.Options, o.naive = p.Options, naive
		plan, err := NewPlan(scope, call.Layout(), o)
		return func(d declare.Device) error { return plan.Run(d.Input[0], d.Outputs) }, err
	}
}

var inverse = declare.Algorithm[InverseOptions]{
	Name:    "idtcwt",
	Summary: "The inverse of a dtcwt step, in the shape of that step's input",
	Input:   algorithms.Input{ResultOf: forward.Name},
	Params: func(o *InverseOptions) []declare.Param {
		return []declare.Param{
			{Name: "gain_mask", Var: &o.GainMask, Help: "a gain for each subband and level (6 × levels in 2-D), or one for each level"},
		}
	},
	Outputs: []algorithms.Output{{Name: "out", Help: "the reconstruction"}},
	Describe: func(call algorithms.Call, o InverseOptions) (algorithms.Description, error) {
		t, err := transformOf(call)
		if err != nil {
			return algorithms.Description{}, err
		}
		_, err = t.gains(o.GainMask)
		return t.describeReconstruction(t.original), err
	},
	Reach: func(call algorithms.Call, _ InverseOptions) []algorithms.Reach {
		t, _ := transformOf(call) // Describe has accepted the call
		return []algorithms.Reach{algorithms.Batch(len(t.batch))}
	},
	Variants: []declare.Variant[InverseOptions]{{Name: "fused", Help: "a level's subbands, row filters and column filters in one kernel", Prepare: prepareInverse}},
	Reference: func(call algorithms.Call, o InverseOptions, host declare.Host) ([]*array.Array, error) {
		t, err := transformOf(call)
		if err != nil {
			return nil, err
		}
		gains, err := t.gains(o.GainMask)
		if err != nil {
			return nil, err
		}
		return []*array.Array{t.referenceInverse(pick(host.Input, t.indices), gains)}, nil
	},
}.Build()

func (p *pyramid) describeReconstruction(meaning algorithms.Meaning) algorithms.Description {
	bytes, operations := p.cost()
	out := algorithms.Slot{Name: "out", Layout: p.fine(p.levels[0]), Meaning: meaning}
	description := algorithms.Description{Outputs: []algorithms.Slot{out}, Bytes: bytes, Operations: operations}
	if slices.ContainsFunc(p.levels[:p.Levels], func(l level) bool { return len(p.filters(l.number, true)) > bandpass }) {
		description.Warnings = []string{"the _bp filters do not reconstruct an image; near_sym_b and qshift_b do"}
	}
	return description
}

func prepareInverse(scope *clrt.Scope, call algorithms.Call, o InverseOptions) (declare.Run, error) {
	t, err := transformOf(call)
	if err != nil {
		return nil, err
	}
	o.Options = t.Options
	plan, err := NewInversePlan(scope, t.fine(t.levels[0]), o)
	return func(d declare.Device) error { return plan.Run(pick(d.Input, t.indices), d.Outputs[0]) }, err
}

var denoiseParams declare.Params[DenoiseOptions] = func(o *DenoiseOptions) []declare.Param {
	return append(transformParams(&o.Options),
		declare.Param{Name: "method", Var: &o.Method, Default: string(Bivariate), Choices: []string{string(Soft), string(Bivariate)},
			Help: "whether a coefficient is judged alone or together with its parent"},
		declare.Param{Name: "sigma", Var: &o.Sigma, Range: algorithms.AtLeast(0),
			Help: "the standard deviation of the noise (estimated for each plane)"})
}

var denoise = declare.Algorithm[DenoiseOptions]{
	Name:     "dtcwt_denoise",
	Summary:  "Removes Gaussian noise by shrinking dual-tree complex wavelet coefficients",
	Params:   denoiseParams,
	Outputs:  []algorithms.Output{{Name: "out", Help: "the denoised data"}},
	Describe: describeDenoise,
	Reach:    func(call algorithms.Call, o DenoiseOptions) []algorithms.Reach { return batchOf(call, o.Options) },
	Variants: []declare.Variant[DenoiseOptions]{{Name: "fused", Help: "the fused transforms, with one kernel a level between them", Prepare: prepareDenoise}},
	Reference: func(call algorithms.Call, o DenoiseOptions, host declare.Host) ([]*array.Array, error) {
		p, err := pyramidOf(call, o.Options)
		if err != nil {
			return nil, err
		}
		return []*array.Array{p.referenceDenoise(host.Input[0], o)}, nil
	},
}.Build()

func describeDenoise(call algorithms.Call, o DenoiseOptions) (algorithms.Description, error) {
	p, err := pyramidOf(call, o.Options)
	if err != nil {
		return algorithms.Description{}, err
	}
	description := p.describeReconstruction(call.Slot().Like("out", call.Layout()).Meaning)
	description.Bytes, description.Operations = 2*description.Bytes, 2*description.Operations
	declare.NeedSpread(&description, call.Slot(), 1, 1e-15, 1e15) // coefficients are squared
	for _, l := range p.levels[:p.Levels] {
		if err := p.high(l).Check(); err != nil {
			return description, fmt.Errorf("the highpass of level %d: %w", l.number, err)
		}
		const shrinkOperations = 14
		description.Bytes += 2 * int64(p.high(l).Bytes())
		description.Operations += int64(p.high(l).Len() * (p.Rank*windowSide + shrinkOperations))
	}
	return description, nil
}

func prepareDenoise(scope *clrt.Scope, call algorithms.Call, o DenoiseOptions) (declare.Run, error) {
	p, err := pyramidOf(call, o.Options)
	if err != nil {
		return nil, err
	}
	o.Options = p.Options
	plan, err := NewDenoisePlan(scope, call.Layout(), o)
	return declare.OneToOne(plan.Run), err
}
