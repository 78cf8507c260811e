package sift

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

var ratioParam = algorithms.Param{
	Name: "ratio", Type: algorithms.Float, Default: 0.8, Range: algorithms.Between(0, 1),
	Help: "the share of the second nearest distance that the nearest must stay below",
}

var matchAlgorithm = &algorithms.Algorithm{
	Name:    "match",
	Summary: "Pair the keypoints of two sift results by their descriptors, with Lowe's ratio test.",
	Input:   algorithms.Input{ResultOf: "sift"},
	Params: []algorithms.Param{
		{Name: "other", Type: algorithms.Result, Required: true, ResultOf: "sift", Help: `the sift step to search for partners, as { step = "NAME" }`},
		ratioParam,
	},
	Outputs:   []algorithms.Output{{Name: "matches", Help: "N×2 int32: a row of the input's keypoints, ascending, and its partner among the other's"}},
	Describe:  describeMatch,
	Variants:  []algorithms.Variant{{Name: "device", Help: "brute force, with exact distances", Prepare: prepareMatch}},
	Reference: referenceMatch,
}

// The places of a sift result's arrays.
const (
	keypointsOutput = iota
	descriptorsOutput
	planesOutput
)

// descriptorOf checks that a result is one of sift, and tells its kind of descriptor.
func descriptorOf(result algorithms.Signature) (Descriptor, error) {
	if slots := result.Arrays; len(slots) > descriptorsOutput && slots[descriptorsOutput].Rank() == 2 {
		count := slots[descriptorsOutput].Shape[0]
		planesFit := len(slots) == planesOutput || slots[planesOutput].Equal(array.Layout{DType: array.Int32, Shape: []int{count}})
		for _, kind := range []Descriptor{SIFT, GLOH} {
			if planesFit && slots[descriptorsOutput].Equal(array.Layout{DType: array.Uint8, Shape: []int{count, kind.length()}}) {
				return kind, nil
			}
		}
	}
	return "", fmt.Errorf("match needs whole results of sift, with descriptors of N×%d or N×%d uint8", SIFT.length(), GLOH.length())
}

func describeMatch(call algorithms.Call) (description algorithms.Description, err error) {
	other := call.Params.Result("other")
	kind, err := descriptorOf(call.Input)
	if err != nil {
		return description, err
	}
	switch otherKind, err := descriptorOf(other); {
	case err != nil:
		return description, algorithms.ParamErrorf("other", "%v", err)
	case otherKind != kind:
		return description, algorithms.ParamErrorf("other", "it has %s descriptors and the input has %s; give both steps the same descriptor", otherKind, kind)
	case len(other.Arrays) != len(call.Input.Arrays):
		return description, algorithms.ParamErrorf("other", "one side stems from a stack of planes and the other from one picture; use two stacks or two pictures")
	}
	rows := func(s algorithms.Signature) int { return max(0, s.Arrays[descriptorsOutput].Shape[0]) }
	return algorithms.Description{
		Outputs:    []algorithms.Slot{listOf("matches", algorithms.Matches, array.Int32, 2)},
		Bytes:      int64((rows(call.Input) + rows(other)) * kind.length()),
		Operations: int64(3 * rows(call.Input) * rows(other) * kind.length()),
	}, nil
}

func prepareMatch(scope *clrt.Scope, call algorithms.Call) (algorithms.Runner, error) {
	kind, err := descriptorOf(call.Input)
	if err != nil {
		return nil, err
	}
	matcher, err := NewMatcher(scope, kind, call.Params.Float("ratio"))
	if err != nil {
		return nil, err
	}
	return func(operands algorithms.Operands[*clrt.Array]) ([]*clrt.Array, error) {
		matches, err := matcher.Run(featuresOf(operands.Input), featuresOf(operands.Results["other"]))
		return []*clrt.Array{matches}, err
	}, nil
}

func featuresOf(result []*clrt.Array) Features {
	f := Features{Keypoints: result[keypointsOutput], Descriptors: result[descriptorsOutput]}
	if len(result) > planesOutput {
		f.Planes = result[planesOutput]
	}
	return f
}

func referenceMatch(call algorithms.Call, operands algorithms.Operands[*array.Array]) ([]*array.Array, error) {
	descriptors, planes := descriptorRows(operands.Input)
	others, otherPlanes := descriptorRows(operands.Results["other"])
	ratioSquared := fixedSquare(call.Params.Float("ratio"))
	var matches []int32
	for i, descriptor := range descriptors {
		nearest, first, second := 0, int64(math.MaxInt64), int64(math.MaxInt64)
		for j, other := range others {
			if planes[i] != otherPlanes[j] {
				continue
			}
			if d := squaredDistance(descriptor, other); d < first {
				nearest, first, second = j, d, first
			} else {
				second = min(second, d)
			}
		}
		if second < math.MaxInt64 && first<<ratioBits < ratioSquared*second {
			matches = append(matches, int32(i), int32(nearest))
		}
	}
	return []*array.Array{array.Of(matches, len(matches)/2, 2)}, nil
}

func descriptorRows(result []*array.Array) (rows [][]uint8, planes []int32) {
	descriptors := result[descriptorsOutput]
	rows = slices.Collect(slices.Chunk(descriptors.Data, descriptors.Shape[1]))
	if len(result) > planesOutput {
		return rows, array.Values[int32](result[planesOutput])
	}
	return rows, make([]int32, len(rows))
}

func squaredDistance(a, b []uint8) (sum int64) {
	for i := range a {
		gap := int64(a[i]) - int64(b[i])
		sum += gap * gap
	}
	return sum
}
