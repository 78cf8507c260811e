package zarr

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets/internal/stored"
)

// metadata is zarr.json, or .zarray with .zattrs.
type metadata struct {
	Format     int    `json:"zarr_format"`
	NodeType   string `json:"node_type"`
	Attributes json.RawMessage
	Shape      []int
	Fill       json.RawMessage `json:"fill_value"`

	// Zarr 2
	DType      json.RawMessage
	Chunks     []int
	Order      string
	Compressor *settings
	Filters    []settings
	Separator  string `json:"dimension_separator"`

	// Zarr 3
	DataType       json.RawMessage `json:"data_type"`
	Grid           extension       `json:"chunk_grid"`
	Keys           extension       `json:"chunk_key_encoding"`
	Codecs         []extension
	Transformers   []extension `json:"storage_transformers"`
	DimensionNames []string    `json:"dimension_names"`
}

// extension is a named part of Zarr 3, such as a codec.
type extension struct {
	Name          string
	Configuration settings
}

// UnmarshalJSON also takes a bare name.
func (e *extension) UnmarshalJSON(text []byte) error {
	type fields extension
	if json.Unmarshal(text, &e.Name) == nil {
		return nil
	}
	return json.Unmarshal(text, (*fields)(e))
}

// settings has the fields of every extension that is read.
type settings struct {
	ID            string
	ChunkShape    []int `json:"chunk_shape"`
	Separator     string
	Endian        string
	Order         json.RawMessage
	Codecs        []extension
	IndexCodecs   []extension `json:"index_codecs"`
	IndexLocation string      `json:"index_location"`
	ElementSize   int
	Format        int
}

// chunked is an array whose metadata has been checked.
type chunked struct {
	folder   string
	encoding array.Encoding
	chunk    []int
	// fill is the element that absent chunks are full of, as it would be stored.
	fill []byte
	// A chunk's name is the prefix and its place in the grid, joined by the separator.
	prefix    []string
	separator string
	decode    decoder
	// least is the fewest bytes that a chunk's file can have.
	least int
	// decoded is the shape of what is decompressed at once, if anything is.
	decoded []int
}

func (n *node) array() (*chunked, error) {
	a := &chunked{folder: n.folder, chunk: n.Chunks, separator: cmp.Or(n.Separator, ".")}
	dtype, codecs := n.DType, n.Codecs
	switch {
	case n.Format == 2:
		codecs = n.version2Codecs()
	case n.Format != 3:
		return nil, unsupported("format %d", n.Format)
	case n.Grid.Name != "regular":
		return nil, unsupported("a %q grid of chunks", n.Grid.Name)
	case len(n.Transformers) > 0:
		return nil, unsupported("the storage transformer %q", n.Transformers[0].Name)
	case n.Keys.Name == "default":
		a.prefix, a.separator = []string{"c"}, "/"
	case n.Keys.Name != "v2":
		return nil, unsupported("%q names of chunks", n.Keys.Name)
	}
	if n.Format == 3 {
		dtype, a.chunk, a.separator = n.DataType, n.Grid.Configuration.ChunkShape, cmp.Or(n.Keys.Configuration.Separator, a.separator)
	}
	if a.separator != "." && a.separator != "/" {
		return nil, unsupported("the separator %q", a.separator)
	}
	var err error
	if a.encoding, err = array.ParseEncoding(strings.Trim(string(dtype), `"`)); err != nil {
		return nil, err
	}
	a.encoding.Shape = n.Shape
	if err := cmp.Or(stored.CheckShape(n.Shape), checkGrid(n.Shape, a.chunk)); err != nil {
		return nil, err
	}
	if a.decode, err = a.pipeline(codecs, a.chunk); err != nil {
		return nil, err
	}
	if a.fill, err = fillValue(n.Fill, a.encoding); err != nil {
		return nil, damaged(fmt.Errorf("its fill value is %.40s", n.Fill))
	}
	return a, nil
}

func checkGrid(shape, chunk []int) error {
	if len(chunk) != len(shape) || slices.Contains(chunk, 0) || stored.CheckShape(chunk) != nil {
		return damaged(fmt.Errorf("chunks of %v cannot make up %v", chunk, shape))
	}
	return nil
}

// version2Codecs says in Zarr 3's terms how a Zarr 2 array is stored.
func (n *node) version2Codecs() (codecs []extension) {
	if n.Order == "F" {
		codecs = append(codecs, extension{"transpose", settings{Order: []byte(`"F"`)}})
	}
	codecs = append(codecs, extension{Name: "bytes"})
	for _, filter := range n.Filters {
		codecs = append(codecs, extension{filter.ID, filter})
	}
	if n.Compressor != nil {
		codecs = append(codecs, extension{n.Compressor.ID, *n.Compressor})
	}
	return codecs
}

// fillValue encodes a number, the name or bits of a float, or the two parts of a complex number.
func fillValue(text json.RawMessage, encoding array.Encoding) (element []byte, err error) {
	size, parts := encoding.Stored().DType.Size(), []json.RawMessage{text}
	if encoding.DType.IsComplex() {
		if size /= 2; json.Unmarshal(text, &parts) != nil || len(parts) != 2 {
			parts = []json.RawMessage{text, nil}
		}
	}
	for _, part := range parts {
		var bits uint64
		switch word := strings.Trim(string(part), `"`); {
		case word == "" || word == "null" || word == "false":
		case word == "true":
			bits = 1
		case strings.HasPrefix(word, "0x"):
			bits, err = strconv.ParseUint(word, 0, 64)
		default:
			bits, err = stored.Bits(word, encoding)
		}
		if err != nil {
			return nil, err
		}
		bytes := binary.LittleEndian.AppendUint64(nil, bits)[:size]
		if encoding.BigEndian {
			slices.Reverse(bytes)
		}
		element = append(element, bytes...)
	}
	return element, nil
}

func (a *chunked) chunkName(place []int) string {
	words := slices.Clone(a.prefix)
	for _, i := range place {
		words = append(words, strconv.Itoa(i))
	}
	return cmp.Or(strings.Join(words, a.separator), "0")
}

// chunkFiles lists the chunks that hold a part. Those that hold only the fill value may be absent.
func (a *chunked) chunkFiles(part stored.Part) (files []string, err error) {
	const most = 1 << 22
	count, places := part.Chunks(a.chunk)
	if count > most {
		return nil, fmt.Errorf("it is in %d chunks, and the limit is %d; read a part of it with index", count, most)
	}
	for place := range places {
		file := filepath.Join(a.folder, a.chunkName(place))
		if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if info, err := os.Stat(file); err != nil {
			return nil, err
		} else if !info.Mode().IsRegular() || info.Size() < int64(max(a.least, 1)) {
			return nil, damaged(fmt.Errorf("chunk %s has only %d bytes", a.chunkName(place), info.Size()))
		}
		files = append(files, file)
	}
	return files, nil
}

func (a *chunked) read(part stored.Part) (*array.Array, error) {
	return stored.Read(a.encoding, part, func(w stored.Window) error { return w.Split(a.chunk, a.readChunk) })
}

func (a *chunked) readChunk(place []int, w stored.Window) error {
	file, err := os.Open(filepath.Join(a.folder, a.chunkName(place)))
	if errors.Is(err, fs.ErrNotExist) {
		w.Fill(a.fill)
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	switch err := a.decode(io.NewSectionReader(file, 0, info.Size()), w); {
	case errors.Is(err, errors.ErrUnsupported):
		return unsupported("an %v", err)
	case err != nil:
		return damaged(fmt.Errorf("chunk %s: %w", a.chunkName(place), err))
	}
	return nil
}
