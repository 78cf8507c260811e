package reduce

import (
	"math/bits"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/divide"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// These fix the order of the arithmetic; kernels/reduce/pass.h explains them.
const (
	// A lane adds this many values in turn, and twice as many down the columns of a large image.
	valueTerms = 64
	// Later passes have few lanes, so short sums finish sooner.
	stateTerms = 16
	largeSide  = 4096
	folded     = 16
	wideWidth  = 128
)

// pass is the geometry of one launch.
type pass struct {
	blocks, length, width, terms int
	fold                         bool
	// joined is the most chunks whose states it merges, in place of the next pass; else 1.
	joined int
}

func (p pass) rows() int   { return p.length / p.width }
func (p pass) chunks() int { return launch.CeilDiv(p.rows(), p.terms) }
func (p pass) runs() int   { return launch.CeilDiv(p.chunks(), p.joined) }

// isAligned reports whether a GPU can read four columns at once.
func (p pass) isAligned() bool { return p.width%4 == 0 && p.length%4 == 0 }

// outputs is the number of states that each block leaves.
func (p pass) outputs() int {
	if p.fold {
		return p.chunks() * p.width / folded
	}
	return p.runs() * p.width
}

// canJoin reports whether the next pass only merges the states down each of p's columns, and those can be read as vectors.
func (p pass) canJoin(next pass) bool {
	return !p.fold && !next.fold && next.blocks == p.blocks && next.width == p.width && next.rows() == p.chunks() && p.isAligned()
}

// passes shrink a stage's axis until one state is left. Narrow rows are read several at a time, as
// one wide row, so that neighbouring lanes read neighbouring memory.
func (s stage) passes(isFirst bool) (passes []pass) {
	for s.count > 1 || passes == nil {
		p := pass{s.blocks, s.count * s.width, s.width, stateTerms, s.width == 1 && s.count >= folded, 1}
		if isFirst && passes == nil {
			if p.terms = valueTerms; min(s.count, s.width) >= largeSide {
				p.terms *= 2
			}
		}
		if p.fold {
			p.width = folded
		}
		for 2*p.width <= wideWidth && 2*p.width*p.terms <= p.length {
			p.width *= 2
		}
		passes, s.count = append(passes, p), p.outputs()/s.width
	}
	return passes
}

const spread = "SPREAD"

// method is how values are gathered into states.
type method struct {
	name   string
	planes int
	acc    array.DType
}

func (p problem) method() method {
	in := partOf(p.in.DType)
	switch {
	case p.Op == Min:
		return method{"MIN", 1, in}
	case p.Op == Max:
		return method{"MAX", 1, in}
	case p.Op == Std:
		return method{spread, 4, in.Real()}
	case isExact(in) && (in.Size() == 8 || in.Size() == 4 && p.count > 1<<31):
		return method{"SPLIT_SUM", 2, resultType(in, Sum)}
	}
	return method{"SUM", 1, resultType(in, Sum)}
}

func partOf(dtype array.DType) array.DType {
	if dtype.IsComplex() {
		return dtype.Real()
	}
	return dtype
}

func (m method) statesOf(p pass) array.Layout {
	return array.Layout{DType: m.acc, Shape: []int{m.planes, p.blocks, p.outputs()}}
}

// preparePasses serves all but the percentiles. It runs the passes from one on.
func (p problem) preparePasses(scope *clrt.Scope, passes []pass, from int) (func(in, out *clrt.Array) error, error) {
	if scope.Device().GPU && from == 0 && len(passes) > 1 && passes[0].canJoin(passes[1]) {
		both := passes[0]
		both.joined = min(1<<bits.Len(uint(both.chunks()-1)), stateTerms)
		passes = append([]pass{both}, passes[2:]...)
	}
	index := divide.IndexType(passes[0].blocks * passes[0].length)
	var steps []func(in, out *clrt.Array) error
	var states []*clrt.Array
	for i := from; i < len(passes); i++ {
		if i < len(passes)-1 {
			state, err := scope.NewArray(p.method().statesOf(passes[i]))
			if err != nil {
				return nil, err
			}
			states = append(states, state)
		}
		step, err := p.preparePass(scope, passes[i], index, i == 0, i == len(passes)-1)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return func(in, out *clrt.Array) error {
		arrays := slices.Concat([]*clrt.Array{in}, states, []*clrt.Array{out})
		for i, step := range steps {
			if err := step(arrays[i], arrays[i+1]); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

// preparePass reads the input if it is the first, and writes the results if it is the last.
func (p problem) preparePass(scope *clrt.Scope, pass pass, index array.DType, isFirst, isLast bool) (func(in, out *clrt.Array) error, error) {
	m, in, divisor := p.method(), partOf(p.in.DType), 0
	if !isFirst {
		in = m.acc
	}
	if isLast && p.Op == Mean {
		divisor = p.count
	} else if isLast {
		divisor = 1
	}
	return pass.prepare(scope, index, divisor, kernels.Defines{
		"METHOD": m.name, "PLANES": m.planes, "ACC": m.acc, "IN": in, "OUT": partOf(p.out.DType),
		"FROM_VALUES": isFirst || m.planes == 1, "INTEGERS": isExact(m.acc), "MEAN": p.Op == Mean && isExact(m.acc),
	})
}
