package convolve

import (
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

const (
	lanes = 16
	// Room for a halo is rounded up to haloUnit columns, so that most filters share a program.
	haloUnit = 128
	// maxPanel keeps the rows under a filter in the L2 cache.
	maxPanel = 4096
)

// hasFewRegisters reports whether a vector takes two registers or more, as without AVX-512. Half as many sums then fit in them.
func hasFewRegisters(s *clrt.Scope) bool { return s.Device().VectorWidth < lanes }

func separableOnCPU(s *clrt.Scope, st stencil) (schedule, bool) {
	chains, strip := 8, 512
	if hasFewRegisters(s) {
		chains, strip = 4, 4096/st.real.Size() // with half the rows, a longer strip fits the L1 cache
	}
	sc, ok := stripSchedule(s, st, "separable", strip, func(rows int) int { return rows })
	sc.defines["LANE_INDEX"], sc.defines["CHAINS"] = st.laneIndex(), s.Tunable("convolve.separable.chains", chains, 4, 8)
	down, along := st.y.taps, st.x.taps
	if down == 1 {
		down, sc.noTable = 0, true
	} else if along == 1 {
		along = 0
	}
	sc.args = append(sc.args, down, along)
	return sc, ok
}

func denseOnCPU(s *clrt.Scope, st stencil) (schedule, bool) {
	return stripSchedule(s, st, "dense", 256, func(rows int) int { return 2*rows + st.y.taps - 1 })
}

// stripSchedule is what kernels/convolve/strip.h describes, for a kernel that keeps lines(rows) rows
// in local memory.
func stripSchedule(s *clrt.Scope, st stencil, kind string, strip int, lines func(rows int) int) (schedule, bool) {
	rows := 8
	if hasFewRegisters(s) {
		rows = 4
	} else if st.y.taps > 24 && st.y.out > 64 && st.real == array.Float32 {
		rows = 12
	}
	rows = s.Tunable("convolve."+kind+".rows", rows, 4, 8, 12)
	strip = s.Tunable("convolve."+kind+".strip", strip, 128, 256, 512, 1024)
	band := rows * s.Tunable("convolve."+kind+".blocks", 8, 2, 32)
	panel := partSize(st.width(), maxPanel, lanes)
	items := launch.CeilDiv(st.width(), panel) * launch.CeilDiv(st.y.out, band) * st.z.out * st.volumes()
	// An odd count of vectors spreads the rows over the cache's sets.
	pitch := strip + launch.RoundUp(st.halo()+1, haloUnit) + 5*lanes
	bytes := lines(rows) * pitch * st.real.Size()
	return schedule{
		kernel:  kind + "_cpu",
		defines: kernels.Defines{"STEP": st.step, "STRIP": strip, "PITCH": pitch},
		grid:    launch.Groups(items, 1),
		rows:    rows,
		args:    []any{clrt.LocalBytes(bytes), panel, band, streams(s, st, kind)},
	}, fitsLocally(s, bytes)
}

// streams is 1 for a result that is better written past the caches.
func streams(s *clrt.Scope, st stencil, kind string) int {
	if st.outputs()*st.real.Size() < launch.StreamingBytes {
		return 0
	}
	return s.Tunable("convolve."+kind+".streams", 1, 0)
}

// laneIndex is the type that shuffles a vector of sums.
func (st stencil) laneIndex() array.DType {
	if st.real == array.Float64 {
		return array.Uint64
	}
	return array.Uint32
}
