package harris

import (
	"github.com/clexp/clexp/algorithms/internal/primitives"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

// bins gives each power of two of the response eight bins.
const bins = 2048

// selector turns the tiles' lists into the ordered rows of the result.
type selector struct {
	problem
	lists   *lists
	program *clrt.Program
	group   int
	// perRun owns the arrays whose size depends on the picture.
	perRun           *clrt.Scope
	scan, compaction *primitives.Scan
	sort             *primitives.Sort
	// For each tile, the number of its corners that are sorted, and where their keys begin.
	contenders, offsets *clrt.Array
	// Histograms and cuts are nil if every corner is sorted.
	histograms, cuts *clrt.Array
}

func newSelector(s *clrt.Scope, p problem, l *lists) (*selector, error) {
	sel := &selector{problem: p, lists: l, group: 1, perRun: s.Child(), contenders: l.counts}
	if s.Device().GPU {
		sel.group = primitives.GroupSize(s.Device(), 256)
	}
	dtype := p.in.DType.Real()
	var err error
	sel.program, err = kernels.Build(s.Queue, "harris/select.cl", kernels.Defines{
		"REAL": dtype, "DOUBLE": dtype == array.Float64, "GROUP": sel.group, "BINS": bins,
	})
	if err != nil {
		return nil, err
	}
	if sel.scan, err = primitives.NewScan(s); err != nil {
		return nil, err
	}
	if sel.sort, err = primitives.NewSort(s); err != nil {
		return nil, err
	}
	if p.planes > 1 && p.best > 0 {
		if sel.compaction, err = primitives.NewCompaction(s); err != nil {
			return nil, err
		}
	}
	// A histogram pays only for a plane that is larger than it.
	if p.best > 0 && p.height*p.width > bins {
		arrays, err := s.NewArrays(primitives.Ints(p.planes, bins), primitives.Ints(p.planes), l.counts.Layout)
		if err != nil {
			return nil, err
		}
		sel.histograms, sel.cuts, sel.contenders = arrays[0], arrays[1], arrays[2]
	}
	sel.offsets, err = s.NewArray(l.counts.Layout)
	return sel, err
}

func (sel *selector) run() (*clrt.Array, error) {
	sel.perRun.Release()
	keys, err := sel.keys()
	if err != nil {
		return nil, err
	}
	order, err := sel.sort.Run(keys)
	if err != nil {
		return nil, err
	}
	places, count, err := sel.placesOfBest(keys, order)
	if err != nil {
		return nil, err
	}
	rows, err := sel.perRun.NewArray(sel.keypoints(count))
	if err != nil {
		return nil, err
	}
	chain := sel.chain()
	chain.Launch("write_rows", primitives.Items(sel.perRun.Device(), count), keys, order, places, count, sel.width, rows.Shape[1], rows)
	return rows, chain.Err
}

func (sel *selector) chain() *primitives.Chain {
	return &primitives.Chain{Queue: sel.perRun.Queue, Program: sel.program}
}

// keys lists the corners that may be in the result.
func (sel *selector) keys() (*clrt.Array, error) {
	l, s, chain := sel.lists, sel.perRun, sel.chain()
	tiles := primitives.Groups(l.tiles, sel.group)
	if sel.cuts != nil {
		parts := min(l.perPlane, primitives.CeilDiv(8*s.Device().ComputeUnits, sel.planes))
		if parts > 1 {
			chain.Err = s.Fill(sel.histograms, 0)
		}
		chain.Launch("count_scores", primitives.Groups(sel.planes*parts, sel.group), l.scores, l.counts, l.tiling, parts, sel.histograms)
		chain.Launch("find_cuts", primitives.Groups(sel.planes, sel.group), sel.histograms, sel.best, sel.cuts)
		chain.Launch("count_contenders", tiles, l.scores, l.counts, l.tiling, sel.cuts, sel.contenders)
	}
	count, err := total(chain, sel.scan, sel.contenders, sel.offsets)
	if err != nil {
		return nil, err
	}
	keys, err := s.NewArray(array.Layout{DType: array.Uint32, Shape: []int{count, 2 + l.scores.DType.Size()/4}})
	if err != nil {
		return nil, err
	}
	chain.Launch("write_keys", tiles, l.scores, l.positions, l.counts, l.tiling, sel.cuts, sel.contenders, sel.offsets, keys)
	return keys, chain.Err
}

// placesOfBest says which places in the order are kept; nil stands for the first count.
func (sel *selector) placesOfBest(keys, order *clrt.Array) (places *clrt.Array, count int, err error) {
	count = order.Len()
	if sel.best == 0 || count <= sel.best {
		return nil, count, nil
	}
	if sel.planes == 1 {
		return nil, sel.best, nil
	}
	arrays, err := sel.perRun.NewArrays(order.Layout, order.Layout)
	if err != nil {
		return nil, 0, err
	}
	marks, places, chain := arrays[0], arrays[1], sel.chain()
	chain.Launch("mark_best", primitives.Items(sel.perRun.Device(), count), keys, order, count, sel.best, marks)
	count, err = total(chain, sel.compaction, marks, places)
	return places, count, err
}

// total ends a chain with a scan, and waits for its total.
func total(chain *primitives.Chain, scan *primitives.Scan, in, out *clrt.Array) (int, error) {
	if chain.Do(func() error { return scan.Run(in, out) }); chain.Err != nil {
		return 0, chain.Err
	}
	return primitives.ReadCount(chain.Queue, scan.Total())
}
