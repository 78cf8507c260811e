package fft

import (
	"fmt"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// packed views rows of an even number of real samples as complex rows of half the length.
func (a axis) packed() (half axis, possible bool) {
	return axis{a.outer, a.length / 2, 1}, a.inner == 1 && a.length%2 == 0
}

func (s *sequence) toHalfSpectrum(a axis, from entry, to exit) {
	half, possible := a.packed()
	if !possible || !from.real || from.length%2 != 0 {
		s.transform(a, from, to)
		return
	}
	from, to.scale = entry{length: from.length / 2}, to.scale/2
	if to.roots = s.halfRoots(half.length); s.takesOnePass(half) {
		s.transform(half, from, to)
		return
	}
	s.transform(half, from, plainExit(half.length))
	s.addElementwise("fft_unpack", a.outer*to.length, to.roots, half.length, launch.Real(s.dtype, to.scale))
}

// pitchBetween is the room for each row of a half spectrum until the last pass down its columns, or 0 for no
// more than it needs. A GPU is slow to write rows that begin within a sector; that pass writes the rows as one run.
func (s *sequence) pitchBetween(rows axis, from entry, columns axis) int {
	half, possible := rows.packed()
	if !s.scope.Device().GPU || !possible || !from.real || from.length%2 != 0 || !s.takesOnePass(half) ||
		factorize(columns.length) == nil || s.takesOnePass(columns) {
		return 0
	}
	return s.alignedPitch(columns.inner)
}

// alignedPitch adds unused columns to rows, which align the passes down the columns.
func (s *sequence) alignedPitch(columns int) int {
	if columns <= 128 {
		return launch.RoundUp(columns, 4)
	}
	return launch.RoundUp(columns, s.scope.Tunable("fft.half_pitch", 16, 4))
}

func (s *sequence) fromHalfSpectrum(a axis, stored int, to exit) {
	if !s.fits(a.outer * max(stored, a.length) * a.inner) {
		return
	}
	if half, possible := a.packed(); possible {
		from := entry{length: stored, roots: s.halfRoots(half.length)}
		if !s.takesOnePass(half) {
			s.addElementwise("fft_pack", half.elements(), from.roots, half.length, stored)
			from = entry{length: half.length, conjugate: true}
		}
		to.length = half.length
		s.transform(half, from, to)
		return
	}
	s.addElementwise("fft_mirror", a.elements(), a.length, a.inner, stored)
	s.transform(a, entry{length: a.length, conjugate: true}, to)
	if s.err != nil {
		return
	}
	var realParts *cast.Plan
	realParts, s.err = cast.NewPlan(s.scope.Queue, s.dtype, s.dtype.Real())
	s.steps = append(s.steps, step{run: func(source, target *clrt.Array) error {
		return realParts.Run(source.View(array.Layout{DType: s.dtype, Shape: target.Shape}), target)
	}})
}

func (s *sequence) halfRoots(half int) *clrt.Array {
	return s.constants(fmt.Sprint("half roots", half), func() []complex128 {
		roots := make([]complex128, half+1)
		for k := range roots {
			roots[k] = root(k, 2*half)
		}
		return roots
	})
}

func (s *sequence) addElementwise(name string, elements int, args ...any) {
	if !s.fits(elements) {
		return
	}
	var kernel *clrt.Kernel
	kernel, s.err = kernels.Kernel(s.scope.Queue, "fft/half.cl", name, kernels.Defines{"REAL": s.dtype.Real()})
	grid := launch.Items(s.scope.Device(), elements)
	s.steps = append(s.steps, step{elements: elements, run: func(source, target *clrt.Array) error {
		return s.scope.Launch(kernel, grid, append([]any{source, target, elements}, args...)...)
	}})
}
