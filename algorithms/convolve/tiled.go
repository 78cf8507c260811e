package convolve

import (
	"maps"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/border"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// A schedule places a stencil on a device: a kernel, and how to launch it.
type schedule struct {
	kernel  string
	defines kernels.Defines
	grid    clrt.Grid
	// rows is the height of a tile, and args are the kernel's arguments after the row table. Host arrays among them are uploaded.
	rows int
	args []any
	// noTable says that the kernel reads no row table.
	noTable bool
}

// prepareTiled is the method tiledStep, but fuses the last two passes where it can.
func prepareTiled(s *clrt.Scope, p problem) (step, error) {
	passes := p.passes
	var last []stage
	if st, ok := fuse(passes); ok {
		if sc, ok := separableSchedule(s, st); ok {
			run, err := sc.step(s, st)
			if err != nil {
				return nil, err
			}
			passes, last = passes[:len(passes)-2], []stage{{run, p.sums()}}
		}
	}
	stages, err := method(tiledStep).stages(s, passes)
	if err != nil {
		return nil, err
	}
	return p.chain(s, p.data(), append(stages, last...)...)
}

// fuse makes one separable stencil of the last two passes, if they run down columns and along rows.
func fuse(passes []geometry) (stencil, bool) {
	if len(passes) < 2 {
		return stencil{}, false
	}
	down, along := passes[len(passes)-2], passes[len(passes)-1]
	isConvolved := func(a axis) bool { return a.convolved }
	y, x := slices.IndexFunc(down.axes, isConvolved), slices.IndexFunc(along.axes, isConvolved)
	if y > x || down.cval != along.cval || down.filter.DType.IsComplex() || along.filter.DType.IsComplex() {
		return stencil{}, false
	}
	both := down
	both.axes = slices.Clone(down.axes)
	both.axes[x] = along.axes[x]
	st := layOut(both)
	st.separable, st.taps = true, slices.Concat(along.filter.Float64s(), down.filter.Float64s())
	slices.Reverse(st.taps)
	return st, st.y.taps > 1 && st.x.taps > 1
}

func tiledStep(s *clrt.Scope, st stencil) (step, error) {
	choose := denseSchedule
	if st.y.taps == 1 || st.x.taps == 1 && st.z.taps == 1 {
		choose = separableSchedule
	}
	sc, ok := choose(s, st)
	if !ok {
		sc = columnsSchedule(s, st)
	}
	return sc.step(s, st)
}

// separableSchedule takes a separable stencil, or one with a single filtered axis. Like
// denseSchedule, it reports false where a tile does not suit the filter.
func separableSchedule(s *clrt.Scope, st stencil) (schedule, bool) {
	if sc, ok := narrowSchedule(s, st); ok {
		return sc, true
	}
	if s.Device().GPU {
		return separableOnGPU(s, st)
	}
	return separableOnCPU(s, st)
}

func denseSchedule(s *clrt.Scope, st stencil) (schedule, bool) {
	if sc, ok := narrowSchedule(s, st); ok {
		return sc, true
	}
	if s.Device().GPU {
		return denseOnGPU(s, st)
	}
	return denseOnCPU(s, st)
}

// columnsSchedule takes any stencil that is not separable.
func columnsSchedule(s *clrt.Scope, st stencil) schedule {
	items := func(rows int) int {
		return st.width() * launch.CeilDiv(st.y.out, rows) * st.z.out * st.volumes()
	}
	rows := shrinkToFill(s, st.inRegisters(32), 4, func(rows int) int { return items(rows) / warp })
	rows = s.Tunable("convolve.columns.rows", min(rows, launch.RoundUp(st.y.out, 4)), 8, 16, 32)
	return schedule{kernel: "columns", defines: st.columnDefines(nil), grid: launch.Items(s.Device(), items(rows)), rows: rows}
}

func (sc schedule) step(s *clrt.Scope, st stencil) (step, error) {
	sc.defines["ROWS"], sc.defines["SOURCE"] = sc.rows, st.source
	if s.Device().GPU && st.passesByValue(s) {
		sc.defines["TAPS_BY_VALUE"] = len(st.taps)
	}
	args := append([]any{(*clrt.Array)(nil)}, sc.args...)
	if !sc.noTable {
		args[0] = st.rowTable(sc.rows)
	}
	for i, arg := range args {
		if table, ok := arg.(*array.Array); ok {
			var err error
			if args[i], err = s.Upload(table); err != nil {
				return nil, err
			}
		}
	}
	k, err := st.build(s, sc.kernel, sc.defines)
	return func(in, out *clrt.Array) error { return k.launch(sc.grid, in, out, args...) }, err
}

// columnDefines adds what kernels/convolve/column.h needs to a kernel's own defines.
func (st stencil) columnDefines(own kernels.Defines) kernels.Defines {
	defines := kernels.Defines{"TAPS_Y": st.y.taps, "CONSTANT": st.mode == Constant}
	maps.Copy(defines, own)
	return defines
}

// rowTable is the table that kernels/convolve/column.h describes, for tiles of the given height.
func (st stencil) rowTable(rows int) *array.Array {
	const readAhead = 32 // the CHUNK of columns.cl
	offsets := make([]int64, launch.RoundUp(st.y.out, rows)+launch.RoundUp(st.y.taps, 4)+readAhead)
	for position := range st.y.out + st.y.taps - 1 {
		offsets[position] = border.Outside
		if row := st.mode.Index(position+st.y.first, st.y.in); row != border.Outside {
			offsets[position] = int64(row * st.y.inStride)
		}
	}
	return array.Of(offsets).Convert(st.index)
}

// halo counts the columns that a tile reads beyond those it makes.
func (st stencil) halo() int { return (st.x.taps - 1) * st.step }

// partSize splits total into the fewest equal parts of at most limit, and gives their size,
// rounded up to a multiple of unit.
func partSize(total, limit, unit int) int {
	return launch.RoundUp(launch.CeilDiv(total, launch.CeilDiv(total, limit/unit*unit)), unit)
}
