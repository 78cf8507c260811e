package slab

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/datasets"
	"github.com/clexp/clexp/internal/base/box"
	"github.com/clexp/clexp/internal/execute"
)

// Source is an array of which any box can be had. It is read in parts, held whole, or an output of a step.
type Source struct {
	array.Layout
	read func(box.Box) (*array.Array, error)
	// chunk, unless nil, is the shape of the pieces that read decodes whole.
	chunk []int

	// A held value comes from load, or from the survey of a step.
	value    *execute.Value
	load     func() (*execute.Value, error)
	surveyed *step

	step   *step
	output int
	// listed is the step of a list, which has no boxes.
	listed *step

	extent *[2]float64
}

// Held is an array that is loaded whole when the work begins. Its value stays the caller's.
func Held(layout array.Layout, load func() (*execute.Value, error)) *Source {
	return &Source{Layout: layout, load: load}
}

// FromItem reads an item that HasParts.
func FromItem(item datasets.Item, key uint64) *Source {
	return &Source{Layout: item.Layout, chunk: item.Chunk(), read: func(b box.Box) (*array.Array, error) { return item.LoadPart(key, b.Start, b.Shape) }}
}

// FromArray copies parts out of an array that is someone else's, and so does not count towards the budget.
func FromArray(a *array.Array) *Source {
	return &Source{Layout: a.Layout, read: func(b box.Box) (*array.Array, error) {
		part, err := array.New(array.Layout{DType: a.DType, Shape: b.Shape})
		if err == nil {
			box.CopyBytes(part.Data, b, a.Data, box.Whole(a.Shape), b, a.DType.Size())
		}
		return part, err
	}}
}

// FromFile reads a .npy file that exp has written. It need not exist until a part is read.
func FromFile(path string, layout array.Layout) *Source {
	return &Source{Layout: layout, read: func(b box.Box) (*array.Array, error) {
		items, err := datasets.Open(map[string]any{"path": path, "color": "none"}, ".")
		if err != nil {
			return nil, err
		} else if !items[0].Layout.Equal(layout) {
			return nil, fmt.Errorf("%s is %v, but was written as %v", path, items[0].Layout, layout)
		}
		return items[0].LoadPart(0, b.Start, b.Shape)
	}}
}

func (s *Source) isHeld() bool { return s.read == nil && s.step == nil && s.listed == nil }

func (s *Source) bytesOf(shape []int) int { return box.Len(shape) * s.DType.Size() }

// step is a call, and the way in which it is cut. Its boxes have the axes of the first output, and the sides of the operands.
type step struct {
	job         execute.Job
	description algorithms.Description
	reach       algorithms.Reach
	onHost      bool
	sides       []int
	// axes are those of the reach, less any along which no cut would work.
	axes     []algorithms.AxisReach
	operands []operand
	outputs  []placement
}

// placement says along which of a step's axes those of an array run.
type placement struct {
	array.Layout
	along []int
}

// operand is an array of the input, of a parameter, or else what a survey has found.
type operand struct {
	placement
	source  *Source
	isInput bool
	param   string
}

// ErrUncut says that a call cannot be cut along any axis.
var ErrUncut = clrt.Unsupported("it cannot be cut into slabs that give the same bytes")

// Computed gives the outputs of a job, whose operands come from sources. It takes the first of
// the variant's ways that leaves most of the budget free, or else the one that needs least.
func (b Budget) Computed(job execute.Job, operands algorithms.Operands[*Source]) (outputs []*Source, err error) {
	description, _, err := job.Algorithm.Check(job.Call)
	if err != nil {
		return nil, err
	}
	variant, _ := job.Algorithm.Variant(job.Variant)
	if variant.Reach == nil {
		return nil, ErrUncut
	}
	var best *step
	for _, reach := range variant.Reach(job.Call) {
		s := &step{job: job, description: description, reach: reach, onHost: variant.Placement() == algorithms.OnHost}
		if s.onHost && (reach.Survey != nil || reach.ByOrigin) || reach.Lists != slices.ContainsFunc(description.Outputs, algorithms.Slot.IsCounted) || !s.place(operands) {
			continue
		} else if reach.Lists {
			return []*Source{{listed: s}}, nil
		}
		if best == nil || s.leastBytes() < best.leastBytes() {
			best = s
		}
		if best.leastBytes() <= b.Bytes()/8 {
			break
		}
	}
	if best == nil {
		return nil, ErrUncut
	}
	if survey := best.reach.Survey; survey != nil && survey.Final {
		return []*Source{{Layout: survey.Found, surveyed: best}}, nil
	}
	for i, slot := range description.Outputs {
		outputs = append(outputs, &Source{Layout: slot.Layout, step: best, output: i})
	}
	return outputs, nil
}

// place finds how each array lies, and reports whether anything can be cut.
func (s *step) place(sources algorithms.Operands[*Source]) bool {
	first, along := s.description.Outputs[0], s.reach.Along
	if s.reach.Lists {
		first = s.job.Call.Slot()
	}
	s.sides, s.axes = slices.Repeat([]int{1}, first.Rank()), make([]algorithms.AxisReach, first.Rank())
	copy(s.axes, s.reach.Axes)
	inOrder := algorithms.LastAxes(len(s.reach.Axes), len(s.reach.Axes))
	lay := func(layout array.Layout, lists [][]int, i int, otherwise []int) placement {
		if i < len(lists) {
			otherwise = lists[i]
		}
		p := placement{layout, slices.Repeat([]int{algorithms.Uncut}, layout.Rank())}
		copy(p.along, otherwise)
		return p
	}
	for i, source := range sources.Input {
		s.operands = append(s.operands, operand{lay(source.Layout, along.Input, i, inOrder), source, true, ""})
	}
	for _, name := range slices.Sorted(maps.Keys(sources.Params)) {
		for i, source := range sources.Params[name] {
			s.operands = append(s.operands, operand{lay(source.Layout, along.Params[name], i, nil), source, false, name})
		}
	}
	if survey := s.reach.Survey; survey != nil && survey.Final {
		return true
	} else if survey != nil {
		s.operands = append(s.operands, operand{placement: lay(survey.Found, nil, 0, along.Found), source: &Source{Layout: survey.Found, surveyed: s}})
	}
	for _, o := range s.operands {
		for i, axis := range o.along {
			if axis != algorithms.Uncut {
				s.sides[axis] = max(s.sides[axis], o.Shape[i])
			}
		}
	}
	if s.reach.Lists {
		copy(s.sides, first.Shape)
		for _, o := range s.operands {
			s.dropUncut(o.placement)
		}
		return box.Len(s.sides[:len(s.reach.Axes)]) > 1
	}
	for i, slot := range s.description.Outputs {
		s.outputs = append(s.outputs, lay(slot.Layout, along.Outputs, i, inOrder))
	}
	for axis, side := range s.sides {
		if 1+2*s.axes[axis].Halo >= side {
			s.axes[axis] = algorithms.AxisReach{}
		}
	}
	s.keepInOrder()
	for _, o := range s.operands {
		s.dropUncut(o.placement)
	}
	for _, p := range s.outputs {
		s.dropUncut(p)
	}
	return slices.ContainsFunc(s.axes, func(a algorithms.AxisReach) bool { return a.Bounded })
}

// keepInOrder gives up the axes whose cuts would bring a further output out of the order of its file.
func (s *step) keepInOrder() {
	for again := true; again; {
		again = false
		for _, p := range s.outputs[1:] {
			next := 0
			for i, axis := range p.along {
				switch {
				case p.Shape[i] == 1:
				case axis == algorithms.Uncut || !s.axes[axis].Bounded:
					next = len(s.axes)
				case axis < next:
					s.axes[axis], again = algorithms.AxisReach{}, true
				default:
					next = axis + 1
				}
			}
		}
	}
}

func (s *step) dropUncut(p placement) {
	for i, axis := range p.along {
		if axis != algorithms.Uncut && (!s.axes[axis].Bounded || p.Shape[i] == 1) {
			p.along[i] = algorithms.Uncut
		}
	}
}

// leastBytes is the size of the arrays of the smallest tile, and of the survey.
func (s *step) leastBytes() (bytes int) {
	if survey := s.reach.Survey; survey != nil {
		if bytes = survey.Found.Bytes() + survey.Scratch + survey.Piece*s.operands[0].DType.Size(); survey.Final {
			return bytes
		}
	}
	return bytes + s.arrayBytes(s.tileFor(0, slices.Repeat([]int{1}, len(s.sides))))
}

func (s *step) arrayBytes(tile []int) (bytes int) {
	for _, o := range s.operands {
		bytes += o.source.bytesOf(o.shapeIn(tile))
	}
	for _, p := range s.outputs {
		bytes += box.Len(s.made(p, box.Whole(tile)).Shape) * p.DType.Size()
	}
	return bytes
}

// tileFor gives the shape, halos included, of a tile that makes a part of an output.
func (s *step) tileFor(output int, part []int) []int {
	tile := slices.Clone(s.sides)
	for axis, reach := range s.axes {
		if i := slices.Index(s.outputs[output].along, axis); i >= 0 {
			tile[axis] = min(tile[axis], part[i]+2*reach.Halo)
		} else if reach.Bounded {
			tile[axis] = 1 + 2*reach.Halo
		}
	}
	return tile
}

// tileAt places a tile around a part of an output. It moves inwards at an edge that does not wrap, so that all tiles have one plan.
func (s *step) tileAt(output int, part box.Box, shape []int) box.Box {
	tile := box.Whole(shape)
	for i, axis := range s.outputs[output].along {
		if axis == algorithms.Uncut || shape[axis] == s.sides[axis] {
			continue
		}
		if tile.Start[axis] = part.Start[i] - s.axes[axis].Halo; !s.axes[axis].Wraps {
			tile.Start[axis] = max(0, min(tile.Start[axis], s.sides[axis]-shape[axis]))
		}
	}
	return tile
}

// within gives the part of an array that lies in a box of its step.
func (p placement) within(b box.Box) box.Box {
	part := box.Whole(slices.Clone(p.Shape))
	for i, axis := range p.along {
		if axis != algorithms.Uncut {
			part.Start[i], part.Shape[i] = b.Start[axis], b.Shape[axis]
		}
	}
	return part
}

func (p placement) shapeIn(tile []int) []int {
	return p.within(box.Box{Start: tile, Shape: tile}).Shape
}

// made gives the part of an output that a tile computes, its halos included. It is as much longer or shorter as the whole is.
func (s *step) made(p placement, tile box.Box) box.Box {
	part := p.within(tile)
	for i, axis := range p.along {
		if axis != algorithms.Uncut {
			part.Shape[i] += p.Shape[i] - s.sides[axis]
		}
	}
	return part
}

// runShape is that of each run within a tile.
func (s *step) runShape(tile []int) []int {
	if s.reach.ByOrigin {
		return box.Run(tile, s.sides)
	}
	return tile
}

// jobFor is the job of one run, without its operands.
func (s *step) jobFor(shape []int) execute.Job {
	job := s.job
	job.Call = algorithms.Call{Params: maps.Clone(job.Call.Params), Input: job.Call.Input, Whole: &s.job.Call}
	job.Call.Input.Arrays = slices.Clone(job.Call.Input.Arrays)
	seen := map[string]int{}
	for i, o := range s.operands {
		switch value := job.Call.Params[o.param].(type) {
		case algorithms.Slot:
			value.Shape = o.shapeIn(shape)
			job.Call.Params[o.param] = value
		case algorithms.Signature:
			value.Arrays = slices.Clone(value.Arrays)
			value.Arrays[seen[o.param]].Shape = o.shapeIn(shape)
			job.Call.Params[o.param], seen[o.param] = value, seen[o.param]+1
		default:
			if o.isInput {
				job.Call.Input.Arrays[i].Shape = o.shapeIn(shape)
			}
		}
	}
	return job
}

// walk visits each source that some sources stem from, once and after all that it needs.
func walk(sources []*Source, visit func(*Source) error) error {
	seen := map[*Source]bool{}
	var descend func(*Source) error
	descend = func(s *Source) error {
		if seen[s] {
			return nil
		}
		seen[s] = true
		var operands []operand
		if step := cmp.Or(s.step, s.listed); step != nil {
			operands = step.operands
		} else if s.surveyed != nil {
			operands = s.surveyed.operands[:1]
		}
		for _, o := range operands {
			if err := descend(o.source); err != nil {
				return err
			}
		}
		return visit(s)
	}
	for _, s := range sources {
		if err := descend(s); err != nil {
			return err
		}
	}
	return nil
}
