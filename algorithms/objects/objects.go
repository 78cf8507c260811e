// Package objects selects and measures the objects in images of labels. An object is one label of one
// image, whether or not its pixels are connected.
package objects

import (
	"cmp"
	"math"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/space"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/compute/primitives"
	"github.com/clexp/clexp/kernels"
)

// Algorithms declares select_labels and measure.
func Algorithms() []*algorithms.Algorithm { return []*algorithms.Algorithm{selectLabels(), measure()} }

// gridOf is the grid of a call whose input must be labels.
func gridOf(call algorithms.Call) (space.Grid, error) {
	grid, err := space.Of(call)
	return grid, cmp.Or(space.CheckLabels(call.Layout()), err)
}

// boundsFields is BOUNDS in objects.h.
const boundsFields = 11

// A census has the arrays and the launches of objects.h.
type census struct {
	in      array.Layout
	grid    space.Grid
	program *clrt.Program
	input   *cast.Input
	scan    *primitives.Scan
	// A block is lanes × rows × planes pixels, and an image has across × down × deep of them.
	lanes, rows, planes, across, down, deep int
	// A work-item of a pass over the pixels takes run of them, and group is the size of a work-group.
	run, group     int
	firsts, status *clrt.Array
	// room owns the arrays that grow with the greatest label, or with the pieces. perRun owns those with a row an object.
	room, perRun           *clrt.Scope
	present, ranks, extras *clrt.Array
	// The bitmap takes labels up to mostLabel, and the list mostExtras pieces, of which the last run had usedExtras.
	mostLabel, mostExtras, usedExtras int
}

// newCensus builds a source that includes objects.h.
func newCensus(s *clrt.Scope, source string, defines kernels.Defines, in array.Layout, rank int) (*census, error) {
	grid, err := space.New(in, rank)
	if err = cmp.Or(space.CheckLabels(in), err); err != nil {
		return nil, err
	}
	c := &census{in: in, grid: grid, lanes: 8, run: 1 << 14, group: 1, room: s.Child(), perRun: s.Child()}
	if s.Device().GPU {
		c.lanes, c.run, c.group = 4, 4, launch.GroupSize(s.Device(), s.Tunable("objects.group", 128, 256))
	}
	if c.rows, c.planes = s.Tunable("objects.rows", 16, 8, 32), 1; grid.Depth > 1 {
		c.rows, c.planes = s.Tunable("objects.volume_rows", 8, 4), s.Tunable("objects.planes", 4, 1, 2, 8)
	}
	c.across, c.down, c.deep = launch.CeilDiv(grid.Width, c.lanes), launch.CeilDiv(grid.Height, c.rows), launch.CeilDiv(grid.Depth, c.planes)
	defines["GROUP"] = c.group
	defines["LANES"], defines["RUN"], defines["GPU"], defines["STREAMING"] = c.lanes, c.run, s.Device().GPU, false
	if c.program, err = kernels.Build(s.Queue, source, defines); err != nil {
		return nil, err
	}
	if c.input, err = cast.NewInput(s, in, array.Int32); err != nil {
		return nil, err
	}
	if c.scan, err = primitives.NewScan(s); err != nil {
		return nil, err
	}
	arrays, err := s.NewArrays(launch.Ints(grid.Images*c.across*c.down*c.deep), launch.Ints(3))
	if err != nil {
		return nil, err
	}
	c.firsts, c.status = arrays[0], arrays[1]
	return c, c.makeRoom(min(grid.Size(), 1<<20), c.firsts.Len())
}

// makeRoom sizes the bitmap for labels up to the given one, and the list for that many extra pieces.
func (c *census) makeRoom(label, extras int) error {
	words := launch.Ints(c.grid.Images, label/32+1)
	if words.Len() > math.MaxInt32 {
		return clrt.Unsupported("%d images with labels up to %d are too many; split the input", c.grid.Images, label)
	}
	c.room.Release()
	arrays, err := c.room.NewArrays(words, words, launch.Ints(extras, 2))
	if c.present = nil; err == nil {
		c.present, c.ranks, c.extras, c.mostLabel, c.mostExtras = arrays[0], arrays[1], arrays[2], label, extras
	}
	return err
}

func (c *census) geometry(extras int) (g [12]int32) {
	for i, value := range []int{
		c.grid.Width, c.grid.Height, c.grid.Depth, c.grid.Images, c.rows, c.planes, c.across, c.down, c.deep, c.present.Shape[1], c.firsts.Len(), extras,
	} {
		g[i] = int32(value)
	}
	return g
}

// eachPiece launches a kernel that has a work-item for each piece of the last run.
func (c *census) eachPiece(chain *launch.Chain, kernel string, labels, intensity *clrt.Array, more ...any) {
	args := []any{labels, intensity, c.geometry(c.usedExtras), c.firsts, c.extras, c.present, c.ranks}
	chain.Launch(kernel, c.items(c.firsts.Len()+c.usedExtras), append(args, more...)...)
}

func (c *census) chain() *launch.Chain {
	return &launch.Chain{Queue: c.perRun.Queue, Program: c.program}
}

// items is a launch of count work-items that share nothing.
func (c *census) items(count int) clrt.Grid {
	return clrt.Grid{Global: []int{count}, Local: []int{c.group}}
}

// count lists the pieces and the labels that are present, and waits for the number of objects. It starts again if
// they need more room.
func (c *census) count(labels *clrt.Array) (int, error) {
	if c.present == nil { // an earlier run could not get its room
		if err := c.makeRoom(c.mostLabel, c.mostExtras); err != nil {
			return 0, err
		}
	}
	q, chain := c.perRun.Queue, c.chain()
	chain.Err = cmp.Or(q.Fill(c.present, 0), q.Fill(c.status, 0))
	chain.Launch("survey", c.items(c.firsts.Len()), labels, c.geometry(c.mostExtras), c.firsts, c.extras, c.present, c.status)
	chain.Launch("count_bits", c.items(launch.CeilDiv(c.present.Len(), c.run/c.lanes)), c.present, c.present.Len(), c.ranks)
	chain.Do(func() error { return c.scan.Run(c.ranks, c.ranks) })
	chain.Do(func() error { return q.CopyAt(c.status, c.status.Bytes()-c.scan.Total().Bytes(), c.scan.Total()) })
	if chain.Err != nil {
		return 0, chain.Err
	}
	host, err := q.Download(c.status)
	if err != nil {
		return 0, err
	}
	status := array.Values[int32](host)
	beyond, extras, objects := int(status[0]), int(status[1]), int(status[2])
	if beyond < 0 || beyond == space.LabelLimit {
		return 0, space.ErrBadLabel
	}
	if c.usedExtras = extras; beyond == 0 && extras <= c.mostExtras {
		return objects, nil
	}
	if err := c.makeRoom(max(beyond, c.mostLabel), max(extras, c.mostExtras)); err != nil {
		return 0, err
	}
	return c.count(labels)
}

// take gives the input as int32, and the bounds of each object. The intensity may be nil.
func (c *census) take(in, intensity *clrt.Array) (labels, bounds *clrt.Array, err error) {
	if err := in.Expect("input", c.in); err != nil {
		return nil, nil, err
	}
	if labels, err = c.input.Run(in); err != nil {
		return nil, nil, err
	}
	count, err := c.count(labels)
	if err != nil {
		return nil, nil, err
	}
	c.perRun.Release()
	if bounds, err = c.perRun.NewArray(launch.Ints(count, boundsFields)); err != nil {
		return nil, nil, err
	}
	chain := c.chain()
	chain.Err = c.perRun.Fill(bounds, 0)
	c.eachPiece(chain, "bound", labels, intensity, bounds)
	return labels, bounds, chain.Err
}
