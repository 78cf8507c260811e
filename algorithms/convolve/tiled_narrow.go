package convolve

import (
	"fmt"
	"strings"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/border"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// maxNarrowTaps bounds the code of a filter that is unrolled along each axis.
const maxNarrowTaps = 64

// narrowSchedule takes a filter of one or two axes along many rows that would leave most of a wide tile empty.
func narrowSchedule(s *clrt.Scope, st stencil) (schedule, bool) {
	if st.z.taps > 1 || max(st.x.taps, st.y.taps) > maxNarrowTaps {
		return schedule{}, false
	}
	if s.Device().GPU {
		return narrowOnGPU(s, st)
	}
	return narrowOnCPU(s, st)
}

func narrowOnGPU(s *clrt.Scope, st stencil) (schedule, bool) {
	items := max(st.x.in*st.step, st.width())
	if st.x.taps == 1 || !st.holdsColumn() || launch.TilesInGroup(s, st.volumes()*launch.CeilDiv(st.y.out, warp), items) == 1 {
		return schedule{}, false
	}
	// A tile reloads the rows that it shares with the one above, so long filters take tall tiles.
	rows := 16
	if st.y.taps > 8 {
		rows = 32
	}
	rows = s.Tunable("convolve.narrow.rows", partSize(st.y.out, st.inRegisters(rows), 4), 8, 16, 32)
	tiles := launch.CeilDiv(st.y.out, rows) * st.volumes()
	pack, stored := launch.TilesInGroup(s, tiles, items), rows
	if !st.separable {
		stored += st.y.taps - 1
	}
	bytes := pack * items * 4 * (launch.CeilDiv(stored, 4) | 1) * st.real.Size()
	return schedule{
		kernel: "narrow_gpu",
		defines: st.columnDefines(kernels.Defines{"TAPS_X": st.x.taps, "STEP": st.step, "SEPARABLE": st.separable, "PACK": pack,
			"UNROLL_X": len(st.taps)*rows <= maxUnrolledSums}),
		grid:    launch.Packed(tiles, items, pack),
		rows:    rows,
		noTable: st.y.taps == 1,
		args:    []any{clrt.LocalBytes(bytes), array.Of(st.sourceColumns()).Convert(array.Int32)},
	}, fitsLocally(s, bytes)
}

// sourceColumns gives the column of the data that stands at each position of a row with its borders, or -1 for the constant.
func (st stencil) sourceColumns() []int64 {
	columns := make([]int64, st.width()+st.halo())
	for position := range columns {
		columns[position] = border.Outside
		if x := st.mode.Index(position/st.step+st.x.first, st.x.in); x != border.Outside {
			columns[position] = int64(x*st.step + position%st.step)
		}
	}
	return columns
}

// narrowOnCPU takes contiguous rows that each fit in a vector.
func narrowOnCPU(s *clrt.Scope, st stencil) (schedule, bool) {
	in, out := st.x.in*st.step, st.width()
	if !launch.IsNarrow(st.outputs()/out, max(in, out)) || st.y.inStride != in || st.y.outStride != out {
		return schedule{}, false
	}
	band := partSize(st.y.out, s.Tunable("convolve.narrow.band", 128, 64, 256), 1)
	const overhang = 5 * lanes
	bytes := (band*out + (band+st.y.taps-1)*in + overhang) * st.real.Size()
	together := lanes / max(in, out)
	return schedule{
		kernel: "narrow_cpu",
		defines: kernels.Defines{"IN_WIDTH": in, "OUT_WIDTH": out, "VECTOR_ROWS": together, "COLUMNS": st.shuffles(together), "PITCH": 0,
			"TAPS_X": st.x.taps, "TAPS_Y": st.y.taps, "STEP": st.step, "SEPARABLE": st.separable, "LANE_INDEX": st.laneIndex()},
		grid:    launch.Groups(launch.CeilDiv(st.y.out, band)*st.volumes(), 1),
		noTable: true,
		args:    []any{clrt.LocalBytes(bytes), lanes, band, streams(s, st, "narrow")},
	}, fitsLocally(s, bytes)
}

// shuffles is the table COLUMNS of kernels/convolve/narrow_cpu.cl, for vectors of the given rows.
func (st stencil) shuffles(rows int) string {
	var table strings.Builder
	sources := st.sourceColumns()
	for tap := range st.x.taps {
		table.WriteString("{")
		for lane := range lanes {
			row, column, from := lane/st.width(), lane%st.width(), lane
			if source := int(sources[column+tap*st.step]); source == border.Outside {
				from = lanes + lane
			} else if row < rows {
				from = row*st.x.in*st.step + source
			}
			fmt.Fprint(&table, from, ",")
		}
		table.WriteString("},")
	}
	return "{" + table.String() + "}"
}
