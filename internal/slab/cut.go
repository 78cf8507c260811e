package slab

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/box"
	"github.com/clexp/clexp/internal/machine"
)

// Costs are in bytes that could be copied in the same time. They only rank the cuts.
const (
	callCost   = 1 << 20 // of a read or of a kernel's run
	runCost    = 8 << 10 // of each piece of consecutive memory
	decodeCost = 4       // of each byte of a chunk
	// A byte of memory is paged in, and the last slab is written with nothing beside it.
	memoryCost = 4
)

// cut is the shape of a pass's slabs, and of the tiles within them.
type cut struct {
	slab, tile []int
	need       need
	cost       float64
}

// tooLittleError says that even the smallest cut does not fit, by so many bytes.
type tooLittleError struct{ lacking int }

func (e *tooLittleError) Error() string {
	return "the smallest slab needs " + machine.ByteSize(e.lacking) + " more"
}

// planner weighs cuts. Preparing a call takes too long to do for each, so it guesses the scratch memory from
// the last call that it has prepared, and checks only the cut that it likes best.
type planner struct {
	Budget
	isExact bool
	// scratch is for each byte of a step's arrays. A tile with tooMany bytes in them, or more, has been refused.
	scratch map[*step]float64
	tooMany map[*step]int
	refusal error
}

// refused is a need that no budget holds.
var refused = need{onHost: math.MaxInt >> 16}

// weigh gives what it takes to get one part of a source, apart from the memory that the part goes to.
func (p *planner) weigh(s *Source, part []int) (n need, cost float64) {
	bytes := s.bytesOf(part)
	cost = float64(bytes) + runCost*float64(box.Len(part)/box.Len(box.Run(part, s.Shape)))
	switch {
	case s.isHeld():
		return need{}, cost
	case bytes > p.largest():
		return refused, cost
	case s.read != nil:
		return need{onHost: 3 * bytes}, 2*cost + callCost + decodeCost*float64(s.decodedBytes(part)) // one is used, one is read ahead, and one awaits collection
	}
	n, tileCost := p.weighTile(s.step, s.step.tileFor(s.output, part))
	return n, cost + tileCost
}

// decodedBytes is the mean size of the chunks that a part touches.
func (s *Source) decodedBytes(part []int) int {
	if box.Len(s.chunk) == 1 {
		return 0
	}
	touched := slices.Clone(part)
	for axis, side := range s.chunk {
		touched[axis] = min(part[axis]+side-1, s.Shape[axis])
	}
	return s.bytesOf(touched)
}

// weighTile gives what it takes to get a tile's operands, and to compute it.
func (p *planner) weighTile(s *step, tile []int) (n need, cost float64) {
	run := s.runShape(tile)
	n = p.runNeed(s, run)
	work := float64(s.description.Bytes) + float64(s.description.Operations)/8
	cost = work*float64(box.Len(tile))/float64(box.Len(s.sides)) + callCost*float64(box.Len(tile)/box.Len(run))
	for _, o := range s.operands {
		operandNeed, operandCost := p.weigh(o.source, o.shapeIn(tile))
		if n, cost = n.plus(operandNeed), cost+operandCost; !slices.Equal(run, tile) {
			n = n.plus(placed(o.source.bytesOf(o.shapeIn(tile)), s.onHost))
		}
	}
	return n, cost
}

func (p *planner) runNeed(s *step, shape []int) need {
	bytes := s.arrayBytes(shape)
	if p.isExact {
		m, err := p.measure(s.jobFor(shape))
		if p.scratch[s] = float64(m.scratch) / float64(bytes); err != nil {
			p.tooMany[s], p.refusal = bytes*2/3, err
		}
	}
	if most, isLimited := p.tooMany[s]; isLimited && bytes >= most {
		return refused
	}
	total := bytes + int(p.scratch[s]*float64(bytes))
	return placed(total+total/16, s.onHost) // a device's pool rounds sizes up
}

// halve visits a shape and then ever smaller ones, each the cheapest way to halve a side of the last. It
// ends when visit finds one hopeless, and reports whether that was not the first.
func halve(shape []int, mayCut func(axis int) bool, weigh func(tile []int) cut, visit func(cut) bool) (wentOn bool) {
	for best := weigh(shape); best.tile != nil && visit(best); wentOn = true {
		shape, best = best.tile, cut{}
		for axis, side := range shape {
			if side > 1 && mayCut(axis) {
				half := slices.Clone(shape)
				half[axis] = (side + 1) / 2
				if c := weigh(half); best.tile == nil || c.cost < best.cost {
					best = c
				}
			}
		}
	}
	return wentOn
}

// choose finds the cheapest of the listed cuts that fits.
func (b Budget) choose(list func(p *planner, visit func(cut) bool), weigh func(p *planner, slab, tile []int) cut) (cut, error) {
	p := &planner{Budget: b, scratch: map[*step]float64{}, tooMany: map[*step]int{}}
	failed := map[string]bool{}
	var least cut
	for range 40 {
		var best cut
		p.isExact, least = false, cut{}
		list(p, func(c cut) bool {
			if least.tile == nil || b.size(c.need) < b.size(least.need) {
				least = c
			}
			if b.holds(c.need) && (best.tile == nil || c.cost < best.cost) && (len(failed) == 0 || !failed[fmt.Sprint(c.slab, c.tile)]) {
				best = c
			}
			return best.tile == nil || !b.holds(c.need) || c.cost < 4*best.cost
		})
		if p.isExact = true; best.tile == nil {
			break
		}
		if best = weigh(p, best.slab, best.tile); b.holds(best.need) {
			return best, nil
		} else if p.refusal != nil && !errors.Is(p.refusal, errors.ErrUnsupported) {
			return cut{}, p.refusal
		}
		failed[fmt.Sprint(best.slab, best.tile)] = true
	}
	clear(p.tooMany)
	p.refusal = nil
	if least = weigh(p, least.slab, least.tile); b.holds(least.need) {
		return least, nil
	}
	lacking := max(least.need.onDevice-b.onDevice, least.need.onHost-b.onHost)
	if b.isShared() {
		lacking = max(lacking, b.size(least.need)-b.onHost)
	}
	return cut{}, cmp.Or[error](p.refusal, &tooLittleError{lacking})
}

// cutStream plans to make outputs in C order. They are one source, or all of a step's. With two buffers, a slab is
// written while the next is made.
func (b Budget) cutStream(outputs []*Source, buffers int) (cut, error) {
	first := outputs[0]
	slabBytes := func(slab []int) (bytes int) {
		for i, s := range outputs {
			bytes += s.bytesOf(partOf(outputs, i, box.Whole(slab)).Shape)
		}
		return bytes
	}
	weigh := func(p *planner, slab, tile []int) cut {
		n, cost := p.weigh(first, tile)
		if first.read == nil { // what is read is a slab already
			n.onHost += buffers * slabBytes(slab)
		}
		if slabBytes(slab) > array.MaxHeldBytes {
			n = refused
		}
		tiles := box.Len(box.Counts(first.Shape, slab)) * box.Len(box.Counts(slab, tile))
		return cut{slab, tile, n, (cost+callCost)*float64(tiles) + memoryCost*float64(n.onHost+n.onDevice)}
	}
	return b.choose(func(p *planner, visit func(cut) bool) {
		var slab []int
		for count := min(first.Len(), max(b.onHost/first.DType.Size(), 1)); count > 0; count = min(count, box.Len(slab)) * 7 / 8 {
			slab = box.Leading(first.Shape, count)
			if !halve(slab, func(int) bool { return first.step != nil }, func(tile []int) cut { return weigh(p, slab, tile) }, visit) {
				return
			}
		}
	}, weigh)
}

// partOf gives the part of an output that goes with a part of the first.
func partOf(outputs []*Source, i int, first box.Box) box.Box {
	if i == 0 {
		return first
	}
	return outputs[i].step.outputs[i].within(first)
}

// cutPair plans to take two sources in tiles that overlap, and are whole where the overlap is Uncut. The cut's tile leaves out the overlap.
func (b Budget) cutPair(pair [2]*Source, overlap []int) (cut, error) {
	starts := startsOf(pair[0].Shape, overlap)
	weigh := func(p *planner, _, tile []int) cut {
		c, shape := cut{tile: tile}, overlapping(tile, overlap)
		for _, s := range pair {
			n, cost := p.weigh(s, shape)
			const windowCost = 8 // for each byte, of the score itself
			c.need, c.cost = c.need.plus(n).plus(placed(s.bytesOf(shape), b.device == nil)), c.cost+cost+windowCost*float64(s.bytesOf(shape))
		}
		c.cost = (c.cost+callCost)*float64(box.Len(box.Counts(starts, tile))) + memoryCost*float64(c.need.onHost+c.need.onDevice)
		return c
	}
	return b.choose(func(p *planner, visit func(cut) bool) {
		halve(starts, func(axis int) bool { return overlap[axis] != algorithms.Uncut }, func(tile []int) cut { return weigh(p, nil, tile) }, visit)
	}, weigh)
}

func startsOf(shape, overlap []int) []int {
	starts := slices.Clone(shape)
	for axis, extra := range overlap {
		starts[axis] -= max(extra, 0)
	}
	return starts
}

func overlapping(tile, overlap []int) []int {
	shape := slices.Clone(tile)
	for axis, extra := range overlap {
		shape[axis] += max(extra, 0)
	}
	return shape
}
