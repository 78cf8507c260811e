package zarr

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets/internal/codec"
	"github.com/clexp/clexp/datasets/internal/stored"
)

// maxChunk is the most bytes that are decompressed in one piece.
const maxChunk = 4 << 30

// decoder fills a window from a stored chunk.
type decoder func(chunk *io.SectionReader, w stored.Window) error

// pipeline makes the decoder of chunks of a shape: any transposes, then shards or plain elements,
// then any compression. It notes the byte order in a.encoding, and sets a.least.
func (a *chunked) pipeline(codecs []extension, shape []int) (decoder, error) {
	if len(codecs) == 0 {
		return nil, damaged(errors.New("it has no codec for its elements"))
	}
	first, rest := codecs[0], codecs[1:]
	switch first.Name {
	case "transpose":
		order, err := axisOrder(first.Configuration.Order, len(shape))
		if err != nil {
			return nil, err
		}
		inner, err := a.pipeline(rest, stored.Permute(shape, order))
		return func(chunk *io.SectionReader, w stored.Window) error { return inner(chunk, w.Transposed(order)) }, err
	case "sharding_indexed":
		if len(rest) > 0 {
			return nil, unsupported("%q applied to whole shards", rest[0].Name)
		}
		return a.shards(first.Configuration, shape)
	case "bytes":
		a.encoding.BigEndian = a.encoding.BigEndian || first.Configuration.Endian == "big"
		return a.elements(rest, shape)
	}
	return nil, unsupported("the codec %q", first.Name)
}

func axisOrder(text json.RawMessage, rank int) (order []int, err error) {
	var plain []int
	for i := range rank {
		plain = append(plain, i)
	}
	switch {
	case string(text) == `"F"`:
		slices.Reverse(plain)
		return plain, nil
	case string(text) == `"C"`:
		return plain, nil
	case json.Unmarshal(text, &order) != nil || !slices.Equal(slices.Sorted(slices.Values(order)), plain):
		return nil, damaged(fmt.Errorf("%.40s is no order of its axes", text))
	}
	return order, nil
}

func (a *chunked) elements(codecs []extension, shape []int) (decoder, error) {
	size := array.Layout{DType: a.encoding.Stored().DType, Shape: shape}.Bytes()
	if a.least = size; len(codecs) > 0 {
		a.decoded = shape
	}
	for _, c := range codecs {
		a.least /= cmp.Or(ratios[c.Name], math.MaxInt)
	}
	if len(codecs) == 0 {
		return func(chunk *io.SectionReader, w stored.Window) error {
			if chunk.Size() != int64(size) {
				return fmt.Errorf("it has %d bytes, and should have %d", chunk.Size(), size)
			}
			return w.ReadAt(chunk, 0, shape)
		}, nil
	}
	if size > maxChunk {
		return nil, unsupported("compressed chunks of %.4g GiB (the limit is %d GiB)", float64(size)/(1<<30), maxChunk>>30)
	}
	decode, err := chain(codecs)
	return func(chunk *io.SectionReader, w stored.Window) error {
		if chunk.Size() > int64(bound(size)) {
			return codec.ErrTooLong
		}
		return stored.Borrow(int(chunk.Size()), func(packed []byte) error {
			if err := stored.ReadFull(chunk, packed, 0); err != nil {
				return err
			}
			return w.Decode(shape, func(to []byte) error { return decode.Fill(to, packed) })
		})
	}, err
}

// bound is more than any codec makes of size bytes.
func bound(size int) int { return size + size/4 + 4096 }

// chain undoes codecs of bytes, from the last to the first.
func chain(codecs []extension) (codec.Decoder, error) {
	last, err := byteCodec(codecs[len(codecs)-1])
	if err != nil || len(codecs) == 1 {
		return last, err
	}
	before, err := chain(codecs[:len(codecs)-1])
	return func(to, from []byte) (n int, err error) {
		err = stored.Borrow(bound(len(to)), func(between []byte) (err error) {
			if n, err = last(between, from); err == nil {
				n, err = before(to, between[:n])
			}
			return err
		})
		return n, err
	}, err
}

var byteCodecs = map[string]codec.Decoder{
	"blosc": codec.Blosc, "zstd": codec.Zstd, "gzip": codec.Gzip, "zlib": codec.Zlib, "lz4": codec.SizedLZ4, "bz2": codec.Bzip2, "crc32c": checked,
}

// ratios are the most that codecs can shrink data by, where that is known.
var ratios = map[string]int{"blosc": 1 << 15, "zstd": 1 << 15, "gzip": 1032, "zlib": 1032, "lz4": 256, "crc32c": 1, "shuffle": 1}

func byteCodec(c extension) (codec.Decoder, error) {
	const xzFormat = 1
	switch name, s := strings.TrimPrefix(c.Name, "numcodecs."), c.Configuration; {
	case byteCodecs[name] != nil:
		return byteCodecs[name], nil
	case name == "lzma" && s.Format <= xzFormat:
		return codec.XZ, nil
	case name == "shuffle":
		return codec.Shuffle(max(s.ElementSize, 1)), nil
	}
	return nil, unsupported("the codec %q", c.Name)
}

// checked is the codec.Decoder of data that its CRC-32C follows.
func checked(to, from []byte) (int, error) {
	end := len(from) - 4
	if end < 0 || crc32.Checksum(from[:end], crc32.MakeTable(crc32.Castagnoli)) != binary.LittleEndian.Uint32(from[end:]) {
		return 0, errors.New("its checksum is wrong")
	} else if end > len(to) {
		return 0, codec.ErrTooLong
	}
	return copy(to, from[:end]), nil
}

// shards makes the decoder of files that hold a grid of chunks, and an index of their offsets and sizes.
func (a *chunked) shards(s settings, shape []int) (decoder, error) {
	if err := checkGrid(shape, s.ChunkShape); err != nil {
		return nil, err
	}
	grid := make([]int, len(shape))
	for i, side := range s.ChunkShape {
		grid[i] = (shape[i] + side - 1) / side
	}
	var order binary.ByteOrder = binary.LittleEndian
	entries, checksum := 16*array.Layout{Shape: grid}.Len(), 0
	for _, c := range s.IndexCodecs {
		switch {
		case c.Name == "crc32c" && checksum == 0:
			checksum = 4
		case c.Name != "bytes":
			return nil, unsupported("the codec %q for the index of a shard", c.Name)
		case c.Configuration.Endian == "big":
			order = binary.BigEndian
		}
	}
	inner, err := a.pipeline(s.Codecs, s.ChunkShape)
	a.least = entries + checksum
	return func(shard *io.SectionReader, w stored.Window) error {
		at := shard.Size() - int64(entries+checksum)
		if at < 0 {
			return errors.New("it is too short for its index")
		} else if s.IndexLocation == "start" {
			at = 0
		}
		index := make([]byte, entries+checksum)
		err := stored.ReadFull(shard, index, at)
		if err == nil && checksum > 0 {
			_, err = checked(index, index)
		}
		if err != nil {
			return err
		}
		return w.Split(s.ChunkShape, func(place []int, w stored.Window) error {
			entry := index[16*stored.Flatten(place, grid):]
			switch offset, size := order.Uint64(entry), order.Uint64(entry[8:]); {
			case offset == math.MaxUint64 && size == math.MaxUint64:
				w.Fill(a.fill)
				return nil
			case offset > uint64(shard.Size()) || size > uint64(shard.Size())-offset:
				return errors.New("its index points past its end")
			default:
				return inner(io.NewSectionReader(shard, int64(offset), int64(size)), w)
			}
		})
	}, err
}
