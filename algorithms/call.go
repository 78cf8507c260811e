package algorithms

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Call is everything about one use of an algorithm but the data of its operands.
type Call struct {
	Params Params
	// Input describes the one input array, or the whole result that Input.ResultOf asks for.
	Input Signature
	// Key is the 64-bit seed of a Seeded algorithm.
	Key uint64
}

// Layout is that of the first input array.
func (c Call) Layout() array.Layout { return c.Input.Arrays[0].Layout }

// Operands is the data of a call, on the host or on the device.
type Operands[A any] struct {
	// Input matches Call.Input.Arrays.
	Input []A
	// Results holds the arrays of each parameter of type Result.
	Results map[string][]A
}

// Upload copies operands to a device.
func Upload(s *clrt.Scope, host Operands[*array.Array]) (operands Operands[*clrt.Array], err error) {
	operands.Results = map[string][]*clrt.Array{}
	for name, arrays := range host.Results {
		if operands.Results[name], err = s.UploadAll(arrays); err != nil {
			return operands, err
		}
	}
	operands.Input, err = s.UploadAll(host.Input)
	return operands, err
}

// Signature describes a result without its data.
type Signature struct {
	Arrays []Slot `json:"arrays"`
	// Attributes is the JSON form of Description.Attributes.
	Attributes json.RawMessage `json:"attributes,omitempty"`
	// Color says that the data stems from colour planes, so that its picture is the last two axes.
	Color bool `json:"color,omitempty"`
}

// Slot describes one named array of a result.
type Slot struct {
	Name string `json:"name"`
	array.Layout
	Kind Kind `json:"kind,omitempty"`
}

// Counted stands in Description.Outputs for a first side that only running tells, such as the
// number of keypoints. Describe meets it in whole results when a spec is checked before it runs.
const Counted = -1

// IsCounted reports whether the first side is Counted.
func (s Slot) IsCounted() bool { return s.Rank() > 0 && s.Shape[0] == Counted }

// Kind says what an array means, for metrics, comparisons and pictures.
type Kind string

// The kinds of array.
const (
	Samples   Kind = ""          // a signal, picture or volume
	Spectrum  Kind = "spectrum"  // Fourier coefficients
	Subbands  Kind = "subbands"  // complex wavelet coefficients
	Draws     Kind = "draws"     // random numbers
	Labels    Kind = "labels"    // region numbers, 0 for the background
	Keypoints Kind = "keypoints" // a row each, beginning x, y, score
	Matches   Kind = "matches"   // a row each: indices into the input's and the other's keypoints
	Table     Kind = "table"     // any other rows, such as descriptors
)

// Description is what a call would give.
type Description struct {
	Outputs []Slot
	// Attributes are stored and hashed with the outputs, as JSON; nil for none.
	Attributes any
	// Bytes is the least traffic to device memory, and Operations the arithmetic, of one run.
	Bytes, Operations int64
	// Warnings are for settings that run but are probably not meant.
	Warnings []string
}

// Out describes the usual single output, "out", for a run that reads in and writes out once.
func Out(in, out array.Layout, operations int64) Description {
	return Description{
		Outputs:    []Slot{{Name: "out", Layout: out}},
		Bytes:      int64(in.Bytes() + out.Bytes()),
		Operations: operations,
	}
}

// Check describes a call, and gives the signature of its result. Beyond what Describe refuses, it
// refuses an input with no axes or no elements, and outputs beyond the limits of package array.
func (a *Algorithm) Check(call Call) (Description, Signature, error) {
	if !a.Input.None && len(call.Input.Arrays) == 0 {
		return Description{}, Signature{}, fmt.Errorf("%s needs an input", a.Name)
	}
	if a.Input == (Input{}) && (call.Layout().Rank() == 0 || call.Layout().Len() == 0) {
		return Description{}, Signature{}, fmt.Errorf("%s needs an input with at least one axis and one element, not %v", a.Name, call.Layout())
	}
	description, err := a.Describe(call)
	if err != nil {
		return Description{}, Signature{}, err
	}
	for _, slot := range description.Outputs {
		if !slot.IsCounted() {
			if err := slot.Check(); err != nil {
				return Description{}, Signature{}, fmt.Errorf("output %s: %w", slot.Name, err)
			}
		}
	}
	signature := Signature{Arrays: slices.Clone(description.Outputs), Color: call.Input.Color}
	if description.Attributes != nil {
		signature.Attributes, err = json.Marshal(description.Attributes)
	}
	return description, signature, err
}

// Axes reads the Ints parameter "axes" as non-negative axes of the input, in the order given.
// Without it they are all the axes, or the last two of colour data.
func (c Call) Axes() ([]int, error) {
	rank := c.Layout().Rank()
	if c.Params.Has("axes") {
		return NormalizeAxes(c.Params.Ints("axes"), rank)
	}
	if c.Input.Color {
		return LastAxes(min(2, rank), rank), nil
	}
	return LastAxes(rank, rank), nil
}

// LastAxes lists the last count axes of an array of the given rank.
func LastAxes(count, rank int) []int {
	axes := make([]int, count)
	for i := range axes {
		axes[i] = rank - count + i
	}
	return axes
}

// NormalizeAxes counts negative axes from the end, and refuses an empty list, a repeated axis and
// one that the array lacks.
func NormalizeAxes(axes []int, rank int) ([]int, error) {
	if len(axes) == 0 {
		return nil, ParamErrorf("axes", "name at least one axis")
	}
	normal := make([]int, len(axes))
	for i, axis := range axes {
		if axis < -rank || axis >= rank {
			return nil, ParamErrorf("axes", "the input has no axis %d; use %d to %d", axis, -rank, rank-1)
		}
		if normal[i] = (axis + rank) % rank; slices.Contains(normal[:i], normal[i]) {
			return nil, ParamErrorf("axes", "axis %d is named twice", normal[i])
		}
	}
	return normal, nil
}
