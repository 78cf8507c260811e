package convolve

import (
	"slices"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

const warp = 32

func groupGrid(groups, items int) clrt.Grid {
	return clrt.Grid{Global: []int{groups * items}, Local: []int{items}}
}

func separableOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	device := s.Device()
	if st.x.taps == 1 && st.y.taps > 1 {
		return schedule{}, false
	}
	rows := 16
	if st.y.taps > 16 {
		rows = 32
	}
	rows = s.Tunable("convolve.separable.rows", rows, 8, 16, 24, 32)
	items := min(s.Tunable("convolve.separable.items", 256, 128, 192, 288, 384, 512), device.MaxWorkGroup)
	unit := s.Tunable("convolve.separable.unit", 8, 32)
	slack := 0
	if slices.ContainsFunc(append([]span{st.y}, st.batch...), func(a span) bool { return a.outStride%4 != 0 }) {
		slack = 3
	}
	widest := items - st.halo() - slack
	if widest < max(items/2, unit) {
		if st.separable {
			return schedule{}, false // two passes cost less than such a halo
		}
		widest, rows = 4*max(items, unit), 4
	}
	tile := evenShare(st.width()+slack, widest, unit)
	items = min(items, roundUp(tile+st.halo()+slack, warp))
	const margins = 4 + 3 // for the shift of a row, to either side
	pitch := roundUp(tile+st.halo()+margins, 4)
	for rows > 4 && rows*pitch*st.real.Size() > device.LocalMemory {
		rows = roundUp(rows/2, 4)
	}
	folded := st.y == unitSpan
	tiles := ceilDiv(st.width()+slack, tile) * ceilDiv(st.y.out, rows)
	if folded {
		tiles = ceilDiv(st.width()+slack, tile*rows)
	}
	bytes := rows * pitch * st.real.Size()
	return schedule{
		kernel:  "separable_gpu",
		defines: kernels.Defines{"TAPS_Y": st.verticalTaps(), "TAPS_X": st.x.taps, "STEP": st.step, "FOLDED": folded},
		grid:    groupGrid(tiles*st.volumes(), items),
		rows:    rows,
		args:    []any{clrt.LocalBytes(bytes), tile, pitch, slack},
	}, bytes <= device.LocalMemory
}

// The dense kernel holds a whole column of taps in registers, and with ROLLING a set of sums for
// each plane of them.
const (
	maxColumnTaps  = 32
	maxRollingTaps = 9
)

func denseOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	device := s.Device()
	rolling := st.z.taps > 1 && st.z.taps <= maxRollingTaps
	rows, depth := 16, 1
	if rolling {
		rows, depth = 8, evenShare(st.z.out, s.Tunable("convolve.dense.depth", 64, 16, 32, 128), 1)
	}
	rows = s.Tunable("convolve.dense.rows", rows, 4, 8, 12, 16, 24, 32)
	tile := evenShare(st.width(), s.Tunable("convolve.dense.tile", 128, 64, 256, 512), warp)
	unrolled := 0
	if st.x.taps*st.y.taps*st.z.taps <= 128 {
		unrolled = 1
	}
	unrolled = s.Tunable("convolve.dense.unrolled", unrolled, 0, 1)
	pitch := 4 * (ceilDiv(rows+st.y.taps-1, 4) | 1)
	items := roundUp(tile+st.halo(), warp)
	bytes := items * pitch * st.real.Size()
	tiles := ceilDiv(st.width(), tile) * ceilDiv(st.y.out, rows) * ceilDiv(st.z.out, depth)
	return schedule{
		kernel: "dense_gpu",
		defines: kernels.Defines{"TAPS_Z": st.z.taps, "TAPS_Y": st.y.taps, "TAPS_X": st.x.taps, "STEP": st.step,
			"PITCH": pitch, "ROLLING": rolling, "UNROLLED": unrolled},
		grid: groupGrid(tiles*st.volumes(), items),
		rows: rows,
		args: []any{clrt.LocalBytes(bytes), tile, depth},
	}, st.y.taps <= maxColumnTaps && st.halo() <= 4*warp && items <= device.MaxWorkGroup && bytes <= device.LocalMemory
}
