package harris

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

var harris = Algorithms()[0]

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func on(image *array.Array, params algotest.Params) algotest.Case {
	return algotest.Case{Algorithm: harris, Input: image, Params: params}
}

func drawn(height, width int, pixel func(x, y int) bool) *array.Array {
	values := make([]float32, height*width)
	for i := range values {
		if pixel(i%width, i/width) {
			values[i] = 255
		}
	}
	return array.Of(values, height, width)
}

func rowsOf(keypoints *array.Array) [][]float64 {
	return slices.Collect(slices.Chunk(keypoints.Float64s(), keypoints.Shape[1]))
}

func everyVariant(t *testing.T, c algotest.Case, check func(t *testing.T, keypoints *array.Array)) {
	for _, variant := range harris.VariantNames() {
		t.Run(variant, func(t *testing.T) { check(t, c.Run(t, variant)[0]) })
	}
}

func TestAgainstSciPy(t *testing.T) {
	image := algotest.Noise(array.Float64, 150, 531)
	for _, window := range []struct {
		blockSize, length int
		sigma             float64
	}{{0, 5, 1}, {4, 4, 0.9}, {7, 7, 0}} {
		want := algotest.Python(t, "testdata/corners.py", map[string]*array.Array{"image": image},
			fmt.Sprint(window.length), fmt.Sprint(window.sigma))["corners"]
		threshold := (rowsOf(want)[299][2] + rowsOf(want)[300][2]) / 2
		for _, keep := range []struct{ maxCorners, rows int }{{1 << 40, want.Shape[0]}, {70, 70}, {0, 300}} {
			params := algotest.Params{"sigma": window.sigma, "block_size": window.blockSize, "max_corners": keep.maxCorners, "min_response": threshold}
			everyVariant(t, on(image, params), func(t *testing.T, got *array.Array) {
				if err := algotest.MaxAbs(got, array.Of(want.Float64s()[:3*keep.rows], keep.rows, 3), 1e-15); err != nil {
					t.Error(params, err)
				}
			})
		}
	}
}

func TestWindowLengths(t *testing.T) {
	for sigma, want := range map[float64]int{0.5: 3, 1: 5, 1.2: 7, 1.4: 7, 5: 29} {
		if got := len(Options{Sigma: sigma}.window()); got != want {
			t.Errorf("sigma %v gives %d taps, want %d", sigma, got, want)
		}
	}
}

func TestRowsAndColumnsAreNotSwapped(t *testing.T) {
	inSquares := func(x, y int) bool { return y >= 100 && y < 300 && x%400 >= 100 && x%400 < 300 }
	long, short := []float64{100, 299, 500, 699}, []float64{100, 299}
	for _, c := range []struct {
		image  *array.Array
		xs, ys []float64
	}{
		{drawn(400, 800, inSquares), long, short},
		{drawn(800, 400, func(x, y int) bool { return inSquares(y, x) }), short, long},
	} {
		everyVariant(t, on(c.image, nil), func(t *testing.T, got *array.Array) {
			rows := rowsOf(got)
			if len(rows) != 8 {
				t.Fatalf("%v, want 8 corners", rows)
			}
			for i, row := range rows {
				if row[0] != c.xs[i%len(c.xs)] || row[1] != c.ys[i/len(c.xs)] {
					t.Errorf("corner %d is %v", i, row)
				}
			}
		})
	}
}

// With a window of 3, this pattern has a corner in every 2×2 block, the most there can be, and many tie.
func TestDenseCornersAreAllKept(t *testing.T) {
	pattern := []string{"...#", ".#.#", ".#..", "...."}
	image := drawn(300, 600, func(x, y int) bool { return pattern[y%4][x%4] == '#' })
	for _, variant := range harris.VariantNames() {
		keep := func(count int) [][]float64 {
			return rowsOf(on(image, algotest.Params{"max_corners": count, "sigma": 0.5}).Run(t, variant)[0])
		}
		all := keep(0)
		if want := (300/2 - 3) * (600/2 - 3); len(all) != want {
			t.Fatalf("%s: %d corners, want %d", variant, len(all), want)
		}
		for i, row := range all[1:] {
			if before := all[i]; slices.Compare([]float64{row[2], before[1], before[0]}, []float64{before[2], row[1], row[0]}) >= 0 {
				t.Fatalf("%s: %v comes after %v", variant, row, before)
			}
		}
		if !slices.EqualFunc(keep(1000), all[:1000], slices.Equal) {
			t.Errorf("%s: the best 1000 are not the first of all the corners", variant)
		}
	}
}

func TestNoCorners(t *testing.T) {
	for name, image := range map[string]*array.Array{
		"blank":      drawn(70, 90, func(x, y int) bool { return false }),
		"plateaus":   drawn(70, 90, func(x, y int) bool { return (x/10+y/10)%2 == 0 }),
		"one pixel":  algotest.Noise(array.Float32, 1, 1),
		"all margin": algotest.Noise(array.Float32, 8, 500),
		"NaN":        array.Of(slices.Repeat([]float32{float32(math.NaN())}, 400), 20, 20),
	} {
		everyVariant(t, on(image, nil), func(t *testing.T, got *array.Array) {
			if !slices.Equal(got.Shape, []int{0, 3}) {
				t.Errorf("%s gives %v", name, got.Layout)
			}
		})
	}
}

func TestThresholdIsInclusive(t *testing.T) {
	image := algotest.Noise(array.Float32, 60, 60)
	tenth := rowsOf(on(image, nil).Run(t, "fused")[0])[9][2]
	for threshold, want := range map[float64]int{tenth: 10, math.Nextafter(tenth, 1): 9} {
		if got := on(image, algotest.Params{"max_corners": 0, "min_response": threshold}).Run(t, "fused")[0]; got.Shape[0] != want {
			t.Errorf("%d corners reach %v, want %d", got.Shape[0], threshold, want)
		}
	}
}

func TestPlanesAreIndependent(t *testing.T) {
	// Small planes; larger ones without a histogram, with one, and with more corners than one launch sorts.
	for side, best := range map[int]int{30: 9, 60: 9, 100: 9, 400: 4500} {
		stack := algotest.Noise(array.Float32, 2, 2, side, side)
		planes := slices.Collect(slices.Chunk(array.Values[float32](stack), side*side))
		clear(planes[1])
		params := algotest.Params{"max_corners": best}
		var want [][]float64
		for i, plane := range planes {
			for _, row := range rowsOf(on(array.Of(plane, side, side), params).Run(t, "fused")[0]) {
				want = append(want, append(row, float64(i)))
			}
		}
		if got := rowsOf(on(stack, params).Run(t, "fused")[0]); len(got) != 3*best || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("side %d: %d rows that are not the planes' own %d", side, len(got), len(want))
		}
	}
}

func TestVariantsGiveTheSameBytes(t *testing.T) {
	c := on(algotest.Noise(array.Float32, 301, 1103), algotest.Params{"max_corners": 9000})
	algotest.SameBytes(t, "fused against naive", c.Run(t, "fused"), c.Run(t, "naive"))
}

func TestPlanServesOtherImages(t *testing.T) {
	noise := algotest.Noise(array.Float32, 150, 531)
	rectangle := drawn(150, 531, func(x, y int) bool { return x > 99 && y > 49 && y < 99 })
	for _, q := range algotest.Queues(t) {
		s := algotest.Scope(t, q)
		plan := must(NewPlan(s, noise.Layout, DefaultOptions()))
		for _, image := range []*array.Array{noise, rectangle, noise} {
			got := must(q.Download(must(plan.Run(must(s.Upload(image))))))
			algotest.SameBytes(t, "a used plan against a new one", []*array.Array{got}, on(image, nil).RunOn(t, q, "fused"))
		}
	}
}

func TestPlanChecksItsOptions(t *testing.T) {
	s, layout := algotest.Scope(t, algotest.Queue(t)), array.Layout{DType: array.Float32, Shape: []int{9, 9}}
	for want, options := range map[string]Options{
		"max_corners: ": {MaxCorners: -1, Sigma: 1, K: 0.04},
		"sigma: ":       {MaxCorners: 1, Sigma: math.NaN(), K: 0.04},
		"k: ":           {MaxCorners: 1, Sigma: 1},
	} {
		if _, err := NewPlan(s, layout, options); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%+v: %v, want an error about %q", options, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	image := algotest.Noise(array.Float32, 9, 9)
	huge := &array.Array{Layout: array.Layout{DType: array.Uint8, Shape: []int{1 << 16, 1 << 16}}}
	for _, c := range []struct {
		algotest.Case
		want string
	}{
		{on(image, algotest.Params{"sigma": 0.4}), "sigma"},
		{on(image, algotest.Params{"sigma": 6, "block_size": 2}), "sigma"},
		{on(image, algotest.Params{"block_size": 33}), "block_size"},
		{on(image, algotest.Params{"k": 0}), "k"},
		{on(image, algotest.Params{"max_corners": 0, "min_response": 0}), "min_response"},
		{on(algotest.Noise(array.Float32, 9), nil), "two or more axes"},
		{on(algotest.Noise(array.Complex64, 9, 9), nil), "real"},
		{on(huge, nil), "split"},
	} {
		if err := c.Refusal(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v on %v: %v, want an error about %q", c.Params, c.Input.Layout, err, c.want)
		}
	}
}

func BenchmarkHarris(b *testing.B) {
	side := 4096
	if algotest.Queue(b).Device().GPU {
		side = 8192
	}
	for _, c := range []struct {
		name, variant string
		shape         []int
		params        algotest.Params
	}{
		{"round", "fused", []int{side, side}, nil},
		{"odd", "fused", []int{side - 1, side + 1}, nil},
		{"batch", "fused", []int{4096, side / 64, side / 64}, nil},
		{"batch_best10", "fused", []int{4096, side / 64, side / 64}, algotest.Params{"max_corners": 10}},
		{"every_corner", "fused", []int{side, side}, algotest.Params{"max_corners": 0, "min_response": 1e-9}},
		{"sigma5", "fused", []int{side, side}, algotest.Params{"sigma": 5}},
		{"naive", "naive", []int{side, side}, nil},
	} {
		b.Run(c.name, func(b *testing.B) { on(algotest.Noise(array.Float32, c.shape...), c.params).Benchmark(b, c.variant) })
	}
}
