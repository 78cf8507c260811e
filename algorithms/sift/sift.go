// Package sift finds scale-invariant keypoints, describes them with SIFT or GLOH descriptors, and
// matches them between images.
package sift

import (
	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Algorithms declares sift and match.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{siftAlgorithm.Build(), matchAlgorithm.Build()}
}

var siftAlgorithm = declare.Algorithm[Options]{
	Name:    "sift",
	Summary: "Find scale-invariant keypoints, with SIFT or GLOH descriptors.",
	Params:  siftParams,
	Outputs: []algorithms.Output{
		{Name: "keypoints", Help: "N×5: x, y, score, angle in degrees and size, the strongest first; a stack of planes adds the plane as a sixth column"},
		{Name: "descriptors", Help: "N×128 uint8, or N×272 for gloh"},
	},
	Describe:          describe,
	Reach:             declare.ListsOfImages[Options],
	Variants:          []declare.Variant[Options]{{Name: "device", Help: "every stage in kernels, with histograms in fixed point", Revision: 1, Prepare: prepare}},
	Reference:         reference,
	ReferenceRevision: 1,
}

var siftParams declare.Params[Options] = func(o *Options) []declare.Param {
	return []declare.Param{
		{Name: "layers", Var: &o.Layers, Default: 3, Range: algorithms.Between(1, 32),
			Help: "the number of scales searched in each octave"},
		{Name: "contrast", Var: &o.Contrast, Default: 0.04, Range: algorithms.Above(0),
			Help: "the least score of a keypoint, times layers"},
		{Name: "edge", Var: &o.Edge, Default: 10, Range: algorithms.AtLeast(1),
			Help: "the ratio of curvatures from which a keypoint is dropped as an edge"},
		{Name: "sigma", Var: &o.Sigma, Default: 1.6, Range: algorithms.Between(0.5, 16),
			Help: "the blur of each octave's first layer, in its pixels"},
		{Name: "double", Var: &o.Double, Default: true,
			Help: "whether to start from twice the size, which finds smaller features"},
		{Name: "intensity_scale", Var: &o.IntensityScale, Range: algorithms.Above(0),
			Help: "the factor that brings the image's values to about 0…1; by default 1/256 for a range of 255, and in proportion for any other"},
		{Name: "descriptor", Var: &o.Descriptor, Default: string(SIFT), Choices: []string{string(SIFT), string(GLOH)},
			Help: "the kind of descriptor: square or log-polar cells"},
		{Name: "style", Var: &o.Style, Default: string(Lowe), Choices: []string{string(Lowe), string(ArrayFire)},
			Help: "Lowe's method with OpenCV's conventions, or ArrayFire's form of it"},
	}
}

func describe(call algorithms.Call, o Options) (algorithms.Description, error) {
	if err := call.Slot().CheckImages(); err != nil {
		return algorithms.Description{}, err
	}
	in := call.Layout()
	space, err := o.spaceOf(in)
	if declare.AllowLarge(err) != nil {
		return algorithms.Description{}, err
	}
	out := o.output(in)
	description := algorithms.Description{
		Outputs: []algorithms.Slot{
			{Name: "keypoints", Meaning: algorithms.Meaning{Kind: algorithms.Keypoints, Columns: keypointColumns(in)}, Layout: out.Keypoints},
			{Name: "descriptors", Meaning: algorithms.Meaning{Kind: algorithms.Table}, Layout: out.Descriptors},
		},
		// Each layer is written, read by the next blur and read by the search.
		Bytes: int64(in.Bytes() + 3*space.elements*in.DType.Real().Size()),
	}
	o = o.forRange(call, &description)
	declare.NeedSpread(&description, call.Slot(), o.IntensityScale, 0, 1e12) // the fit multiplies three differences
	for _, blur := range space.blurs {
		description.Operations += int64(4 * blur.Len() * space.elements / len(space.blurs))
	}
	return description, nil
}

func prepare(scope *clrt.Scope, call algorithms.Call, o Options) (declare.Run, error) {
	plan, err := NewPlan(scope, call.Layout(), o.forRange(call, new(algorithms.Description)))
	if err != nil {
		return nil, err
	}
	return func(d declare.Device) error {
		features, err := plan.Run(d.Input[0])
		d.Outputs[0], d.Outputs[1] = features.Keypoints, features.Descriptors
		return err
	}, nil
}
