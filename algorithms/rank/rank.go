// Package rank has the filters that select one value from each neighbourhood: the median and other
// percentiles, and grey-scale morphology. They give the results of scipy.ndimage exactly.
package rank

import (
	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/planes"
	"github.com/clexp/clexp/internal/compute/border"
	"github.com/clexp/clexp/internal/declare"
)

// Mode says what lies beyond the edges.
type Mode = border.Mode

// The modes, named as in scipy.ndimage. The constant is 0.
const (
	Reflect  = border.Reflect
	Nearest  = border.Nearest
	Wrap     = border.Wrap
	Constant = border.Constant
	Mirror   = border.Mirror
)

// MedianOptions describe a percentile filter.
type MedianOptions struct {
	// Size is the window's side: one for all of Axes, or one for each. Nil is 3.
	Size []int
	// Percentile is from 0 to 100. Nil is 50.
	Percentile *float64
	Mode       Mode
	// Axes is nil for every axis.
	Axes []int
}

// Op is a morphological operation.
type Op int

// The operations.
const (
	Erode       Op = iota // the least value under the footprint
	Dilate                // the greatest
	Open                  // an erosion, then a dilation
	Close                 // a dilation, then an erosion
	WhiteTophat           // the input less its opening
	BlackTophat           // the closing less the input
)

// Footprint is the shape of a neighbourhood.
type Footprint int

// The footprints.
const (
	Disc Footprint = iota // the offsets within the radius; a ball in 3-D
	Box                   // those within the radius along each axis
)

// MorphologyOptions describe a morphological filter.
type MorphologyOptions struct {
	Op Op
	// Radius is in pixels: one for all of Axes, or one for each.
	Radius    []float64
	Footprint Footprint
	Mode      Mode
	// Axes is nil for every axis.
	Axes []int
}

func modeParam(mode *Mode) declare.Param {
	return declare.Param{Name: "mode", Var: mode, Default: "reflect", Choices: border.Names, Help: "what lies beyond the edges, named as for convolve; the constant is 0"}
}

var medianParams declare.Params[MedianOptions] = func(o *MedianOptions) []declare.Param {
	return []declare.Param{
		{Name: "size", Var: &o.Size, Default: 3, Range: algorithms.Between(1, maxWindow), Help: "the window's side, one or one for each axis"},
		{Name: "percentile", Var: &o.Percentile, Default: 50, Range: algorithms.Between(0, 100), Help: "which of the window's values is taken: 0 is the least, and 100 the greatest"},
		modeParam(&o.Mode),
		planes.AxesParam(&o.Axes),
	}
}

var morphologyParams declare.Params[MorphologyOptions] = func(o *MorphologyOptions) []declare.Param {
	return []declare.Param{
		{Name: "op", Var: &o.Op, Required: true, Choices: []string{"erode", "dilate", "open", "close", "white_tophat", "black_tophat"}, Help: "the operation"},
		{Name: "radius", Var: &o.Radius, Required: true, Range: algorithms.Between(0, maxRadius), Help: "the footprint's radius in pixels, one or one for each axis"},
		{Name: "footprint", Var: &o.Footprint, Default: "disc", Choices: []string{"disc", "box"}, Help: "the offsets within the radius, or within it along each axis"},
		modeParam(&o.Mode),
		planes.AxesParam(&o.Axes),
	}
}

// Algorithms declares median and morphology.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{
		declare.Algorithm[MedianOptions]{
			Name:            "median",
			Summary:         "Replace each value by the median, or another percentile, of the window around it.",
			Params:          medianParams,
			Outputs:         []algorithms.Output{{Name: "out", Help: "the filtered array, of the input's type"}},
			Describe:        describeMedian,
			Reach:           medianReach,
			Variants:        []declare.Variant[MedianOptions]{{Name: "device", Help: "a selection network, or bisection in large windows", Prepare: prepareMedian}},
			Reference:       medianReference,
			OwnIntegerCheck: true,
		}.Build(),
		declare.Algorithm[MorphologyOptions]{
			Name:            "morphology",
			Summary:         "Erode, dilate, open or close an image or a mask, or take a top-hat.",
			Params:          morphologyParams,
			Outputs:         []algorithms.Output{{Name: "out", Help: "the filtered array, of the input's type"}},
			Describe:        describeMorphology,
			Reach:           morphologyReach,
			Variants:        []declare.Variant[MorphologyOptions]{{Name: "device", Help: "extremes over runs that double in length", Prepare: prepareMorphology}},
			Reference:       morphologyReference,
			OwnIntegerCheck: true,
		}.Build(),
	}
}

// selected describes a result whose values are the input's, so that labels stay labels.
func selected(call algorithms.Call, operations int64) algorithms.Description {
	description := call.Out(call.Layout(), operations)
	if call.Slot().Kind == algorithms.Labels {
		description.Outputs[0].Kind = algorithms.Labels
	}
	return description
}
