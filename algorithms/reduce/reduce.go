// Package reduce takes sums, means, standard deviations, extremes and percentiles along any axes,
// as NumPy does, in an order that depends on the shape alone.
package reduce

import (
	"cmp"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/declare"
)

var params declare.Params[Options] = func(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "op", Var: &o.Op, Required: true, Choices: []string{"sum", "mean", "std", "min", "max", "median", "percentile"},
			Help: "what is computed from the values along the axes"},
		{Name: "q", Var: &o.Q, Range: algorithms.Between(0, 100), Help: `the percentile, for op "percentile"`},
		{Name: "axes", Var: &o.Axes, Help: "the axes to reduce; all if absent, channels and frames too"},
		{Name: "keepdims", Var: &o.KeepDims, Default: false, Help: "leave the reduced axes in the result, with a length of 1"},
	}
}

// Algorithms declares reduce.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{declare.Algorithm[Options]{
		Name:            "reduce",
		Summary:         "Take the sum, mean, standard deviation, extreme or percentile along some axes.",
		Params:          params,
		Outputs:         []algorithms.Output{{Name: "out", Help: "the results; shape [1] if no axis is left"}},
		Describe:        describe,
		Reach:           reach,
		Variants:        []declare.Variant[Options]{{Name: "device", Help: "sums in a fixed tree; percentiles by exact selection", Revision: 1, Prepare: prepare}},
		Reference:       reference,
		OwnIntegerCheck: true,
	}.Build()}
}

func describe(call algorithms.Call, options Options) (algorithms.Description, error) {
	p, err := newProblem(call.Layout(), options)
	if err != nil {
		return algorithms.Description{}, err
	}
	description := call.Out(p.out, int64(p.in.Len()))
	description.Outputs[0].Meaning = p.meaning(call.Slot())
	if p.Op == Std {
		declare.NeedExactIntegers(&description, call.Slot(), p.out.DType)
	}
	if p.Q != nil && p.Op != Percentile {
		description.Warnings = []string{`q has no effect unless op is "percentile"`}
	}
	return description, nil
}

func prepare(scope *clrt.Scope, call algorithms.Call, options Options) (declare.Run, error) {
	whole := cmp.Or(call.Whole, &call).Layout()
	plan, err := newPlan(scope, call.Layout(), whole, options)
	return declare.OneToOne(plan.Run), err
}

// Plan reduces arrays of one layout.
type Plan struct {
	problem problem
	run     func(in, out *clrt.Array) error
}

// NewPlan builds the kernels and allocates the partial results.
func NewPlan(scope *clrt.Scope, in array.Layout, options Options) (*Plan, error) {
	return newPlan(scope, in, in, options)
}

// newPlan is for a slab of a whole array.
func newPlan(scope *clrt.Scope, in, whole array.Layout, options Options) (*Plan, error) {
	options, err := params.Check(options)
	if err != nil {
		return nil, err
	}
	p := new(Plan)
	if p.problem, err = newProblem(in, options); err != nil {
		return nil, err
	}
	if p.problem.sorts() && p.problem.count > maxSelected {
		err = clrt.Unsupported("a %s takes at most 4×10⁹ values at once, not %d", options.Op, p.problem.count)
	} else if p.problem.sorts() {
		p.run, err = preparePercentile(scope, p.problem)
	} else {
		p.run, err = p.problem.preparePasses(scope, p.problem.passesWithin(whole), 0)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Output is the layout of the result.
func (p *Plan) Output() array.Layout { return p.problem.out }

// Run enqueues the reduction of in into out, which must not share its memory.
func (p *Plan) Run(in, out *clrt.Array) error {
	if err := launch.Check(in, p.problem.in, out, p.Output()); err != nil {
		return err
	}
	return p.run(in, out)
}
