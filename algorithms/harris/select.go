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
	perRun *clrt.Scope
	scan   *primitives.Scan
	sort   *primitives.Sort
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
	// A histogram pays only for a plane that is much larger than it.
	if p.best > 0 && p.height*p.width > 4*bins {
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
	bounds, err := sel.planeBounds(keys.Shape[0])
	if err != nil {
		return nil, err
	}
	order, err := sel.sort.RunGrouped(keys, bounds.keys, bounds.longest)
	if err != nil {
		return nil, err
	}
	rows, err := sel.perRun.NewArray(sel.keypoints(bounds.kept))
	if err != nil {
		return nil, err
	}
	places, chain := order.Len(), sel.chain()
	if sel.planes == 1 {
		places = bounds.kept
	}
	chain.Launch("write_rows", primitives.Items(sel.perRun.Device(), places), keys, order, places, bounds.keys, bounds.rows, sel.width, rows.Shape[1], rows)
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
	if chain.Do(func() error { return sel.scan.Run(sel.contenders, sel.offsets) }); chain.Err != nil {
		return nil, chain.Err
	}
	count, err := primitives.ReadCount(s.Queue, sel.scan.Total())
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

// bounds say where each plane's keys and rows begin, and where the last ones end. They are nil for one plane.
type bounds struct {
	keys, rows *clrt.Array
	// longest is the most keys that a plane has, and kept the number of rows.
	longest, kept int
}

func (sel *selector) planeBounds(keyCount int) (b bounds, err error) {
	if sel.planes == 1 {
		return bounds{kept: sel.kept(keyCount)}, nil
	}
	offsets, err := sel.perRun.Download(sel.offsets)
	if err != nil {
		return b, err
	}
	tileStarts := append(array.Values[int32](offsets), int32(keyCount))
	keys, rows := make([]int32, sel.planes+1), make([]int32, sel.planes+1)
	for plane := 1; plane <= sel.planes; plane++ {
		keys[plane] = tileStarts[plane*sel.lists.perPlane]
		count := int(keys[plane] - keys[plane-1])
		b.longest, b.kept = max(b.longest, count), b.kept+sel.kept(count)
		rows[plane] = int32(b.kept)
	}
	if b.keys, err = sel.perRun.Upload(array.Of(keys)); err != nil {
		return b, err
	}
	b.rows, err = sel.perRun.Upload(array.Of(rows))
	return b, err
}
