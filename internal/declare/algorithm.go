// Package declare is how a family writes an algorithms.Algorithm. Each parameter is bound once to a
// field of the family's options, and every variant gets its outputs allocated and checked.
package declare

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// The operands of a run.
type (
	Host   = algorithms.Operands[*array.Array]
	Device = algorithms.Operands[*clrt.Array]
)

// Algorithm is an algorithms.Algorithm whose functions also get the call's options.
type Algorithm[O any] struct {
	Name, Summary     string
	Input             algorithms.Input
	Seeded            bool
	Params            Params[O]
	OtherParams       string
	Outputs           []algorithms.Output
	Describe          func(algorithms.Call, O) (algorithms.Description, error)
	Variants          []Variant[O]
	Reference         func(algorithms.Call, O, Host) ([]*array.Array, error)
	ReferenceRevision int
	// Reach serves the reference, and each variant that has none of its own.
	Reach func(algorithms.Call, O) []algorithms.Reach
	// OwnIntegerCheck says that integers are not simply read as the result's floats, so Describe calls NeedExactIntegers where it applies.
	OwnIntegerCheck bool
}

// Variant is an algorithms.Variant that runs on a device.
type Variant[O any] struct {
	Name, Help string
	Revision   int
	Prepare    func(*clrt.Scope, algorithms.Call, O) (Run, error)
	Reach      func(algorithms.Call, O) []algorithms.Reach
}

// Run enqueues one run. The operands have the described layouts, and Outputs has an array to write
// for each output. Only the entry of a Counted output is nil, and Run sets it.
type Run func(Device) error

// OneToOne is the Run of a plan that reads one array and writes one.
func OneToOne(run func(in, out *clrt.Array) error) Run {
	return func(d Device) error { return run(d.Input[0], d.Outputs[0]) }
}

// Build gives the declaration that the harness works with.
func (d Algorithm[O]) Build() *algorithms.Algorithm {
	a := &algorithms.Algorithm{
		Name: d.Name, Summary: d.Summary, Input: d.Input, Seeded: d.Seeded, Params: d.Params.Declared(), OtherParams: d.OtherParams, Outputs: d.Outputs,
		Describe: func(call algorithms.Call) (algorithms.Description, error) {
			description, err := d.Describe(call, d.Params.Decode(call.Params))
			if !d.OwnIntegerCheck {
				checkIntegers(&description, call)
			}
			return description, err
		},
		Reference: func(call algorithms.Call, operands Host) ([]*array.Array, error) {
			return d.Reference(call, d.Params.Decode(call.Params), operands)
		},
		ReferenceRevision: d.ReferenceRevision, ReferenceReach: d.reach(nil),
	}
	for _, v := range d.Variants {
		prepare := func(scope *clrt.Scope, call algorithms.Call) (algorithms.Runner, error) {
			description, err := a.Describe(call)
			if err != nil {
				return nil, err
			}
			run, err := v.Prepare(scope, call, d.Params.Decode(call.Params))
			if err != nil {
				return nil, err
			}
			return Runner(scope, description.Outputs, run), nil
		}
		a.Variants = append(a.Variants, algorithms.Variant{Name: v.Name, Help: v.Help, Revision: v.Revision, Prepare: prepare, Reach: d.reach(v.Reach)})
	}
	return a
}

func (d Algorithm[O]) reach(own func(algorithms.Call, O) []algorithms.Reach) func(algorithms.Call) []algorithms.Reach {
	if own == nil {
		own = d.Reach
	}
	if own == nil {
		return nil
	}
	return func(call algorithms.Call) []algorithms.Reach { return own(call, d.Params.Decode(call.Params)) }
}

// BeforeAxes is the Reach of an algorithm that works along Call.Axes. The axes before those are a batch.
func BeforeAxes[O any](call algorithms.Call, _ O) []algorithms.Reach {
	axes, _ := call.Axes() // where it refuses to mix colours, it still lists them
	if len(axes) == 0 {
		return nil
	}
	return []algorithms.Reach{algorithms.Batch(slices.Min(axes))}
}

// BeforeImages is the Reach of an algorithm that takes the last two axes as an image.
func BeforeImages[O any](call algorithms.Call, _ O) []algorithms.Reach {
	return []algorithms.Reach{algorithms.Batch(call.Layout().Rank() - 2)}
}

// ListsOfImages is BeforeImages for an algorithm whose outputs are lists.
func ListsOfImages[O any](call algorithms.Call, _ O) []algorithms.Reach {
	return []algorithms.Reach{algorithms.BatchOfLists(call.Layout().Rank() - 2)}
}

// AllowLarge drops the error of a batch that is too large for one plan. Describe accepts that, since it may run in slabs.
func AllowLarge(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// Runner checks the outputs that a caller supplies, and allocates the others when first needed.
func Runner(scope *clrt.Scope, slots []algorithms.Slot, run Run) algorithms.Runner {
	own := make([]*clrt.Array, len(slots))
	return func(operands Device) (outputs []*clrt.Array, err error) {
		others := slices.Clone(operands.Input)
		for _, arrays := range operands.Params {
			others = append(others, arrays...)
		}
		outputs = make([]*clrt.Array, len(slots))
		copy(outputs, operands.Outputs)
		for i, slot := range slots {
			if slot.IsCounted() {
				continue
			}
			if outputs[i] == nil && own[i] == nil {
				if own[i], err = scope.NewArray(slot.Layout); err != nil {
					return nil, err
				}
			}
			if outputs[i] == nil {
				outputs[i] = own[i]
			}
			if err := outputs[i].Expect("output "+slot.Name, slot.Layout); err != nil {
				return nil, err
			}
			if slices.ContainsFunc(others, outputs[i].Overlaps) {
				return nil, fmt.Errorf("output %s shares memory with another operand; give it an array of its own", slot.Name)
			}
			others = append(others, outputs[i])
		}
		operands.Outputs = outputs
		return outputs, run(operands)
	}
}
