package objects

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

// MeasureOptions are the settings of a MeasurePlan.
type MeasureOptions struct {
	// Intensity is the type of the image whose values are summed, or 0 for none.
	Intensity array.DType
	// Spacing has the distance between pixels along each axis of an image, or is nil for 1.
	Spacing []float64
	// Rank is the number of last axes that an image spans, or 0 for all.
	Rank int
}

const (
	// totalsFields is TOTALS in measure.cl.
	totalsFields = 41
	// maxSide keeps the sums of squared positions within 64 bits, for a block or a GPU's team of them.
	maxSide = 1 << 26
)

type measureSettings struct {
	intensity algorithms.Slot
	axes      []int
}

func measure() *algorithms.Algorithm {
	return declare.Algorithm[measureSettings]{
		Name:    "measure",
		Summary: "a table of each object's size, place, shape and intensity",
		Params: func(s *measureSettings) []declare.Param {
			return []declare.Param{
				{Name: "intensity", Var: &s.intensity, Help: "an image of the labels' shape, whose sum, mean, std, min and max are added for each object"},
				space.AxesParam(&s.axes),
			}
		},
		Outputs: []algorithms.Output{{Name: "table",
			Help: "float64, a row an object: the plane if there are several, label, size, area or volume, centroid, box, axis lengths and intensity"}},
		Describe:  describeMeasure,
		Reach:     measureReach,
		Variants:  []declare.Variant[measureSettings]{{Name: "device", Help: "sums in integers", Revision: 1, Prepare: prepareMeasure}},
		Reference: measureReference,
	}.Build()
}

// A survey is a checked call of measure.
type survey struct {
	space.Grid
	MeasureOptions
	// unit is that of the spacing, and warning says why a known spacing is not used.
	unit, warning string
}

// surveyOf takes the spacing from the labels or, if they have none, from the intensity.
func surveyOf(call algorithms.Call, settings measureSettings) (s survey, err error) {
	if s.Grid, err = gridOf(call); err != nil {
		return s, err
	}
	s.Intensity, s.MeasureOptions.Rank = settings.intensity.DType, s.Grid.Rank
	for _, slot := range []algorithms.Slot{call.Slot(), settings.intensity} {
		var spacing []float64
		var units []string
		for _, i := range algorithms.LastAxes(s.Grid.Rank, call.Layout().Rank()) {
			spacing, units = append(spacing, slot.Axis(i).Spacing), append(units, slot.Axis(i).Unit)
		}
		if slices.Min(spacing) > 0 && slices.Min(units) == slices.Max(units) {
			s.Spacing, s.unit, s.warning = spacing, units[0], ""
			break
		} else if slices.Max(spacing) > 0 {
			s.warning = "the axes do not all have a spacing in one unit, so objects are measured in pixels; set the dataset's spacing"
		}
	}
	if call.Params.Has("intensity") {
		err = space.CheckOperand("intensity", settings.intensity.Layout, call.Layout())
	}
	return s, cmp.Or(err, s.check())
}

func (s survey) check() error {
	if max(s.Depth, s.Height, s.Width) > maxSide {
		return fmt.Errorf("measure takes sides of up to %d", maxSide)
	}
	if s.Spacing != nil && (len(s.Spacing) != s.Grid.Rank || !(slices.Min(s.Spacing) > 0) || math.IsInf(slices.Max(s.Spacing), 1)) {
		return fmt.Errorf("the spacing %v must have a finite number above 0 for each of %d axes", s.Spacing, s.Grid.Rank)
	}
	return nil
}

// steps is the spacing along z, y and x, and a fourth number for OpenCL's vector.
func (s survey) steps() [4]float64 {
	steps := [4]float64{1, 1, 1}
	copy(steps[3-s.Grid.Rank:], s.Spacing)
	return steps
}

// columns gives the names of the table's columns and, if the spacing has a unit, theirs.
func (s survey) columns() (names, units []string) {
	add := func(unit string, more ...string) {
		if names = append(names, more...); s.unit != "" {
			units = append(units, slices.Repeat([]string{unit}, len(more))...)
		}
	}
	rank := s.Grid.Rank
	if s.Images > 1 {
		add("", "plane")
	}
	add("", "label", "size")
	add(s.unit+[]string{"", "²", "³"}[rank-1], []string{"length", "area", "volume"}[rank-1])
	add(s.unit, []string{"centroid_z", "centroid_y", "centroid_x"}[3-rank:]...)
	add("", []string{"front", "top", "left"}[3-rank:]...)
	add("", []string{"back", "bottom", "right"}[3-rank:]...)
	add(s.unit, [][]string{{"major_axis"}, {"major_axis", "minor_axis"}, {"major_axis", "middle_axis", "minor_axis"}}[rank-1]...)
	if s.Intensity != 0 {
		add("", "sum", "mean", "std", "min", "max")
	}
	return names, units
}

func (s survey) table(rows int) array.Layout {
	names, _ := s.columns()
	return array.Layout{DType: array.Float64, Shape: []int{rows, len(names)}}
}

func describeMeasure(call algorithms.Call, settings measureSettings) (algorithms.Description, error) {
	s, err := surveyOf(call, settings)
	if err != nil {
		return algorithms.Description{}, err
	}
	meaning := algorithms.Meaning{Kind: algorithms.Table}
	meaning.Columns, meaning.Units = s.columns()
	meaning.Measured = slices.DeleteFunc(slices.Clone(meaning.Columns), func(name string) bool {
		return !slices.Contains([]string{"length", "area", "volume", "major_axis", "middle_axis", "minor_axis", "sum", "mean", "std"}, name)
	})
	description := algorithms.Description{
		Outputs: []algorithms.Slot{{Name: "table", Layout: s.table(algorithms.Counted), Meaning: meaning}},
		Bytes:   int64(call.Layout().Bytes()), Operations: 10 * int64(call.Layout().Len()),
	}
	if s.Intensity != 0 {
		description.Bytes += int64(settings.intensity.Bytes())
	}
	if s.warning != "" {
		description.Warnings = []string{s.warning}
	}
	return description, nil
}

// measureReach cuts the intensity as it does the labels.
func measureReach(call algorithms.Call, _ measureSettings) []algorithms.Reach {
	if _, isList := call.Params["intensity"].(*array.Array); isList {
		return nil
	}
	grid, _ := gridOf(call) // Describe has accepted the call
	r := algorithms.BatchOfLists(call.Layout().Rank() - grid.Rank)
	r.Along.Params = map[string][][]int{"intensity": {algorithms.LastAxes(len(r.Axes), len(r.Axes))}}
	return []algorithms.Reach{r}
}

func prepareMeasure(scope *clrt.Scope, call algorithms.Call, settings measureSettings) (declare.Run, error) {
	s, _ := surveyOf(call, settings) // Describe has accepted the call
	plan, err := NewMeasurePlan(scope, call.Layout(), s.MeasureOptions)
	return func(d declare.Device) (err error) {
		var intensity *clrt.Array
		if given := d.Params["intensity"]; given != nil {
			intensity = given[0]
		}
		d.Outputs[0], err = plan.Run(d.Input[0], intensity)
		return err
	}, err
}

// MeasurePlan measures the objects in labels of one layout.
type MeasurePlan struct {
	survey    survey
	census    *census
	intensity *cast.Input
}

// NewMeasurePlan prepares for labels of any integer type. It needs a device with float64.
func NewMeasurePlan(s *clrt.Scope, in array.Layout, options MeasureOptions) (*MeasurePlan, error) {
	grid, err := space.New(in, options.Rank)
	p, intensity := &MeasurePlan{survey: survey{Grid: grid, MeasureOptions: options}}, in.As(cmp.Or(options.Intensity, array.Float32))
	if err = cmp.Or(err, p.survey.check(), space.CheckOperand("intensity", intensity, in), s.Device().NeedFloat64()); err != nil {
		return nil, err
	}
	precision, truth := array.Float64, array.Int64
	if intensity.DType == array.Float32 || intensity.DType.Size() <= 2 {
		precision, truth = array.Float32, array.Int32
	}
	if p.intensity, err = cast.NewInput(s, intensity, precision); err != nil {
		return nil, err
	}
	if p.census, err = newCensus(s, "objects/measure.cl", kernels.Defines{"REAL": precision, "TRUTH": truth}, in, options.Rank); err != nil {
		return nil, err
	}
	return p, nil
}

// Columns names the columns of the table.
func (p *MeasurePlan) Columns() []string {
	names, _ := p.survey.columns()
	return names
}

// Run waits for the device to count the objects, and enqueues the rest. The intensity is nil unless the options
// give it a type. The table is float64, with a row an object, and is valid until the next Run.
func (p *MeasurePlan) Run(in, intensity *clrt.Array) (table *clrt.Array, err error) {
	c, hasPlane, hasIntensity := p.census, min(p.survey.Images-1, 1), 0
	if (intensity == nil) != (p.survey.Intensity == 0) {
		return nil, algorithms.ParamErrorf("intensity", "give one if the options have its type, and only then")
	}
	if intensity != nil {
		if err := intensity.Expect("intensity", c.in.As(p.survey.Intensity)); err != nil {
			return nil, err
		}
		if intensity, err = p.intensity.Run(intensity); err != nil {
			return nil, err
		}
		hasIntensity = 1
	}
	labels, bounds, err := c.take(in, intensity)
	if err != nil {
		return nil, err
	}
	count := bounds.Shape[0]
	arrays, err := c.perRun.NewArrays(launch.Ints(count, totalsFields), p.survey.table(count))
	if err != nil {
		return nil, err
	}
	totals, table, chain := arrays[0], arrays[1], c.chain()
	chain.Err = c.perRun.Fill(totals, 0)
	c.eachPiece(chain, "add_up", labels, intensity, bounds, totals)
	chain.Launch("write_rows", c.items(count), bounds, totals, count, c.grid.Rank, hasPlane, hasIntensity, p.survey.steps(), table.Shape[1], table)
	return table, chain.Err
}
