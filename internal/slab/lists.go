package slab

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/box"
	"github.com/clexp/clexp/internal/execute"
)

// HasLists reports whether the result is lists, such as keypoints. Only Collect makes those.
func (c *Case) HasLists() bool { return c.Result[0].listed != nil }

// cutLists plans to take a step's images in order, some at a time.
func (c *Case) cutLists(s *step) (cut, error) {
	batch, image := s.sides[:len(s.reach.Axes)], s.sides[len(s.reach.Axes):]
	weigh := func(p *planner, _, tile []int) cut {
		n, cost := p.weighTile(s, tile)
		return cut{tile, tile, n, (cost+callCost)*float64(box.Len(box.Counts(s.sides, tile))) + memoryCost*float64(n.onHost+n.onDevice)}
	}
	return c.free().choose(func(p *planner, visit func(cut) bool) {
		for count := box.Len(batch); count > 0; count = count * 7 / 8 {
			visit(weigh(p, nil, slices.Concat(box.Leading(batch, count), image)))
		}
	}, weigh)
}

// collectLists joins the rows of the slabs.
func (r *Run) collectLists(s *step) ([]*array.Array, error) {
	if err := r.prepare(r.Result...); err != nil {
		return nil, err
	}
	defer r.tidy()
	c, err := r.cutLists(s)
	if err != nil {
		return nil, err
	}
	r.own = s
	batch, outputs := len(s.reach.Axes), s.description.Outputs
	rows, prepared := make([][]byte, len(outputs)), c.tile
	done, total := 0, box.Len(box.Counts(s.sides, c.tile))
	err = oneAhead(box.Whole(s.sides).Tiles(c.tile), func(tile box.Box) func() error {
		compute := r.startTile(s, c.tile, tile)
		return func() error {
			if !slices.Equal(tile.Shape, prepared) { // the budget is for one plan
				r.tidy()
				prepared = tile.Shape
			}
			err := compute(func(i int, v *execute.Value, _ box.Box) error {
				list, err := v.Host()
				if err == nil {
					rows[i] = append(rows[i], fromPlane(box.Whole(s.sides[:batch]).Offset(tile.Start), list, outputs[i])...)
				}
				return err
			})
			if done++; err != nil {
				return err
			}
			return r.progress(done, total)
		}
	})
	lists := make([]*array.Array, len(outputs))
	for i := 0; i < len(lists) && err == nil; i++ {
		dtype, columns := outputs[i].DType, outputs[i].Shape[1]
		if lists[i], err = array.New(array.Layout{DType: dtype, Shape: []int{len(rows[i]) / columns / dtype.Size(), columns}}); err == nil {
			copy(lists[i].Data, rows[i])
		}
	}
	return lists, err
}

// fromPlane gives the rows of a slab that begins at a plane as they are in the whole. The list of a single image may lack that column.
func fromPlane(first int, list *array.Array, whole algorithms.Slot) (rows []byte) {
	column := slices.Index(whole.Columns, "plane")
	if column < 0 {
		return list.Data
	}
	width, size := list.Shape[1], list.DType.Size()
	for start := 0; start < list.Len(); start += width {
		row, plane, after := list.Flat(start, start+width), float64(first), column
		if width == whole.Shape[1] {
			plane, after = plane+row.Flat(column, column+1).Float64s()[0], column+1
		}
		rows = append(rows, row.Data[:column*size]...)
		rows = append(rows, array.Of([]float64{plane}).Convert(list.DType).Data...)
		rows = append(rows, row.Data[after*size:]...)
	}
	return rows
}
