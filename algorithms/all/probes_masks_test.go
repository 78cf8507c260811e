package all

import (
	"math"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func init() { probes = append(probes, thresholdProbes, distanceProbes, rankProbes) }

// withNaN is float32 noise with one NaN, which is not the canonical one.
func withNaN(shape ...int) *array.Array {
	a := algotest.Noise(array.Float32, shape...)
	array.Values[float32](a)[a.Len()/2] = math.Float32frombits(0xffc00001)
	return a
}

func thresholdProbes() []probe {
	return []probe{
		{name: "otsu", Case: callByName("threshold", withNaN(2, 19, 23), algotest.Params{"axes": []int{1, 2}}), small: true},
		{name: "li", Case: callByName("threshold", spots(array.Uint8, 21, 37), algotest.Params{"method": "li"}), small: true},
		{name: "value", Case: callByName("threshold", withNaN(3, 5), algotest.Params{"value": 0.25}), small: true},
		{name: "two parts", Case: callByName("threshold", withNaN(83, 101), nil), small: true},
		{name: "many parts", Case: callByName("threshold", algotest.Noise(array.Float32, 301, 403), algotest.Params{"method": "li"})},
	}
}

func distanceProbes() []probe {
	blobs := func(radius float64, shape ...int) *array.Array {
		labels, _, _ := algotest.Blobs(radius, shape...)
		return labels.Convert(array.Bool)
	}
	fewZeros := array.Of(slices.Repeat([]bool{true}, 150*33), 150, 33)
	fewZeros.Data[3*33+32], fewZeros.Data[113*33] = 0, 0
	return []probe{
		{name: "image", Case: callByName("distance", blobs(9, 37, 67), nil), small: true},
		{name: "volume", Case: callByName("distance", blobs(4, 18, 3, 9), algotest.Params{"spacing": []float64{2.5, 1, 0.7}}), small: true},
		{name: "rows", Case: callByName("distance", blobs(9, 3, 70), algotest.Params{"axes": 1}), small: true},
		{name: "few zeros", Case: callByName("distance", fewZeros, nil), small: true},
		{name: "two levels of marks", Case: callByName("distance", blobs(200, 1100, 130), nil)},
	}
}

func rankProbes() []probe {
	type params = algotest.Params
	exactly := algotest.Within(0)
	return []probe{
		{name: "network", Case: callByName("median", withNaN(67, 66), nil), compare: exactly, small: true},
		{name: "volume", Case: callByName("median", algotest.Noise(array.Uint16, 3, 5, 18), params{"mode": "constant"}), compare: exactly, small: true},
		{name: "halving", Case: callByName("median", withNaN(2, 9), params{"size": []int{2, 35}, "percentile": 20}), compare: exactly, small: true},
		{name: "small disc", Case: callByName("morphology", withNaN(9, 67), params{"op": "white_tophat", "radius": 2}), compare: exactly, small: true},
		{name: "box", Case: callByName("morphology", algotest.Noise(array.Uint8, 19, 21), params{"op": "dilate", "radius": 15, "footprint": "box", "mode": "constant"}), compare: exactly, small: true},
		{name: "small images", Case: callByName("median", withNaN(64, 3, 5), params{"axes": []int{1, 2}}), compare: exactly, small: true},
		{name: "small images", Case: callByName("morphology", withNaN(64, 3, 5), params{"op": "erode", "radius": 2, "axes": []int{1, 2}}), compare: exactly, small: true},
		{name: "images of 32²", Case: callByName("morphology", withNaN(65, 31, 32), params{"op": "open", "radius": 20, "axes": []int{1, 2}, "mode": "constant"}), compare: exactly},
		{name: "several pieces", Case: callByName("morphology", withNaN(170, 70), params{"op": "erode", "radius": 20, "mode": "wrap"}), compare: exactly},
	}
}
