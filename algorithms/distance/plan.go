package distance

import (
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms/internal/planes"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

const (
	// block is BLOCK in the kernels: the positions between two marks.
	block = 16
	// topSamples is the most marks along an axis that search all of it.
	topSamples = 64
	// stretch is STRETCH in the kernels: the longest search that needs no flags.
	stretch = 64
)

// Plan transforms arrays of one layout.
type Plan struct {
	problem  problem
	chain    launch.Chain
	gatherer *planes.Gatherer
	// A work-item takes run vectors of lanes elements.
	lanes, run, group int
	// A row has width pixels, which are packed into words, and pitch elements in squares.
	rows, width, words, pitch int
	bits, links               *clrt.Array
	squares                   []*clrt.Array
	// marks has the levels of each axis but the last, the finest first.
	marks [][]*clrt.Array
	// filled has, for those axes, a flag for each block of each plane; or nil, if the axis is short.
	filled []*clrt.Array
}

// NewPlan builds the kernels and allocates the scratch arrays.
func NewPlan(scope *clrt.Scope, in array.Layout, options Options) (*Plan, error) {
	options, err := params.Check(options)
	if err != nil {
		return nil, err
	}
	p := &Plan{chain: launch.Chain{Queue: scope.Queue}}
	if p.problem, err = newProblem(in, options); err != nil {
		return nil, err
	}
	device, ahead, whole := scope.Device(), 2, array.Int32
	if in.DType == array.Float64 {
		whole = array.Int64
	}
	p.width = p.problem.sides[len(p.problem.sides)-1]
	p.rows, p.words = in.Len()/p.width, launch.CeilDiv(p.width, 32)
	if device.GPU {
		p.lanes, p.run, p.group = scope.Tunable("distance.lanes", 2, 1, 4), 1, launch.GroupSize(device, 128)
		p.pitch, ahead = launch.RoundUp(p.width, p.lanes), scope.Tunable("distance.ahead", 4, 2)
	} else {
		// Rows whose pitch is a large power of two would all fall into one set of a CPU's cache.
		p.lanes, p.run, p.group = 8, 128, 1
		if p.pitch = launch.RoundUp(p.width, p.lanes); p.pitch%256 == 0 {
			p.pitch += 16
		}
	}
	if p.rows*launch.CeilDiv(p.pitch, p.lanes*p.run) > math.MaxInt32 {
		return nil, clrt.Unsupported("distance cannot take %v at once; split it along an independent axis", in)
	}
	p.chain.Program, err = kernels.Build(scope.Queue, "distance/distance.cl", kernels.Defines{
		"IN": in.DType, "REAL": in.DType.Real(), "WHOLE": whole, "GPU": device.GPU, "LANES": p.lanes, "RUN": p.run, "AHEAD": ahead, "STREAMING": false,
	})
	if err == nil {
		err = p.allocate(scope, whole)
	}
	if err == nil {
		p.gatherer, err = p.problem.NewGatherer(scope, in.DType.Real())
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Plan) allocate(scope *clrt.Scope, whole array.DType) error {
	sides := p.problem.sides
	squares := array.Layout{DType: p.Output().DType, Shape: []int{p.rows, p.pitch}}
	arrays, err := scope.NewArrays(append(slices.Repeat([]array.Layout{squares}, min(2, len(sides)-1)),
		launch.Ints(p.rows, p.words), launch.Ints(p.rows, p.words, 2))...)
	if err != nil {
		return err
	}
	p.squares, p.bits, p.links = arrays[:len(arrays)-2], arrays[len(arrays)-2], arrays[len(arrays)-1]
	before := p.problem.Count
	for _, n := range sides[:len(sides)-1] {
		var filled *clrt.Array
		if n > stretch {
			if filled, err = scope.NewArray(launch.Ints(before, launch.CeilDiv(n, block)).As(array.Uint8)); err != nil {
				return err
			}
		}
		p.filled, before = append(p.filled, filled), before*n
		var levels []array.Layout
		for samples := n; samples > topSamples || levels == nil && samples > block; {
			samples = launch.CeilDiv(samples, block)
			levels = append(levels, array.Layout{DType: whole, Shape: []int{p.rows / n * samples, p.pitch}})
		}
		marks, err := scope.NewArrays(levels...)
		if err != nil {
			return err
		}
		p.marks = append(p.marks, marks)
	}
	return nil
}

// Output has the input's shape, in float64 for float64 and otherwise in float32.
func (p *Plan) Output() array.Layout { return p.problem.In.As(p.problem.In.DType.Real()) }

// Run enqueues the transform of in into out, which must not share its memory.
func (p *Plan) Run(in, out *clrt.Array) error {
	if err := launch.Check(in, p.problem.In, out, p.Output()); err != nil {
		return err
	}
	return p.gatherer.Run(in, out, p.enqueue)
}

// grid covers lines of the given number of vectors.
func (p *Plan) grid(lines, vectors int) clrt.Grid {
	return launch.Groups(launch.CeilDiv(lines*launch.CeilDiv(vectors, p.run), p.group), p.group)
}

func (p *Plan) enqueue(in, out *clrt.Array) error {
	chain, sides, spacing, vectors := p.chain, p.problem.sides, p.problem.spacing, p.pitch/p.lanes
	number := func(value float64) any { return launch.Real(p.Output().DType, value) }
	// target gives the array that an axis's pass writes, its pitch, and the spacing if it is the last pass.
	target := func(axis int) (*clrt.Array, int, any) {
		if axis == 0 {
			return out, p.width, number(spacing[0])
		}
		return p.squares[(axis-1)%2], p.pitch, number(0)
	}
	to, pitch, unit := target(len(sides) - 1)
	chain.Launch("pack", p.grid(p.rows, p.words), in, p.bits, p.rows, p.width, p.words)
	if p.words > 1 {
		chain.Launch("link_words", p.grid(2*p.rows, 1), p.bits, p.links, p.rows, p.words)
	}
	chain.Launch("along_rows", p.grid(p.rows, vectors), p.bits, p.links, to, p.rows, p.words, p.pitch, pitch, unit)
	for axis, rows := len(sides)-2, 1; axis >= 0; axis, rows = axis-1, rows*sides[axis] {
		from, n, ratio := to, sides[axis], spacing[axis+1]/spacing[axis]
		filled := p.filled[axis]
		if filled != nil {
			chain.Launch("find_filled", p.grid(filled.Len(), 1), from, filled, filled.Len(), n, rows, p.pitch)
		}
		var coarser *clrt.Array
		for level, marks := range slices.Backward(p.marks[axis]) {
			step, lines := int(math.Pow(block, float64(level+1))), marks.Shape[0]
			chain.Launch("mark_nearest", p.grid(lines, vectors), from, coarser, marks, filled, lines, n, rows, p.pitch, step, number(ratio*ratio))
			coarser = marks
		}
		lines := p.rows / n * launch.CeilDiv(n, block)
		to, pitch, unit = target(axis)
		chain.Launch("along_columns", p.grid(lines, vectors), from, coarser, to, filled, lines, n, rows, p.pitch, pitch, number(ratio*ratio), unit)
	}
	return chain.Err
}
