package register

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

type settings = algotest.Params

func registered(input *array.Array, p settings) algotest.Case {
	return algotest.Case{Algorithm: Algorithms()[0], Input: input, Params: p}
}

// eachVariant uses the device's own schedule; the contract test holds the others to its bytes.
func eachVariant(t *testing.T, c algotest.Case, check func(out, shifts *array.Array) error) {
	t.Helper()
	for variant, outputs := range map[string][]*array.Array{"device": c.RunOn(t, algotest.Queue(t), "device"), "reference": c.Reference(t)} {
		if err := check(outputs[0], outputs[1]); err != nil {
			t.Errorf("%s: %v", variant, err)
		}
	}
}

func TestKnownShifts(t *testing.T) {
	data := algotest.Python(t, "testdata/frames.py", nil)
	for _, c := range []struct {
		frames, want   string
		rank, upsample int
		tolerance      float64
	}{
		{"wrapped", "wrapped-shifts", 2, 1, 0.51},
		{"wrapped", "wrapped-shifts", 2, 20, 0.05},
		{"wrapped", "wrapped-shifts", 2, 100, 0.01},
		{"wrapped", "skimage", 2, 20, 0.051},
		{"volume", "volume-shifts", 3, 20, 0.05},
		{"smooth", "smooth-shifts", 2, 20, 1e-6},
		{"binned", "binned-shifts", 2, 20, 0.2},
		{"small", "small-shifts", 2, 20, 0.051},
		{"crops", "crops-shifts", 2, 20, 0.2},
	} {
		t.Run(c.want, func(t *testing.T) {
			p := settings{"to": data[c.frames+"-to"], "rank": c.rank, "upsample": c.upsample}
			eachVariant(t, registered(data[c.frames], p), func(_, shifts *array.Array) error { return algotest.MaxAbs(shifts, data[c.want], c.tolerance) })
		})
	}
}

// rolled is images of one noise pattern, each moved down and right by its pair of steps.
func rolled(steps [][2]int, shape ...int) *array.Array {
	pattern := algotest.Noise(array.Uint8, 32, 32).Float64s()
	var values []float64
	for _, step := range steps {
		for i := range pattern {
			values = append(values, pattern[(i/32-step[0]+32)%32*32+(i-step[1]+32)%32])
		}
	}
	return array.Of(values, append(shape, 32, 32)...).Convert(array.Uint8)
}

func TestFramesMoveOntoTheFirst(t *testing.T) {
	c := registered(rolled([][2]int{{1, 1}, {4, -1}, {-6, 3}}, 3), settings{"mode": "wrap"})
	eachVariant(t, c, func(out, shifts *array.Array) error {
		want := []*array.Array{rolled(slices.Repeat([][2]int{{1, 1}}, 3), 3), array.Of([]float64{0, 0, -3, 2, 7, -2}, 3, 2)}
		return algotest.Within(0)([]*array.Array{out, shifts}, want)
	})
	signature, _ := c.Describe()
	if table := signature.Arrays[1]; table.Kind != algorithms.Table || !slices.Equal(table.Columns, []string{"shift_y", "shift_x"}) {
		t.Errorf("the shifts are %+v", table)
	}
}

func TestChannelsMoveTogether(t *testing.T) {
	c := registered(rolled([][2]int{{0, 0}, {9, 9}, {2, 1}, {11, 10}}, 2, 2), settings{"mode": "wrap"})
	c.Meaning.Axes = algorithms.ColorAxes(4)
	eachVariant(t, c, func(out, shifts *array.Array) error {
		want := []*array.Array{rolled([][2]int{{0, 0}, {9, 9}, {0, 0}, {9, 9}}, 2, 2), array.Of([]float64{0, 0, -2, -1}, 2, 2)}
		return algotest.Within(0)([]*array.Array{out, shifts}, want)
	})
}

func TestAFlatFrameHasNoShift(t *testing.T) {
	flat, textured := array.Of(slices.Repeat([]float32{0.1}, 32*32), 32, 32), rolled([][2]int{{0, 0}})
	for _, pair := range [][2]*array.Array{{flat, textured}, {textured, flat}, {flat, flat}, {array.Of([]float32{3}, 1, 1), array.Of([]float32{4}, 1, 1)}} {
		eachVariant(t, registered(pair[0], settings{"to": pair[1]}), func(out, shifts *array.Array) error {
			return algotest.Within(0)([]*array.Array{out, shifts}, []*array.Array{pair[0], array.Of([]float64{0, 0}, 1, 2)})
		})
	}
}

func TestNaNSpoilsOnlyItsFrame(t *testing.T) {
	frames := rolled([][2]int{{0, 0}, {1, 1}, {2, 3}}, 3).Convert(array.Float32)
	array.Values[float32](frames)[1024] = float32(math.NaN())
	eachVariant(t, registered(frames, nil), func(_, shifts *array.Array) error {
		return algotest.MaxAbs(shifts, array.Of([]float64{0, 0, math.NaN(), math.NaN(), -2, -3}, 3, 2), 0)
	})
}

// Only in so large a stack does a GPU's work-item take several columns.
func TestALargeStackHasTheSameBytesUnderBothSchedules(t *testing.T) {
	c := registered(algotest.Noise(array.Uint8, 1030, 32, 257), nil)
	queues := algotest.Queues(t)
	algotest.SameBytes(t, "the GPU schedule", c.RunOn(t, queues[len(queues)-1], "device"), c.RunOn(t, queues[0], "device"))
}

func TestRefusals(t *testing.T) {
	frames := algotest.Noise(array.Float32, 3, 8, 8)
	colour := registered(frames, settings{"rank": 3})
	colour.Meaning.Axes = algorithms.ColorAxes(3)
	for want, c := range map[string]algotest.Case{
		"end in the images' shape, [8 8]":  registered(frames, settings{"to": algotest.Noise(array.Float32, 8, 9)}),
		"has 2 frames and the input has 3": registered(frames, settings{"to": algotest.Noise(array.Float32, 2, 8, 8)}),
		"3 or more axes":                   registered(algotest.Noise(array.Float32, 8, 8), settings{"rank": 3}),
		"real images":                      registered(algotest.Noise(array.Complex64, 8, 8), nil),
		"holds channels or frames":         colour,
	} {
		if err := c.Refusal(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkRegister(b *testing.B) {
	count := 4
	if algotest.Queue(b).Device().GPU {
		count = 256
	}
	registered(algotest.Noise(array.Float32, count, 1024, 1024), nil).Benchmark(b, "device")
}
