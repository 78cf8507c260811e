package fft

import (
	"slices"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

const (
	// maxPassPoints keeps a pass within the five stages that the kernel has.
	maxPassPoints = 8192
	bankBytes     = 128 // that local memory serves at once
	sectorBytes   = 32  // the least that global memory moves
)

// tradePoints is what a work-group can trade through local memory at once, with room for padding.
func (s *sequence) tradePoints() int {
	return min(maxPassPoints, s.scope.Device().LocalMemory*2/3/s.dtype.Real().Size())
}

// fewestColumns is how many neighbouring lines must share a group, to fill whole memory transactions.
func (s *sequence) fewestColumns() int {
	return s.scope.Tunable("fft.column_bytes", sectorBytes, 16, 64) / s.dtype.Size()
}

// groupLimit is the most points that a GPU takes on in one pass along an axis. Only to take a whole
// column does it pay to hold narrow lines, and more of them than can trade at once.
func (s *sequence) groupLimit(a axis) int {
	whole := s.tradePoints()
	if a.inner > 1 {
		shifts := 1
		if a.inner%s.fewestColumns() == 0 { // otherwise a narrow group writes parts of sectors, which is slow
			shifts = s.scope.Tunable("fft.shifts", 2, 1)
		}
		whole = min(whole, whole*shifts/s.fewestColumns())
	}
	if a.length <= whole {
		return a.length
	}
	return s.tradePoints() / s.scope.Tunable("fft.split_columns", 8, 16, 32)
}

// group is the shape of a work-group, in the terms of kernels/fft/group.cl.
type group struct {
	stages                  radices
	readAcross, writeAcross bool
	lines, threads, shifts  int
}

func (s *sequence) groupFor(p pass) group {
	g := group{stages: p.radices, readAcross: p.inner > 1 || p.rest() > 1, writeAcross: p.inner > 1 || p.done > 1 && p.turn == nil}
	points, room, largest := p.radices.points(), s.tradePoints(), s.scope.Device().MaxWorkGroup
	g.threads = ceilDiv(points, slices.Max(p.radices)*s.scope.Tunable("fft.butterflies", 1, 2))
	if sector := sectorBytes / s.dtype.Size(); len(p.radices) == 1 && !g.writeAcross && points > sector {
		// Stages of radix 1 compute nothing, and let several work-items move a short row.
		g.stages, g.threads = radices{1, points, 1}, sector
	}
	wanted := ceilDiv(s.scope.Tunable("fft.group", 128, 64, 256), g.threads)
	if g.readAcross && p.turn != nil {
		// Two transforms need more registers, so smaller groups overlap better.
		wanted = max(wanted, s.scope.Tunable("fft.turning_columns", 8, 4, 16))
	} else if g.readAcross {
		wanted = max(wanted, s.scope.Tunable("fft.columns", 16, 8, 32))
	}
	if g.writeAcross {
		room = max(room, s.fewestColumns()*points)
	}
	g.lines = 1
	for g.lines < wanted && 2*g.lines <= largest && 2*g.lines*points <= room {
		g.lines *= 2
	}
	g.threads, g.shifts = min(g.threads, largest/g.lines), ceilDiv(g.lines*points, s.tradePoints())
	return g
}

// lineCells is the local memory of a line, with the gaps that the kernel's trade leaves in either
// order of stages. Lines that trade together begin evenly spread over the banks.
func (g group) lineCells(cellBytes int) int {
	points := g.stages.points()
	cells := points
	for _, stages := range []radices{g.stages, g.stages.reversed()} {
		for i, radix := range stages[:len(stages)-1] {
			if radix%2 == 0 && stages[:i].points() < 16 {
				cells = max(cells, points+points/radix)
			}
		}
	}
	apart := g.threads
	if g.readAcross {
		apart = ceilDiv(bankBytes/cellBytes, g.lines/g.shifts)
	}
	banks := bankBytes / cellBytes
	return cells + (apart-cells%banks+banks)%banks
}

func (s *sequence) inGroups(p pass) (launcher, error) {
	g, points := s.groupFor(p), p.radices.points()
	held, radixSet := 0, 0
	for _, radix := range g.stages {
		held, radixSet = max(held, ceilDiv(points/radix, g.threads)*radix), radixSet|1<<radix
	}
	cells := g.lineCells(s.dtype.Size())
	byParts := s.scope.Tunable("fft.by_parts", 0, 1) == 1 || g.lines/g.shifts*cells*s.dtype.Size() > s.scope.Device().LocalMemory
	if byParts {
		cells = g.lineCells(s.dtype.Real().Size())
	}
	kernel, err := kernels.Kernel(s.scope.Queue, "fft/group.cl", "fft_group", kernels.Defines{
		"REAL": s.dtype.Real(), "RADIX_SET": radixSet, "POINTS": points, "STAGES": len(g.stages),
		"RADICES": g.stages.packed(), "REVERSED": g.stages.reversed().packed(),
		"LINES": g.lines, "THREADS": g.threads, "HELD": held, "LINE_CELLS": cells, "BY_PARTS": byParts, "SHIFTS": g.shifts,
		"READ_ACROSS": g.readAcross, "WRITE_ACROSS": g.writeAcross,
		"FIRST": p.done == 1, "WHOLE": p.rest() == 1, "CONTIGUOUS": p.inner == 1, "TURNS": p.turn != nil,
		"PADS": p.from.length < p.length, "REAL_SOURCE": p.from.real, "CHIRP_SOURCE": p.from.chirp != nil,
		"CUTS": p.to.length < p.length, "CHIRP_TARGET": p.to.chirp != nil, "PACKS": p.from.roots != nil, "UNPACKS": p.to.roots != nil,
	})
	size := g.lines * g.threads
	grid := clrt.Grid{Global: []int{ceilDiv(p.lines(), g.lines) * size}, Local: []int{size}}
	return func(args ...any) error { return s.scope.Launch(kernel, grid, args...) }, err
}
