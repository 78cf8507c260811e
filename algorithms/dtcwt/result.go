package dtcwt

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
)

// attributes are what the inverse needs to know of a transform beside its arrays.
type attributes struct {
	Options
	Shape []int `json:"shape"`
}

// slots describes the transform of an input with the given meaning: the lowpass, the highpasses from
// the finest on and, with scales, each level's lowpass.
func (p *pyramid) slots(in algorithms.Meaning, scales bool) []algorithms.Slot {
	slots := []algorithms.Slot{p.lowpassSlot("lowpass", p.levels[len(p.levels)-1], in)}
	for _, l := range p.levels[:p.Levels] {
		slots = append(slots, p.highpassSlot(l, in))
	}
	if scales {
		for _, l := range p.levels[:p.Levels] {
			slots = append(slots, p.lowpassSlot(fmt.Sprint("scale", l.number), l, in))
		}
	}
	return slots
}

// lowpassScale gives the factors by which the spacing and the values have grown in a level's lowpass.
// Level 1 changes neither. Each later level keeps every second sample, with a gain of √2 along each axis.
func (p *pyramid) lowpassScale(l level) (spacing, gain float64) {
	halvings := max(l.number-1, 0)
	return math.Ldexp(1, halvings), math.Sqrt(math.Ldexp(1, halvings*p.Rank))
}

// scaledAxes multiplies the spacing of the transformed axes. It is nil where nothing is known of them.
func (p *pyramid) scaledAxes(in algorithms.Meaning, factor float64) []algorithms.Axis {
	if in.Axes == nil {
		return nil
	}
	axes := make([]algorithms.Axis, len(p.batch)+p.Rank)
	copy(axes, in.Axes)
	for i := len(p.batch); i < len(axes); i++ {
		axes[i].Spacing *= factor
	}
	return axes
}

func (p *pyramid) lowpassSlot(name string, l level, in algorithms.Meaning) algorithms.Slot {
	spacing, gain := p.lowpassScale(l)
	return algorithms.Slot{Name: name, Layout: p.coarse(l), Meaning: algorithms.Meaning{Axes: p.scaledAxes(in, spacing), Range: in.Range * gain}}
}

func (p *pyramid) highpassSlot(l level, in algorithms.Meaning) algorithms.Slot {
	layout := p.high(l)
	axes := make([]algorithms.Axis, layout.Rank())
	copy(axes, p.scaledAxes(in, math.Ldexp(1, l.number)))
	for i := range p.Rank {
		axes[len(p.batch)+i].Domain = algorithms.Wavelet
	}
	return algorithms.Slot{Name: fmt.Sprint("highpass", l.number), Layout: layout, Meaning: algorithms.Meaning{Kind: algorithms.Subbands, Axes: axes}}
}

// originalMeaning recovers the axes and range of the transform's input from those of its lowpass.
func (p *pyramid) originalMeaning(low algorithms.Meaning) algorithms.Meaning {
	spacing, gain := p.lowpassScale(p.levels[len(p.levels)-1])
	// The gain may be irrational. Rounding to 15 digits brings a range such as 255 back exactly.
	original, _ := strconv.ParseFloat(strconv.FormatFloat(low.Range/gain, 'g', 15, 64), 64)
	return algorithms.Meaning{Axes: p.scaledAxes(low, 1/spacing), Range: original}
}

// A transform is a result of dtcwt, as idtcwt reads it.
type transform struct {
	*pyramid
	indices  []int              // of the lowpass and the highpasses among the result's arrays
	original algorithms.Meaning // of the array that was transformed
}

// transformOf reads a call's input. A slab has the attributes of the whole, but fewer planes.
func transformOf(call algorithms.Call) (transform, error) {
	if call.Whole == nil {
		return readTransform(call.Input)
	}
	whole, err := readTransform(call.Whole.Input)
	if err != nil {
		return whole, err
	}
	shape := slices.Clone(whole.fine(whole.levels[0]).Shape)
	copy(shape, call.Layout().Shape[:len(whole.batch)])
	if call.Input.Attributes, err = json.Marshal(attributes{whole.Options, shape}); err != nil {
		return whole, err
	}
	return readTransform(call.Input)
}

// readTransform checks the arrays against the attributes, since both may come from a user's files.
func readTransform(result algorithms.Signature) (t transform, err error) {
	index := func(name string) int {
		return slices.IndexFunc(result.Arrays, func(s algorithms.Slot) bool { return s.Name == name })
	}
	if index("lowpass") < 0 || result.Attributes == nil {
		return t, errors.New("idtcwt needs the whole result of dtcwt: its lowpass, highpasses and attributes")
	}
	low := result.Arrays[index("lowpass")]
	var stored attributes
	if err = json.Unmarshal(result.Attributes, &stored); err == nil {
		t.pyramid, err = newPyramid(array.Layout{DType: low.DType, Shape: stored.Shape}, stored.Options)
	}
	if err != nil {
		return t, fmt.Errorf("the input is not a result of dtcwt (%v); run dtcwt again", err)
	}
	t.original = t.originalMeaning(low.Meaning)
	for _, slot := range t.slots(t.original, false) {
		i := index(slot.Name)
		if i < 0 {
			return t, fmt.Errorf("the input lacks %s; give the whole result of dtcwt", slot.Name)
		}
		if found := result.Arrays[i].Layout; !found.Equal(slot.Layout) {
			return t, fmt.Errorf("the input's %s is %v; the transform that its attributes describe needs %v", slot.Name, found, slot.Layout)
		}
		t.indices = append(t.indices, i)
	}
	return t, nil
}

func pick[A any](arrays []A, indices []int) []A {
	picked := make([]A, len(indices))
	for i, index := range indices {
		picked[i] = arrays[index]
	}
	return picked
}
