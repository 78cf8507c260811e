package datasets

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/box"
)

// Generator makes an array from its parameters, with the same bytes on every host.
type Generator struct {
	Name, Help string
	// Seeded says that the array depends on the seed.
	Seeded bool
	Params []algorithms.Param

	// prepare checks bound parameters, adds the defaults that depend on others, and describes the array.
	prepare func(algorithms.Params) (array.Layout, pattern, error)
}

// A pattern writes a run of values along the last axis, over zeros. The run starts at the coordinates at, which
// are the element index in C order.
type pattern func(run []float64, at []int, index int, key uint64)

// Generators lists the generators.
func Generators() []Generator {
	return slices.Concat(randomGenerators, []Generator{nucleiGenerator}, figureGenerators, filterGenerators)
}

func openGenerator(options map[string]any) (Item, error) {
	generators := Generators()
	selector := algorithms.Param{Name: "generate", Type: algorithms.Choice}
	for _, generator := range generators {
		selector.Choices = append(selector.Choices, generator.Name)
	}
	name, err := selector.Parse(options["generate"])
	if err != nil {
		return Item{}, err
	}
	generator := generators[slices.Index(selector.Choices, name.(string))]
	params, err := algorithms.Bind(slices.Concat([]algorithms.Param{selector}, generator.Params, meaningParams), options)
	if err != nil {
		return Item{}, err
	}
	layout, values, err := generator.prepare(params)
	if err != nil {
		return Item{}, err
	}
	part := func(key uint64, b box.Box) (*array.Array, error) {
		return generate(layout, b, values, mix(key), generator.Seeded)
	}
	load := func(key uint64) (*array.Array, error) { return part(key, box.Whole(layout.Shape)) }
	return Item{Layout: layout, Seeded: generator.Seeded, Options: params, load: load, part: part}, nil
}

// generate makes a part of an array from a pattern. Complex elements are real, unless the pattern is random:
// then the imaginary parts are a second draw.
func generate(whole array.Layout, b box.Box, values pattern, key uint64, random bool) (*array.Array, error) {
	layout := array.Layout{DType: whole.DType, Shape: b.Shape}
	if !random || !layout.DType.IsComplex() {
		return fill(layout, func(start, end int) []float64 { return values.block(whole.Shape, b, start, end, key) })
	}
	parts, err := fill(array.Layout{DType: layout.DType.Real(), Shape: []int{2 * layout.Len()}}, func(start, end int) []float64 {
		block := make([]float64, end-start)
		for part := range 2 {
			for i, v := range values.block(whole.Shape, b, start/2, end/2, mix(key+uint64(part))) {
				block[2*i+part] = v
			}
		}
		return block
	})
	if err != nil {
		return nil, err
	}
	return &array.Array{Layout: layout, Data: parts.Data}, nil
}

// block gives the elements of a part of an array, from its index start up to end.
func (p pattern) block(shape []int, b box.Box, start, end int, key uint64) []float64 {
	block, at, last, whole := make([]float64, end-start), make([]int, len(shape)), len(shape)-1, box.Whole(shape)
	for index := start; index < end; {
		rest := index
		for axis, side := range slices.Backward(b.Shape) {
			at[axis], rest = b.Start[axis]+rest%side, rest/side
		}
		n := min(b.Start[last]+b.Shape[last]-at[last], end-index)
		p(block[index-start:][:n], at, whole.Offset(at), key)
		index += n
	}
	return block
}

func dtypeParam(fallback array.DType) algorithms.Param {
	return algorithms.Param{Name: "dtype", Type: algorithms.Choice, Choices: array.DTypeNames(), Default: fallback.String(), Help: "the type of the elements"}
}

// shaped completes a generator that takes shape and dtype.
func shaped(g Generator, dtype array.DType, build func(algorithms.Params, array.Layout) (pattern, error)) Generator {
	shape := algorithms.Param{Name: "shape", Type: algorithms.Ints, IsShape: true, Required: true, Range: algorithms.AtLeast(1), Help: "the sides, such as [512, 512]"}
	g.Params = slices.Concat([]algorithms.Param{shape}, g.Params, []algorithms.Param{dtypeParam(dtype)})
	g.prepare = func(p algorithms.Params) (array.Layout, pattern, error) {
		layout := array.Layout{DType: dtypeOption(p, dtype), Shape: p.Ints("shape")}
		if layout.Rank() == 0 {
			return layout, nil, algorithms.ParamErrorf("shape", "it is empty; set it to %s", shape.Help)
		}
		if err := layout.Check(); err != nil {
			return layout, nil, algorithms.ParamErrorf("shape", "%v", err)
		}
		values, err := build(p, layout)
		return layout, values, err
	}
	return g
}

// withLevels declares low and high after the given parameters.
func withLevels(params ...algorithms.Param) []algorithms.Param {
	return append(params,
		algorithms.Param{Name: "low", Type: algorithms.Float, Default: 0.0, Help: "the darkest value"},
		algorithms.Param{Name: "high", Type: algorithms.Float, Help: "the brightest value (1, or the greatest of an integer dtype)"})
}

// levels reads low and high, and records high's default.
func levels(p algorithms.Params, dtype array.DType) (low, high float64) {
	if !p.Has("high") {
		_, p["high"] = dtype.Limits()
	}
	return p.Float("low"), p.Float("high")
}

// leveled stretches a pattern of values from 0 to 1 to the levels.
func leveled(p algorithms.Params, dtype array.DType, unit pattern) pattern {
	low, high := levels(p, dtype)
	return func(run []float64, at []int, index int, key uint64) {
		unit(run, at, index, key)
		for i, v := range run {
			run[i] = float64(low*(1-v)) + float64(high*v)
		}
	}
}
