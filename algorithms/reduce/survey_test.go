package reduce

import (
	"slices"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

// inHalves is a Scan with only Each.
type inHalves struct {
	algorithms.Scan
	whole *array.Array
}

func (s inHalves) Each(visit func(*array.Array)) error {
	visit(s.whole.Flat(0, s.whole.Len()/2))
	visit(s.whole.Flat(s.whole.Len()/2, s.whole.Len()))
	return nil
}

func TestRanksAreSelectedInPasses(t *testing.T) {
	for _, dtype := range []array.DType{array.Bool, array.Uint8, array.Int8, array.Uint16, array.Int16, array.Uint32, array.Int32, array.Uint64, array.Int64, array.Float32, array.Float64} {
		in := algotest.Noise(dtype, 1000)
		for i := dtype.Size() - 1; i < len(in.Data)/2 && dtype != array.Bool; i += dtype.Size() {
			in.Data[i] ^= 0x80 // the sign
		}
		sorted := slices.Sorted(slices.Values(in.Float64s()))
		for rank := 0; rank < 999; rank += 83 {
			got, err := selectRanks(inHalves{whole: in}, dtype, [2]int{rank, rank + 1})
			if err != nil || !slices.Equal(got.Float64s(), sorted[rank:rank+2]) {
				t.Errorf("%v at %d: got %v, %v; want %v", dtype, rank, got, err, sorted[rank:rank+2])
			}
		}
	}
}
