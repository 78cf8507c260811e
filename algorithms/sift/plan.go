package sift

import (
	"cmp"

	"github.com/clexp/clexp/algorithms/internal/cast"
	"github.com/clexp/clexp/algorithms/internal/primitives"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Features are the keypoints of a picture, by descending score and then by y, x and angle. Those
// of a stack of pictures come plane by plane.
type Features struct {
	// Keypoints is N×5: x, y, score, angle in degrees and size.
	Keypoints *clrt.Array
	// Descriptors is N×128 or N×272 uint8.
	Descriptors *clrt.Array
	// Planes is N int32, which number the planes in C order. It is nil for an input with two axes.
	Planes *clrt.Array
}

func newFeatures(scope *clrt.Scope, count int, dtype array.DType, kind Descriptor) (Features, error) {
	arrays, err := scope.NewArrays(
		array.Layout{DType: dtype, Shape: []int{count, keypointColumns}},
		array.Layout{DType: array.Uint8, Shape: []int{count, kind.length()}},
		primitives.Ints(count))
	if err != nil {
		return Features{}, err
	}
	return Features{arrays[0], arrays[1], arrays[2]}, nil
}

// Plan finds the features of pictures of one layout.
type Plan struct {
	in               array.Layout
	kind             Descriptor
	scratch          *clrt.Scope
	input            *cast.Input
	pyramid          *pyramid
	detector         *detector
	describer        *describer
	byScore, byPlane *primitives.Sort
	gather           *primitives.Gather
}

// NewPlan prepares for real arrays with two or more axes, and allocates their pyramid.
func NewPlan(scope *clrt.Scope, in array.Layout, options Options) (*Plan, error) {
	options, err := options.checked()
	if err != nil {
		return nil, err
	}
	space, err := options.spaceOf(in)
	if err != nil {
		return nil, err
	}
	p, dtype := &Plan{in: in, kind: options.Descriptor, scratch: scope.Child()}, in.DType.Real()
	if p.pyramid, err = newPyramid(scope, space, dtype, options); err != nil {
		return nil, err
	}
	if p.input, err = cast.NewInput(scope, in, dtype); err != nil {
		return nil, err
	}
	if p.detector, err = newDetector(p.pyramid); err != nil {
		return nil, err
	}
	if p.describer, err = newDescriber(p.pyramid); err != nil {
		return nil, err
	}
	if p.byScore, err = primitives.NewKeypointSort(scope, dtype); err != nil {
		return nil, err
	}
	if in.Rank() > 2 {
		if p.byPlane, err = primitives.NewSort(scope); err != nil {
			return nil, err
		}
	}
	p.gather, err = primitives.NewGather(scope)
	return p, err
}

// Run finds the features of in, which are valid until the next Run. Their number depends on the
// data, so it waits for the device twice to read a count; nothing else leaves the device.
func (p *Plan) Run(in *clrt.Array) (Features, error) {
	if err := in.Expect("input", p.in); err != nil {
		return Features{}, err
	}
	p.scratch.Release()
	in, err := p.input.Run(in)
	if err != nil {
		return Features{}, err
	}
	if err := p.pyramid.build(in); err != nil {
		return Features{}, err
	}
	peaks, err := p.detector.findPeaks(p.scratch)
	if err != nil {
		return Features{}, err
	}
	features, err := p.describer.describePeaks(p.scratch, peaks)
	if err != nil {
		return Features{}, err
	}
	if features, err = p.sorted(features, p.byScore, features.Keypoints); err != nil {
		return Features{}, err
	}
	if p.byPlane == nil {
		return Features{Keypoints: features.Keypoints, Descriptors: features.Descriptors}, nil
	}
	return p.sorted(features, p.byPlane, asKeys(features.Planes))
}

// sorted copies features in the stable order of their keys.
func (p *Plan) sorted(f Features, sort *primitives.Sort, keys *clrt.Array) (Features, error) {
	order, err := sort.Run(keys)
	if err != nil {
		return Features{}, err
	}
	out, err := newFeatures(p.scratch, order.Len(), f.Keypoints.DType, p.kind)
	if err != nil {
		return Features{}, err
	}
	return out, cmp.Or(
		p.gather.Run(f.Keypoints, order, out.Keypoints),
		p.gather.Run(f.Descriptors, order, out.Descriptors),
		p.gather.Run(asKeys(f.Planes), order, asKeys(out.Planes)))
}

func asKeys(planes *clrt.Array) *clrt.Array {
	return planes.View(array.Layout{DType: array.Uint32, Shape: []int{planes.Len(), 1}})
}
