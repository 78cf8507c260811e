package threshold

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/planes"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

var variants = []string{"reference", "device"}

func call(in *array.Array, params algotest.Params) algotest.Case {
	return algotest.Case{Algorithm: Algorithms()[0], Input: in, Params: params}
}

// twoClasses has a dark background and a brighter, broader foreground.
func twoClasses(random *rand.Rand, dtype array.DType, shape []int) *array.Array {
	scale, offset := 1.0, 0.0
	switch {
	case dtype.IsFloat():
		scale, offset = math.Pow(10, float64(random.IntN(9)-6)), -30
	case dtype.Size() > 1:
		scale = []float64{1, 10, 200}[random.IntN(3)]
	case dtype == array.Int8:
		offset = -100
	}
	values, share := make([]float64, array.Layout{Shape: shape}.Len()), 0.1+0.5*random.Float64()
	for i := range values {
		if values[i] = 40 + 9*random.NormFloat64(); random.Float64() < share {
			values[i] = 130 + 25*random.NormFloat64()
		}
		values[i] = (values[i] + offset) * scale
	}
	return array.Of(values, shape...).Convert(dtype)
}

func TestRandomImagesAgreeWithScikitImage(t *testing.T) {
	onDevice := []array.DType{array.Float32, array.Uint8, array.Uint16}
	dtypes := append(slices.Repeat(onDevice, 14), array.Int8, array.Int16, array.Int32, array.Uint64, array.Float64)
	layouts := [][2][]int{{{1, 211}, {0, 1}}, {{97, 1}, {0}}, {{3, 37, 41}, {1, 2}}, {{5, 19, 23}, {0, 1, 2}}, {{29, 31, 2}, {1, 0}}, {{2, 131, 257}, {1, 2}}}
	random, inputs := rand.New(rand.NewPCG(1, 2)), map[string]*array.Array{}
	var cases []algotest.Case
	var args []string
	for _, dtype := range dtypes {
		for _, method := range []string{"otsu", "li"} {
			layout := layouts[random.IntN(len(layouts))]
			c := call(twoClasses(random, dtype, layout[0]), algotest.Params{"method": method, "axes": layout[1]})
			text, _ := json.Marshal(c.Params)
			inputs[fmt.Sprint("in", len(cases))] = c.Input
			cases, args = append(cases, c), append(args, string(text))
		}
	}
	results := algotest.Python(t, "testdata/levels.py", inputs, args...)
	for i, c := range cases {
		values, want := c.Input.Float64s(), results[fmt.Sprint("want", i)].Float64s()
		split, _ := planes.New(c.Input.Layout, c.Params["axes"].([]int))
		for _, variant := range variants {
			if variant == "device" && !slices.Contains(onDevice, c.Input.DType) {
				continue
			}
			got := c.Run(t, variant)
			mask, levels := array.Values[bool](got[0]), got[1].Float64s()
			for plane, level := range levels {
				if bin := (slices.Max(values) - slices.Min(values)) / 256; !(math.Abs(level-want[plane]) <= bin) {
					t.Errorf("%s of %v with %s: level %v, want %v within %v", variant, c.Input.Layout, args[i], level, want[plane], bin)
				}
			}
			for k, index := range split.Indices() {
				if mask[index] != (values[index] > levels[k/split.Size]) {
					t.Fatalf("%s of %v with %s: the mask is wrong at %d", variant, c.Input.Layout, args[i], index)
				}
			}
		}
	}
}

func TestAwkwardImages(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	// One hot pixel must not leave a camera's few hundred levels in a single bin.
	hot := append(slices.Repeat([]uint16{100, 110, 100, 220}, 1<<20), 65535)
	for name, c := range map[string]struct {
		in          *array.Array
		above       int
		least, most float64 // of the level
	}{
		"constant":       {array.Of(slices.Repeat([]float32{7}, 16), 4, 4), 0, 7, 7},
		"constant bytes": {array.Of(slices.Repeat([]uint8{7}, 16), 4, 4), 0, 7, 7},
		"one pixel":      {array.Of([]uint16{7}), 0, 7, 7},
		"mask":           {array.Of([]bool{true, false, true}), 2, 0, 0.7},
		"not finite":     {array.Of([]float32{nan, 1, 1.99, -inf, 9, 10, inf}), 3, 1.98, 8},
		"nothing finite": {array.Of([]float32{nan, inf}), 0, math.NaN(), math.NaN()},
		"vast":           {array.Of([]float32{-3e38, -3e38, 3e38}), 1, -3e38, 3e38},
		"tiny":           {array.Of([]float32{0, 0, 1e-42}), 1, 0, 1e-42},
		"hot pixel":      {array.Of(hot), 1<<20 + 1, 110, 219},
	} {
		for _, variant := range variants {
			for _, method := range []string{"otsu", "li"} {
				got := call(c.in, algotest.Params{"method": method}).Run(t, variant)
				above, level := strings.Count(string(got[0].Data), "\x01"), got[1].Float64s()[0]
				if above != c.above || level < c.least || level > c.most || math.IsNaN(level) != math.IsNaN(c.least) {
					t.Errorf("%s, %s, %s: %d above %v, want %d above %v to %v", name, variant, method, above, level, c.above, c.least, c.most)
				}
			}
		}
	}
}

func TestLargeFramesInSeveralBatches(t *testing.T) {
	const frames, size = largeBatch + 3, smallSize + 1
	values, want := make([]uint8, frames*size), make([]float32, frames)
	for i := range want {
		values[i*size], values[i*size+1], want[i] = uint8(i%3), 255, float32(i%3)
	}
	got := call(array.Of(values, frames, size), algotest.Params{"axes": 1}).RunOn(t, algotest.Queue(t), "device")
	algotest.SameBytes(t, "a level for each frame", got[1:], []*array.Array{array.Of(want)})
	if above := strings.Count(string(got[0].Data), "\x01"); above != frames {
		t.Errorf("%d values are above their levels, want one in each of %d frames", above, frames)
	}
}

func TestFramesHaveTheirOwnLevels(t *testing.T) {
	const frames = 99
	values, want := make([]uint16, 3*frames), make([]float32, frames)
	for i := range want {
		values[3*i], values[3*i+1], values[3*i+2], want[i] = uint16(i), uint16(i+9), uint16(i+1), float32(i+1)
	}
	c := call(array.Of(values, frames, 3), nil)
	c.Meaning = algorithms.Meaning{Axes: []algorithms.Axis{{Role: algorithms.Time}, {Role: algorithms.X, Spacing: 2}}, Range: 4095}
	algotest.SameBytes(t, "a level for each frame", c.Run(t, "device"),
		[]*array.Array{array.Of(slices.Repeat([]bool{false, true, false}, frames), frames, 3), array.Of(want)})
	got, _ := c.Describe()
	if !reflect.DeepEqual(got.Arrays[0].Meaning, algorithms.Meaning{Axes: c.Meaning.Axes, Range: 1}) ||
		!reflect.DeepEqual(got.Arrays[1].Meaning, algorithms.Meaning{Axes: c.Meaning.Axes[:1], Range: 4095}) {
		t.Errorf("the outputs are %+v", got)
	}
}

func TestAFixedLevel(t *testing.T) {
	c := call(array.Of([]float32{0.1, 0.2, float32(math.NaN())}), algotest.Params{"value": 0.1})
	c.Meaning.Axes = []algorithms.Axis{{MayBeColor: true}}
	for _, variant := range variants {
		algotest.SameBytes(t, variant, c.Run(t, variant), []*array.Array{array.Of([]bool{false, true, false}), array.Of([]float32{0.1})})
	}
}

func TestRefusals(t *testing.T) {
	image, colour := algotest.Noise(array.Uint8, 5, 3), call(algotest.Noise(array.Uint8, 5, 3), nil)
	colour.Meaning.Axes = []algorithms.Axis{{}, {MayBeColor: true}}
	for want, c := range map[string]algotest.Case{
		"stands in for method": call(image, algotest.Params{"method": "li", "value": 3}),
		"no axis 2":            call(image, algotest.Params{"axes": 2, "value": 3}),
		"real or boolean":      call(algotest.Noise(array.Complex64, 4), nil),
		"may be colour":        colour,
		`dtype = "float64"`:    call(array.Of([]int32{1 << 30, 1<<30 + 1}), nil),
	} {
		if err := c.Failure(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", c.Params, err, want)
		}
	}
}
