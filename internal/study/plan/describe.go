package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/metrics"
)

// standIns are the results as far as planning knows them.
type standIns struct{ arrays map[string]*array.Array }

func (standIns) Signature(n *Node) (algorithms.Signature, error) { return n.Signature, nil }

// Values reads files and generators, and makes up values for what a step will compute. Only the
// parameters that are read while preparing, such as taps, ask for them.
func (s standIns) Values(n *Node) (values []*execute.Value, err error) {
	for _, slot := range n.Signature.Arrays {
		key := slot.Layout.String()
		if n.Source != nil {
			key = n.ID
		}
		if s.arrays[key] == nil {
			if n.Source == nil {
				s.arrays[key] = madeUp(withRows(slot).Layout)
			} else if s.arrays[key], err = n.Load(); err != nil {
				return nil, err
			}
		}
		values = append(values, execute.OnHost(s.arrays[key])...)
	}
	return values, nil
}

// madeUp has unremarkable values: positive, and with no pattern that makes a matrix singular.
func madeUp(layout array.Layout) *array.Array {
	values := make([]float32, layout.Len())
	for i := range values {
		values[i] = float32(2 + i*i%97)
	}
	return array.Of(values, layout.Shape...).Convert(layout.DType)
}

// withRows gives a typical number of rows to an array whose length is known only after running.
func withRows(slot algorithms.Slot) algorithms.Slot {
	const typicalRows = 1000
	if slot.IsCounted() {
		slot.Shape = slices.Concat([]int{typicalRows}, slot.Shape[1:])
	}
	return slot
}

// PlannedCall is a case's call, as far as planning knows it.
func (n *Node) PlannedCall() (algorithms.Call, error) {
	return n.plannedCall(standIns{map[string]*array.Array{}})
}

func (n *Node) plannedCall(results standIns) (algorithms.Call, error) {
	call, err := n.Call(results)
	if err == nil && n.Input != nil && n.Input.Output != "" {
		call.Input.Arrays = []algorithms.Slot{withRows(call.Input.Arrays[0])}
	}
	return call, err
}

// PlannedSubject is what a case's metrics will look at. Only its signatures are real.
func (n *Node) PlannedSubject() (metrics.Subject, error) { return n.Subject(standIns{}) }

// describe has the algorithm check a draft, and gives the draft its signature.
func (x *stepExpander) describe(draft *Node) error {
	call, err := draft.plannedCall(standIns{x.arrays})
	if err != nil {
		return err
	}
	description, signature, err := x.step.Algorithm.Check(call)
	if err != nil {
		return withContext(err, draft)
	}
	for _, warning := range description.Warnings {
		x.warn(fmt.Sprintf("step %s: %s", x.step.Name, warning))
	}
	draft.Signature, draft.ChecksValues = signature, description.ChecksValues()
	return nil
}

func (x *stepExpander) checkMetrics(n *Node) error {
	if len(x.step.Metrics) == 0 {
		return nil
	}
	subject, err := n.Subject(standIns{x.arrays})
	if err != nil {
		return err
	}
	for _, metric := range x.step.Metrics {
		err := metric.Check(subject)
		if err == nil && metric.NeedsRange {
			_, err = n.findRange()
		}
		if err != nil {
			return x.step.Locate("metrics", withContext(fmt.Errorf("%s: %w", metric.Name, err), n))
		}
	}
	return nil
}

// withContext says on which input a fault arose.
func withContext(err error, n *Node) error {
	if n.Input == nil {
		return err
	}
	if fault, ok := errors.AsType[*algorithms.ParamError](err); ok {
		return algorithms.ParamErrorf(fault.Param, "%s (in %s)", fault.Problem, n.describeInput())
	}
	return fmt.Errorf("%w (in %s)", err, n.describeInput())
}

func (n *Node) describeInput() string {
	if n.Item == nil {
		return "a case of " + n.Name
	}
	return fmt.Sprintf("%s on %s", n.Name, n.Item.ItemName)
}
