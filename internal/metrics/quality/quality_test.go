package quality

import (
	"fmt"
	"math"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/algotest"
	"github.com/clexp/clexp/internal/execute"
)

// scores are RMS, Largest, Relative, Lowest, Highest and, with axes, SSIM.
func scores(t testing.TB, q *clrt.Queue, got, want *array.Array, axes []int, dataRange float64) []float64 {
	t.Helper()
	values := execute.OnHost(got, want)
	pair := Pair{values[0], values[1]}
	defer pair.Got.Release()
	defer pair.Want.Release()
	only := func(visit func(Pair) error) error { return visit(pair) }
	d, err := Compare(q, only)
	all := []float64{d.RMS, d.Largest, d.Relative, d.Lowest, d.Highest}
	if err == nil && axes != nil {
		var ssim float64
		ssim, err = SSIM(q, only, got.Shape, axes, dataRange, d)
		all = append(all, ssim)
		fusedDifference, fusedSSIM, ok := Difference{}, 0.0, false
		if wait := StartWithSSIM(q, pair, axes, dataRange); wait != nil {
			fusedDifference, fusedSSIM, ok = wait()
		}
		if ok && (fusedDifference != d || fusedSSIM != ssim) {
			t.Errorf("one kernel gives %v and %v, but two give %v and %v", fusedDifference, fusedSSIM, d, ssim)
		} else if !ok && q != nil && dataRange == 255 && (windows{got.Shape, axes}).isSeparable() {
			t.Error("plain data took two kernels")
		}
	}
	if err == nil && q != nil {
		err = q.CheckCanaries()
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// everywhere gives the host's scores, and fails unless every schedule gives one and the same answer near them.
func everywhere(t *testing.T, got, want *array.Array, axes []int, dataRange float64) []float64 {
	t.Helper()
	host, first := scores(t, nil, got, want, axes, dataRange), ""
	for _, q := range algotest.Queues(t) {
		device := scores(t, q, got, want, axes, dataRange)
		for i := range host {
			if !near(device[i], host[i], 1e-9) {
				t.Errorf("score %d is %v, and %v on the host", i, device[i], host[i])
			}
		}
		if first != "" && first != fmt.Sprint(device) {
			t.Errorf("the GPU's schedule gives %v, and the CPU's %v", device, first)
		}
		first = fmt.Sprint(device)
	}
	t.Log("scores", t.Name(), first) // verbose logs from two devices differ only if the numbers do
	return host
}

func near(a, b, tolerance float64) bool {
	return a == b || math.Abs(a-b) <= tolerance*math.Abs(b) || math.IsNaN(a) && math.IsNaN(b)
}

// noisy gives integers from 0 to 99, and the same with noise. Scaling by a power of two, or adding a
// whole number below 2⁴⁰, is exact.
func noisy(scale, offset float64, shape ...int) (got, want *array.Array) {
	x, y := algotest.Noise(array.Float64, shape...).Float64s(), algotest.Noise(array.Uint8, shape...).Float64s()
	for i := range x {
		x[i], y[i] = (y[i]+math.Round(x[i]*320)/16)*scale+offset, y[i]*scale+offset
	}
	return array.Of(x, shape...), array.Of(y, shape...)
}

func TestDevicesAgreeWithTheHost(t *testing.T) {
	for _, c := range []struct{ shape, axes []int }{
		{[]int{101}, []int{0}}, {[]int{7, 7}, []int{0, 1}}, {[]int{7, 22}, []int{0, 1}}, {[]int{141, 263}, []int{0, 1}},
		{[]int{3, 71, 29}, []int{1, 2}}, {[]int{2, 9, 12, 31}, []int{1, 2, 3}}, {[]int{11, 30, 3}, []int{0, 1}}, {[]int{8, 2, 9, 30}, []int{0, 2, 3}},
		{[]int{900, 9, 23}, []int{1, 2}}, // several waves of work-groups, even on a large GPU
	} {
		t.Run(fmt.Sprint(c.shape), func(t *testing.T) {
			got, want := noisy(1, 0, c.shape...)
			everywhere(t, got.Convert(array.Float32), want.Convert(array.Uint8), c.axes, 255)
		})
	}
	t.Run("complex", func(t *testing.T) {
		everywhere(t, algotest.Noise(array.Complex64, 9000), algotest.Noise(array.Float64, 9000), nil, 0)
	})
}

func TestOffsetAndScaleCostNoDigits(t *testing.T) {
	axes := []int{0, 1}
	at := func(scale, offset float64) []float64 {
		got, want := noisy(scale, offset, 100, 90)
		return everywhere(t, got, want, axes, 100*scale)
	}
	plain, far := at(1, 0), at(1, 1e7)
	for _, scale := range []float64{0x1p-570, 0x1p540} {
		for i, score := range at(scale, 0) {
			want := plain[i] * scale
			if i == 2 || i == 5 { // ratios
				want = plain[i]
			}
			if !near(score, want, 1e-9) {
				t.Errorf("at scale %g, score %d is %v, want %v", scale, i, score, want)
			}
		}
	}
	// Far from zero the means agree, and the index is that of the variances alone.
	if farther := at(1, 1e12); !near(farther[5], far[5], 1e-9) || !near(far[5], plain[5], 0.01) || farther[0] != plain[0] {
		t.Errorf("offsets of 0, 1e7 and 1e12 give %v, %v and %v", plain, far, farther)
	}
}

// The scales move the denominators through every mantissa, and to both ends of what plain sums serve.
func TestAnArrayIsExactlyLikeItself(t *testing.T) {
	for _, scale := range []float64{1, 1.1, 1.3, 0x1p-105, 0x1p92} {
		got, _ := noisy(scale, 0, 100, 90)
		for _, q := range algotest.Queues(t) {
			if ssim := scores(t, q, got, got, []int{0, 1}, 100*scale)[5]; ssim != 1 {
				t.Errorf("at scale %g, SSIM is %v", scale, ssim)
			}
		}
	}
}

func TestNaNShows(t *testing.T) {
	got, want := noisy(1, 0, 100, 90)
	array.Values[float64](got)[777] = math.NaN()
	if s := everywhere(t, got, want, []int{0, 1}, 100); !math.IsNaN(s[0]) || !math.IsNaN(s[1]) || !math.IsNaN(s[2]) || !math.IsNaN(s[5]) {
		t.Errorf("the scores are %v", s)
	}
}

func BenchmarkWithSSIM(b *testing.B) {
	q := algotest.TimedQueue(b)
	got, want := noisy(1, 0, 1024, 1024)
	values := execute.OnHost(got.Convert(array.Float32), want.Convert(array.Uint8))
	for b.Loop() {
		if _, _, ok := StartWithSSIM(q, Pair{values[0], values[1]}, []int{0, 1}, 255)(); !ok {
			b.Fatal("the fused kernel was not used")
		}
	}
}
