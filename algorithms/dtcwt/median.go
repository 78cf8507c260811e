package dtcwt

import (
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

const (
	digitBits = 8
	// histogramPlanes bounds the memory of the histograms, for batches of many short signals.
	histogramPlanes = 1 << 14
)

// An estimator finds the noise variance of each plane, with kernels/dtcwt/median.cl.
type estimator struct {
	*builder
	square, count, choose            *clrt.Kernel
	keys, medians, ranks, histograms *clrt.Array
	group, planeKeys, partKeys       int
	toVariance                       float64
}

func (b *builder) newEstimator() (*estimator, error) {
	used := b.diagonal().subbands
	e := &estimator{builder: b, group: 1, planeKeys: product(b.levels[0].blocks()) * len(used), toVariance: 1 / b.noiseMedian()}
	if e.partKeys = 1 << 16; b.gpu {
		e.group, e.partKeys = min(256, b.scope.Device().MaxWorkGroup), b.scope.Tunable("dtcwt_denoise.part", 1<<13, 1<<11, 1<<15)
	}
	key := array.Uint32
	if b.dtype == array.Float64 {
		key = array.Uint64
	}
	defines := kernels.Defines{
		"KEY": key, "GROUP": e.group, "SUBBANDS": b.subbands(), "USED": len(used), "FIRST": used[0], "APART": used[1%len(used)] - used[0],
	}
	for entry, kernel := range map[string]**clrt.Kernel{"squared_magnitudes": &e.square, "count_digits": &e.count, "choose_digit": &e.choose} {
		var err error
		if *kernel, err = b.kernel("median.cl", entry, defines); err != nil {
			return nil, err
		}
	}
	arrays, err := b.scope.NewArrays(
		array.Layout{DType: key, Shape: []int{b.planes(), e.planeKeys}},
		array.Layout{DType: key, Shape: []int{b.planes()}},
		array.Layout{DType: array.Uint32, Shape: []int{b.planes()}},
		array.Layout{DType: array.Uint32, Shape: []int{min(b.planes(), histogramPlanes), 1 << digitBits}},
	)
	if err != nil {
		return nil, err
	}
	e.keys, e.medians, e.ranks, e.histograms = arrays[0], arrays[1], arrays[2], arrays[3]
	return e, b.scope.Fill(e.histograms, 0)
}

// run enqueues the estimate from the highpass of level 1.
func (e *estimator) run(high, variances *clrt.Array) error {
	if err := e.scope.Launch(e.square, e.flat(e.keys.Len()), high, e.keys, e.keys.Len()); err != nil {
		return err
	}
	parts := ceilDiv(e.planeKeys, e.partKeys)
	for first := 0; first < e.planes(); first += histogramPlanes {
		planes := min(histogramPlanes, e.planes()-first)
		for shift := 8*e.dtype.Size() - digitBits; shift >= 0; shift -= digitBits {
			err := e.scope.Launch(e.count, groups(planes*parts, e.group), e.keys, e.medians, e.histograms, first, e.planeKeys, parts, e.partKeys, shift)
			if err != nil {
				return err
			}
			err = e.scope.Launch(e.choose, e.flat(planes), e.histograms, e.medians, e.ranks, variances, e.real(e.toVariance), first, planes, e.planeKeys, shift)
			if err != nil {
				return err
			}
		}
	}
	return nil
}
