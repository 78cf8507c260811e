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

// scoring is a case whose metrics have been started.
type scoring struct {
	node *plan.Node
	// finish puts the scores in the record.
	finish func() error
	// canWait says that finish needs only the case and what it is compared with, and can fail only with the device.
	canWait bool
}

// score computes the metrics that the record lacks. Slabs is nil for a result that can be loaded.
func (w *worker) score(n *plan.Node, record *store.Record, slabs metrics.Slabs) error {
	s, err := w.startScoring(n, record, slabs)
	if err != nil {
		return err
	}
	return s.finish()
}

// scoreSoon is score for a record that waits for its hashes anyway. The device may go on scoring while
// the next case is prepared, until finishScoring.
func (w *worker) scoreSoon(n *plan.Node, record *store.Record) error {
	s, err := w.startScoring(n, record, nil)
	if err != nil {
		return err
	} else if !s.canWait {
		return s.finish()
	}
	w.hashes.unscored = s
	return nil
}

// finishScoring completes the record that scoreSoon has left, if any.
func (w *worker) finishScoring() error {
	s := w.hashes.unscored
	if w.hashes.unscored = nil; s == nil {
		return nil
	}
	if err := s.finish(); err != nil {
		return &fatalError{fmt.Errorf("scoring %v: %w", s.node, err)}
	}
	return nil
}

// uses reports whether a result must be kept for the scoring, which may be nil.
func (s *scoring) uses(n *plan.Node) bool {
	return s != nil && (n == s.node || slices.Contains(s.node.Needs(), n))
}

func (w *worker) startScoring(n *plan.Node, record *store.Record, slabs metrics.Slabs) (*scoring, error) {
	if err := w.finishScoring(); err != nil || len(record.Metrics) == len(n.Step.Metrics) {
		return &scoring{finish: func() error { return nil }}, err
	}
	account := &w.spent.Metrics
	if slabs != nil { // the same pass makes the result
		account = w.account
	}
	defer w.charge(account)()
	subject, err := n.Subject(w)
	if err != nil {
		return nil, err
	}
	subject.Slabs = slabs
	againstReference := slabs == nil && n.Step.Against == algorithms.ReferenceVariant && n.Variant != algorithms.ReferenceVariant && n.Step.NeedsAgainst()
	if againstReference {
		truth, err := w.reference(n)
		if err != nil {
			return nil, fmt.Errorf("the reference variant: %w", err)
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
	wait, alone := subject.Fuse(missing)
	return &scoring{node: n, canWait: alone && !againstReference, finish: func() error {
		defer w.charge(account)()
		wait()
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
	}}, nil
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
