package datasets

import (
	"math"
	"slices"
	"sync"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/portable"
)

// maxFilterLength is far beyond any useful filter, and keeps a typo in sigma from exhausting memory.
const maxFilterLength = 1 << 24

var rankParam = algorithms.Param{Name: "rank", Type: algorithms.Int, Default: 1, Range: algorithms.Between(1, array.MaxRank), Help: "the number of axes"}

var filterGenerators = []Generator{
	{
		Name: "gaussian", Help: "a Gaussian filter whose taps sum to 1", prepare: gaussian, Params: []algorithms.Param{
			rankParam,
			{Name: "length", Type: algorithms.Int, Range: algorithms.Between(1, maxFilterLength), Help: "the taps along each axis (enough for 4 sigma each way)"},
			{Name: "sigma", Type: algorithms.Float, Range: algorithms.Between(0.05, maxFilterLength/8), Help: "the standard deviation in taps (a sixth of length)"},
			dtypeParam(array.Float64),
		},
	},
	{
		Name: "box", Help: "a filter of equal taps that sum to 1", prepare: boxFilter, Params: []algorithms.Param{
			rankParam,
			{Name: "length", Type: algorithms.Int, Required: true, Range: algorithms.Between(1, maxFilterLength), Help: "the taps along each axis"},
			dtypeParam(array.Float64),
		},
	},
}

func filterLayout(p algorithms.Params) (array.Layout, error) {
	layout := array.Layout{DType: dtypeOption(p, array.Float64), Shape: slices.Repeat([]int{p.Int("length")}, p.Int("rank"))}
	if !layout.DType.IsFloat() && !layout.DType.IsComplex() {
		return layout, algorithms.ParamErrorf("dtype", "%v cannot hold taps that sum to 1; use float32 or float64", layout.DType)
	}
	if err := layout.CheckHeld(); err != nil {
		return layout, algorithms.ParamErrorf("length", "%v", err)
	}
	return layout, nil
}

func boxFilter(p algorithms.Params) (array.Layout, pattern, error) {
	layout, err := filterLayout(p)
	return layout, constant(1 / float64(layout.Len())), err
}

func gaussian(p algorithms.Params) (array.Layout, pattern, error) {
	switch {
	case !p.Has("length") && !p.Has("sigma"):
		return array.Layout{}, nil, algorithms.ParamErrorf("length", "missing; set length, sigma or both")
	case !p.Has("length"):
		p["length"] = 2*int(math.Round(4*p.Float("sigma"))) + 1
	case !p.Has("sigma"):
		p["sigma"] = float64(p.Int("length")) / 6
	}
	layout, err := filterLayout(p)
	profile := sync.OnceValue(func() []float64 { return gaussianTaps(p.Int("length"), p.Float("sigma")) })
	return layout, func(run []float64, at []int, _ int, _ uint64) {
		taps, last, weight := profile(), len(at)-1, 1.0
		for _, position := range at[:last] {
			weight *= taps[position]
		}
		for i := range run {
			run[i] = weight * taps[at[last]+i]
		}
	}, err
}

func gaussianTaps(length int, sigma float64) []float64 {
	taps, sum := make([]float64, length), 0.0
	for i := range taps {
		z := float64(2*i+1-length) / (2 * sigma)
		taps[i] = portable.Exp(-0.5 * z * z)
		sum += taps[i]
	}
	for i := range taps {
		taps[i] /= sum
	}
	return taps
}
