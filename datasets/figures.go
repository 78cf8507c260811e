package datasets

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
)

var figureGenerators = []Generator{
	shaped(Generator{
		Name: "checkerboard", Help: "squares or cubes of low and high in turn, low first", Params: withLevels(
			algorithms.Param{Name: "size", Type: algorithms.Int, Default: 16, Range: algorithms.AtLeast(1), Help: "the side of a square"},
		),
	}, array.Float32, checkerboard),
	shaped(Generator{
		Name: "disc", Help: "a disc or ball of high about the centre, on low", Params: withLevels(
			algorithms.Param{Name: "radius", Type: algorithms.Float, Range: algorithms.AtLeast(0), Help: "the radius (a quarter of the shortest side)"},
		),
	}, array.Float32, disc),
	shaped(Generator{
		Name: "ramp", Help: "an even rise from low to high along one axis", Params: withLevels(
			algorithms.Param{Name: "axis", Type: algorithms.Int, Default: -1, Help: "the axis that rises"},
		),
	}, array.Float32, ramp),
	shaped(Generator{
		Name: "impulse", Help: "high at the centre (half of each side, rounded down), and low elsewhere", Params: withLevels(),
	}, array.Float32, impulse),
	shaped(Generator{
		Name: "constant", Help: "one value everywhere", Params: []algorithms.Param{
			{Name: "value", Type: algorithms.Float, Default: 1.0, Help: "the value"},
		},
	}, array.Float32, func(p algorithms.Params, _ array.Layout) (pattern, error) { return constant(p.Float("value")), nil }),
}

func constant(value float64) pattern {
	return func(run []float64, _ []int, _ int, _ uint64) {
		for i := range run {
			run[i] = value
		}
	}
}

func checkerboard(p algorithms.Params, layout array.Layout) (pattern, error) {
	size := p.Int("size")
	return leveled(p, layout.DType, func(run []float64, at []int, _ int, _ uint64) {
		square, offset := 0, at[len(at)-1]%size
		for _, position := range at {
			square += position / size
		}
		for i := range run {
			run[i] = float64(square & 1)
			if offset++; offset == size {
				square, offset = square+1, 0
			}
		}
	}), nil
}

func disc(p algorithms.Params, layout array.Layout) (pattern, error) {
	if !p.Has("radius") {
		p["radius"] = float64(slices.Min(layout.Shape)) / 4
	}
	radius, last := p.Float("radius"), layout.Rank()-1
	squaredOffset := func(axis, position int) float64 {
		offset := float64(2*position+1-layout.Shape[axis]) / 2
		return float64(offset * offset)
	}
	return leveled(p, layout.DType, func(run []float64, at []int, _ int, _ uint64) {
		room := float64(radius * radius)
		for axis, position := range at[:last] {
			room -= squaredOffset(axis, position)
		}
		for i := range run {
			if squaredOffset(last, at[last]+i) <= room {
				run[i] = 1
			}
		}
	}), nil
}

func ramp(p algorithms.Params, layout array.Layout) (pattern, error) {
	axis, rank := p.Int("axis"), layout.Rank()
	if axis < -rank || axis >= rank {
		return nil, algorithms.ParamErrorf("axis", "the shape has no axis %d; use %d to %d", axis, -rank, rank-1)
	}
	axis = (axis + rank) % rank
	length, step := float64(max(layout.Shape[axis]-1, 1)), 0
	if axis == rank-1 {
		step = 1
	}
	return leveled(p, layout.DType, func(run []float64, at []int, _ int, _ uint64) {
		for i := range run {
			run[i] = float64(at[axis]+i*step) / length
		}
	}), nil
}

func impulse(p algorithms.Params, layout array.Layout) (pattern, error) {
	centre := 0
	for _, side := range layout.Shape {
		centre = centre*side + side/2
	}
	return leveled(p, layout.DType, func(run []float64, _ []int, index int, _ uint64) {
		if index <= centre && centre < index+len(run) {
			run[centre-index] = 1
		}
	}), nil
}
