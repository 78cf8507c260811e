package checksum_test

import (
	"math"
	"math/cmplx"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/algotest"
	"github.com/clexp/clexp/internal/compute/checksum"
)

func TestSumsAreThoseOfTheHost(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(-1)
	arrays := []*array.Array{
		array.Of([]float64{1, nan, inf, math.MaxFloat64}), array.Of([]float64{nan, 2, 3}).Convert(array.Float32), array.Of([]int32{-1}),
		array.Of([]complex128{complex(nan, inf), complex(1, inf), 2}), array.Of([]complex64{complex(float32(inf), 1), 2}),
		algotest.Noise(array.Float32, 600, 500), // several launches
	}
	for bytes := range 130 { // every length of padding, and several teams
		arrays = append(arrays, algotest.Noise(array.Uint8, bytes))
	}
	scope := algotest.Scope(t, algotest.Queue(t))
	batch := checksum.NewBatch(scope, 1_250_000) // the last arrays go to the second arena
	if batch.Reserve(1_250_001) {
		t.Error("an array larger than an arena is taken")
	}
	for _, arrays := range [][]*array.Array{arrays, arrays[7:9]} {
		for _, a := range arrays {
			onDevice, err := scope.Upload(a)
			if !batch.Reserve(checksum.Size(a.Layout)) {
				t.Fatalf("no room for %v", a.Layout)
			}
			if err == nil {
				err = batch.Add(onDevice)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		sums, err := batch.Sums()
		if err != nil || len(sums) != len(arrays) {
			t.Fatalf("%d sums, error %v", len(sums), err)
		}
		for i, a := range arrays {
			want := checksum.Sum{SHA256: a.SHA256()}
			for _, v := range a.Complex128s() {
				if cmplx.IsNaN(v) || cmplx.IsInf(v) {
					want.NonFinite++
				}
			}
			if sums[i] != want {
				t.Errorf("%v gives %v, want %v", a.Layout, sums[i], want)
			}
		}
	}
}

func TestABatchFitsACardWithMoreMemoryThanAnArrayMayTake(t *testing.T) {
	card := clrt.Device{GPU: true, Memory: 8 * array.MaxHeldBytes, MaxAllocation: 2 * array.MaxHeldBytes}
	if !checksum.NewBatch(clrt.DryQueue(card).NewScope(), card.MaxAllocation).Reserve(1 << 20) {
		t.Error("no room for a first array")
	}
}
