// Package warp resamples images under affine maps, by inverse mapping and bilinear interpolation
// (G. Wolberg, Digital Image Warping, IEEE Computer Society Press, 1990).
package warp

import (
	"cmp"
	"math"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Attributes are stored with the result.
type Attributes struct {
	Matrix Matrix `json:"matrix"`
}

type settings struct {
	matrix       *array.Array
	angle, scale *float64
}

// Algorithms declares warp.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{declare.Algorithm[settings]{
		Name:    "warp",
		Summary: "Rotate, scale or affinely map an image, with bilinear interpolation and zeros outside.",
		Params: func(s *settings) []declare.Param {
			return []declare.Param{
				{Name: "matrix", Var: &s.matrix, Help: "a 2×2, 2×3 or 3×3 map from the output's (row, column) to the input's, as in SciPy"},
				{Name: "angle", Var: &s.angle, Help: "the anticlockwise rotation about the centre, in degrees; 0 if absent"},
				{Name: "scale", Var: &s.scale, Range: algorithms.Above(0), Help: "the enlargement about the centre; 1 if absent"},
			}
		},
		Outputs:   []algorithms.Output{{Name: "out", Help: "the warped image, of the input's shape"}},
		Describe:  describe,
		Reach:     declare.BeforeImages[settings],
		Variants:  []declare.Variant[settings]{{Name: "device", Help: "positions in 64-bit fixed point", Prepare: prepare}},
		Reference: reference,
	}.Build()}
}

// resolve checks the settings against an input, and gives their matrix.
func (s settings) resolve(in array.Layout) (m Matrix, err error) {
	height, width, err := imageSize(in)
	switch {
	case err != nil:
		return m, err
	case s.matrix == nil:
		scale := *cmp.Or(s.scale, new(1.0))
		m = Rotation(height, width, *cmp.Or(s.angle, new(0.0)), scale)
		if _, _, err := m.fixedPoint(height, width); err != nil {
			return m, algorithms.ParamErrorf("scale", "%v shrinks the image to nothing; use a larger one", scale)
		}
		return m, nil
	case s.angle != nil || s.scale != nil:
		return m, algorithms.ParamErrorf("matrix", "it stands in for angle and scale; remove either it or them")
	}
	if m, err = fromArray(s.matrix); err == nil {
		_, _, err = m.fixedPoint(height, width)
	}
	return m, err
}

func describe(call algorithms.Call, s settings) (algorithms.Description, error) {
	in := call.Layout()
	matrix, err := s.resolve(in)
	description := call.Out(in.As(in.DType.Real()), 12*int64(in.Len()))
	description.Outputs[0].Map = (*[2][3]float64)(&matrix)
	description.Attributes = Attributes{matrix}
	return description, cmp.Or(call.Slot().CheckImages(), err)
}

func prepare(scope *clrt.Scope, call algorithms.Call, s settings) (declare.Run, error) {
	matrix, _ := s.resolve(call.Layout()) // describe has accepted the call
	plan, err := NewPlan(scope, call.Layout(), Options{matrix})
	return declare.OneToOne(plan.Run), err
}

func reference(_ algorithms.Call, s settings, operands declare.Host) ([]*array.Array, error) {
	in := operands.Input[0]
	matrix, _ := s.resolve(in.Layout) // describe has accepted the call
	height, width := in.Shape[in.Rank()-2], in.Shape[in.Rank()-1]
	values, out := in.Float64s(), make([]float64, in.Len())
	for i := range out {
		plane := values[i-i%(height*width):]
		x, y := matrix.Source(float64(i%width), float64(i/width%height))
		for _, row := range neighbours(y, height) {
			for _, column := range neighbours(x, width) {
				out[i] += row.weight * column.weight * plane[row.index*width+column.index]
			}
		}
	}
	return []*array.Array{array.Of(out, in.Shape...).Convert(in.DType.Real())}, nil
}

type neighbour struct {
	index  int
	weight float64
}

// neighbours lists the samples that interpolate a position on an axis of n.
func neighbours(position float64, n int) []neighbour {
	const slack = 0x1p-30 // for positions that only rounding put outside
	inside := min(max(position, 0), float64(n-1))
	if math.Abs(position-inside) > slack {
		return nil
	}
	whole, fraction := math.Modf(inside)
	if fraction == 0 {
		return []neighbour{{int(whole), 1}}
	}
	return []neighbour{{int(whole), 1 - fraction}, {int(whole) + 1, fraction}}
}
