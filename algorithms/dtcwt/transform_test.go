package dtcwt

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/cmplx"
	"strings"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

var exhaustive = flag.Bool("exhaustive", false, "run every filter set on the device in every rank and type, which builds hundreds of programs")

// filterPairs has every filter set at least once, the defaults first.
var filterPairs = [][2]string{
	{"near_sym_a", "qshift_a"}, {"near_sym_b_bp", "qshift_b_bp"}, {"legall", "qshift_c"}, {"antonini", "qshift_06"},
	{"near_sym_b", "qshift_b"}, {"antonini", "qshift_d"}, {"legall", "qshift_32"},
}

// A setting is a transform of a batch of two planes.
type setting struct {
	Options
	dtype array.DType
}

func (s setting) String() string {
	return fmt.Sprintf("%s+%s/%d-D/%v", s.Biort, s.Qshift, s.Rank, s.dtype)
}

func (s setting) forward() algotest.Case {
	shape := [][]int{1: {2, 101}, 2: {2, 37, 50}, 3: {2, 10, 13, 19}}[s.Rank]
	params := algotest.Params{"levels": s.Levels, "biort": s.Biort, "qshift": s.Qshift, "rank": s.Rank, "include_scale": true}
	return algotest.Case{Algorithm: forward, Input: algotest.Noise(s.dtype, shape...), Params: params}
}

func (s setting) gains() *array.Array {
	return algotest.Noise(array.Float64, []int{1: 1, 2: 6, 3: 28}[s.Rank], s.Levels)
}

func (s setting) tolerance() float64 {
	if s.dtype == array.Float32 {
		return 1e-5
	}
	return 1e-11
}

// onDevice picks the settings whose programs are worth building in every run of the tests.
func (s setting) onDevice() bool {
	switch s.Qshift {
	case "qshift_a":
		return true
	case "qshift_b_bp", "qshift_c":
		return *exhaustive || s.Rank == 2 && s.dtype == array.Float32
	}
	return *exhaustive || s.Qshift == "qshift_32" && s.Rank == 1 && s.dtype == array.Float64
}

func everySetting() (settings []setting) {
	for _, pair := range filterPairs {
		for rank := 1; rank <= maxRank; rank++ {
			for _, dtype := range []array.DType{array.Float32, array.Float64} {
				settings = append(settings, setting{Options{4, pair[0], pair[1], rank}, dtype})
			}
		}
	}
	return settings
}

func agree(t *testing.T, what string, got, want []*array.Array, tolerance float64) {
	t.Helper()
	if err := algotest.Within(tolerance)(got, want); err != nil {
		t.Errorf("%s: %v", what, err)
		return
	}
	worst := 0.0
	for i := range want {
		values, largest, off := got[i].Complex128s(), 0.0, 0.0
		for j, v := range want[i].Complex128s() {
			largest, off = max(largest, cmplx.Abs(v)), max(off, cmplx.Abs(values[j]-v))
		}
		worst = max(worst, off/largest)
	}
	t.Logf("%s: off by %.2g of the largest magnitude", what, worst)
}

func TestAgreesWithPythonDTCWT(t *testing.T) {
	settings, inputs := everySetting(), map[string]*array.Array{}
	for n, s := range settings {
		inputs[fmt.Sprint(n, ".in")], inputs[fmt.Sprint(n, ".gains")] = s.forward().Input, s.gains()
	}
	cases, err := json.Marshal(settings)
	if err != nil {
		t.Fatal(err)
	}
	peer := algotest.Python(t, "testdata/peer.py", inputs, string(cases))
	for n, s := range settings {
		t.Run(s.String(), func(t *testing.T) {
			want := make([]*array.Array, 2*s.Levels+2)
			for i := range want {
				want[i] = peer[fmt.Sprint(n, ".", i)]
			}
			variants := []string{algorithms.ReferenceVariant}
			if s.onDevice() {
				variants = append(variants, "fused")
			}
			there := s.forward()
			back := algotest.Case{Algorithm: inverse, From: &there, Params: algotest.Params{"gain_mask": s.gains()}}
			for _, variant := range variants {
				agree(t, variant+" forward", there.Run(t, variant), want[:len(want)-1], s.tolerance())
				agree(t, variant+" inverse", back.Run(t, variant), want[len(want)-1:], s.tolerance())
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func roundTrip(t *testing.T, in *array.Array, options Options) *array.Array {
	scope := algotest.Scope(t, algotest.Queue(t))
	there := must(NewPlan(scope, in.Layout, ForwardOptions{Options: options}))
	back := must(NewInversePlan(scope, in.Layout, InverseOptions{Options: options}))
	coefficients, out := must(scope.NewArrays(there.Outputs()...)), must(scope.NewArray(back.Output()))
	if err := there.Run(must(scope.Upload(in)), coefficients); err != nil {
		t.Fatal(err)
	}
	if err := back.Run(coefficients, out); err != nil {
		t.Fatal(err)
	}
	return must(scope.Download(out))
}

func TestRoundTrip(t *testing.T) {
	for _, s := range everySetting() {
		if !s.onDevice() || s.Rank == 2 && strings.HasSuffix(s.Biort, "_bp") {
			continue
		}
		t.Run(s.String(), func(t *testing.T) {
			in, tolerance := s.forward().Input, s.tolerance()
			if s.Qshift == "qshift_32" { // its published taps are no more exact
				tolerance = max(tolerance, 2e-8)
			}
			agree(t, "round trip", []*array.Array{roundTrip(t, in, s.Options)}, []*array.Array{in}, tolerance)
		})
	}
}

// Every remainder of a side decides anew, at each level, whether it is padded.
func TestRoundTripOfEverySide(t *testing.T) {
	for side := 1; side <= 40; side++ {
		for _, shape := range [][]int{{side}, {side, 41 - side}, {side%5 + 1, side%7 + 1, side}} {
			in := algotest.Noise(array.Float32, shape...)
			if err := algotest.MaxAbs(roundTrip(t, in, Options{Levels: side % 7}), in, 1e-5); err != nil {
				t.Errorf("%v: %v", shape, err)
			}
		}
	}
}

// python-dtcwt's inverse takes a band whose only non-zero row is the first for all zeros.
func TestRoundTripOfTheFirstRow(t *testing.T) {
	in := array.Of(make([]float32, 16*16), 16, 16)
	copy(array.Values[float32](in), []float32{1, -2, 3, -4})
	agree(t, "round trip", []*array.Array{roundTrip(t, in, Options{Levels: 3})}, []*array.Array{in}, 1e-5)
}

func TestNaiveGivesTheBytesOfFused(t *testing.T) {
	for _, s := range everySetting() {
		if s.onDevice() && (*exhaustive || s.dtype == array.Float32 && s.Qshift != "qshift_c") {
			t.Run(s.String(), func(t *testing.T) {
				algotest.SameBytes(t, "naive", s.forward().Run(t, "naive"), s.forward().Run(t, "fused"))
			})
		}
	}
}

// Many narrow images have schedules of their own. On a CPU, tall ones are cut into bands.
func TestNarrowImagesGiveNaiveBytes(t *testing.T) {
	c := algotest.Case{Algorithm: forward, Input: algotest.Noise(array.Float32, 67, 437, 5), Params: algotest.Params{"rank": 2, "levels": 3}}
	algotest.SameBytes(t, "naive", c.Run(t, "naive"), c.Run(t, "fused"))
}

// Only large data is streamed past a CPU's caches, and walked in tall strips on a GPU.
func TestRoundTripOfLargeData(t *testing.T) {
	for _, shape := range [][]int{{2200001}, {1501, 1403}, {131, 129, 133}} {
		in := algotest.Noise(array.Float32, shape...)
		c := algotest.Case{Algorithm: denoise, Input: in, Params: algotest.Params{"sigma": 0}}
		if err := algotest.MaxAbs(c.Run(t, "fused")[0], in, 1e-5); err != nil {
			t.Errorf("%v: %v", shape, err)
		}
	}
}
