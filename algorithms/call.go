package algorithms

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Call is everything about one use of an algorithm but the data of its operands.
type Call struct {
	Params Params
	// Input describes the one input array, or the whole result that Input.ResultOf asks for.
	Input Signature
	// Whole is the call of which this one is a slab, or nil. Its values have been checked.
	Whole *Call
}

// Layout is that of the first input array.
func (c Call) Layout() array.Layout { return c.Input.Arrays[0].Layout }

// Slot describes the first input array.
func (c Call) Slot() Slot { return c.Input.Arrays[0] }

// Operands is the data of one run, on the host or on the device.
type Operands[A any] struct {
	// Input matches Call.Input.Arrays.
	Input []A
	// Params holds the array of each Operand parameter, and the arrays of each Result parameter.
	Params map[string][]A
	// Outputs may supply the device arrays to write, in the order of Description.Outputs. None may
	// share memory with another operand. The entry of a Counted output is nil.
	Outputs []A
	// Key is the 64-bit seed of a Seeded algorithm.
	Key uint64
	// For a slab, Origin counts the elements of the whole input before its first, and Found is from the Survey, as its Reach asks.
	Origin int
	Found  A
	// Elapsed, unless nil, is where a host variant that hands its work to another process puts the time of that work alone.
	Elapsed *time.Duration
}

// First is the first array of a parameter, or of the input for the empty name.
func (o Operands[A]) First(param string) A {
	if param == "" {
		return o.Input[0]
	}
	return o.Params[param][0]
}

// Upload copies a run's inputs to a device.
func Upload(s *clrt.Scope, host Operands[*array.Array]) (operands Operands[*clrt.Array], err error) {
	operands.Key, operands.Params = host.Key, map[string][]*clrt.Array{}
	for name, arrays := range host.Params {
		if operands.Params[name], err = s.UploadAll(arrays); err != nil {
			return operands, err
		}
	}
	operands.Input, err = s.UploadAll(host.Input)
	return operands, err
}

// Description is what a call would give.
type Description struct {
	Outputs []Slot
	// Attributes are stored and hashed with the outputs, as JSON; nil for none.
	Attributes any
	// Bytes is the least traffic to device memory, and Operations the arithmetic, of one run.
	Bytes, Operations int64
	// Scratch is the device memory that runs take beyond the outputs and what Prepare allocates.
	Scratch int
	// Inexact says that two reproducible devices may give different bytes.
	Inexact bool
	// Warnings are for settings that run but are probably not meant.
	Warnings []string
	// InputChecks refuse an input by its least and greatest finite value, before a run and outside its time.
	// Finding those takes a pass over the data, so a check is listed only where the type and range leave doubt.
	InputChecks []func(least, greatest float64) error
	// OperandChecks do the same for Operand parameters, by their names.
	OperandChecks map[string]func(least, greatest float64) error
}

// ChecksValues reports whether CheckValues has anything to do.
func (d Description) ChecksValues() bool { return len(d.InputChecks)+len(d.OperandChecks) > 0 }

// CheckValues runs the checks, and gives a refusal as an InputError. Extent gives the least and greatest finite
// value of an Operand parameter, or of the input for the empty name.
func (d Description) CheckValues(extent func(param string) (least, greatest float64, err error)) error {
	run := func(param string, checks ...func(least, greatest float64) error) error {
		if len(checks) == 0 {
			return nil
		}
		least, greatest, err := extent(param)
		for i := 0; i < len(checks) && err == nil; i++ {
			if cause := checks[i](least, greatest); cause != nil {
				err = &InputError{Cause: cause}
			}
		}
		return err
	}
	err := run("", d.InputChecks...)
	for _, param := range slices.Sorted(maps.Keys(d.OperandChecks)) {
		if err == nil {
			err = run(param, d.OperandChecks[param])
		}
	}
	return err
}

// InputError is a refusal of an input's values, which only a run can see. It is no failure of the machine.
type InputError struct{ Cause error }

func (e *InputError) Error() string { return e.Cause.Error() }
func (e *InputError) Unwrap() error { return e.Cause }

// Out describes the usual single output, "out", of a run that reads its input and writes the output
// once. The output has the input's axes and range.
func (c Call) Out(layout array.Layout, operations int64) Description {
	return Description{
		Outputs:    []Slot{c.Slot().Like("out", layout)},
		Bytes:      int64(c.Layout().Bytes() + layout.Bytes()),
		Operations: operations,
	}
}

// Check describes a call, and gives the signature of its result. Beyond what Describe refuses, it
// refuses an input with no axes or no elements, and outputs beyond the limits of package array.
func (a *Algorithm) Check(call Call) (Description, Signature, error) {
	if !a.Input.None && len(call.Input.Arrays) == 0 {
		return Description{}, Signature{}, fmt.Errorf("%s needs an input", a.Name)
	}
	if !a.Input.None && a.Input.ResultOf == "" && (call.Layout().Rank() == 0 || call.Layout().Len() == 0) {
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
	signature := Signature{Arrays: slices.Clone(description.Outputs)}
	if description.Attributes != nil {
		signature.Attributes, err = json.Marshal(description.Attributes)
	}
	return description, signature, err
}

// Axes gives the axes to work along, as non-negative axes of the input: those that the parameter
// "axes" names, in the order given, or else the input's space axes.
// It refuses to take one that may be colour by default.
func (c Call) Axes() ([]int, error) { return c.AxesFor(0) }

// AxesFor is Axes for a call that gives count values, such as sigmas, or a filter of that rank.
// One for each of the input's axes says that all are meant.
func (c Call) AxesFor(count int) ([]int, error) {
	if c.Params.Has("axes") {
		return NormalizeAxes(c.Params.Ints("axes"), c.Layout().Rank())
	}
	if axes := c.Slot().SpaceAxes(); len(axes) > 0 && len(axes) == count {
		return axes, nil
	} else if len(axes) > 0 {
		return axes, c.Slot().CheckMixing(axes)
	}
	return nil, ParamErrorf("axes", "the input has only channels and frames, which are not mixed by default; name the axes to work along")
}
