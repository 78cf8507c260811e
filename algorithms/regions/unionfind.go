package regions

import (
	"math"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/compute/primitives"
	"github.com/clexp/clexp/kernels"
)

// As in links.h.
const (
	pixelsPerWord = 32
	nodesPerWord  = 16
)

// tiling cuts a grid into tiles of a fixed area, 1<<shift wide.
type tiling struct {
	shift, across, down int
}

// newTiling takes the preferred width, unless a narrow or flat grid needs far fewer tiles of another.
func newTiling(width, height, area, leastShift, preferredShift int) tiling {
	of := func(shift int) tiling {
		return tiling{shift, launch.CeilDiv(width, 1<<shift), launch.CeilDiv(height, area>>shift)}
	}
	best := of(preferredShift)
	consider := func(shift int) {
		if other := of(shift); 8*other.count() < 7*best.count() {
			best = other
		}
	}
	// Nearer widths go first: they have shorter edges, and win a tie.
	for shift := preferredShift - 1; shift >= leastShift; shift-- {
		consider(shift)
	}
	for shift := preferredShift + 1; 1<<shift <= area; shift++ {
		consider(shift)
	}
	return best
}

func (t tiling) count() int { return t.across * t.down }

func newUnionFind(s *clrt.Scope, p problem, scan *primitives.Scan) (labeller, error) {
	if p.Width == 1 { // a single column is labelled as a row, which wastes no bits of its words
		p.Width, p.Height = p.Height, 1
	}
	rows, words := p.Images*p.Depth*p.Height, launch.CeilDiv(p.Width, pixelsPerWord)
	if rows*words > math.MaxInt32/nodesPerWord {
		return labeller{}, clrt.Unsupported("%v has too many short rows; split it, or use the variant propagate", p.in)
	}
	device := s.Device()
	var group, shares, tileWords, shift int
	if device.GPU && device.MaxWorkGroup >= pixelsPerWord {
		tileWords, shift = s.Tunable("regions.tile_words", 256, 128), s.Tunable("regions.tile_shift", 3, 1, 2, 4)
		group, shares = launch.GroupSize(device, tileWords), s.Tunable("regions.shares", nodesPerWord, 4, 8)
	} else {
		tileWords, shift = s.Tunable("regions.tile_words", 2048, 512, 1024, 4096), s.Tunable("regions.tile_shift", 4, 3, 5, 6, 7)
		group, shares = 1, 1
		// A CPU's driver may allow as little local memory as a GPU's.
		for tileWords*(nodesPerWord+1)*6 > device.LocalMemory && tileWords > 1<<shift {
			tileWords /= 2
		}
	}
	tiles := newTiling(words, rows, tileWords, 0, shift)
	geometry := [7]int32{int32(p.Width), int32(p.Height), int32(rows), int32(words), int32(tiles.shift), int32(tiles.across), int32(p.Depth * p.Height)}
	inPlane := 4 * min(p.reach, 2)
	program, err := kernels.Build(s.Queue, "regions/unionfind.cl", kernels.Defines{
		"CONNECTIVITY": inPlane, "GROUP": group, "TILE_WORDS": tileWords, "SHARES": shares,
		"GPU": device.GPU, "LANES": 16, "STREAMING": group == 1 && p.labels().Bytes() >= launch.StreamingBytes && p.Width%pixelsPerWord == 0,
	})
	if err != nil {
		return labeller{}, err
	}
	perWord, perTileNode := launch.Ints(rows*words), launch.Ints(tiles.count(), tileWords, nodesPerWord)
	arrays, err := s.NewArrays(perTileNode.As(array.Uint16), launch.Ints(rows*words, nodesPerWord), perWord, perWord)
	if err != nil {
		return labeller{}, err
	}
	heads, forest, marks, ranks := arrays[0], arrays[1], arrays[2], arrays[3]
	// The work-items of join_tiles: those for the tiles' top edges, and those for their sides.
	onTops, onSides := (tiles.down-1)*words*shares, rows*tiles.across*inPlane/4
	if tiles.across == 1 {
		onSides = 0
	}
	joiners := launch.Items(device, rows*words)
	if group == 1 {
		joiners = launch.Groups(rows, 1)
	}
	return labeller{ranks: ranks, label: func(bits, labels *clrt.Array) error {
		chain, eachTile := launch.Chain{Queue: s.Queue, Program: program}, launch.Groups(tiles.count(), group)
		chain.Launch("label_tiles", eachTile, bits, geometry, heads, marks, ranks, forest)
		if tiles.count() > 1 {
			chain.Launch("join_tiles", launch.Items(device, onTops+onSides), bits, geometry, heads, marks, ranks, forest, onTops)
		}
		if p.Depth > 1 {
			chain.Launch("join_planes", joiners, bits, geometry, heads, marks, ranks, forest, p.reach)
		}
		chain.Do(func() error { return scan.Run(ranks, ranks) })
		chain.Launch("write_labels", eachTile, bits, geometry, heads, marks, ranks, forest, labels)
		return chain.Err
	}}, nil
}
