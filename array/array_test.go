package array

import (
	"math"
	"slices"
	"testing"
)

func TestConvertRoundsAndSaturates(t *testing.T) {
	in := Of([]float64{-1e30, -2.5, -0.4, 0.5, 2.5, 300, math.Inf(1), math.NaN()})
	for dtype, want := range map[DType][]float64{
		Bool:   {1, 1, 1, 1, 1, 1, 1, 1},
		Int8:   {-128, -3, 0, 1, 3, 127, 127, 0},
		Uint8:  {0, 0, 0, 1, 3, 255, 255, 0},
		Int64:  {math.MinInt64, -3, 0, 1, 3, 300, math.MaxInt64, 0},
		Uint64: {0, 0, 0, 1, 3, 300, math.MaxUint64, 0},
	} {
		if got := in.Convert(dtype).Float64s(); !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want %v", dtype, got, want)
		}
	}
	if bits := math.Float32bits(Values[float32](in.Convert(Float32))[7]); bits != 0x7fc00000 {
		t.Errorf("NaN became %#x", bits)
	}
}

func TestEveryTypeConvertsToEveryOther(t *testing.T) {
	for from := Int8; from <= Complex128; from++ {
		for to := Int8; to <= Complex128; to++ {
			a := Of([]uint8{0, 1, 100, 127}, 2, 2).Convert(from).Convert(to)
			if !a.Equal(Layout{to, []int{2, 2}}) || !slices.Equal(a.Flat(1, 4).Complex128s(), []complex128{1, 100, 127}) {
				t.Errorf("%v to %v gave %v: %v", from, to, a.Layout, a.Complex128s())
			}
		}
	}
}

func TestNewRefusesImpossibleLayouts(t *testing.T) {
	for _, layout := range []Layout{
		{0, []int{1}},
		{Uint8, []int{-1}},
		{Uint8, []int{MaxBytes + 1}},
		{Uint8, []int{1 << 32, 1 << 32}},
		{Uint8, slices.Repeat([]int{1}, MaxRank+1)},
	} {
		if _, err := New(layout); err == nil {
			t.Errorf("%v was allocated", layout)
		}
	}
}
