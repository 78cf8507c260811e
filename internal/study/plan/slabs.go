package plan

import (
	"errors"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/metrics"
	"github.com/clexp/clexp/internal/slab"
)

// Files are Results that may also be read in parts.
type Files interface {
	Results
	// Stored gives sources that read a node's arrays from files, or nil if there are none.
	Stored(*Node) ([]*slab.Source, error)
}

// Cutter decides how cases fit in memory.
type Cutter struct {
	Budget slab.Budget
	Files  Files
}

// Cut is a case that runs in slabs.
type Cut struct {
	slab.Case
	slab.Summary
}

// Bytes is the size of a node's arrays, less lists whose length is known only after running.
func (n *Node) Bytes() (bytes int) {
	for _, slot := range n.Signature.Arrays {
		bytes += max(slot.Bytes(), 0)
	}
	return bytes
}

// againstBytes is the size of what the metrics compare with, unless it is a parent too.
func (n *Node) againstBytes() int {
	switch {
	case n.Against != nil && !slices.Contains(n.Parents(), n.Against.Node):
		return n.Against.Node.Bytes()
	case n.Step.Against == algorithms.ReferenceVariant && n.Step.NeedsAgainst():
		return n.Bytes()
	}
	return 0
}

// Scored is the cut of a case with its metrics, or nil if it fits whole. One that fits neither way is unsupported.
func (c Cutter) Scored(n *Node, isSaved bool) (*Cut, error) {
	return c.cut(n, n.Variant, n.againstBytes(), func(s *sources, variant string) (cut slab.Case, err error) {
		if cut.Result, err = s.computed(n, variant); err != nil {
			return cut, err
		}
		subject, err := n.PlannedSubject()
		if err != nil {
			return cut, err
		}
		needs := subject.NeedsInSlabs(n.Step.Metrics)
		if cut.IsSaved, cut.Collects = isSaved, c.Budget.IsSmall(n.Bytes()) || needs.Whole != nil; cut.Collects {
			if bytes := n.Bytes() + max(n.againstBytes(), n.Bytes()); needs.Whole != nil && 2*bytes > c.Budget.Bytes() {
				return cut, clrt.Unsupported("the metric %s takes whole arrays, and so %s even in slabs", needs.Whole.Name, machine.ByteSize(2*bytes))
			}
			return cut, nil
		}
		switch cut.Unit, cut.Overlap = metrics.PieceUnit, needs.Overlap; {
		case n.Against != nil:
			cut.Against, err = s.of(*n.Against)
		case n.againstBytes() > 0:
			if cut.Against, err = s.computed(n, algorithms.ReferenceVariant); err != nil {
				err = clrt.Unsupported("the reference variant, which its metrics compare with, cannot run in slabs")
			}
		}
		return cut, err
	})
}

// Collected is Scored for any variant of a case, without metrics, and for a result that is wanted in memory.
func (c Cutter) Collected(n *Node, variant string) (*Cut, error) {
	return c.cut(n, variant, 0, func(s *sources, variant string) (cut slab.Case, err error) {
		cut.Result, err = s.computed(n, variant)
		cut.Collects = true
		return cut, err
	})
}

func (c Cutter) cut(n *Node, variant string, againstBytes int, build func(s *sources, variant string) (slab.Case, error)) (*Cut, error) {
	bytes := n.Bytes() + againstBytes
	for _, parent := range n.Parents() {
		bytes += parent.Bytes()
	}
	if c.Budget.IsAmple(bytes, n.Signature) {
		return nil, nil
	}
	call, err := n.Call(c.Files)
	if err != nil {
		return nil, err
	}
	s := &sources{c, map[*Node][]*slab.Source{}}
	found, summary, err := c.Budget.Fit(execute.Job{Algorithm: n.Step.Algorithm, Variant: variant, Call: call}, againstBytes,
		func(variant string) (slab.Case, error) { return build(s, variant) })
	if found == nil {
		return nil, err
	}
	return &Cut{*found, summary}, nil
}

// sources makes each node's sources once.
type sources struct {
	Cutter
	made map[*Node][]*slab.Source
}

// of holds a small result whole. It reads a larger one from its files or, if it has none, computes it anew.
func (s *sources) of(link Link) (found []*slab.Source, err error) {
	n := link.Node
	if found = s.made[n]; found == nil {
		signature, err := s.Files.Signature(n)
		if err == nil && !s.Budget.IsSmall(n.Bytes()) {
			if found, err = s.Files.Stored(n); found == nil && err == nil && n.Step != nil {
				found, err = s.computed(n, n.Variant)
			}
		}
		if err != nil && !errors.Is(err, slab.ErrUncut) {
			return nil, err
		}
		for i, slot := range signature.Arrays[len(found):] {
			found = append(found, slab.Held(withRows(slot).Layout, func() (*execute.Value, error) {
				values, err := s.Files.Values(n)
				if err != nil {
					return nil, err
				}
				return values[i], nil
			}))
		}
		s.made[n] = found
	}
	_, found = pick(link, n.Signature, found)
	return found, nil
}

func (s *sources) computed(n *Node, variant string) ([]*slab.Source, error) {
	job := execute.Job{Algorithm: n.Step.Algorithm, Variant: variant}
	job.Operands.Key = n.key()
	operands := algorithms.Operands[*slab.Source]{Params: map[string][]*slab.Source{}}
	var err error
	if job.Call, err = n.Call(s.Files); err == nil && n.Input != nil {
		operands.Input, err = s.of(*n.Input)
	}
	for _, param := range n.Step.Algorithm.ParamsFor(n.Params) {
		if link, ok := n.Operands[param.Name]; ok && param.Type.IsOperand() && err == nil {
			operands.Params[param.Name], err = s.of(link)
		}
	}
	if err != nil {
		return nil, err
	}
	return s.Budget.Computed(job, operands)
}

// Parts reads an item in parts. It is nil for one that has none.
func (n *Node) Parts() []*slab.Source {
	if !n.Source.HasParts() {
		return nil
	}
	return []*slab.Source{slab.FromItem(*n.Source, n.key())}
}

// PlannedFiles stands in for the files of a run that saves the given cases.
func PlannedFiles(isSaved func(*Node) bool) Files {
	return plannedFiles{standIns{map[string]*array.Array{}}, isSaved}
}

type plannedFiles struct {
	standIns
	isSaved func(*Node) bool
}

func (plannedFiles) Signature(n *Node) (algorithms.Signature, error) {
	signature := n.Signature
	signature.Arrays = slices.Clone(signature.Arrays)
	for i, slot := range signature.Arrays {
		signature.Arrays[i] = withRows(slot)
	}
	return signature, nil
}

func (f plannedFiles) Stored(n *Node) (stored []*slab.Source, _ error) {
	if n.Source != nil {
		return n.Parts(), nil
	}
	for _, slot := range n.Signature.Arrays {
		if f.isSaved(n) {
			stored = append(stored, slab.FromFile("", withRows(slot).Layout))
		}
	}
	return stored, nil
}
