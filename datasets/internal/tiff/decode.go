package tiff

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"fmt"
	"io"
	"slices"

	"golang.org/x/image/tiff/lzw"

	"github.com/clexp/clexp/array"
)

// Values of tagPredictor.
const (
	predictorNone       = 1
	predictorHorizontal = 2
	predictorFloat      = 3
)

const uncompressed = 1

type compression struct {
	// ratio is the most that it can shrink data by.
	ratio int
	// predicts says that it may be used with a predictor.
	predicts bool
	// expand fills data from a compressed chunk.
	expand func(r io.Reader, data []byte) error
}

var compressions = map[int]compression{
	uncompressed: {1, false, readFull},
	5:            {4096, true, func(r io.Reader, data []byte) error { return readFull(lzw.NewReader(r, lzw.MSB, 8), data) }},
	8:            {1032, true, inflate},
	32946:        {1032, true, inflate},
	32773:        {64, false, unpackBits},
}

var otherCompressions = map[int]string{
	2: "CCITT", 3: "CCITT", 4: "CCITT", 6: "JPEG", 7: "JPEG", 34712: "JPEG 2000", 34925: "LZMA", 50000: "Zstandard", 50001: "WebP",
}

func (p *page) findCompression() error {
	code := p.number(tagCompression, uncompressed)
	var known bool
	if p.compression, known = compressions[code]; !known {
		return unsupported(cmp.Or(otherCompressions[code], fmt.Sprint("type ", code)) + " compression")
	}
	return nil
}

func readFull(r io.Reader, data []byte) error {
	_, err := io.ReadFull(r, data)
	return err
}

func inflate(r io.Reader, data []byte) error {
	stream, err := zlib.NewReader(r)
	if err != nil {
		return err
	}
	if err := readFull(stream, data); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, stream) // the checksum is compared at the end
	return err
}

func unpackBits(r io.Reader, data []byte) error {
	in := bufio.NewReader(r)
	for len(data) > 0 {
		code, err := in.ReadByte()
		var run []byte
		switch {
		case err != nil:
		case code < 128:
			run = data[:min(int(code)+1, len(data))]
			err = readFull(in, run)
		case code > 128:
			run = data[:min(257-int(code), len(data))]
			code, err = in.ReadByte()
			for i := range run {
				run[i] = code
			}
		}
		if err != nil {
			return err
		}
		data = data[len(run):]
	}
	return nil
}

// decodeChunk puts one strip or tile in its place in out, which holds the page.
func (p *page) decodeChunk(file io.ReaderAt, i int, out []byte) error {
	at := p.chunk(i)
	data := make([]byte, at.rows*p.rowBytes())
	if err := p.compression.expand(io.NewSectionReader(file, int64(p.offsets[i]), int64(p.sizes[i])), data); err != nil {
		return damaged(err.Error())
	}
	samples, err := p.samples(data, at.rows)
	if err != nil {
		return err
	}
	pixel := p.channels * samples.DType.Size()
	for y := range at.rows {
		to := ((at.plane*p.height+at.top+y)*p.width + at.left) * pixel
		copy(out[to:], samples.Data[y*p.chunkWidth*pixel:][:at.columns*pixel])
	}
	return nil
}

// samples turns the decompressed rows of a chunk into elements.
func (p *page) samples(data []byte, rows int) (*array.Array, error) {
	encoding, width := p.element, p.chunkWidth*p.channels
	encoding.Shape = []int{rows, width}
	switch {
	case p.bits == 1:
		data = spreadBits(data, width)
	case p.predictor == predictorFloat:
		encoding.BigEndian = true
		accumulate(data, p.rowBytes(), p.channels)
		interleaveBytes(data, width, p.bits/8)
	}
	a, err := encoding.Read(bytes.NewReader(data))
	if err != nil || p.predictor != predictorHorizontal {
		return a, err
	}
	switch p.bits { // signed sums have the bits of unsigned ones
	case 8:
		accumulate(a.Data, width, p.channels)
	case 16:
		accumulate(array.Values[uint16](&array.Array{Layout: a.As(array.Uint16), Data: a.Data}), width, p.channels)
	case 32:
		accumulate(array.Values[uint32](&array.Array{Layout: a.As(array.Uint32), Data: a.Data}), width, p.channels)
	case 64:
		accumulate(array.Values[uint64](&array.Array{Layout: a.As(array.Uint64), Data: a.Data}), width, p.channels)
	}
	return a, nil
}

// accumulate undoes the differencing of each value with the one a pixel to its left.
func accumulate[T uint8 | uint16 | uint32 | uint64](values []T, width, channels int) {
	for row := range slices.Chunk(values, width) {
		for i := channels; i < width; i++ {
			row[i] += row[i-channels]
		}
	}
}

// interleaveBytes rejoins floats, of which each row holds all the top bytes first, then all the next.
func interleaveBytes(data []byte, width, size int) {
	for row := range slices.Chunk(data, width*size) {
		for i, b := range slices.Clone(row) {
			row[i%width*size+i/width] = b
		}
	}
}

// spreadBits gives each bit a byte. Rows are padded to whole bytes.
func spreadBits(data []byte, width int) []byte {
	out := make([]byte, 0, 8*len(data))
	for row := range slices.Chunk(data, (width+7)/8) {
		for x := range width {
			out = append(out, row[x/8]>>(7-x%8)&1)
		}
	}
	return out
}
