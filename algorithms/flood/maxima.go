package flood

import (
	"cmp"
	"math"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/space"
	"github.com/clexp/clexp/algorithms/regions"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/declare"
	"github.com/clexp/clexp/kernels"
)

// MaximaOptions are the settings of a MaximaPlan.
type MaximaOptions struct {
	// H is how far a maximum must stand above its surroundings.
	H float64
	// Rank is the number of last axes that an image spans, or 0 for all.
	Rank int
}

type maximaSettings struct {
	h    float64
	axes []int
}

func maxima() *algorithms.Algorithm {
	return declare.Algorithm[maximaSettings]{
		Name:    "maxima",
		Summary: "the peaks that stand h or more above their surroundings, as markers for a watershed",
		Params: func(s *maximaSettings) []declare.Param {
			return []declare.Param{
				{Name: "h", Var: &s.h, Default: 0, Range: algorithms.AtLeast(0), Help: "the least drop on every way to a higher peak, in the input's units"},
				space.AxesParam(&s.axes),
			}
		},
		Outputs: []algorithms.Output{{Name: "labels", Help: "int32: 1, 2, … on the maxima, in the order of their first pixels, and 0 elsewhere"}},
		Describe: func(call algorithms.Call, s maximaSettings) (algorithms.Description, error) {
			description, err := describeLabels(call)
			return description, cmp.Or(err, checkH(s.h, call.Layout().DType))
		},
		Reach: declare.BeforeAxes[maximaSettings],
		Variants: []declare.Variant[maximaSettings]{{Name: "device", Help: "tiles take turns until nothing changes",
			Prepare: func(scope *clrt.Scope, call algorithms.Call, s maximaSettings) (declare.Run, error) {
				grid, _ := space.Of(call) // Describe has accepted the call
				plan, err := NewMaximaPlan(scope, call.Layout(), MaximaOptions{s.h, grid.Rank})
				return declare.OneToOne(plan.Run), err
			}}},
		Reference: maximaReference,
	}.Build()
}

func checkH(h float64, dtype array.DType) error {
	if h >= 0 && h <= math.MaxFloat64 && (h <= math.MaxFloat32 || dtype == array.Float64) {
		return nil
	}
	return algorithms.ParamErrorf("h", "%v is out of range; it must be at least 0, and finite in %v", h, dtype.Real())
}

// describeLabels describes the labels of a flood over the input.
func describeLabels(call algorithms.Call) (algorithms.Description, error) {
	in := call.Slot()
	grid, err := space.Of(call)
	if err != nil {
		return algorithms.Description{}, err
	}
	description := call.Out(in.As(array.Int32), int64(2*grid.Rank*in.Len()))
	description.Outputs[0] = grid.Labels(in)
	declare.NeedExactIntegers(&description, in, in.DType.Real())
	return description, nil
}

// MaximaPlan finds the maxima of images of one layout.
type MaximaPlan struct {
	in    array.Layout
	h     any
	input *cast.Input
	flood *flood
	// least has the least values of ever larger parts of each image, and last of the whole.
	least   []*clrt.Array
	mask    *clrt.Array
	regions *regions.Plan
}

// NewMaximaPlan prepares for real images, which it compares in float32, or in float64 if they are that.
func NewMaximaPlan(s *clrt.Scope, in array.Layout, options MaximaOptions) (*MaximaPlan, error) {
	grid, err := space.New(in, options.Rank)
	if err != nil {
		return nil, err
	}
	if err := checkH(options.H, in.DType); err != nil {
		return nil, err
	}
	p, precision := &MaximaPlan{in: in, h: launch.Real(in.DType, options.H)}, in.DType.Real()
	if p.input, err = cast.NewInput(s, in, precision); err != nil {
		return nil, err
	}
	if p.flood, err = newFlood(s, "flood/maxima.cl", kernels.Defines{}, grid, precision, false); err != nil {
		return nil, err
	}
	for parts := grid.Size(); parts > 1 || p.least == nil; {
		parts = launch.CeilDiv(parts, max(p.flood.run, 32))
		least, err := s.NewArray(array.Layout{DType: precision, Shape: []int{grid.Images, parts}})
		if err != nil {
			return nil, err
		}
		p.least = append(p.least, least)
	}
	if p.mask, err = s.NewArray(launch.Ints(grid.Images, grid.Depth, grid.Height, grid.Width).As(array.Bool)); err != nil {
		return nil, err
	}
	p.regions, err = regions.NewPlan(s, p.mask.Layout, regions.Options{Rank: 3, Connectivity: 26})
	return p, err
}

// Output is the layout of the labels: int32, of the input's shape.
func (p *MaximaPlan) Output() array.Layout { return p.in.As(array.Int32) }

// Run labels the maxima of in. It waits for the device until the flood has ended, and enqueues the rest.
func (p *MaximaPlan) Run(in, labels *clrt.Array) error {
	if err := cmp.Or(in.Expect("input", p.in), labels.Expect("output", p.Output())); err != nil {
		return err
	}
	f, chain := p.flood, p.flood.chain()
	in, chain.Err = p.input.Run(in)
	values := in
	for _, least := range p.least {
		images := least.Shape[0]
		chain.Launch("least", f.items(least.Len()), values, values.Len()/images, least.Shape[1], images, least)
		values = least
	}
	if f.seeds != nil {
		chain.Launch("find_seeds", f.runs, in, values, p.h, f.geometry, f.seeds, p.mask)
	}
	chain.Launch("start", f.runs, in, values, p.h, f.geometry, f.seeds, f.ground, f.cells)
	chain.Do(f.settle)
	chain.Launch("mark", f.runs, in, f.cells, f.seeds, f.geometry, p.mask)
	chain.Do(func() error { return p.regions.Run(p.mask, labels.View(p.regions.Output())) })
	return chain.Err
}
