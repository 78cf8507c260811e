// Package warp resamples pictures under affine maps.
package warp

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Attributes are stored with the result, so that a metric can tell where each point went.
type Attributes struct {
	Matrix Matrix `json:"matrix"`
}

// Algorithms declares warp.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{{
		Name:    "warp",
		Summary: "Rotate, scale or affinely map a picture, with bilinear interpolation and zeros outside.",
		Params: []algorithms.Param{
			{Name: "matrix", Type: algorithms.Array, Help: "a 2×2, 2×3 or 3×3 map from the output's (row, column) to the input's, as in SciPy"},
			{Name: "angle", Type: algorithms.Float, Help: "the anticlockwise turn about the centre, in degrees; 0 if absent"},
			{Name: "scale", Type: algorithms.Float, Range: algorithms.Above(0), Help: "the enlargement about the centre; 1 if absent"},
		},
		Outputs:   []algorithms.Output{{Name: "out", Help: "the warped picture, of the input's shape"}},
		Describe:  describe,
		Variants:  []algorithms.Variant{{Name: "device", Help: "positions in 64-bit fixed point", Prepare: prepare}},
		Reference: reference,
	}}
}

func describe(call algorithms.Call) (algorithms.Description, error) {
	matrix, err := matrixOf(call)
	if err != nil {
		return algorithms.Description{}, err
	}
	in := call.Layout()
	description := algorithms.Out(in, in.As(in.DType.Real()), 12*int64(in.Len()))
	description.Attributes = Attributes{matrix}
	return description, nil
}

func prepare(scope *clrt.Scope, call algorithms.Call) (algorithms.Runner, error) {
	matrix, err := matrixOf(call)
	if err != nil {
		return nil, err
	}
	plan, err := NewPlan(scope, call.Layout(), Options{matrix})
	if err != nil {
		return nil, err
	}
	return algorithms.OneToOne(scope, plan.Output(), plan.Run)
}

func matrixOf(call algorithms.Call) (Matrix, error) {
	height, width, err := picture(call.Layout())
	if err != nil {
		return Matrix{}, err
	}
	params := call.Params
	if !params.Has("matrix") {
		scale := 1.0
		if params.Has("scale") {
			scale = params.Float("scale")
		}
		matrix := Rotation(height, width, params.Float("angle"), scale)
		if _, _, err := matrix.fixedPoint(height, width); err != nil {
			return Matrix{}, algorithms.ParamErrorf("scale", "%v shrinks the picture to nothing; use a larger one", scale)
		}
		return matrix, nil
	}
	if params.Has("angle") || params.Has("scale") {
		return Matrix{}, algorithms.ParamErrorf("matrix", "it stands in for angle and scale; remove either it or them")
	}
	matrix, err := fromArray(params.Array("matrix"))
	if err == nil {
		_, _, err = matrix.fixedPoint(height, width)
	}
	return matrix, err
}

func fromArray(a *array.Array) (m Matrix, err error) {
	hasShape := func(rows, columns int) bool { return slices.Equal(a.Shape, []int{rows, columns}) }
	if a.DType.IsComplex() || !hasShape(2, 2) && !hasShape(2, 3) && !hasShape(3, 3) {
		return m, algorithms.ParamErrorf("matrix", "expected a real 2×2, 2×3 or 3×3 matrix, found %v", a.Layout)
	}
	values, columns := a.Float64s(), a.Shape[1]
	if hasShape(3, 3) && !slices.Equal(values[6:], []float64{0, 0, 1}) {
		return m, algorithms.ParamErrorf("matrix", "only affine maps are offered; make the last row [0, 0, 1], not %v", values[6:])
	}
	copy(m[0][:columns], values)
	copy(m[1][:columns], values[columns:])
	return m, nil
}
