package convolve

import (
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

const (
	lanes = 16
	// maxPanel keeps the rows under a filter in the second cache.
	maxPanel = 4096
	// A result beyond this would not stay in the caches anyway.
	minStreamedBytes = 16 << 20
)

func separableOnCPU(s *clrt.Scope, st stencil) (schedule, bool) {
	sc, pitch := stripSchedule(s, st, "separable")
	if sc.defines["TAPS_Y"] = st.y.taps; st.y.taps == 1 {
		sc.defines["TAPS_Y"] = 0
	}
	sc.defines["FILTERS_X"] = st.x.taps > 1 || st.y.taps == 1
	return sc, sc.rows*pitch*st.real.Size() <= s.Device().LocalMemory
}

// maxUnrolledTaps bounds the code of the dense kernel, which unrolls a column of taps.
const maxUnrolledTaps = 256

func denseOnCPU(s *clrt.Scope, st stencil) (schedule, bool) {
	sc, pitch := stripSchedule(s, st, "dense")
	sc.defines["TAPS_Y"] = st.y.taps
	return sc, st.y.taps <= maxUnrolledTaps && (2*sc.rows+st.y.taps)*pitch*st.real.Size() <= s.Device().LocalMemory
}

// stripSchedule is what kernels/convolve/strip.h describes, with the length of a local row.
func stripSchedule(s *clrt.Scope, st stencil, kind string) (sc schedule, pitch int) {
	rows := s.Tunable("convolve."+kind+".rows", 8, 4, 12)
	strip := s.Tunable("convolve."+kind+".strip", 256, 128, 512, 1024)
	band := rows * s.Tunable("convolve."+kind+".blocks", 8, 2, 32)
	streams := 0
	if st.outputs()*st.real.Size() >= minStreamedBytes {
		streams = s.Tunable("convolve."+kind+".streams", 1, 0)
	}
	panel := evenShare(st.width(), maxPanel, lanes)
	items := ceilDiv(st.width(), panel) * ceilDiv(st.y.out, band) * st.z.out * st.volumes()
	return schedule{
		kernel:  kind + "_cpu",
		defines: kernels.Defines{"TAPS_X": st.x.taps, "STEP": st.step, "STRIP": strip},
		grid:    groupGrid(items, 1),
		rows:    rows,
		args:    []any{panel, band, streams},
	}, strip + st.halo() + 2*lanes
}
