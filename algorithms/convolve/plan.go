package convolve

import (
	"cmp"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/base/suggest"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
)

// A step enqueues the work that makes out of in.
type step func(in, out *clrt.Array) error

type variant struct {
	name, help string
	// prepare builds the step from the problem's input, of any type, to its output.
	prepare func(*clrt.Scope, problem) (step, error)
	// isDirect says that each sum reads only its own neighbourhood.
	isDirect bool
}

var (
	directVariants = []variant{
		{"tiled", "tiles in registers and local memory, with the last two passes of a separable filter fused", prepareTiled, true},
		{"naive", "one work-item an output, reading global memory", method(naiveStep).prepare, true},
		{"texture", "one work-item an output, reading an image through a sampler", method(textureStep).prepare, true},
	}
	denseVariants = slices.Concat(directVariants, []variant{fftVariant})
)

// Plan is a convolution prepared for one layout of input. Its memory belongs to its scope.
// Programs depend on the type and the filter's lengths, and are shared between most shapes.
type Plan struct {
	in, out array.Layout
	run     step
}

// NewPlan checks the options, uploads the filter and builds the kernels. What the device cannot
// do gives an error that matches errors.ErrUnsupported.
func NewPlan(scope *clrt.Scope, in array.Layout, options Options) (*Plan, error) {
	p, err := newProblem(in, options)
	if err != nil {
		return nil, err
	}
	variants := denseVariants
	if options.Filter == nil {
		variants = directVariants
	}
	var names []string
	for _, v := range variants {
		names = append(names, v.name)
	}
	name, err := suggest.Match("variant", cmp.Or(options.Variant, names[0]), names)
	if err != nil {
		return nil, err
	}
	run, err := variants[slices.Index(names, name)].prepare(scope, p)
	if err != nil {
		return nil, err
	}
	return &Plan{p.in, p.out, run}, nil
}

// Output is the layout of the result.
func (p *Plan) Output() array.Layout { return p.out }

// Run enqueues the convolution of in into out, which must be other memory.
func (p *Plan) Run(in, out *clrt.Array) error {
	if err := launch.Check(in, p.in, out, p.out); err != nil {
		return err
	}
	return p.run(in, out)
}

// A stage is a step with the layout that it writes.
type stage struct {
	run step
	out array.Layout
}

// chain runs stages one after another, from the problem's input to its output. The first reads
// the type reads; conversions are added at either end where the types differ.
func (p problem) chain(s *clrt.Scope, reads array.DType, stages ...stage) (step, error) {
	if p.in.DType != reads {
		conversion, err := cast.NewPlan(s.Queue, p.in.DType, reads)
		if err != nil {
			return nil, err
		}
		stages = slices.Insert(stages, 0, stage{conversion.Run, p.in.As(reads)})
	}
	if writes := stages[len(stages)-1].out.DType; writes != p.out.DType {
		conversion, err := cast.NewPlan(s.Queue, writes, p.out.DType)
		if err != nil {
			return nil, err
		}
		stages = append(stages, stage{conversion.Run, p.out})
	}
	between := make([]*clrt.Array, len(stages)-1)
	for i := range between {
		var err error
		if i >= 2 && between[i-2].Bytes() >= stages[i].out.Bytes() {
			between[i] = between[i-2].View(stages[i].out)
		} else if between[i], err = s.NewArray(stages[i].out); err != nil {
			return nil, err
		}
	}
	return func(in, out *clrt.Array) error {
		for i, next := range between {
			if err := stages[i].run(in, next); err != nil {
				return err
			}
			in = next
		}
		return stages[len(between)].run(in, out)
	}, nil
}
