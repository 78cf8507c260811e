// Package restore undoes blur and noise: deconvolution, total variation and non-local means.
//
// Each works along one to three axes, which make an image. The other axes are independent.
package restore

import (
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/planes"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/compute/stack"
)

// images is an input seen as a stack, with the images' axes moved to the end.
type images struct {
	stack.Sides
	count, rank int
	// dtype is the type that is computed in.
	dtype array.DType
	split planes.Split
}

// imagesOf takes nil for every axis.
func imagesOf(in array.Layout, axes []int) (images, error) {
	split, err := planes.New(in, axes)
	switch {
	case err != nil:
		return images{}, err
	case len(split.Axes) > 3:
		return images{}, algorithms.ParamErrorf("axes", "an image has at most three axes, not the %d of %v; name them, such as [-2, -1]", len(split.Axes), in)
	case slices.Max(split.Sides) > stack.MaxSide:
		return images{}, fmt.Errorf("an image's sides may be up to %d, not %v", stack.MaxSide, in)
	}
	return images{stack.SidesOf(split.Sides), split.Count, len(split.Axes), in.DType.Real(), split}, nil
}

// box is how the images lie with no margins.
func (m images) box() stack.Box { return stack.Box{Sides: m.Sides} }

func (m images) layout(box stack.Box) array.Layout { return box.Layout(m.dtype, m.count) }

// along has a value for each of the images' axes, and 0 for those that Sides adds.
func (m images) along(value int) (values [3]int) {
	for i := 3 - m.rank; i < 3; i++ {
		values[i] = value
	}
	return values
}

// A method is a restoration with its options checked.
type method interface {
	images() images
	// prepare gives the step from a stack to its restoration.
	prepare(*clrt.Scope) (step, error)
	// reference restores one image on the host.
	reference(image []float64) ([]float64, error)
	describe(*algorithms.Description, algorithms.Slot)
	// halo is how far a result's sample looks along each of an image's axes, or -1 for everywhere.
	halo() int
}

// A step enqueues the work that makes out of in.
type step func(in, out *clrt.Array) error

// Plan restores arrays of one layout. Every iteration stays on the device.
type Plan struct {
	in    array.Layout
	input *cast.Input
	run   step
}

func newPlan(scope *clrt.Scope, method method, err error) (*Plan, error) {
	if err != nil {
		return nil, err
	}
	m := method.images()
	restore, err := method.prepare(scope)
	if err != nil {
		return nil, err
	}
	split := m.split
	split.In.DType = m.dtype
	gatherer, err := split.NewGatherer(scope, m.dtype)
	if err != nil {
		return nil, err
	}
	asStack := func(in, out *clrt.Array) error {
		return restore(in.View(m.layout(m.box())), out.View(m.layout(m.box())))
	}
	input, err := cast.NewInput(scope, m.split.In, m.dtype)
	return &Plan{m.split.In, input, func(in, out *clrt.Array) error { return gatherer.Run(in, out, asStack) }}, err
}

// Output is the input's layout, in float64 for float64 and otherwise in float32.
func (p *Plan) Output() array.Layout { return p.in.As(p.in.DType.Real()) }

// Run enqueues the restoration of in into out, which must not share its memory.
func (p *Plan) Run(in, out *clrt.Array) error {
	if err := launch.Check(in, p.in, out, p.Output()); err != nil {
		return err
	}
	in, err := p.input.Run(in)
	if err != nil {
		return err
	}
	return p.run(in, out)
}
