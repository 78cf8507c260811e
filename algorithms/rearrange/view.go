package rearrange

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/indexing"
	"github.com/clexp/clexp/internal/compute/border"
)

// axis is one of the output's. Its coordinate c stands for start + c×step on the input's axis from.
type axis struct {
	from              int // or indexing.NewAxis
	side, start, step int
	length, stride    int // of the input's axis
}

func (a axis) isWhole() bool { return a.side == a.length && a.start == 0 && a.step == 1 }

func (a axis) isPadded() bool { return a.start < 0 || a.side > a.length }

// view says where in the input each element of the output is.
type view struct {
	in   array.Layout
	axes []axis
	// origin is the offset that the input's dropped axes add.
	origin int
	mode   border.Mode
	// outside is the one element that mode Constant supplies.
	outside *array.Array
}

// wholeView leaves every element in place.
func wholeView(in array.Layout) view {
	v, stride := view{in: in, axes: make([]axis, in.Rank()), outside: array.Of([]float64{0}).Convert(in.DType)}, 1
	for i, side := range slices.Backward(in.Shape) {
		v.axes[i] = axis{from: i, side: side, step: 1, length: side, stride: stride}
		stride *= side
	}
	return v
}

var newAxis = axis{from: indexing.NewAxis, side: 1, step: 1, length: 1, stride: 1}

func (v view) output() array.Layout {
	out := array.Layout{DType: v.in.DType}
	for _, a := range v.axes {
		out.Shape = append(out.Shape, a.side)
	}
	return out
}

// merged has the same elements on the fewest axes, the last first.
func (v view) merged() (axes []axis, origin int) {
	origin = v.origin
	for _, a := range slices.Backward(v.axes) {
		last := len(axes) - 1
		switch {
		case a.side == 1:
			origin += a.start * a.stride
		case last >= 0 && axes[last].isWhole() && a.stride == axes[last].stride*axes[last].length && a.step == 1 && !a.isPadded():
			n := axes[last].length
			axes[last].side, axes[last].start, axes[last].length = a.side*n, a.start*n, a.length*n
		default:
			axes = append(axes, a)
		}
	}
	if axes == nil {
		axes = []axis{newAxis}
	}
	return axes, origin
}

// reach cuts the axes that are kept whole.
func (v view) reach() algorithms.Reach {
	r, along := algorithms.Reach{Axes: make([]algorithms.AxisReach, len(v.axes))}, slices.Repeat([]int{algorithms.Uncut}, v.in.Rank())
	for i, a := range v.axes {
		if a.from != indexing.NewAxis && a.isWhole() {
			r.Axes[i], along[a.from] = algorithms.Independent, i
		}
	}
	r.Along.Input = [][]int{along}
	return r
}
