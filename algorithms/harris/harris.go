// Package harris finds Harris corners, as ArrayFire defines them, and lists them in a fixed order.
package harris

import (
	"cmp"
	"fmt"
	"math"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/base/portable"
	"github.com/clexp/clexp/internal/declare"
)

// Coordinates and planes are stored as floats, and kernels count pixels in 32 bits.
const (
	maxSide   = 1 << 24
	maxPixels = math.MaxInt32
)

// Options are the settings of a detector. Start from DefaultOptions.
type Options struct {
	// MaxCorners is the number of corners to keep in each plane, the strongest first;
	// 0 keeps all that reach MinResponse.
	MaxCorners int
	// MinResponse is the least response of a corner. It applies only if MaxCorners is 0.
	MinResponse float64
	// Sigma is the standard deviation of the Gaussian window; below 0.5 the window is a box.
	Sigma float64
	// BlockSize is the length of the window; 0 derives it from Sigma.
	BlockSize int
	// K weighs the squared trace against the determinant.
	K float64
}

var params declare.Params[Options] = func(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "max_corners", Var: &o.MaxCorners, Default: 500, Range: algorithms.AtLeast(0),
			Help: "the number of corners to keep in each plane, or 0 for all that reach min_response"},
		{Name: "min_response", Var: &o.MinResponse,
			Help: "the least response of a corner when max_corners is 0; by default 100000 × (the data's range / 255)⁴"},
		{Name: "sigma", Var: &o.Sigma, Default: 1.0, Range: algorithms.AtLeast(0),
			Help: "the Gaussian window's σ, 0.5 to 5 unless block_size is above 2; below 0.5 gives a box"},
		{Name: "block_size", Var: &o.BlockSize, Default: 0, Range: algorithms.Between(0, 32),
			Help: "the window's length, or 0 for the largest odd number up to 6σ"},
		{Name: "k", Var: &o.K, Default: 0.04, Range: algorithms.AtLeast(0.01),
			Help: "the weight of the squared trace in the response"},
	}
}

// DefaultOptions keeps the 500 strongest corners under a Gaussian window of 5 taps. Its MinResponse
// suits values from 0 to 255.
func DefaultOptions() Options {
	o := params.Defaults()
	o.MinResponse = 1e5
	return o
}

// forRange fills in MinResponse where a call needs it and leaves it out, and adds to d what that assumes of the data.
func (o Options) forRange(call algorithms.Call, d *algorithms.Description) Options {
	if o.MaxCorners == 0 && !call.Params.Has("min_response") {
		level := declare.GreyLevel(d, call.Slot(), "min_response")
		o.MinResponse = DefaultOptions().MinResponse * level * level * level * level
	}
	return o
}

// Algorithms declares harris.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{declare.Algorithm[Options]{
		Name:     "harris",
		Summary:  "Harris corners: the strongest few, or all that reach a response",
		Params:   params,
		Outputs:  []algorithms.Output{{Name: "keypoints", Help: "N×3: x, y, response, the strongest first; a stack of planes adds the plane as a fourth column"}},
		Describe: describe,
		Reach:    declare.ListsOfImages[Options],
		Variants: []declare.Variant[Options]{
			{Name: "fused", Help: "gradient, window, response and suppression in one kernel", Revision: 1, Prepare: prepare(newFused)},
			{Name: "naive", Help: "a kernel and a full-size array for each step", Revision: 1, Prepare: prepare(newNaive)},
		},
		Reference:         reference,
		ReferenceRevision: 1,
	}.Build()}
}

func describe(call algorithms.Call, options Options) (algorithms.Description, error) {
	if err := call.Slot().CheckImages(); err != nil {
		return algorithms.Description{}, err
	}
	var description algorithms.Description
	p, err := newProblem(call.Layout(), options.forRange(call, &description))
	if declare.AllowLarge(err) != nil {
		return algorithms.Description{}, err
	}
	meaning := algorithms.Meaning{Kind: algorithms.Keypoints, Columns: p.columns()}
	const gradientAndProducts, responseAndSuppression = 5, 15
	description.Outputs = []algorithms.Slot{{Name: "keypoints", Layout: p.keypoints(algorithms.Counted), Meaning: meaning}}
	description.Bytes = int64(p.in.Bytes())
	description.Operations = int64(p.in.Len()) * int64(gradientAndProducts+6*(2*len(p.window)-1)+responseAndSuppression)
	declare.NeedSpread(&description, call.Slot(), 1, 1e-7, 1e9) // a response is a fourth power of differences
	if options.MaxCorners > 0 && call.Params.Has("min_response") {
		description.Warnings = []string{"min_response has no effect unless max_corners = 0"}
	}
	return description, nil
}

func prepare(newDetector detectorMaker) func(*clrt.Scope, algorithms.Call, Options) (declare.Run, error) {
	return func(s *clrt.Scope, call algorithms.Call, options Options) (declare.Run, error) {
		plan, err := newPlan(s, call.Layout(), options.forRange(call, new(algorithms.Description)), newDetector)
		if err != nil {
			return nil, err
		}
		return func(d declare.Device) (err error) {
			d.Outputs[0], err = plan.Run(d.Input[0])
			return err
		}, nil
	}
}

// problem is a checked call, in the terms that every variant needs.
type problem struct {
	in                    array.Layout
	planes, height, width int
	// window weighs the samples from (len−1)/2 before a pixel to len/2 after it.
	window []float64
	k      float64
	// minResponse is 0 unless maxCorners is 0, which stands for no limit.
	minResponse float64
	maxCorners  int
}

func newProblem(in array.Layout, o Options) (problem, error) {
	if err := o.checkCombination(); err != nil {
		return problem{}, err
	}
	if err := in.Check(); err != nil {
		return problem{}, err
	}
	if in.Rank() < 2 || in.Len() == 0 || in.DType.IsComplex() {
		return problem{}, fmt.Errorf("harris needs a real image of two or more axes, not %v", in)
	}
	p := problem{in: in, height: in.Shape[in.Rank()-2], width: in.Shape[in.Rank()-1], window: o.window(), k: o.K}
	p.planes = in.Len() / (p.height * p.width)
	if p.height*p.width > maxPixels || max(p.planes, p.height, p.width) > maxSide {
		return problem{}, fmt.Errorf("harris takes at most %d pixels, and %d rows, columns or planes; split the input of %v", maxPixels, maxSide, in)
	}
	if p.maxCorners = min(o.MaxCorners, maxPixels); p.maxCorners == 0 {
		p.minResponse = o.MinResponse
	}
	if in.Len() > maxPixels {
		return p, clrt.Unsupported("harris takes at most %d pixels at once, not %v", maxPixels, in)
	}
	return p, nil
}

// checkCombination checks the ranges that depend on another parameter.
func (o Options) checkCombination() error {
	switch {
	case o.MaxCorners == 0 && o.MinResponse <= 0:
		return algorithms.ParamErrorf("min_response", "%v must be above 0 when max_corners is 0", o.MinResponse)
	case o.BlockSize <= 2 && (o.Sigma < 0.5 || o.Sigma > 5):
		return algorithms.ParamErrorf("sigma", "%v is out of range; use 0.5 to 5, or any from 0 up with a block_size of 3 or more", o.Sigma)
	}
	return nil
}

// window gives the weights along one axis, which sum to 1.
func (o Options) window() []float64 {
	length := o.BlockSize
	if length == 0 {
		length = (int(6*o.Sigma) - 1) | 1
	}
	weights, sum := make([]float64, length), 0.0
	for i := range weights {
		weights[i] = 1
		if o.Sigma >= 0.5 {
			// Convolution reverses an even window, which puts its peak one sample after the pixel.
			distance := float64(i-length/2) / o.Sigma
			weights[i] = portable.Exp(-distance * distance / 2)
		}
		sum += weights[i]
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}

// margin is the least distance from an edge to a corner. At that distance the windows of a corner and
// of its neighbours need no pixel outside the image.
func (p problem) margin() int { return len(p.window)/2 + 2 }

// kept is how many of a plane's corners are in the result.
func (p problem) kept(corners int) int { return min(corners, cmp.Or(p.maxCorners, corners)) }

func (p problem) columns() []string {
	if p.in.Rank() > 2 {
		return []string{"x", "y", "score", "plane"}
	}
	return []string{"x", "y", "score"}
}

func (p problem) keypoints(count int) array.Layout {
	return array.Layout{DType: p.in.DType.Real(), Shape: []int{count, len(p.columns())}}
}
