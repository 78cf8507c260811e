// Package checksum hashes arrays where they lie, on a GPU. It hashes one array about ten times as
// slowly as a core does, but a thousand in the same time, so arrays are gathered in batches.
package checksum

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

const (
	// MaxBytes is the size of the largest array that is worth the wait.
	MaxBytes = 32 << 20

	blockBytes = 64
	// blocksPerLaunch keeps each launch short enough for a GPU that also drives a display.
	blocksPerLaunch = 1 << 14
	team            = 32
	// room is enough for the header of a .npy file and the padding of its hash.
	room = 1024
)

// Sum describes an array's content.
type Sum struct {
	// SHA256 is that of its .npy file, in hexadecimal.
	SHA256 string
	// NonFinite counts the elements that are NaN or infinite.
	NonFinite int
}

// Batch holds copies of arrays until they are hashed.
type Batch struct {
	scope *clrt.Scope
	// arenas are two of one size, since a driver may refuse a single large one. The second is allocated
	// once the first is full. An address counts through both.
	arenas     [2]*clrt.Array
	arenaBytes int
	layouts    []array.Layout
	// addresses says where each array's elements begin.
	addresses []int
	used      int
}

// Size is what arrays take up in a batch.
func Size(layouts ...array.Layout) (bytes int) {
	for _, layout := range layouts {
		bytes += launch.RoundUp(layout.Bytes(), 256) + room
	}
	return bytes
}

// NewBatch makes a batch for arrays whose total Size is at most twice arenaBytes. It allocates nothing yet.
func NewBatch(scope *clrt.Scope, arenaBytes int) *Batch {
	return &Batch{scope: scope, arenaBytes: min(arenaBytes, array.MaxHeldBytes) / 256 * 256}
}

// Reserve reports whether arrays of this total Size can be added next, and allocates for them.
func (b *Batch) Reserve(bytes int) bool {
	start := b.used
	if start < b.arenaBytes && start+bytes > b.arenaBytes {
		start = b.arenaBytes
	}
	i := start / b.arenaBytes
	if i >= len(b.arenas) || start+bytes > (i+1)*b.arenaBytes {
		return false
	}
	if b.arenas[i] == nil {
		attempt := b.scope.Child()
		arena, err := attempt.NewArray(array.Layout{DType: array.Uint8, Shape: []int{b.arenaBytes}})
		// Drivers find out that memory is short only when it is first written.
		if err != nil || cmp.Or(attempt.Fill(arena.View(launch.Ints(1)), 0), attempt.Finish()) != nil {
			attempt.Release()
			return false
		}
		b.arenas[i] = arena
	}
	b.used = start
	return true
}

// Add enqueues a copy of an array of at most MaxBytes, for which room has been reserved.
func (b *Batch) Add(a *clrt.Array) error {
	address := b.used + room/2
	if err := b.scope.CopyAt(b.arenas[address/b.arenaBytes], address%b.arenaBytes, a); err != nil {
		return err
	}
	b.layouts, b.addresses, b.used = append(b.layouts, a.Layout), append(b.addresses, address), b.used+Size(a.Layout)
	return nil
}

// tables are the kernels' arguments, flattened: the structs message, piece and floats, and the pieces' bytes.
type tables struct {
	messages, pieces, floats []uint64
	text                     []byte
	longest                  int
}

func (t *tables) add(layout array.Layout, address int) {
	header := layout.NPYHeader() // whole blocks
	length := len(header) + layout.Bytes()
	blocks := launch.CeilDiv(length+1+8, blockBytes)
	padding := make([]byte, blocks*blockBytes-length)
	padding[0] = 0x80
	binary.BigEndian.PutUint64(padding[len(padding)-8:], 8*uint64(length))
	for to, piece := range map[int][]byte{address - len(header): header, address + layout.Bytes(): padding} {
		t.pieces, t.text = append(t.pieces, uint64(to), uint64(len(t.text)), uint64(len(piece))), append(t.text, piece...)
	}
	t.messages, t.longest = append(t.messages, uint64(address-len(header)), uint64(blocks)), max(t.longest, blocks)

	elements, part := 0, layout.DType.Real().Size()
	if layout.DType.IsFloat() || layout.DType.IsComplex() {
		elements = layout.Len()
	}
	t.floats = append(t.floats, uint64(address), uint64(elements), uint64(layout.DType.Size()/part), uint64(part/4))
}

// Sums gives the sum of each array in order, and empties the batch.
func (b *Batch) Sums() ([]Sum, error) {
	var t tables
	for i, layout := range b.layouts {
		t.add(layout, b.addresses[i])
	}
	count := len(b.layouts)
	b.layouts, b.addresses, b.used = nil, nil, 0

	scope := b.scope.NewScope()
	defer scope.Release()
	program, err := kernels.Build(scope.Queue, "checksum/sha256.cl", kernels.Defines{"TEAM": team})
	if err != nil {
		return nil, err
	}
	states, counts := array.Of(make([]uint32, 8*count)), array.Of(make([]uint32, count))
	arrays, err := scope.UploadAll([]*array.Array{states, counts, array.Of(t.messages), array.Of(t.pieces), array.Of(t.floats), array.Of(t.text)})
	if err != nil {
		return nil, err
	}
	results, messages, pieces, floats, text := arrays[:2], arrays[2], arrays[3], arrays[4], arrays[5]
	low, high, split := b.arenas[0], b.arenas[1], uint64(b.arenaBytes)
	chain := launch.Chain{Queue: scope.Queue, Program: program}
	chain.Launch("frame", launch.Items(scope.Device(), 2*count), low, high, split, text, pieces, 2*count)
	chain.Launch("non_finite", clrt.Grid{Global: []int{4096, count}, Local: []int{launch.GroupSize(scope.Device(), 256), 1}}, low, high, split, floats, results[1])
	for first := 0; first < t.longest; first += blocksPerLaunch {
		chain.Launch("sha256", launch.Groups(launch.CeilDiv(count, team), 2*team), low, high, split, messages, count, first, min(first+blocksPerLaunch, t.longest), results[0], 1)
	}
	if chain.Err != nil {
		return nil, chain.Err
	}
	host, err := scope.DownloadAll(results)
	if err != nil {
		return nil, err
	}
	sums := make([]Sum, count)
	for i := range sums {
		for _, word := range array.Values[uint32](host[0])[8*i:][:8] {
			sums[i].SHA256 += fmt.Sprintf("%08x", word)
		}
		sums[i].NonFinite = int(array.Values[uint32](host[1])[i])
	}
	return sums, nil
}
