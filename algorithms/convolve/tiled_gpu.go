package convolve

import (
	"slices"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

const (
	warp = 32
	// maxItems is the largest work-group that runs whatever registers a kernel takes.
	maxItems = 256
	// maxWindowBytes bounds the column of samples under a filter that a work-item keeps in registers.
	maxWindowBytes = 400
	// maxArgumentBytes keeps taps that are an argument within the constant cache, and
	// otherArgumentBytes is the room left for the rest.
	maxArgumentBytes, otherArgumentBytes = 4096, 384
	// Beyond maxFusedHalo, filtering the halo's columns costs more than a second pass.
	maxFusedHalo = 72
	// maxRollingBytes bounds the depth of a filter whose planes' sums stay in registers together.
	maxRollingBytes = 28
	// maxUnrolledSums keeps a fully unrolled filter within the instruction cache.
	maxUnrolledSums = 2048
)

// fitsLocally leaves the driver a few bytes of its own.
func fitsLocally(s *clrt.Scope, bytes int) bool { return bytes+64 <= s.Device().LocalMemory }

// passesByValue reports whether the taps can be a kernel argument.
func (st stencil) passesByValue(s *clrt.Scope) bool {
	batched := slices.ContainsFunc(st.batch, func(a span) bool { return a.tapStride != 0 })
	return !batched && len(st.taps)*st.real.Size()+otherArgumentBytes <= min(s.Device().MaxArguments, maxArgumentBytes)
}

func (st stencil) holdsColumn() bool { return st.y.taps*st.real.Size() <= maxWindowBytes }

// inRegisters scales a count of float32 rows to the count that takes the same registers in the stencil's type.
func (st stencil) inRegisters(rows int) int { return rows * 4 / st.real.Size() }

// shrinkToFill halves a size, down to least, until the work makes enough warps to fill the device.
func shrinkToFill(s *clrt.Scope, size, least int, warps func(size int) int) int {
	for size >= 2*least && warps(size) < 32*s.Device().ComputeUnits {
		size /= 2
	}
	return size
}

// windowSteps chooses the rows in a step and in a band of window.h. One row of the result takes `warps` warps.
// A band reloads the rows that it shares with the one above, so long filters take long bands.
func windowSteps(s *clrt.Scope, st stencil, warps int) (rows, band int) {
	rows, steps := st.inRegisters(16), 16
	switch {
	case st.y.taps <= 12 && st.x.taps == 1:
		rows, steps = 8, 2
	case st.y.taps <= 12:
		rows, steps = 8, 4
	case st.y.taps <= 20:
		steps = 4
	}
	rows = s.Tunable("convolve.window.rows", rows, 8, 12, 16, 24)
	steps = s.Tunable("convolve.window.steps", steps, 1, 2, 4, 8, 16)
	steps = shrinkToFill(s, steps, 1, func(steps int) int { return warps * launch.CeilDiv(st.y.out, steps*rows) })
	return rows, partSize(st.y.out, steps*rows, rows)
}

// rowTile is the tile of kernels/convolve/row.h.
type rowTile struct{ columns, pitch, slack, run int }

// rowTileOf takes the most columns that a tile may have with its slack.
func rowTileOf(s *clrt.Scope, st stencil, widest int) rowTile {
	t := rowTile{run: 1}
	if st.x.taps > 40 {
		t.run = 3
	}
	t.run = s.Tunable("convolve.row.run", t.run, 1, 3)
	if slices.ContainsFunc(append([]span{st.y}, st.batch...), func(a span) bool { return a.outStride%4 != 0 }) {
		t.slack = 3
	}
	const sector, margins = 8, 4 + 3
	t.columns = partSize(st.width()+t.slack, max(widest-t.slack, sector*t.run), sector*t.run)
	t.pitch = launch.RoundUp(t.columns+st.halo()+margins, 4)
	return t
}

func (t rowTile) items(st stencil) int { return launch.RoundUp(t.columns+st.halo()+t.slack, warp) }

func separableOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	switch {
	case st.y.taps == 1:
		return alongOnGPU(s, st)
	case st.x.taps == 1:
		return downOnGPU(s, st)
	}
	items := maxItems
	if st.halo() <= 16 {
		items = 128
	}
	items = min(s.Tunable("convolve.separable.items", items, 128, 192, maxItems), s.Device().MaxWorkGroup)
	t := rowTileOf(s, st, items-st.halo())
	across := launch.CeilDiv(st.width()+t.slack, t.columns) * st.volumes()
	rows, band := windowSteps(s, st, across*t.items(st)/warp)
	bytes := rows * t.pitch * st.real.Size()
	return schedule{
		kernel:  "separable_gpu",
		defines: st.columnDefines(kernels.Defines{"TAPS_X": st.x.taps, "STEP": st.step, "RUN": t.run}),
		grid:    launch.Groups(across*launch.CeilDiv(st.y.out, band), t.items(st)),
		rows:    rows,
		args:    []any{clrt.LocalBytes(bytes), t.columns, t.pitch, t.slack, band},
	}, st.holdsColumn() && st.x.taps-1 <= maxFusedHalo && st.halo() <= items/2 && t.items(st) <= items && fitsLocally(s, bytes)
}

func downOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	across := st.width() * st.volumes()
	rows, band := windowSteps(s, st, launch.CeilDiv(across, warp))
	return schedule{
		kernel:  "down_gpu",
		defines: st.columnDefines(nil),
		grid:    launch.Items(s.Device(), across*launch.CeilDiv(st.y.out, band)),
		rows:    rows,
		args:    []any{band},
	}, st.holdsColumn()
}

func alongOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	rows, items := s.Tunable("convolve.along.rows", 8, 4, 16), min(s.Tunable("convolve.along.items", maxItems, 128), s.Device().MaxWorkGroup)
	t := rowTileOf(s, st, items-st.halo())
	if st.halo() > items/4 {
		t = rowTileOf(s, st, 3*items+3)
	}
	for rows > 1 && !fitsLocally(s, rows*t.pitch*st.real.Size()) {
		rows /= 2
	}
	folded := st.y == unitSpan
	tiles := launch.CeilDiv(st.width()+t.slack, t.columns) * launch.CeilDiv(st.y.out, rows)
	if folded {
		tiles = launch.CeilDiv(st.width()+t.slack, t.columns*rows)
	}
	bytes := rows * t.pitch * st.real.Size()
	return schedule{
		kernel:  "along_gpu",
		noTable: true,
		defines: kernels.Defines{"TAPS_X": st.x.taps, "STEP": st.step, "RUN": t.run, "FOLDED": folded},
		grid:    launch.Groups(tiles*st.volumes(), min(items, t.items(st))),
		rows:    rows,
		args:    []any{clrt.LocalBytes(bytes), t.columns, t.pitch, t.slack},
	}, fitsLocally(s, bytes)
}

// denseRows is the height of a dense tile. Tall ones save loads and short ones registers, so they
// suit filters that are bound by arithmetic and by memory.
func denseRows(st stencil, rolling bool) int {
	switch {
	case rolling && st.z.taps > 3:
		return 8
	case rolling || st.z.taps*st.y.taps*st.x.taps <= 128 && st.y.out > 32:
		return st.inRegisters(16)
	case st.z.taps == 1 && st.y.taps <= 17:
		return st.inRegisters(48)
	}
	return st.inRegisters(32)
}

func denseOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	widest := 128
	if st.y.taps > 32 {
		widest = 64
	}
	widest = s.Tunable("convolve.dense.tile", widest, 64, 128, maxItems)
	tile := max(partSize(st.width(), widest, warp), launch.RoundUp(st.halo(), warp))
	groups := func(rows, depth int) int {
		return launch.CeilDiv(st.width(), tile) * launch.CeilDiv(st.y.out, rows) * launch.CeilDiv(st.z.out, depth) * st.volumes()
	}
	pitch := func(rows int) int { return 4 * (launch.CeilDiv(rows+st.y.taps-1, 4) | 1) }
	fits := func(rows int) bool { return fitsLocally(s, (tile+st.halo())*pitch(rows)*st.real.Size()) }

	rolling := st.z.taps > 1 && st.z.taps*st.real.Size() <= maxRollingBytes
	rows, depth := denseRows(st, rolling), 1
	if rolling {
		depth = s.Tunable("convolve.dense.depth", 128, 32, 64, 256)
		depth = partSize(st.z.out, shrinkToFill(s, depth, 4, func(depth int) int { return groups(rows, depth) * tile / warp }), 1)
	} else {
		rows = shrinkToFill(s, rows, 8, func(rows int) int { return groups(rows, 1) * tile / warp })
	}
	for rows > 8 && !fits(rows) {
		rows -= 8
	}
	rows = s.Tunable("convolve.dense.rows", partSize(st.y.out, rows, 8), 4, 8, 12, 16, 24, 32, 48)
	unrolled := st.passesByValue(s) && (rolling || st.z.taps == 1) && len(st.taps)*rows <= maxUnrolledSums
	return schedule{
		kernel: "dense_gpu",
		defines: st.columnDefines(kernels.Defines{"TAPS_Z": st.z.taps, "TAPS_X": st.x.taps, "STEP": st.step,
			"TILE": tile, "PITCH": pitch(rows), "ROLLING": rolling, "UNROLL_X": unrolled}),
		grid: launch.Groups(groups(rows, depth), tile),
		rows: rows,
		args: []any{depth},
	}, st.holdsColumn() && tile <= min(maxItems, s.Device().MaxWorkGroup) && fits(rows)
}
