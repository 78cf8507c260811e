// Package metrics scores results.
package metrics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/base/suggest"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/metrics/overlap"
	"github.com/clexp/clexp/internal/metrics/quality"
	"github.com/clexp/clexp/internal/store"
)

// Node is a result or a dataset item, with what it was made from.
type Node struct {
	// Algorithm is named in messages. It is empty for a dataset item.
	Algorithm string
	Signature algorithms.Signature
	// Load gives the arrays in the order of the signature. It is nil during a Check.
	Load  func() ([]*execute.Value, error)
	Input *Node
	// Operands holds the parameters of type Result.
	Operands []*Node
	// NotLabels says why a dataset item's values cannot be taken for labels, or is nil.
	NotLabels error
}

// Subject is what a metric scores.
type Subject struct {
	Result, Against *Node
	// DataRange is the distance from black to white, unless RangeOfData takes that from what is compared with.
	DataRange   float64
	RangeOfData bool
	// AgainstIsDefault says that the step names nothing to compare with, so that Against is the case's own item.
	AgainstIsDefault bool
	// MatchIoU is the intersection over union above which two objects can be paired.
	MatchIoU float64
	// Queue is the device that may compute the score; nil leaves it to the host.
	Queue *clrt.Queue
	// Slabs, unless nil, stands in for loading the result and what it is compared with.
	Slabs Slabs

	// These serve every metric that needs them, once one has asked.
	difference  *quality.Difference
	similarity  *float64
	pairs       *[]overlap.Pair
	matching    *overlap.Matching
	regions     *regions
	foregrounds *foregrounds
}

// Metric is the declaration of one metric.
type Metric struct {
	Name, Help, Unit string
	// These say how reports show it, as in store.Metric. Both titles may be left out.
	Title, AxisTitle          string
	IsShare, IsError, IsCount bool
	// Better is +1 if higher is better, -1 if lower is, and 0 if neither.
	Better                   int
	NeedsAgainst, NeedsRange bool
	// PairsObjects says that it takes both sides for objects, so that the step's match_iou applies.
	PairsObjects bool
	// Revision starts at 0, and rises with each change to the scores, so that stored ones are computed again.
	Revision int
	// Digest covers the declaration and source of a spec's own metric; it is empty for a built-in.
	Digest string
	// Check refuses a subject that the metric cannot apply to, from signatures alone.
	Check func(Subject) error
	// Compute scores a subject that Check has accepted. The score may be infinite or NaN.
	Compute func(*Subject) (float64, error)
	// build, if set, compiles the programs that Compute will need.
	build func(Subject)
	// takesSlabs says that Compute can do with Subject.Slabs. If it asks for tiles, overlap gives that of SlabNeeds.
	takesSlabs bool
	overlap    func(Subject) []int
}

// Summary is the part of the declaration that a results folder keeps for its report.
func (m *Metric) Summary() store.Metric {
	return store.Metric{
		Name: m.Name, Title: cmp.Or(m.Title, m.Name), AxisTitle: m.AxisTitle, Unit: m.Unit, Better: m.Better,
		IsShare: m.IsShare, IsError: m.IsError, IsCount: m.IsCount, NeedsRange: m.NeedsRange,
	}
}

// BuildPrograms compiles what the metrics will need on a device, from signatures alone.
func (s Subject) BuildPrograms(q *clrt.Queue, metrics []*Metric) {
	s.Queue = q
	for _, metric := range metrics {
		if metric.build != nil {
			metric.build(s)
		}
	}
}

// All lists the metrics.
func All() []*Metric {
	return []*Metric{
		psnr, ssim, rmse, maxAbs, relL2,
		dice, iou, objectF1, objectPrecision, objectRecall, splits, merges,
		count, chiSquare, largestFraction, spans, repeatability, matchPrecision,
	}
}

// Find finds a metric by its name, in any letter case.
func Find(name string) (*Metric, error) {
	all := All()
	names := make([]string, len(all))
	for i, metric := range all {
		names[i] = metric.Name
	}
	name, err := suggest.Match("metric", name, names)
	if err != nil {
		return nil, err
	}
	return all[slices.Index(names, name)], nil
}

// blockSize is how many elements are widened to float64 at a time.
const blockSize = 1 << 14

// firstOfKind is the index of the first array of one of the kinds, or -1.
func (n *Node) firstOfKind(kinds ...algorithms.Kind) int {
	return slices.IndexFunc(n.Signature.Arrays, func(slot algorithms.Slot) bool { return slices.Contains(kinds, slot.Kind) })
}

// needKind makes a Check for a result with an array of one of the kinds, which wanted puts in words.
func needKind(wanted string, kinds ...algorithms.Kind) func(Subject) error {
	return func(s Subject) error {
		if s.Result.firstOfKind(kinds...) < 0 {
			return fmt.Errorf("it needs %s, which %s does not give; move it to a step that does", wanted, s.Result.Algorithm)
		}
		return nil
	}
}

// loadKind loads the first array of one of the kinds.
func (n *Node) loadKind(kinds ...algorithms.Kind) (*array.Array, error) {
	values, err := n.Load()
	if err != nil {
		return nil, err
	}
	return values[n.firstOfKind(kinds...)].Host()
}
