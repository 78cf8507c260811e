package regions

import (
	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/space"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/declare"
	"github.com/clexp/clexp/kernels"
)

func fillHoles() *algorithms.Algorithm {
	return declare.Algorithm[[]int]{
		Name:    "fill_holes",
		Summary: "a mask with its enclosed background set, as by scipy.ndimage.binary_fill_holes",
		Params:  func(axes *[]int) []declare.Param { return []declare.Param{space.AxesParam(axes)} },
		Outputs: []algorithms.Output{{Name: "out", Help: "bool: all but the background that reaches the image's border"}},
		Describe: func(call algorithms.Call, _ []int) (algorithms.Description, error) {
			grid, err := space.Of(call)
			description := call.Out(call.Layout().As(array.Bool), int64(call.Layout().Len()*grid.Rank))
			description.Outputs[0].Range = 1
			return description, err
		},
		Reach: declare.BeforeAxes[[]int],
		Variants: []declare.Variant[[]int]{{Name: "unionfind", Help: "labels the background, in a fixed number of passes",
			Prepare: func(s *clrt.Scope, call algorithms.Call, _ []int) (declare.Run, error) {
				grid, _ := space.Of(call) // Describe has accepted the call
				plan, err := NewFillPlan(s, call.Layout(), FillOptions{grid.Rank})
				return declare.OneToOne(plan.Run), err
			}}},
		Reference: fillReference,
	}.Build()
}

func fillReference(call algorithms.Call, _ []int, operands declare.Host) ([]*array.Array, error) {
	grid, _ := space.Of(call) // Describe has accepted the call
	p, in := problem{Grid: grid, reach: 1}, operands.Input[0]
	unvisited, filled := make([]bool, in.Len()), make([]bool, in.Len())
	for i, value := range in.Float64s() {
		unvisited[i], filled[i] = value == 0, true
	}
	for i := range unvisited {
		if unvisited[i] && grid.OnBorder(i) {
			p.flood(i, unvisited, func(j int) { filled[j] = false })
		}
	}
	return []*array.Array{array.Of(filled, in.Shape...)}, nil
}

// FillOptions are the settings of a FillPlan.
type FillOptions struct {
	// Rank is the number of last axes that an image spans, or 0 for all.
	Rank int
}

// FillPlan fills the holes in masks of one layout.
type FillPlan struct {
	in              array.Layout
	grid            space.Grid
	background      *Plan
	program         *clrt.Program
	labels, outside *clrt.Array
	// A work-item writes run pixels, and group is the size of a work-group.
	run, group int
}

// NewFillPlan prepares for real or boolean masks, whose foreground is all that is not 0.
func NewFillPlan(s *clrt.Scope, in array.Layout, options FillOptions) (*FillPlan, error) {
	grid, err := space.New(in, options.Rank)
	if err != nil {
		return nil, err
	}
	p := &FillPlan{in: in, grid: grid, run: 1 << 14, group: 1}
	if s.Device().GPU {
		p.run, p.group = 4, launch.GroupSize(s.Device(), 256)
	}
	volumes := array.Layout{DType: in.DType, Shape: []int{grid.Images, grid.Depth, grid.Height, grid.Width}}
	if p.background, err = NewPlan(s, volumes, Options{Rank: 3}); err != nil {
		return nil, err
	}
	p.background.invert = 1
	if p.program, err = kernels.Build(s.Queue, "regions/holes.cl", kernels.Defines{"RUN": p.run}); err != nil {
		return nil, err
	}
	// At most every other pixel begins a region, and label 0 has a flag too.
	arrays, err := s.NewArrays(p.background.Output(), launch.Ints(grid.Images, grid.Size()/2+2).As(array.Uint8))
	if err != nil {
		return nil, err
	}
	p.labels, p.outside = arrays[0], arrays[1]
	return p, nil
}

// Output is bool, of the input's shape.
func (p *FillPlan) Output() array.Layout { return p.in.As(array.Bool) }

// Run enqueues the filling of in into out, which must not share its memory.
func (p *FillPlan) Run(in, out *clrt.Array) error {
	if err := launch.Check(in, p.in, out, p.Output()); err != nil {
		return err
	}
	q, size, flags := p.background.queue, p.grid.Size(), p.outside.Shape[1]
	chain := launch.Chain{Queue: q, Program: p.program, Err: q.Fill(p.outside, 0)}
	chain.Do(func() error { return p.background.Run(in.View(p.background.problem.in), p.labels) })
	for axis, stride := 2, 1; axis >= 3-p.grid.Rank; axis-- {
		side := p.grid.Sides()[axis]
		chain.Launch("mark_outside", launch.Items(q.Device(), in.Len()/side), p.labels, p.outside, size, flags, in.Len()/side, side, stride)
		stride *= side
	}
	runs := launch.CeilDiv(size, p.run)
	items := clrt.Grid{Global: []int{runs * p.grid.Images}, Local: []int{p.group}}
	chain.Launch("fill", items, p.labels, p.outside, size, flags, runs, p.grid.Images, out)
	return chain.Err
}
