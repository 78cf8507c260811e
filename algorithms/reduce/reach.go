package reduce

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/divide"
)

// reach offers to stream the input through the first pass, which reads each byte once and in order, and else to cut the axes that are kept.
func reach(call algorithms.Call, options Options) []algorithms.Reach {
	p, _ := newProblem(call.Layout(), options) // describe has accepted the call
	if p.sorts() && p.out.Len() == 1 {
		return []algorithms.Reach{{Survey: p.selectInPasses()}}
	} else if p.sorts() {
		return []algorithms.Reach{p.alongKept()}
	}
	return []algorithms.Reach{{Survey: p.passInPieces()}, p.alongKept()}
}

// alongKept cuts no axis of a narrow stage's rows, since their width decides the order of its sums.
func (p problem) alongKept() algorithms.Reach {
	r := algorithms.Reach{Axes: make([]algorithms.AxisReach, p.out.Rank())}
	along, next := slices.Repeat([]int{algorithms.Uncut}, p.in.Rank()), 0
	for axis, reduced := range p.reduced {
		if !reduced {
			along[axis], r.Axes[next] = next, algorithms.Independent
		}
		if !reduced || p.KeepDims {
			next++
		}
	}
	for _, s := range p.stages() {
		for _, axis := range along[s.after:] {
			if axis != algorithms.Uncut && 2*s.width <= wideWidth && !p.sorts() {
				r.Axes[axis] = algorithms.AxisReach{}
			}
		}
	}
	r.Along.Input = [][]int{along}
	return r
}

// passesWithin are the passes of a slab, which add as those of the whole do.
func (p problem) passesWithin(whole array.Layout) (passes []pass) {
	w := p
	w.in = whole
	for _, s := range w.stages() {
		blocks, width := array.Layout{Shape: p.in.Shape[:s.after]}.Len()/s.count, p.in.DType.Size()/partOf(p.in.DType).Size()
		for axis := s.after; axis < p.in.Rank(); axis++ {
			if !p.reduced[axis] {
				width *= p.in.Shape[axis]
			}
		}
		if s.after == 0 { // nothing is reduced
			s.width = width
		}
		for _, q := range s.passes(passes == nil) {
			if q.blocks = blocks; width != s.width {
				q.length, q.width = q.length/s.width*width, width
			}
			passes = append(passes, q)
		}
	}
	return passes
}

// passInPieces runs the first pass on one piece of the input after another, and the other passes as usual. A
// piece is whole blocks, or rows of one block that make whole states.
func (p problem) passInPieces() *algorithms.Survey {
	passes, m := p.passesWithin(p.in), p.method()
	first, parts := passes[0], p.in.DType.Size()/partOf(p.in.DType).Size()
	states, rows := m.statesOf(first), first.terms*first.width
	survey := &algorithms.Survey{Found: p.out, Final: true, Scratch: 2*states.Bytes() + p.out.Bytes(), Piece: min(first.length, rows+first.width) / parts}
	survey.Run = func(scope *clrt.Scope, in algorithms.Scan) (*array.Array, error) {
		planes, gathered, finish := m.planes, states, func(in, out *clrt.Array) error { return scope.Copy(out, in) }
		if len(passes) == 1 {
			planes, gathered = 1, array.Layout{DType: partOf(p.out.DType), Shape: []int{p.out.Len() * parts}}
		}
		arrays, err := scope.NewArrays(gathered, p.out)
		if err == nil && len(passes) > 1 {
			finish, err = p.preparePasses(scope, passes, 1)
		}
		if err != nil {
			return nil, err
		}
		most, size, own := in.Most()*parts, gathered.DType.Size(), scope.Child()
		var prepared pass
		var run func(in, out *clrt.Array) error
		var out *clrt.Array
		for read, done := 0, 0; read < first.blocks*first.length; {
			piece := first
			if left := first.length - read%first.length; first.length <= most {
				piece.blocks = min(most/first.length, first.blocks-read/first.length)
			} else if piece.blocks, piece.length = 1, left; left > most {
				// A last row that is incomplete stays with the rows before it.
				piece.length = min(most, left-first.width) / rows * rows
			}
			count := piece.blocks * piece.outputs()
			if piece != prepared {
				own.Release()
				if run, err = p.preparePass(own, piece, divide.IndexType(most), true, len(passes) == 1); err == nil {
					out, err = own.NewArray(array.Layout{DType: gathered.DType, Shape: []int{planes, count}})
				}
				if prepared = piece; err != nil {
					return nil, err
				}
			}
			values, err := in.Next(piece.blocks * piece.length / parts)
			if err == nil {
				err = run(values, out)
			}
			for plane := 0; plane < planes && err == nil; plane++ {
				err = scope.CopyRange(arrays[0], (plane*gathered.Len()/planes+done)*size, out, plane*count*size, count*size)
			}
			if err != nil {
				return nil, err
			}
			read, done = read+piece.blocks*piece.length, done+count
		}
		if err := finish(arrays[0], arrays[1]); err != nil {
			return nil, err
		}
		return scope.Download(arrays[1])
	}
	return survey
}
