// Package flood finds the maxima of an image and its watershed. Both spread values from pixel to pixel
// until nothing changes, and both have one answer whatever the order of work.
package flood

import (
	"cmp"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/space"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/compute/primitives"
	"github.com/clexp/clexp/kernels"
)

// Algorithms declares maxima and watershed.
func Algorithms() []*algorithms.Algorithm { return []*algorithms.Algorithm{maxima(), watershed()} }

// The host looks whether the flood has ended after firstLaunches, and then twice as many each time, up to mostLaunches.
const (
	firstLaunches = 8
	mostLaunches  = 512
)

// manyLines is the number of lines from which narrow images repay a program of their own.
const manyLines = 1024

// A flood has the arrays and the launches of flood.h.
type flood struct {
	queue                *clrt.Queue
	program              *clrt.Program
	geometry             [10]int32
	ground, cells, woken *clrt.Array
	// seeds is nil on a GPU.
	seeds   *clrt.Array
	colours int
	// tiles is a launch of one colour, and runs has a work-item for each run of a row.
	tiles, runs clrt.Grid
	run         int
}

// squeezed drops the sides of 1, which have no neighbours and would only need walls.
func squeezed(g space.Grid) space.Grid {
	sides := g.Sides()
	long := append([]int{1, 1, 1}, slices.DeleteFunc(sides[:], func(side int) bool { return side == 1 })...)
	n := len(long)
	return space.Grid{Rank: max(2, n-3), Images: g.Images, Depth: long[n-3], Height: long[n-2], Width: long[n-1]}
}

// newFlood builds a source that includes flood.h. With depths, cells have those beside their levels.
func newFlood(s *clrt.Scope, source string, defines kernels.Defines, grid space.Grid, precision array.DType, depths bool) (*flood, error) {
	g := squeezed(grid)
	// Rows are an odd number of cache lines apart, so that those of a tile do not evict each other.
	pitch, lines, planes := g.Width+2, g.Images*(g.Height+2), 1
	if pitch > 256 {
		pitch = (launch.CeilDiv(pitch, 16) | 1) * 16
	}
	if g.Rank == 3 {
		lines, planes = g.Height+2, g.Images*(g.Depth+2)
	}
	if pitch*lines*planes > space.MaxPixels {
		return nil, clrt.Unsupported("with their borders, the images have more than %d pixels; split the input", space.MaxPixels)
	}
	f := &flood{queue: s.Queue, run: 4096, colours: 1 << g.Rank}
	tile, group := [][3]int{{128, 128, 1}, {32, 32, 32}}[g.Rank-2], 1
	if device := s.Device(); device.GPU && device.MaxWorkGroup >= 256 {
		f.run, tile, group = 1, [][3]int{{32, 32, 1}, {16, 8, 8}}[g.Rank-2], s.Tunable("flood.group", 256, 128)
	}
	if g.Rank == 2 && g.Width <= tile[0]/2 && lines >= manyLines {
		tile[0], tile[1] = tile[0]/2, tile[1]*2
	}
	tiles := [3]int{launch.CeilDiv(g.Width, tile[0]), launch.CeilDiv(lines, tile[1]), launch.CeilDiv(planes, tile[2])}
	f.tiles = launch.Groups(launch.CeilDiv(tiles[0], 2)*launch.CeilDiv(tiles[1], 2)*launch.CeilDiv(tiles[2], 2), group)
	cellWords := 1
	if depths {
		f.colours, f.tiles, cellWords = 2, launch.Groups(launch.CeilDiv(tiles[0], 2)*tiles[1]*tiles[2], group), 2
	}
	rows, runs := g.Images*g.Depth*g.Height, launch.CeilDiv(g.Width, f.run)
	f.runs = clrt.Grid{Global: []int{rows * runs}, Local: []int{group}}
	for i, value := range []int{g.Width, g.Height, g.Depth, rows, runs, pitch, lines, planes, tiles[0], tiles[1]} {
		f.geometry[i] = int32(value)
	}
	defines["REAL"], defines["WIDE"], defines["RANK"], defines["DEPTHS"] = precision, precision == array.Float64, g.Rank, depths
	defines["TILE_X"], defines["TILE_Y"], defines["TILE_Z"], defines["GROUP"], defines["RUN"] = tile[0], tile[1], tile[2], group, f.run
	var err error
	if f.program, err = kernels.Build(s.Queue, source, defines); err != nil {
		return nil, err
	}
	count := pitch * lines * planes
	arrays, err := s.NewArrays(launch.Ints(count).As(precision), launch.Ints(count, cellWords).As(precision), launch.Ints(1+tiles[0]*tiles[1]*tiles[2]))
	if err != nil {
		return nil, err
	}
	f.ground, f.cells, f.woken = arrays[0], arrays[1], arrays[2]
	// No run writes the walls.
	if group == 1 {
		if f.seeds, err = s.NewArray(launch.Ints(count + 7).As(array.Uint8)); err == nil {
			err = s.Fill(f.seeds, 0)
		}
	}
	return f, cmp.Or(err, s.Fill(f.ground, 0xFF), s.Fill(f.cells, 0xFF))
}

func (f *flood) chain() *launch.Chain { return &launch.Chain{Queue: f.queue, Program: f.program} }

// items is a launch of count work-items that share nothing.
func (f *flood) items(count int) clrt.Grid {
	return clrt.Grid{Global: []int{count}, Local: f.runs.Local}
}

// settle floods until every tile is at rest, and waits for that.
func (f *flood) settle() error {
	chain := f.chain()
	chain.Err = f.queue.Fill(f.woken, 0)
	first := firstLaunches
	if f.seeds != nil { // on a CPU, looking costs no more than a launch
		first = f.colours
	}
	for launches, lastWoken := 0, 0; launches-lastWoken < f.colours && chain.Err == nil; {
		for range min(max(launches, first), mostLaunches) {
			launches++
			chain.Launch("flood", f.tiles, f.ground, f.cells, f.seeds, f.geometry, f.woken, launches)
		}
		chain.Do(func() (err error) {
			lastWoken, err = primitives.ReadCount(f.queue, f.woken)
			return err
		})
	}
	return chain.Err
}
