package reduce

import (
	"maps"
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
}

func (p pass) rows() int   { return p.length / p.width }
func (p pass) chunks() int { return launch.CeilDiv(p.rows(), p.terms) }

// outputs is the number of states that each block leaves.
func (p pass) outputs() int {
	if p.fold {
		return p.chunks() * p.width / folded
	}
	return p.chunks() * p.width
}

// passes shrink a stage's axis until one state is left. Narrow rows are read several at a time, as
// one wide row, so that neighbouring lanes read neighbouring memory.
func (s stage) passes(isFirst bool) (passes []pass) {
	for s.count > 1 || passes == nil {
		p := pass{s.blocks, s.count * s.width, s.width, stateTerms, s.width == 1 && s.count >= folded}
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
		return method{"SPREAD", 4, in.Real()}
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

func (p pass) prepare(scope *clrt.Scope, index array.DType, divisor int, defines kernels.Defines) (func(in, out *clrt.Array) error, error) {
	device, chunks := scope.Device(), p.blocks*p.chunks()
	maps.Copy(defines, kernels.Defines{"INDEX": index, "FOLD": p.fold, "GPU": device.GPU, "STREAMING": false})
	file, lanes, strips, args := "reduce/pass_cpu.cl", 1, 0, []any{int64(divisor)}
	var grid clrt.Grid
	if device.GPU {
		// Aligned vectors pay where a work-item would otherwise have few bytes under way.
		isNarrow := defines["IN"].(array.DType).Size() < 4
		if p.width%4 == 0 && p.length%4 == 0 && p.terms >= valueTerms && (isNarrow || p.rows() < 8) {
			lanes = scope.Tunable("reduce.lanes", 4, 1)
		}
		group := launch.GroupSize(device, 128)
		file, strips = "reduce/pass_gpu.cl", p.width/lanes
		defines["BATCH"], defines["GROUP"] = 8, group
		grid = launch.Groups(launch.CeilDiv(chunks*strips, group), group)
	} else {
		const span, elementsPerItem = 64, 1 << 15
		if p.width >= 16 {
			lanes = 16
		}
		strips, defines["SPAN"] = launch.CeilDiv(p.width/lanes, span), span
		run := launch.CeilDiv(elementsPerItem, min(p.rows(), p.terms)*min(p.width, span*lanes))
		grid, args = launch.Groups(launch.CeilDiv(chunks*strips, run), 1), append(args, run)
	}
	defines["LANES"] = lanes
	kernel, err := kernels.Kernel(scope.Queue, file, "reduce", defines)
	if err != nil {
		return nil, err
	}
	sizes := []int{p.blocks, p.length, p.width, p.rows(), p.terms, p.blocks * p.length, p.blocks * p.outputs()}
	geometry, err := scope.Upload(divide.Table(index, slices.Concat(divide.By(strips), divide.By(p.chunks()), sizes)))
	return func(in, out *clrt.Array) error {
		return scope.Launch(kernel, grid, append([]any{in, out, geometry}, args...)...)
	}, err
}
