package fft

import (
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

const (
	lanes = 16
	// maxPassPoints keeps a pass within the five stages that the GPU kernel has.
	maxPassPoints = 8192
	everyRadix    = 1<<(maxRadix+1) - 1
)

// passLimit is the most points that one pass along an axis takes on.
func (s *sequence) passLimit(a axis) int {
	if !s.scope.Device().GPU {
		// A long line alone is split so that its parts fill the lanes.
		limit := min(s.scope.Tunable("fft.pass_points", 4096, 256, 1024), a.elements()/lanes)
		if a.length > limit || a.inner > 1 {
			return min(limit, s.scope.Tunable("fft.column_points", 2048, 256, 1024, 4096))
		}
		return limit
	}
	if a.inner == 1 && a.length <= s.groupPoints() {
		return a.length
	}
	// Neighbouring lines must share a group, to fill whole memory transactions.
	return s.groupPoints() / s.scope.Tunable("fft.fewest_columns", 8, 2, 4, 16, 32)
}

// groupPoints is what a work-group can trade through local memory, with room for padding.
func (s *sequence) groupPoints() int {
	return min(maxPassPoints, s.scope.Device().LocalMemory*2/3/s.dtype.Real().Size())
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

func (s *sequence) inGroups(p pass) (launcher, error) {
	points := p.radices.points()
	readAcross := p.inner > 1 || p.rest() > 1
	writeAcross := p.inner > 1 || p.done > 1 && p.turn == nil
	lines, threads := s.groupShape(p.radices, readAcross)
	cells := lineCells(p.radices)
	if p.turn != nil {
		cells = max(cells, lineCells(p.radices.reversed()))
	}
	held, radixSet := 0, 0
	for _, radix := range p.radices {
		held, radixSet = max(held, ceilDiv(points/radix, threads)*radix), radixSet|1<<radix
	}
	byParts := s.scope.Tunable("fft.by_parts", 0, 1) == 1 || lines*cells*s.dtype.Size() > s.scope.Device().LocalMemory
	kernel, err := kernels.Kernel(s.scope.Queue, "fft/group.cl", "fft_group", kernels.Defines{
		"REAL": s.dtype.Real(), "RADIX_SET": radixSet, "POINTS": points, "STAGES": len(p.radices),
		"RADICES": p.radices.packed(), "REVERSED": p.radices.reversed().packed(),
		"LINES": lines, "THREADS": threads, "HELD": held, "LINE_CELLS": cells, "BY_PARTS": byParts,
		"READ_ACROSS": readAcross, "WRITE_ACROSS": writeAcross,
		"FIRST": p.done == 1, "WHOLE": p.rest() == 1, "CONTIGUOUS": p.inner == 1, "TURNS": p.turn != nil,
		"PADS": p.from.length < p.length, "REAL_SOURCE": p.from.real, "CHIRP_SOURCE": p.from.chirp != nil,
		"CUTS": p.to.length < p.length, "CHIRP_TARGET": p.to.chirp != nil,
	})
	grid := clrt.Grid{Global: []int{ceilDiv(p.lines(), lines) * lines * threads}, Local: []int{lines * threads}}
	return func(args ...any) error { return s.scope.Launch(kernel, grid, args...) }, err
}

// groupShape chooses the lines of a work-group, and the work-items of a line.
func (s *sequence) groupShape(stages radices, across bool) (lines, threads int) {
	points, largest := stages.points(), s.scope.Device().MaxWorkGroup
	threads = ceilDiv(points, slices.Max(stages)*s.scope.Tunable("fft.butterflies", 1, 2))
	wanted := ceilDiv(s.scope.Tunable("fft.group", 128, 64, 256), threads)
	if across {
		wanted = max(wanted, s.scope.Tunable("fft.columns", 16, 8, 32))
	}
	lines = 1
	for lines < wanted && 2*lines <= largest && 2*lines*points <= s.groupPoints() {
		lines *= 2
	}
	return lines, min(threads, largest/lines)
}

// lineCells is the local memory of a line with the gaps that the kernel's trade leaves. It is odd,
// so that neighbouring lines begin in different banks.
func lineCells(stages radices) int {
	points, span := stages.points(), 1
	cells := points
	for _, radix := range stages[:len(stages)-1] {
		if radix%2 == 0 && span < 16 {
			cells = max(cells, points+points/radix)
		}
		span *= radix
	}
	return cells | 1
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
