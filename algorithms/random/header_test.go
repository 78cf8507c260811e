package random

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/algotest"
	"github.com/clexp/clexp/kernels"
)

// callHeader runs a kernel of testdata/header.cl, whose outputs follow its one input.
func callHeader(t *testing.T, entry string, items int, input any, outputs ...array.Layout) (results []*array.Array) {
	scope := algotest.Scope(t, algotest.Queue(t))
	if host, ok := input.(*array.Array); ok {
		input = must(scope.Upload(host))
	}
	onDevice, args := must(scope.NewArrays(outputs...)), []any{input}
	for _, out := range onDevice {
		args = append(args, out)
	}
	kernel := algotest.Kernel(t, scope.Queue, "testdata/header.cl", entry, kernels.Defines{"THREEFRY_ROUNDS": 20})
	if err := scope.Launch(kernel, clrt.Grid{Global: []int{items}}, args...); err != nil {
		t.Fatal(err)
	}
	for _, out := range onDevice {
		results = append(results, must(scope.Download(out)))
	}
	return results
}

func TestHeaderGivesPublishedVectors(t *testing.T) {
	in := array.Of(slices.Concat(make([]uint32, 6), slices.Repeat([]uint32{math.MaxUint32}, 6),
		[]uint32{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344, 0xa4093822, 0x299f31d0}))
	want := []uint32{ // Philox4x32-10, then Threefry2x32-20
		0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8, 0x6b200159, 0x99ba4efe,
		0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd, 0x1cb996fc, 0xbb002be7,
		0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1, 0xc4923a9c, 0x483df7a0,
	}
	if got := array.Values[uint32](callHeader(t, "engines", 3, in, in.Layout)[0]); !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestHeaderGivesTheStreamsOfRandom(t *testing.T) {
	const items = 5
	philox := draws(testKey, algotest.Params{"shape": 4 * items, "distribution": "bits"}).Reference(t)[0]
	threefry := draws(testKey, algotest.Params{"shape": 2 * items, "distribution": "bits", "engine": "threefry", "rounds": 20}).Reference(t)[0]
	got := callHeader(t, "streams", items, uint64(testKey), philox.Layout, threefry.Layout)
	if !bytes.Equal(got[0].Data, philox.Data) || !bytes.Equal(got[1].Data, threefry.Data) {
		t.Error("philox_words or threefry_words differs from random")
	}
}

func TestExtremeWordsStayInRange(t *testing.T) {
	words := []uint32{0, 127, 1 << 31, math.MaxUint32}
	out := callHeader(t, "distributions", len(words), array.Of(words), array.Layout{DType: array.Float64, Shape: []int{len(words), 6}})
	for i, v := range out[0].Float64s() {
		if uniform := i%6 < 2; uniform && !(v >= 0 && v < 1) || !(math.Abs(v) < 9.5) {
			t.Errorf("draw %d of the word %#x is %v", i%6, words[i/6], v)
		}
	}
}
