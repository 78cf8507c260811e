package worker

import (
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/metrics"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
)

// score computes the metrics that the record lacks. Slabs is nil for a result that can be loaded.
func (w *worker) score(n *plan.Node, record *store.Record, slabs metrics.Slabs) error {
	if len(record.Metrics) == len(n.Step.Metrics) {
		return nil
	}
	if slabs == nil { // otherwise the same pass makes the result
		defer w.charge(&w.spent.Metrics)()
	}
	subject, err := n.Subject(w)
	if err != nil {
		return err
	}
	if subject.Slabs = slabs; slabs == nil && n.Step.Against == algorithms.ReferenceVariant && n.Variant != algorithms.ReferenceVariant && n.Step.NeedsAgainst() {
		truth, err := w.reference(n)
		if err != nil {
			return fmt.Errorf("the reference variant: %w", err)
		}
		subject.Against.Signature = truth.Signature
		subject.Against.Load = func() ([]*execute.Value, error) { return truth.Values, nil }
	}
	if !machine.Sanitizing() { // the simulator is too slow, and only the case's own kernels are to be checked
		subject.Queue = w.queue
	}
	missing := slices.DeleteFunc(slices.Clone(n.Step.Metrics), func(metric *metrics.Metric) bool {
		_, known := record.Metrics[metric.Name]
		return known
	})
	subject.Fuse(missing)
	for _, metric := range missing {
		value, err := metric.Compute(&subject)
		if err != nil {
			return fmt.Errorf("metric %s: %w", metric.Name, err)
		}
		record.Metrics[metric.Name] = store.Number(value)
		if metric.NeedsRange {
			dataRange, _ := subject.Range() // the metric has just used it
			record.DataRange, record.RangeOfData = store.Number(dataRange), subject.RangeOfData
		}
	}
	w.noteMetricImports(n, record)
	return nil
}

// referenceResult is the last reference computed, which serves each variant of a case in turn.
type referenceResult struct {
	key string
	execute.Result
}

func (w *worker) reference(n *plan.Node) (*execute.Result, error) {
	identity := []any{n.Name, n.Params, n.Key}
	for _, parent := range n.Parents() {
		identity = append(identity, parent.ID)
	}
	if key := store.Digest(identity...); key != w.truth.key {
		w.truth.Release()
		w.truth = referenceResult{}
		x, err := w.execute(n, algorithms.ReferenceVariant, false)
		if err != nil {
			return nil, err
		}
		w.truth = referenceResult{key, *x.Result}
	}
	return &w.truth.Result, nil
}
