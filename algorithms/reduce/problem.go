package reduce

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
)

// Op is what is computed from the values along the axes.
type Op string

// The reductions.
const (
	Sum        Op = "sum"
	Mean       Op = "mean"
	Std        Op = "std"
	Min        Op = "min"
	Max        Op = "max"
	Median     Op = "median"
	Percentile Op = "percentile"
)

// Options describe a reduction.
type Options struct {
	Op Op
	// Q is the percentile, from 0 to 100.
	Q *float64
	// Axes is nil for every axis.
	Axes []int
	// KeepDims leaves the reduced axes in the result, with a length of 1.
	KeepDims bool
}

// problem is a reduction that has been checked against its input.
type problem struct {
	Options
	in, out array.Layout
	reduced []bool // for each of the input's axes
	count   int    // of the values in each result
	// weight, if set, replaces the percentile: the result lies that far from the least value to the next.
	weight *float64
}

func newProblem(in array.Layout, options Options) (p problem, err error) {
	if in.Rank() == 0 || in.Len() == 0 {
		return p, fmt.Errorf("the input needs at least one axis and one element, not %v", in)
	}
	p = problem{Options: options, in: in, out: array.Layout{DType: resultType(in.DType, options.Op)}, count: 1}
	if p.Axes == nil {
		p.Axes = algorithms.LastAxes(in.Rank(), in.Rank())
	}
	if p.Axes, err = algorithms.NormalizeAxes(p.Axes, in.Rank()); err != nil {
		return p, err
	}
	for axis, side := range in.Shape {
		if p.reduced = append(p.reduced, slices.Contains(p.Axes, axis)); p.reduced[axis] {
			p.count, side = p.count*side, 1
		}
		if !p.reduced[axis] || p.KeepDims {
			p.out.Shape = append(p.out.Shape, side)
		}
	}
	if p.out.Shape == nil {
		p.out.Shape = []int{1}
	}
	switch {
	case p.Op == "":
		err = algorithms.ParamErrorf("op", "missing; set it to what is computed, such as mean")
	case p.Op == Percentile && p.Q == nil:
		err = algorithms.ParamErrorf("q", "missing; set it to the percentile, from 0 to 100")
	case in.DType.IsComplex() && p.Op != Sum && p.Op != Mean:
		err = algorithms.ParamErrorf("op", "%s takes no complex values; take abs, real or imag of them with expr", p.Op)
	case p.sorts() && p.out.Len() > 1 && p.count > maxSelected:
		err = algorithms.ParamErrorf("op", "a %s is of at most 4×10⁹ values, not %d", p.Op, p.count)
	}
	return p, err
}

func resultType(in array.DType, op Op) array.DType {
	lowest, _ := in.Limits()
	switch {
	case op == Min || op == Max || in.IsComplex():
		return in
	case op == Sum && in.IsInteger() && lowest == 0:
		return array.Uint64
	case op == Sum && isExact(in):
		return array.Int64
	}
	return in.Real()
}

func isExact(dtype array.DType) bool { return dtype == array.Bool || dtype.IsInteger() }

func (p problem) sorts() bool { return p.Op == Median || p.Op == Percentile }

// rank gives the place of the percentile among the sorted values, and the weight of the one after it.
func (p problem) rank() (rank int, weight float64) {
	if p.weight != nil {
		return 0, *p.weight
	}
	q := 50.0
	if p.Op == Percentile {
		q = *p.Q
	}
	whole, weight := math.Modf(float64(q*float64(p.count-1)) / 100)
	return int(whole), weight
}

// stage reduces the middle axis of blocks × count × width. The width is that of the input's axes from after on.
type stage struct{ blocks, count, width, after int }

// stages reduce each run of neighbouring axes in turn, the last first. There is at least one.
func (p problem) stages() (stages []stage) {
	blocks, width, joins := p.in.Len(), 1, false
	if p.in.DType.IsComplex() {
		width = 2
	}
	for axis, side := range slices.Backward(p.in.Shape) {
		switch blocks /= side; {
		case side == 1:
		case !p.reduced[axis]:
			width, joins = width*side, false
		case joins:
			last := &stages[len(stages)-1]
			last.blocks, last.count = blocks, last.count*side
		default:
			stages, joins = append(stages, stage{blocks, side, width, axis + 1}), true
		}
	}
	if stages == nil {
		return []stage{{1, 1, width, 0}}
	}
	return stages
}

// meaning keeps the axes that are left, and the range unless the result has another scale.
func (p problem) meaning(in algorithms.Slot) (m algorithms.Meaning) {
	for axis, known := range in.Axes {
		if !p.reduced[axis] {
			m.Axes = append(m.Axes, known)
		} else if p.KeepDims {
			m.Axes = append(m.Axes, algorithms.Axis{Role: known.Role})
		}
	}
	if p.Op != Sum && p.Op != Std {
		m.Range = in.Range
	}
	if in.Kind == algorithms.Labels && (p.Op == Min || p.Op == Max) {
		m.Kind = in.Kind
	}
	return m
}
