// Package regions labels the connected regions of an image, exactly as scipy.ndimage.label numbers
// them, and fills holes.
package regions

import (
	"cmp"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/space"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Options are the settings of a labelling.
type Options struct {
	// Rank is the number of last axes that a region spans: 2 or 3, or 0 for 2.
	Rank int
	// Connectivity counts a pixel's neighbours: 4 or 8 in a plane, and 6, 18 or 26 in a volume.
	// 0 and 4 are the fewest in either.
	Connectivity int
	// Threshold, if given, makes the pixels above it the foreground, in place of those that are not 0.
	Threshold *float64
	// Stats prepares Plan.Stats, which needs rank 2 and a device with float64.
	Stats bool
}

func params(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "rank", Var: &o.Rank, Range: algorithms.Between(2, 3),
			Help: "the axes that a region spans: 2 labels each plane by itself, and 3 a volume; by default the number of space axes, where that is known"},
		{Name: "connectivity", Var: &o.Connectivity, Default: 4,
			Help: "a pixel's neighbours: 4 or 8 in a plane; 6, 18 or 26 in a volume, where 4 stands for 6"},
		{Name: "threshold", Var: &o.Threshold, Help: "the value that foreground exceeds; without it, foreground is all that is not 0"},
		{Name: "stats", Var: &o.Stats, Default: false, Help: "true to measure each region of a plane; `measure` does more, and volumes too"},
	}
}

// Algorithms declares regions and fill_holes.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{declare.Algorithm[Options]{
		Name:    "regions",
		Summary: "connected regions, numbered as scipy.ndimage.label numbers them",
		Params:  params,
		Outputs: []algorithms.Output{
			{Name: "labels", Help: "int32: 0 for the background, and 1, 2, … in the order of each region's first pixel"},
			{Name: "stats", Help: "with stats = true, N×7: area, left, top, right, bottom, centroid x and y; a stack of planes adds the plane"},
		},
		Describe: describe,
		Reach: func(call algorithms.Call, o Options) []algorithms.Reach {
			rank, _ := rankOf(call.Slot(), o.Rank) // describe has accepted the call
			return []algorithms.Reach{algorithms.Batch(call.Layout().Rank() - rank)}
		},
		Variants: []declare.Variant[Options]{
			{Name: "unionfind", Help: "a fixed number of passes, whatever the shapes", Prepare: prepare(newUnionFind)},
			{Name: "propagate", Help: "neighbourhood minima, repeated until nothing changes", Prepare: prepare(newPropagation)},
		},
		Reference: reference,
	}.Build(), fillHoles()}
}

func describe(call algorithms.Call, options Options) (algorithms.Description, error) {
	p, err := problemOf(call, options)
	if err != nil {
		return algorithms.Description{}, err
	}
	description := call.Out(p.labels(), int64(p.in.Len())*int64(p.Connectivity/2))
	description.Outputs[0] = p.Labels(call.Slot())
	if p.Threshold != nil {
		declare.NeedExactIntegers(&description, call.Slot(), p.in.DType.Real())
	}
	if p.Stats {
		meaning := algorithms.Meaning{Kind: algorithms.Table, Columns: p.columns(), Measured: []string{"area"}}
		description.Outputs = append(description.Outputs, algorithms.Slot{Name: "stats", Layout: p.table(algorithms.Counted), Meaning: meaning})
	}
	return description, nil
}

// rankOf is the given rank or, for 0, the number of space axes. It never guesses whether planes are the slices of a volume.
func rankOf(in algorithms.Slot, given int) (int, error) {
	if given != 0 {
		return given, nil
	}
	rank := 2
	for _, i := range in.SpaceAxes() {
		switch {
		case i >= in.Rank()-2 || in.Shape[i] == 1 && (i != in.Rank()-3 || in.Axis(i).Role == ""):
		case in.Axis(i).Role == "":
			return 0, algorithms.ParamErrorf("rank", `missing, and %v may be a volume or a batch of images; set rank = 3 or rank = 2, or the dataset's axes, such as "zyx" or "tyx"`, in.Layout)
		case i < in.Rank()-3 || in.CheckImages() != nil:
			return 0, algorithms.ParamErrorf("rank", "the space axes of %v are not its last; transpose it first, or set rank = 2 to label each plane of the last two axes by itself", in.Layout)
		default:
			rank = 3
		}
	}
	return rank, nil
}

func prepare(newLabeller labellerMaker) func(*clrt.Scope, algorithms.Call, Options) (declare.Run, error) {
	return func(s *clrt.Scope, call algorithms.Call, options Options) (declare.Run, error) {
		options.Rank, _ = rankOf(call.Slot(), options.Rank) // describe has accepted the call
		plan, err := newPlan(s, call.Layout(), options, newLabeller)
		if err != nil {
			return nil, err
		}
		return func(d declare.Device) error {
			err := plan.Run(d.Input[0], d.Outputs[0])
			if err == nil && options.Stats {
				d.Outputs[1], err = plan.Stats()
			}
			return err
		}, nil
	}
}

// problem is a checked call.
type problem struct {
	Options
	space.Grid
	in array.Layout
	// reach is the number of axes along which a step to a neighbour may move.
	reach int
}

func problemOf(call algorithms.Call, o Options) (p problem, err error) {
	if o.Rank, err = rankOf(call.Slot(), o.Rank); err != nil {
		return p, err
	}
	p, err = newProblem(call.Layout(), o)
	return p, declare.AllowLarge(err)
}

func newProblem(in array.Layout, o Options) (problem, error) {
	offered, remedy := []int{4, 8}, "in a plane; use 4, or 8 to join diagonal neighbours too"
	switch o.Rank = cmp.Or(o.Rank, 2); {
	case o.Rank != 2 && o.Rank != 3:
		return problem{}, algorithms.ParamErrorf("rank", "%d is not offered; use 2 or 3", o.Rank)
	case o.Rank == 3 && o.Stats:
		return problem{}, algorithms.ParamErrorf("stats", "they are for planes; give the labels of a volume to a step of measure, or set rank = 2 to label each plane by itself")
	case o.Rank == 3:
		offered, remedy = []int{6, 18, 26}, "in a volume; use 6 for faces, 18 for edges too or 26 for corners too, or set rank = 2 to label each plane by itself"
	}
	if o.Connectivity == 0 || o.Connectivity == 4 {
		o.Connectivity = offered[0]
	}
	if !slices.Contains(offered, o.Connectivity) {
		return problem{}, algorithms.ParamErrorf("connectivity", "%d is not offered %s", o.Connectivity, remedy)
	}
	grid, err := space.New(in, o.Rank)
	return problem{o, grid, in, slices.Index(offered, o.Connectivity) + 1}, err
}

func (p problem) labels() array.Layout { return p.in.As(array.Int32) }

// columns names the stats.
func (p problem) columns() []string {
	columns := []string{"area", "left", "top", "right", "bottom", "centroid_x", "centroid_y"}
	if p.in.Rank() > 2 {
		columns = append(columns, "plane")
	}
	return columns
}

// table is the layout of the stats of count regions.
func (p problem) table(count int) array.Layout {
	return array.Layout{DType: array.Float64, Shape: []int{count, len(p.columns())}}
}
