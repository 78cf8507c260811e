package fft

import (
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

const (
	lanes      = 16
	everyRadix = 1<<(maxRadix+1) - 1
)

// lanesLimit is the most points that a CPU takes on in one pass along an axis.
func (s *sequence) lanesLimit(a axis) int {
	// A long line alone is split so that its parts fill the lanes.
	limit := min(s.scope.Tunable("fft.pass_points", 4096, 256, 1024), a.elements()/lanes)
	if a.length > limit || a.inner > 1 {
		return min(limit, s.scope.Tunable("fft.column_points", 2048, 256, 1024, 4096))
	}
	return limit
}

func (s *sequence) inLanes(p pass) (launcher, error) {
	kernel, err := kernels.Kernel(s.scope.Queue, "fft/lanes.cl", "fft_lanes", kernels.Defines{"REAL": s.dtype.Real(), "RADIX_SET": everyRadix})
	if err != nil {
		return nil, err
	}
	workers := min(ceilDiv(p.lines(), lanes), s.scope.Device().ComputeUnits*s.scope.Tunable("fft.workers_per_core", 2, 1, 4))
	if need := workers * 2 * p.radices.points() * lanes; s.tiles == nil || s.tiles.Bytes() < need*s.dtype.Size() {
		if s.tiles, err = s.scope.NewArray(array.Layout{DType: s.dtype, Shape: []int{need}}); err != nil {
			return nil, err
		}
	}
	grid, tiles := clrt.Grid{Global: []int{workers}, Local: []int{1}}, s.tiles
	return func(args ...any) error { return s.scope.Launch(kernel, grid, append(args, tiles)...) }, nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
