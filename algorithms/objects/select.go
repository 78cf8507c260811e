package objects

import (
	"cmp"
	"math"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/space"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/declare"
	"github.com/clexp/clexp/kernels"
)

// SelectOptions say which objects to keep.
type SelectOptions struct {
	// MinSize and MaxSize count pixels, and are both allowed. A MaxSize of 0 sets no limit.
	MinSize, MaxSize int
	// DropBorder leaves out the objects that touch the image's border.
	DropBorder bool
	// Rank is the number of last axes that an image spans, or 0 for all.
	Rank int
}

func (o SelectOptions) check() error {
	if o.MaxSize != 0 && o.MaxSize < o.MinSize {
		return algorithms.ParamErrorf("max_size", "%d is below min_size, %d, so no object could be kept", o.MaxSize, o.MinSize)
	}
	return nil
}

// sizes are the limits, within what an object's size can be.
func (o SelectOptions) sizes() (least, most int) {
	return min(max(o.MinSize, 0), math.MaxInt32), min(cmp.Or(max(o.MaxSize, 0), math.MaxInt32), math.MaxInt32)
}

type selectSettings struct {
	minSize, maxSize int
	border           string
	axes             []int
}

func (s selectSettings) options(grid space.Grid) SelectOptions {
	return SelectOptions{s.minSize, s.maxSize, s.border == "drop", grid.Rank}
}

func selectLabels() *algorithms.Algorithm {
	return declare.Algorithm[selectSettings]{
		Name:    "select_labels",
		Summary: "the objects of a given size, or clear of the border, numbered anew",
		Params: func(s *selectSettings) []declare.Param {
			return []declare.Param{
				{Name: "min_size", Var: &s.minSize, Range: algorithms.AtLeast(0), Help: "the fewest pixels that a kept object has"},
				{Name: "max_size", Var: &s.maxSize, Range: algorithms.AtLeast(1), Help: "the most pixels that a kept object has"},
				{Name: "border", Var: &s.border, Default: "keep", Choices: []string{"keep", "drop"}, Help: "what becomes of objects that touch the image's border"},
				space.AxesParam(&s.axes),
			}
		},
		Outputs: []algorithms.Output{{Name: "labels", Help: "int32: 1, 2, … for the kept objects, in the order of their old labels, and 0 elsewhere"}},
		Describe: func(call algorithms.Call, s selectSettings) (algorithms.Description, error) {
			grid, err := gridOf(call)
			description := call.Out(call.Layout().As(array.Int32), int64(call.Layout().Len()))
			description.Outputs[0] = grid.Labels(call.Slot())
			return description, cmp.Or(err, s.options(grid).check())
		},
		Reach: func(call algorithms.Call, _ selectSettings) []algorithms.Reach {
			grid, _ := gridOf(call) // Describe has accepted the call
			return []algorithms.Reach{algorithms.Batch(call.Layout().Rank() - grid.Rank)}
		},
		Variants: []declare.Variant[selectSettings]{{Name: "device", Help: "three passes over the labels",
			Prepare: func(scope *clrt.Scope, call algorithms.Call, s selectSettings) (declare.Run, error) {
				grid, _ := gridOf(call) // Describe has accepted the call
				plan, err := NewSelectPlan(scope, call.Layout(), s.options(grid))
				return declare.OneToOne(plan.Run), err
			}}},
		Reference: selectReference,
	}.Build()
}

// SelectPlan selects objects in labels of one layout.
type SelectPlan struct {
	census  *census
	options SelectOptions
}

// NewSelectPlan prepares for labels of any integer type.
func NewSelectPlan(s *clrt.Scope, in array.Layout, options SelectOptions) (*SelectPlan, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	c, err := newCensus(s, "objects/select.cl", kernels.Defines{}, in, options.Rank)
	if err != nil {
		return nil, err
	}
	return &SelectPlan{c, options}, nil
}

// Output is the layout of the labels: int32, of the input's shape.
func (p *SelectPlan) Output() array.Layout { return p.census.in.As(array.Int32) }

// Run waits for the device to count the objects, and enqueues the rest. The two arrays must not share memory.
func (p *SelectPlan) Run(in, out *clrt.Array) error {
	c := p.census
	if err := launch.Check(in, c.in, out, p.Output()); err != nil {
		return err
	}
	labels, bounds, err := c.take(in, nil)
	if err != nil {
		return err
	}
	count, bordered, runs := bounds.Shape[0], 0, launch.CeilDiv(c.grid.Size(), c.run)
	if p.options.DropBorder {
		bordered = c.grid.Rank
	}
	kept, err := c.perRun.NewArray(launch.Ints(count + 1))
	if err != nil {
		return err
	}
	least, most := p.options.sizes()
	chain := c.chain()
	chain.Launch("choose", c.items(count+1), bounds, count, c.geometry(0), least, most, bordered, kept)
	chain.Do(func() error { return c.scan.Run(kept, kept) })
	chain.Launch("renumber", c.items(c.grid.Images*runs), labels, c.geometry(0), runs, c.present, c.ranks, kept, out)
	return chain.Err
}
