package fft

import (
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

const (
	// maxPassPoints keeps a pass within the five stages that the kernel has.
	maxPassPoints  = 8192
	bankBytes      = 128 // that local memory serves at once
	cacheLineBytes = 128
	sectorBytes    = 32 // the least that global memory moves
)

// exchangePoints is the number of points that a work-group can exchange through local memory at once,
// with room for padding.
func (s *sequence) exchangePoints() int {
	return min(maxPassPoints, s.scope.Device().LocalMemory*2/3/s.dtype.Real().Size())
}

// fewestColumns is how many neighbouring lines must share a group, to fill whole memory transactions.
func (s *sequence) fewestColumns() int {
	return s.scope.Tunable("fft.column_bytes", sectorBytes, 16, 64) / s.dtype.Size()
}

// mostLanes is 2 if neighbouring lines may go in pairs.
func (s *sequence) mostLanes() int { return s.scope.Tunable("fft.exchange_batches", 2, 1) }

// canPair reports whether a pass of several stages treats each two neighbouring lines alike.
func (p pass) canPair() bool {
	if p.fused != nil || len(p.radices) == 1 {
		return false
	}
	if p.inner > 1 {
		return p.inner%2 == 0
	}
	whole := p.from.length == p.length && p.to.length == p.length && p.from.chirp == nil && p.to.chirp == nil
	return whole && p.rest()%2 == 0 && (p.done == 1 || p.done%2 == 0)
}

// groupLimit is the most points that a GPU takes on in one pass along an axis. Groups of few
// columns, which go in pairs, pay only where they let one pass take a whole column.
func (s *sequence) groupLimit(a axis) int {
	whole := s.exchangePoints()
	if a.inner > 1 {
		lanes := 1
		if a.inner%s.fewestColumns() == 0 { // otherwise a narrow group writes parts of sectors, which is slow
			lanes = s.mostLanes()
		}
		whole = min(whole, whole*lanes/s.fewestColumns())
	}
	if a.length <= whole {
		return a.length
	}
	return s.exchangePoints() / s.scope.Tunable("fft.split_columns", 8, 16, 32)
}

// group is the shape of a work-group, in the terms of kernels/fft/group.cl.
type group struct {
	stages                  radices
	readAcross, writeAcross bool
	lines, threads, lanes   int
}

func (s *sequence) groupFor(p pass) group {
	g := group{stages: p.radices, readAcross: p.inner > 1 || p.rest() > 1, writeAcross: p.inner > 1 || p.done > 1 && p.fused == nil}
	points, room, largest := p.radices.points(), s.exchangePoints(), s.scope.Device().MaxWorkGroup
	g.threads = launch.CeilDiv(points, slices.Max(p.radices)*s.scope.Tunable("fft.butterflies", 1, 2))
	if sector := sectorBytes / s.dtype.Size(); len(p.radices) == 1 && !g.writeAcross && points > sector {
		// Stages of radix 1 compute nothing, and let several work-items move a short row.
		g.stages, g.threads = radices{1, points, 1}, sector
	}
	wanted := launch.CeilDiv(s.scope.Tunable("fft.group", 128, 64, 256), g.threads)
	if g.readAcross && p.fused != nil {
		// Two transforms need more registers, so smaller groups overlap better.
		wanted = max(wanted, s.scope.Tunable("fft.fused_columns", 8, 4, 16))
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
	g.lanes = launch.CeilDiv(g.lines*points, s.exchangePoints())
	if s.dtype == array.Complex64 && g.lines > 1 && p.canPair() && (p.rest() > 1 || g.lines <= s.fewestColumns()) {
		g.lanes = s.mostLanes()
	}
	g.lines /= g.lanes
	g.threads = min(g.threads, largest/g.lines)
	return g
}

// lineCells is the local memory of a line, with the gaps that the kernel's exchange leaves in either
// order of stages. Lines that exchange together begin evenly spread over the banks.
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
		apart = launch.CeilDiv(bankBytes/cellBytes, g.lines)
	}
	banks := bankBytes / cellBytes
	return cells + (apart-cells%banks+banks)%banks
}

// groupsAhead is how far ahead a group prefetches, or 0. That pays for whole rows, and for groups that
// are narrower than a cache line.
func (s *sequence) groupsAhead(p pass, g group) int {
	width := g.lines * g.lanes * s.dtype.Size()
	if p.fused != nil || p.from.real || p.from.length < p.length || g.readAcross && width >= cacheLineBytes {
		return 0
	}
	return s.scope.Tunable("fft.prefetch_kib", 4096, 0, 2048) << 10 / (width * p.radices.points())
}

func (s *sequence) inGroups(p pass) (launcher, error) {
	g, points := s.groupFor(p), p.radices.points()
	held, radixSet := 0, 0
	for _, radix := range g.stages {
		held, radixSet = max(held, launch.CeilDiv(points/radix, g.threads)*radix), radixSet|1<<radix
	}
	cells := g.lineCells(s.dtype.Size())
	byParts := s.scope.Tunable("fft.by_parts", 0, 1) == 1 || g.lines*cells*s.dtype.Size() > s.scope.Device().LocalMemory
	if byParts {
		cells = g.lineCells(s.dtype.Real().Size())
	}
	ahead := s.groupsAhead(p, g)
	kernel, err := kernels.Kernel(s.scope.Queue, "fft/group.cl", "fft_group", kernels.Defines{
		"REAL": s.dtype.Real(), "RADIX_SET": radixSet, "POINTS": points, "STAGES": len(g.stages),
		"RADICES": g.stages.packed(), "REVERSED": g.stages.reversed().packed(),
		"LINES": g.lines, "THREADS": g.threads, "HELD": held, "LINE_CELLS": cells, "BY_PARTS": byParts, "LANES": g.lanes,
		"READ_ACROSS": g.readAcross, "WRITE_ACROSS": g.writeAcross, "PREFETCHES": ahead > 0,
		"FIRST": p.done == 1, "WHOLE": p.rest() == 1, "CONTIGUOUS": p.inner == 1, "FUSED": p.fused != nil,
		"PADS": p.from.length < p.length, "REAL_SOURCE": p.from.real, "CHIRP_SOURCE": p.from.chirp != nil,
		"CUTS": p.to.length < p.length, "CHIRP_TARGET": p.to.chirp != nil, "PACKS": p.from.roots != nil, "UNPACKS": p.to.roots != nil,
	})
	grid := launch.Groups(launch.CeilDiv(p.lines(), g.lines*g.lanes), g.lines*g.threads)
	return func(args ...any) error { return s.scope.Launch(kernel, grid, append(args, ahead)...) }, err
}
