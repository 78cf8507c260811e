package diffusion

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// GradientOptions set a gradient.
type GradientOptions struct {
	// Axes count as NumPy's do; nil is all of them.
	Axes []int
}

// GradientPlan differentiates arrays of one layout as numpy.gradient does. Along an axis of length 1
// the derivative is 0.
type GradientPlan struct {
	queue         *clrt.Queue
	input, output array.Layout
	cast          *cast.Input
	kernel        *clrt.Kernel
	grid          clrt.Grid
	// geometry is the kernel's arguments after the two arrays.
	geometry []any
}

func gradientOutput(in array.Layout, axes []int) array.Layout {
	out := array.Layout{DType: in.DType, Shape: slices.Concat([]int{len(axes)}, in.Shape)}
	if !in.DType.IsComplex() {
		out.DType = in.DType.Real()
	}
	return out
}

// stride is the number of elements from one sample of an axis to the next.
func stride(in array.Layout, axis int) int { return array.Layout{Shape: in.Shape[axis+1:]}.Len() }

// NewGradientPlan prepares for inputs of the layout in.
func NewGradientPlan(scope *clrt.Scope, in array.Layout, options GradientOptions) (*GradientPlan, error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	if in.Rank() == 0 || in.Len() == 0 {
		return nil, fmt.Errorf("gradient needs an input with at least one axis and one element, not %v", in)
	}
	if options.Axes == nil {
		options.Axes = algorithms.LastAxes(in.Rank(), in.Rank())
	}
	axes, err := algorithms.NormalizeAxes(options.Axes, in.Rank())
	if err != nil {
		return nil, err
	}
	p := &GradientPlan{queue: scope.Queue, input: in, output: gradientOutput(in, axes)}
	if p.cast, err = cast.NewInput(scope, in, p.output.DType); err != nil {
		return nil, err
	}
	return p, p.prepare(scope, axes)
}

func (p *GradientPlan) prepare(scope *clrt.Scope, axes []int) error {
	dtype := p.output.DType.Real()
	numbers := p.output.DType.Size() / dtype.Size()
	count := p.input.Len() * numbers
	span, group, lanes := 256, 1, 16
	if device := scope.Device(); device.GPU {
		span, group, lanes = scope.Tunable("gradient.span", 4, 8), min(scope.Tunable("gradient.group", 128, 256), device.MaxWorkGroup), 1
	}
	index, mask := array.Int32, array.Int32
	if count > math.MaxInt32-span*group*lanes {
		index = array.Int64
	}
	if dtype == array.Float64 {
		mask = array.Int64
	}
	var table []int64
	for _, axis := range axes {
		apart := stride(p.input, axis) * numbers
		period := apart * p.input.Shape[axis]
		table = append(table, int64(apart), int64(period), int64(group*lanes%period))
	}
	onDevice, err := scope.Upload(array.Of(table).Convert(index))
	if err != nil {
		return err
	}
	p.grid = launch.Groups(launch.CeilDiv(count, span*group*lanes), group)
	p.geometry = []any{int64(count), onDevice, len(axes)}
	streaming := lanes > 1 && count%lanes == 0 && p.output.Bytes() >= launch.StreamingBytes
	p.kernel, err = kernels.Kernel(p.queue, "diffusion/gradient.cl", "gradient",
		kernels.Defines{"REAL": dtype, "INDEX": index, "MASK": mask, "SPAN": span, "GROUP": group, "LANES": lanes, "STREAMING": streaming})
	return err
}

// Output is the input's shape behind a new first axis, which has an entry for each of Axes.
func (p *GradientPlan) Output() array.Layout { return p.output }

// Run enqueues the writing of in's derivatives to out.
func (p *GradientPlan) Run(in, out *clrt.Array) error {
	if err := launch.Check(in, p.input, out, p.output); err != nil {
		return err
	}
	in, err := p.cast.Run(in)
	if err != nil {
		return err
	}
	return p.queue.Launch(p.kernel, p.grid, append([]any{in, out}, p.geometry...)...)
}
