package metrics

import (
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/metrics/quality"
)

// Slabs hands out a result that is too large to load, beside what it is compared with. The values are on the
// host if the queue is nil, and last until visit returns.
type Slabs interface {
	// Pieces goes through an array of each in C order, in multiples of PieceUnit elements.
	Pieces(got, want int, q *clrt.Queue, visit func(got, want *execute.Value) error) error
	// Tiles covers the first array of each with tiles that overlap as SlabNeeds says.
	Tiles(q *clrt.Queue, visit func(got, want *execute.Value) error) error
}

// PieceUnit keeps sums in the order that they have over a whole array.
const PieceUnit = quality.ChunkLen

// SlabNeeds is what some metrics ask of a result that is made in slabs.
type SlabNeeds struct {
	// Whole is a metric that cannot do with Slabs, or nil.
	Whole *Metric
	// Overlap is nil if none asks for tiles. It is algorithms.Uncut along an axis that a tile must have whole.
	Overlap []int
}

// NeedsInSlabs goes by signatures alone.
func (s Subject) NeedsInSlabs(metrics []*Metric) (needs SlabNeeds) {
	for _, metric := range metrics {
		if !metric.takesSlabs {
			needs.Whole = metric
		} else if metric.overlap != nil {
			needs.Overlap = metric.overlap(s)
		}
	}
	return needs
}

// pairsOf goes through the first count arrays of both sides.
func (s *Subject) pairsOf(count int) quality.Pairs {
	return func(visit func(quality.Pair) error) (err error) {
		if s.Slabs != nil {
			for i := 0; i < count && err == nil; i++ {
				err = s.Slabs.Pieces(i, i, s.Queue, func(got, want *execute.Value) error { return visit(quality.Pair{Got: got, Want: want}) })
			}
			return err
		}
		pairs, err := s.loadCompared()
		for i := 0; i < count && err == nil; i++ {
			err = visit(pairs[i])
		}
		return err
	}
}

// tiles covers the first array of both sides.
func (s *Subject) tiles() quality.Pairs {
	if s.Slabs == nil {
		return s.pairsOf(1)
	}
	return func(visit func(quality.Pair) error) error {
		return s.Slabs.Tiles(s.Queue, func(got, want *execute.Value) error { return visit(quality.Pair{Got: got, Want: want}) })
	}
}
