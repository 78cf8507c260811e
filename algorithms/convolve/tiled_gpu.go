package convolve

import (
	"slices"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

const (
	warp = 32
	// maxItems is the largest work-group that runs whatever registers a kernel takes.
	maxItems = 256
	// maxWindowBytes bounds the column of samples under a filter that a work-item keeps in registers.
	maxWindowBytes = 256
	// maxValueBytes keeps a kernel's arguments, with taps among them, within OpenCL's least limit.
	maxValueBytes = 640
	// maxRollingBytes bounds the planes of a filter for which sums are open at once.
	maxRollingBytes = 36
	// maxUnrolledSums keeps a fully unrolled filter within the instruction cache.
	maxUnrolledSums = 2048
)

// fitsLocally leaves the driver a few bytes of its own.
func fitsLocally(s *clrt.Scope, bytes int) bool { return bytes+64 <= s.Device().LocalMemory }

// passesByValue reports whether the taps can be a kernel argument.
func (st stencil) passesByValue() bool {
	batched := slices.ContainsFunc(st.batch, func(a span) bool { return a.tapStride != 0 })
	return !batched && len(st.taps)*st.real.Size() <= maxValueBytes
}

func (st stencil) holdsColumn() bool { return st.y.taps*st.real.Size() <= maxWindowBytes }

// inRegisters gives a count of rows that suits float32, in the stencil's type.
func (st stencil) inRegisters(rows int) int { return rows * 4 / st.real.Size() }

// shrunk halves a size, down to least, until the work makes enough warps to fill the device.
func shrunk(s *clrt.Scope, size, least int, warps func(size int) int) int {
	for size >= 2*least && warps(size) < 32*s.Device().ComputeUnits {
		size /= 2
	}
	return size
}

// marchOf chooses the rows in a step and in a band of march.h, where one row makes so many warps.
func marchOf(s *clrt.Scope, st stencil, warps int) (rows, band int) {
	rows = s.Tunable("convolve.march.rows", st.inRegisters(16), 8, 12, 16, 24)
	steps := s.Tunable("convolve.march.steps", 4, 1, 2, 8, 16)
	steps = shrunk(s, steps, 1, func(steps int) int { return warps * ceilDiv(st.y.out, steps*rows) })
	return rows, evenShare(st.y.out, steps*rows, rows)
}

// rowTile is the tile of kernels/convolve/row.h.
type rowTile struct{ columns, pitch, slack int }

// rowTileOf takes the most columns that a tile may have with its slack.
func rowTileOf(st stencil, widest int) rowTile {
	var t rowTile
	if slices.ContainsFunc(append([]span{st.y}, st.batch...), func(a span) bool { return a.outStride%4 != 0 }) {
		t.slack = 3
	}
	const sector, margins = 8, 4 + 3
	t.columns = evenShare(st.width()+t.slack, max(widest-t.slack, sector), sector)
	t.pitch = roundUp(t.columns+st.halo()+margins, 4)
	return t
}

func (t rowTile) items(st stencil) int { return roundUp(t.columns+st.halo()+t.slack, warp) }

func separableOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	switch {
	case st.y.taps == 1:
		return alongOnGPU(s, st)
	case st.x.taps == 1:
		return downOnGPU(s, st)
	}
	items := maxItems
	if st.halo() <= 8 {
		items = 128
	}
	items = min(s.Tunable("convolve.separable.items", items, 128, 192, maxItems), s.Device().MaxWorkGroup)
	t := rowTileOf(st, items-st.halo())
	across := ceilDiv(st.width()+t.slack, t.columns) * st.volumes()
	rows, band := marchOf(s, st, across*t.items(st)/warp)
	bytes := rows * t.pitch * st.real.Size()
	return schedule{
		kernel:  "separable_gpu",
		defines: kernels.Defines{"TAPS_Y": st.y.taps, "TAPS_X": st.x.taps, "STEP": st.step},
		grid:    groupGrid(across*ceilDiv(st.y.out, band), t.items(st)),
		rows:    rows,
		byValue: st.passesByValue(),
		args:    []any{clrt.LocalBytes(bytes), t.columns, t.pitch, t.slack, band},
	}, st.holdsColumn() && st.halo() <= items/2 && t.items(st) <= items && fitsLocally(s, bytes)
}

func downOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	across := st.width() * st.volumes()
	rows, band := marchOf(s, st, ceilDiv(across, warp))
	return schedule{
		kernel:  "down_gpu",
		defines: kernels.Defines{"TAPS_Y": st.y.taps},
		grid:    flatGrid(s, across*ceilDiv(st.y.out, band)),
		rows:    rows,
		byValue: st.passesByValue(),
		args:    []any{band},
	}, st.holdsColumn()
}

func alongOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	rows, items := s.Tunable("convolve.along.rows", 16, 8, 32), min(maxItems, s.Device().MaxWorkGroup)
	t := rowTileOf(st, items-st.halo())
	if st.halo() > items/4 {
		rows, t = 4, rowTileOf(st, 4*items)
	}
	for rows > 1 && !fitsLocally(s, rows*t.pitch*st.real.Size()) {
		rows /= 2
	}
	folded := st.y == unitSpan
	tiles := ceilDiv(st.width()+t.slack, t.columns) * ceilDiv(st.y.out, rows)
	if folded {
		tiles = ceilDiv(st.width()+t.slack, t.columns*rows)
	}
	bytes := rows * t.pitch * st.real.Size()
	return schedule{
		kernel:  "along_gpu",
		defines: kernels.Defines{"TAPS_X": st.x.taps, "STEP": st.step, "FOLDED": folded},
		grid:    groupGrid(tiles*st.volumes(), min(items, t.items(st))),
		rows:    rows,
		byValue: st.passesByValue(),
		args:    []any{clrt.LocalBytes(bytes), t.columns, t.pitch, t.slack},
	}, fitsLocally(s, bytes)
}

func denseOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	widest := 128
	if st.y.taps > 32 {
		widest = 64
	}
	tile := evenShare(st.width(), s.Tunable("convolve.dense.tile", widest, 64, 128, 192), warp)
	items := roundUp(tile+st.halo(), warp)
	groups := func(rows, depth int) int {
		return ceilDiv(st.width(), tile) * ceilDiv(st.y.out, rows) * ceilDiv(st.z.out, depth) * st.volumes()
	}
	pitch := func(rows int) int { return 4 * (ceilDiv(rows+st.y.taps-1, 4) | 1) }
	bytes := func(rows int) int { return items * pitch(rows) * st.real.Size() }

	rolling := st.z.taps > 1 && st.z.taps*st.real.Size() <= maxRollingBytes
	rows, depth := shrunk(s, st.inRegisters(32), 8, func(rows int) int { return groups(rows, 1) * items / warp }), 1
	if rolling {
		rows, depth = 8, s.Tunable("convolve.dense.depth", 128, 32, 64, 256)
		depth = evenShare(st.z.out, shrunk(s, depth, 4, func(depth int) int { return groups(rows, depth) * items / warp }), 1)
	}
	for rows > 8 && (rows-8 >= st.y.out || !fitsLocally(s, bytes(rows))) {
		rows -= 8
	}
	rows = s.Tunable("convolve.dense.rows", rows, 4, 8, 12, 16, 24, 32)
	return schedule{
		kernel: "dense_gpu",
		defines: kernels.Defines{"TAPS_Z": st.z.taps, "TAPS_Y": st.y.taps, "TAPS_X": st.x.taps, "STEP": st.step,
			"PITCH": pitch(rows), "ROLLING": rolling},
		grid:    groupGrid(groups(rows, depth), items),
		rows:    rows,
		byValue: st.passesByValue() && (rolling || st.z.taps == 1) && len(st.taps)*rows <= maxUnrolledSums,
		args:    []any{clrt.LocalBytes(bytes(rows)), tile, depth},
	}, st.holdsColumn() && items <= min(maxItems, s.Device().MaxWorkGroup) && fitsLocally(s, bytes(rows))
}
