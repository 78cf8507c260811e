package datasets

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/box"
)

// checkParts compares random parts of an item with the whole. Every item that a test loads goes through it.
func checkParts(t testing.TB, item Item, key uint64, whole *array.Array) {
	t.Helper()
	if chunk := item.Chunk(); len(chunk) != whole.Rank() || box.Len(chunk) < 1 {
		t.Fatalf("%v: its chunks are %v", item.Options, chunk)
	}
	random := rand.New(rand.NewPCG(23, uint64(whole.Len())))
	for i := 0; i < 3 && item.HasParts() && whole.Len() > 0; i++ {
		part := box.Whole(whole.Shape)
		for axis, side := range whole.Shape {
			start := random.IntN(side)
			part = part.With(axis, start, 1+random.IntN(side-start))
		}
		got, err := item.LoadPart(key, part.Start, part.Shape)
		if err != nil {
			t.Fatalf("%v: part %v: %v", item.Options, part, err)
		}
		if want := must(crop(whole, box.Whole(whole.Shape), part)); !got.Equal(want.Layout) || !bytes.Equal(got.Data, want.Data) {
			t.Fatalf("%v: part %v is not that of the whole", item.Options, part)
		}
	}
}

func TestATiledImageHasParts(t *testing.T) {
	if item, _ := load(t, table(`sample = "coins", tile = [3, 2, 1]`), "", 0); !item.HasParts() {
		t.Error("it has none")
	}
}
