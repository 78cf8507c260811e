package datasets

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets/internal/stored"
	"github.com/clexp/clexp/internal/base/suggest"
)

// plain is the content of elements that lie uncompressed from an offset.
func plain(file io.ReaderAt, offset int64, encoding array.Encoding) content {
	return content{layout: encoding.Layout, read: func(part stored.Part) (*array.Array, error) {
		return stored.ReadPlain(file, offset, encoding, part)
	}}
}

// npyArrays lists the arrays of a .npy file. There are several if numpy.save was called again on the open file.
func npyArrays(file *io.SectionReader) (arrays []content, entries []stored.Entry, err error) {
	for start := int64(0); start == 0 || formatOf(io.NewSectionReader(file, start, 6)) == ".npy"; {
		rest := io.NewSectionReader(file, start, file.Size()-start)
		encoding, err := array.ReadNPYHeader(rest, rest.Size())
		if err != nil {
			return nil, nil, err
		}
		header, _ := rest.Seek(0, io.SeekCurrent)
		arrays = append(arrays, plain(rest, header, encoding))
		entries = append(entries, stored.Entry{Key: strconv.Itoa(len(entries)), Layout: encoding.Layout})
		start += header + int64(encoding.StoredBytes())
	}
	return arrays, entries, nil
}

func inspectNPY(file *io.SectionReader, key string) (content, error) {
	arrays, entries, err := npyArrays(file)
	if err != nil {
		return content{}, err
	}
	i, err := chooseFrame(entries, key)
	return arrays[i], err
}

// npzMembers lists the arrays of an archive, and their keys.
func npzMembers(file *io.SectionReader) (members []*zip.File, keys []string, err error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, nil, damaged(".npz", err)
	}
	for _, member := range archive.File {
		if key, ok := strings.CutSuffix(member.Name, ".npy"); ok {
			members, keys = append(members, member), append(keys, key)
		}
	}
	if members == nil {
		return nil, nil, errors.New("the archive holds no arrays; write it with numpy.savez, or unpack it")
	}
	return members, keys, nil
}

func findMember(file *io.SectionReader, options algorithms.Params) (*zip.File, error) {
	members, keys, err := npzMembers(file)
	switch i := slices.Index(keys, options.Text("key")); {
	case err != nil:
		return nil, err
	case i >= 0:
		return members[i], nil
	case options.Has("key"):
		return nil, algorithms.ParamErrorf("key", "it holds no array %q; %s", options.Text("key"), suggest.Remedy(options.Text("key"), keys))
	case len(members) > 1:
		return nil, fmt.Errorf("it holds %d arrays; set key to one of %s", len(keys), strings.Join(keys, ", "))
	}
	return members[0], nil
}

func inspectNPZ(file *io.SectionReader, options algorithms.Params) (content, error) {
	member, err := findMember(file, options)
	if err != nil {
		return content{}, err
	}
	if member.UncompressedSize64/maxDeflateRatio > uint64(file.Size()) {
		return content{}, damaged(".npz", fmt.Errorf("%s claims %d bytes", member.Name, member.UncompressedSize64))
	}
	r, err := member.Open() // closing it would free nothing
	if errors.Is(err, zip.ErrAlgorithm) {
		return content{}, errors.New("the archive has another compression than Deflate; unpack it, or write it with numpy.savez")
	} else if err != nil {
		return content{}, damaged(".npz", err)
	}
	elements := &stream{Reader: r}
	encoding, err := array.ReadNPYHeader(elements, int64(member.UncompressedSize64))
	return content{layout: encoding.Layout, isAtOnce: member.Method != zip.Store, read: func(part stored.Part) (*array.Array, error) {
		if start, err := member.DataOffset(); err == nil && member.Method == zip.Store && !slices.Equal(part.Shape(), encoding.Shape) {
			return stored.ReadPlain(file, start+elements.offset, encoding, part)
		}
		a, err := stored.ReadPlain(elements, elements.offset, encoding, part)
		if err == nil {
			_, err = io.Copy(io.Discard, r) // the checksum is compared at the end
		}
		if err != nil {
			return nil, damaged(".npz", err)
		}
		return a, nil
	}}, err
}

// stream lets a reader be read at rising offsets.
type stream struct {
	io.Reader
	offset int64
}

func (s *stream) Read(data []byte) (int, error) {
	n, err := s.Reader.Read(data)
	s.offset += int64(n)
	return n, err
}

func (s *stream) ReadAt(data []byte, offset int64) (int, error) {
	if _, err := io.CopyN(io.Discard, s, offset-s.offset); err != nil {
		return 0, err
	}
	return io.ReadFull(s, data)
}
