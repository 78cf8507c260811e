package harris

import (
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/compute/primitives"
	"github.com/clexp/clexp/kernels"
)

const (
	// bins is the size of a histogram of responses: eight bins for each power of two.
	bins = 2048
	// A GPU orders up to fewKeys candidates by counting, before the host knows how many there are.
	fewKeys = 4096
	// A plane with room for no more corners than smallPlane is ordered by counting too.
	smallPlane = 256
)

// selector turns the tiles' lists into the ordered rows of the result.
type selector struct {
	problem
	lists   *lists
	program *clrt.Program
	// A work-group has teams that each count the scores of a tile.
	group, team int
	// perRun owns the arrays whose size depends on the image.
	perRun *clrt.Scope
	sort   *primitives.Sort
	// scan is set, in place of sort and the arrays, for small planes.
	scan *primitives.Scan
	// Histograms and cuts are nil if every corner is sorted.
	histograms, cuts *clrt.Array
	// zeroed says that the last run has left the histograms at zero.
	zeroed bool
	// These are the arguments of the kernel bound_planes.
	candidates, keyBounds, rowBounds, summary *clrt.Array
}

func newSelector(s *clrt.Scope, p problem, l *lists) (*selector, error) {
	sel := &selector{problem: p, lists: l, group: 1, team: 1, perRun: s.Child()}
	if s.Device().GPU {
		sel.group = launch.GroupSize(s.Device(), 256)
		// A large plane has fewer, fuller histograms to merge if each work-group takes several tiles at once.
		if sel.team = sel.group; l.perPlane >= 8 {
			sel.team = min(sel.group, 32)
		}
	}
	dtype := p.in.DType.Real()
	var err error
	sel.program, err = kernels.Build(s.Queue, "harris/select.cl", kernels.Defines{
		"REAL": dtype, "DOUBLE": dtype == array.Float64, "GROUP": sel.group, "TEAM": sel.team, "BINS": bins,
	})
	if err != nil {
		return nil, err
	}
	if l.perPlane == 1 && l.capacity <= smallPlane {
		sel.scan, err = primitives.NewScan(s)
		return sel, err
	}
	if sel.sort, err = primitives.NewSort(s); err != nil {
		return nil, err
	}
	// A histogram saves time only if the plane has many more pixels than it has bins.
	if p.maxCorners > 0 && p.height*p.width > 4*bins {
		arrays, err := s.NewArrays(launch.Ints(p.planes, bins), launch.Ints(p.planes))
		if err != nil {
			return nil, err
		}
		sel.histograms, sel.cuts = arrays[0], arrays[1]
	}
	bounds := launch.Ints(p.planes + 1)
	arrays, err := s.NewArrays(launch.Ints(p.planes), bounds, bounds, launch.Ints(3))
	if err != nil {
		return nil, err
	}
	sel.candidates, sel.keyBounds, sel.rowBounds, sel.summary = arrays[0], arrays[1], arrays[2], arrays[3]
	return sel, nil
}

func (sel *selector) run() (*clrt.Array, error) {
	s, chain := sel.perRun, sel.chain()
	s.Release()
	if sel.scan != nil {
		return sel.runSmall()
	}
	sel.count(chain)
	var rows *clrt.Array
	if s.Device().GPU && sel.planes*max(1, sel.maxCorners) <= fewKeys {
		var keys *clrt.Array
		keys, rows = sel.writeKeys(chain, fewKeys, fewKeys)
		chain.Launch("rank_keys", launch.Groups(fewKeys/4, sel.group), keys, sel.summary, fewKeys, sel.keyBounds, sel.rowBounds, sel.width, len(sel.columns()), rows)
	}
	if chain.Err != nil {
		return nil, chain.Err
	}
	host, err := s.Download(sel.summary)
	if err != nil {
		return nil, err
	}
	summary := array.Values[int32](host)
	keyCount, rowCount, longest := int(summary[0]), int(summary[1]), int(summary[2])
	if rows != nil && keyCount <= fewKeys {
		return rows.View(sel.keypoints(rowCount)), nil
	}
	keys, rows := sel.writeKeys(chain, keyCount, rowCount)
	var order *clrt.Array
	chain.Do(func() (err error) {
		order, err = sel.sort.RunGrouped(keys, sel.keyBounds, longest)
		return err
	})
	chain.Launch("write_rows", launch.Items(s.Device(), keyCount), keys, order, keyCount, sel.keyBounds, sel.rowBounds, sel.width, len(sel.columns()), rows)
	return rows, chain.Err
}

// writeKeys makes room for some keys and rows, and writes the keys if they fit.
func (sel *selector) writeKeys(chain *launch.Chain, keyCount, rowCount int) (keys, rows *clrt.Array) {
	l := sel.lists
	chain.Do(func() error {
		arrays, err := sel.perRun.NewArrays(array.Layout{DType: array.Uint32, Shape: []int{keyCount, 2 + l.scores.DType.Size()/4}}, sel.keypoints(rowCount))
		if err == nil {
			keys, rows = arrays[0], arrays[1]
		}
		return err
	})
	chain.Launch("write_keys", launch.Groups(l.tiles, sel.group), l.scores, l.positions, l.counts, l.tiling, sel.cuts, sel.candidates, sel.keyBounds, sel.summary, keyCount, keys)
	return keys, rows
}

// runSmall orders the corners of each plane where they lie, with a few work-items in place of a work-group.
func (sel *selector) runSmall() (*clrt.Array, error) {
	l, s, chain := sel.lists, sel.perRun, sel.chain()
	starts, err := s.NewArray(launch.Ints(sel.planes))
	if err != nil {
		return nil, err
	}
	maxRows, items := sel.kept(l.capacity), min(sel.group, launch.CeilDiv(l.capacity, 8))
	chain.Launch("count_rows", launch.Items(s.Device(), sel.planes), l.counts, sel.planes, maxRows, starts)
	var rows *clrt.Array
	chain.Do(func() error {
		count, err := sel.scan.Count(starts, starts)
		if err == nil {
			rows, err = s.NewArray(sel.keypoints(count))
		}
		return err
	})
	chain.Launch("rank_corners", launch.Items(s.Device(), sel.planes*items), l.scores, l.positions, l.counts, l.tiling, items, starts, maxRows, sel.width, len(sel.columns()), rows)
	return rows, chain.Err
}

func (sel *selector) chain() *launch.Chain {
	return &launch.Chain{Queue: sel.perRun.Queue, Program: sel.program}
}

// count enqueues the summary: the number of corners that may be in the result, the number that will be,
// and the most that one plane has to sort.
func (sel *selector) count(chain *launch.Chain) {
	l, s := sel.lists, sel.perRun
	planes := launch.Groups(sel.planes, sel.group)
	if sel.cuts == nil {
		chain.Launch("count_corners", planes, l.counts, l.tiling, sel.candidates)
	} else {
		parts := min(launch.CeilDiv(l.perPlane, sel.group/sel.team), launch.CeilDiv(8*s.Device().ComputeUnits, sel.planes))
		if parts > 1 && !sel.zeroed {
			chain.Err = s.Fill(sel.histograms, 0)
		}
		chain.Launch("count_scores", launch.Groups(sel.planes*parts, sel.group), l.scores, l.counts, l.tiling, parts, sel.histograms)
		chain.Launch("find_cuts", planes, sel.histograms, sel.maxCorners, sel.cuts, sel.candidates, sel.keyBounds, sel.rowBounds, sel.summary)
		sel.zeroed = chain.Err == nil
		if sel.planes == 1 {
			return
		}
	}
	maxRows := sel.kept(sel.height * sel.width)
	chain.Launch("bound_planes", launch.Groups(1, sel.group), sel.candidates, sel.planes, maxRows, sel.keyBounds, sel.rowBounds, sel.summary)
}
