package flood

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/space"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/declare"
	"github.com/clexp/clexp/kernels"
)

// WatershedOptions are the settings of a WatershedPlan.
type WatershedOptions struct {
	// Invert floods from the highest pixels, as suits a distance map.
	Invert bool
	// Markers is the markers' type, or 0 for int32. Mask is the mask's type, or 0 for no mask.
	Markers, Mask array.DType
	// Rank is the number of last axes that an image spans, or 0 for all.
	Rank int
}

type watershedSettings struct {
	markers, mask algorithms.Slot
	invert        bool
	axes          []int
}

func watershed() *algorithms.Algorithm {
	return declare.Algorithm[watershedSettings]{
		Name:    "watershed",
		Summary: "the basin of each marker in an image of heights",
		Params: func(s *watershedSettings) []declare.Param {
			return []declare.Param{
				{Name: "markers", Var: &s.markers, Required: true, Help: "labels of the input's shape, such as those of maxima, from which the basins grow"},
				{Name: "mask", Var: &s.mask, Help: "an array of the input's shape; basins grow only where it is not 0"},
				{Name: "invert", Var: &s.invert, Default: false, Help: "true to flood from the highest pixels, as suits a distance map"},
				space.AxesParam(&s.axes),
			}
		},
		Outputs:   []algorithms.Output{{Name: "labels", Help: "int32: the label of each pixel's marker, and 0 where none reaches"}},
		Describe:  describeWatershed,
		Reach:     watershedReach,
		Variants:  []declare.Variant[watershedSettings]{{Name: "device", Help: "tiles take turns until nothing changes", Prepare: prepareWatershed}},
		Reference: watershedReference,
	}.Build()
}

func describeWatershed(call algorithms.Call, s watershedSettings) (algorithms.Description, error) {
	description, err := describeLabels(call)
	if err = cmp.Or(err, space.CheckOperand("markers", s.markers.Layout, call.Layout())); err != nil {
		return description, err
	}
	// A list in a spec is float64, whatever it holds.
	list, isList := call.Params["markers"].(*array.Array)
	isWhole := isList && list.DType == array.Float64 && !slices.ContainsFunc(list.Float64s(), func(v float64) bool { return v != math.Trunc(v) })
	if err := space.CheckLabels(s.markers.Layout); err != nil && !isWhole {
		return description, algorithms.ParamErrorf("markers", "%v", err)
	}
	grid, _ := space.Of(call)
	for i := call.Layout().Rank() - grid.Rank; i < call.Layout().Rank() && !call.Params.Has("axes"); i++ {
		if s.markers.Axis(i).Role == algorithms.Time && s.markers.Shape[i] > 1 {
			return description, algorithms.ParamErrorf("axes", "the markers are numbered apart along axis %d, and the heights are not; name the axes that a basin spans", i)
		}
	}
	description.Bytes += int64(s.markers.Bytes())
	if call.Params.Has("mask") {
		description.Bytes += int64(s.mask.Bytes())
		err = space.CheckOperand("mask", s.mask.Layout, call.Layout())
	}
	return description, err
}

// watershedReach cuts the markers and the mask as it does the heights.
func watershedReach(call algorithms.Call, s watershedSettings) []algorithms.Reach {
	for _, value := range call.Params {
		if _, isList := value.(*array.Array); isList {
			return nil
		}
	}
	r := declare.BeforeAxes(call, s)[0]
	inOrder := [][]int{algorithms.LastAxes(len(r.Axes), len(r.Axes))}
	r.Along.Params = map[string][][]int{"markers": inOrder, "mask": inOrder}
	return []algorithms.Reach{r}
}

func prepareWatershed(scope *clrt.Scope, call algorithms.Call, s watershedSettings) (declare.Run, error) {
	grid, _ := space.Of(call) // Describe has accepted the call
	plan, err := NewWatershedPlan(scope, call.Layout(), WatershedOptions{s.invert, s.markers.DType, s.mask.DType, grid.Rank})
	return func(d declare.Device) error {
		var mask *clrt.Array
		if given := d.Params["mask"]; given != nil {
			mask = given[0]
		}
		return plan.Run(d.Input[0], d.Params["markers"][0], mask, d.Outputs[0])
	}, err
}

var errBadMarker = fmt.Errorf("markers: %w", space.ErrBadLabel)

// shortenSpan is the pixels in which a CPU's work-item shortens links.
const shortenSpan = 1 << 20

// WatershedPlan floods images of one layout.
type WatershedPlan struct {
	in               array.Layout
	options          WatershedOptions
	heights, markers *cast.Input
	flood            *flood
	links, status    *clrt.Array
}

// NewWatershedPlan prepares for real heights, which it compares in float32, or in float64 if they are that.
func NewWatershedPlan(s *clrt.Scope, in array.Layout, options WatershedOptions) (*WatershedPlan, error) {
	grid, err := space.New(in, options.Rank)
	options.Markers = cmp.Or(options.Markers, array.Int32)
	maskType := cmp.Or(options.Mask, array.Bool)
	if err = cmp.Or(err, space.CheckOperand("markers", in.As(options.Markers), in), space.CheckOperand("mask", in.As(maskType), in)); err != nil {
		return nil, err
	}
	p := &WatershedPlan{in: in, options: options}
	if p.heights, err = cast.NewInput(s, in, in.DType.Real()); err != nil {
		return nil, err
	}
	if p.markers, err = cast.NewInput(s, in.As(options.Markers), array.Int32); err != nil {
		return nil, err
	}
	if p.flood, err = newFlood(s, "flood/watershed.cl", kernels.Defines{"MASK": maskType}, grid, in.DType.Real(), true); err != nil {
		return nil, err
	}
	arrays, err := s.NewArrays(p.Output(), launch.Ints(2))
	if err != nil {
		return nil, err
	}
	p.links, p.status = arrays[0], arrays[1]
	return p, nil
}

// Output is the layout of the labels: int32, of the input's shape.
func (p *WatershedPlan) Output() array.Layout { return p.in.As(array.Int32) }

// Run labels the basins, and waits for the device. The mask is nil unless the options give it a type.
func (p *WatershedPlan) Run(heights, markers, mask, labels *clrt.Array) error {
	f, chain := p.flood, p.flood.chain()
	chain.Err = cmp.Or(heights.Expect("input", p.in), markers.Expect("array of markers", p.in.As(p.options.Markers)), labels.Expect("output", p.Output()))
	if (mask == nil) != (p.options.Mask == 0) {
		return algorithms.ParamErrorf("mask", "give one if the options have its type, and only then")
	} else if mask != nil {
		chain.Err = cmp.Or(chain.Err, mask.Expect("mask", p.in.As(p.options.Mask)))
	}
	chain.Do(func() (err error) { heights, err = p.heights.Run(heights); return err })
	chain.Do(func() (err error) { markers, err = p.markers.Run(markers); return err })
	chain.Do(func() error { return f.queue.Fill(p.status, 0) })
	invert, count := 0, p.in.Len()
	if p.options.Invert {
		invert = 1
	}
	chain.Launch("start", f.runs, heights, markers, mask, invert, f.geometry, f.ground, f.cells, f.seeds, p.status)
	chain.Do(f.settle)
	chain.Launch("link", f.runs, f.cells, markers, f.geometry, p.links)
	if f.run > 1 {
		chain.Launch("shorten", f.items(launch.CeilDiv(count, shortenSpan)), p.links, count, shortenSpan)
	}
	pixels := f.items(launch.CeilDiv(count, f.run))
	for pass := 1; ; pass += 2 {
		chain.Launch("follow", pixels, p.links, labels, count, p.status, pass)
		if chain.Err != nil {
			return chain.Err
		}
		host, err := f.queue.Download(p.status)
		if err != nil {
			return err
		}
		switch badMarker, lastUnfinished := array.Values[int32](host)[0], array.Values[int32](host)[1]; {
		case badMarker != 0:
			return errBadMarker
		case int(lastUnfinished) < pass:
			return nil
		}
		chain.Launch("follow", pixels, labels, p.links, count, p.status, pass+1)
	}
}
