package algotest

import (
	"errors"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/slab"
)

// InSlabs runs a variant within a budget, on the host if the queue is nil. Arrays among the parameters that are
// operands are cut too. It gives nil if the call fits whole, or cannot be cut small enough.
func (c Case) InSlabs(t testing.TB, q *clrt.Queue, variant string, memory int) []*array.Array {
	t.Helper()
	job, err := c.job(variant)
	must(t, err)
	sourcesOf := func(values []*execute.Value) (sources []*slab.Source) {
		arrays, err := execute.Hosts(values)
		must(t, err)
		for _, a := range arrays {
			sources = append(sources, slab.FromArray(a))
		}
		return sources
	}
	operands := algorithms.Operands[*slab.Source]{Input: sourcesOf(job.Operands.Input), Params: map[string][]*slab.Source{}}
	for _, param := range c.Algorithm.ParamsFor(job.Call.Params) {
		if a, ok := job.Call.Params[param.Name].(*array.Array); ok && param.Type == algorithms.Operand {
			job.Call.Params[param.Name], operands.Params[param.Name] = algorithms.Slot{Layout: a.Layout}, sourcesOf(execute.OnHost(a))
		} else if values := job.Operands.Params[param.Name]; values != nil {
			operands.Params[param.Name] = sourcesOf(values)
		}
	}
	var device *clrt.Device
	if q != nil {
		device = new(q.Device())
	}
	budget := slab.NewBudget(memory, device)
	cut, _, err := budget.Fit(job, 0, func(variant string) (cut slab.Case, err error) {
		job.Variant = variant
		cut.Result, err = budget.Computed(job, operands)
		return cut, err
	})
	if cut == nil && (err == nil || errors.Is(err, errors.ErrUnsupported)) {
		return nil
	}
	must(t, err)
	run := &slab.Run{Case: *cut, Queue: q}
	outputs, err := run.Collect()
	run.Close()
	must(t, err)
	if q != nil {
		must(t, q.CheckCanaries())
	}
	return outputs
}
