package array

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// maxNPYHeader is far above what MaxRank axes need.
const maxNPYHeader = 1 << 16

var errNPYHeader = errors.New("the .npy header is damaged or cut short; copy or save the file again")

// Load reads a .npy file in either byte order and either axis order. float16 becomes float32.
func Load(path string) (*Array, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	encoding, err := ReadNPYHeader(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	a, err := encoding.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

// ReadNPYHeader reads the header of a .npy file of size bytes, and leaves r at the elements.
// It refuses a header that promises more than the file holds, or than Layout.Check allows.
func ReadNPYHeader(r io.Reader, size int64) (Encoding, error) {
	rest := &io.LimitedReader{R: r, N: size}
	text, err := npyHeaderText(rest)
	if err != nil {
		return Encoding{}, err
	}
	header, err := parseNPYHeader(text)
	if err != nil {
		return Encoding{}, err
	}
	encoding, err := npyEncoding(header)
	if err != nil {
		return Encoding{}, err
	}
	if err := encoding.Check(); err != nil {
		return Encoding{}, err
	}
	if need := int64(encoding.StoredBytes()); need > rest.N {
		return Encoding{}, fmt.Errorf("the file is cut short: %v needs %d bytes and %d are there; copy or save it again", encoding.Layout, need, rest.N)
	}
	return encoding, nil
}

func npyHeaderText(r io.Reader) ([]byte, error) {
	var start [8]byte
	if _, err := io.ReadFull(r, start[:]); err != nil || [6]byte(start[:6]) != npy.Magic {
		return nil, errors.New("not a .npy file; write it with numpy.save")
	}
	var length [4]byte
	width := map[byte]int{1: 2, 2: 4, 3: 4}[start[6]]
	if width == 0 {
		return nil, fmt.Errorf("unknown .npy version %d; save the file in version 1, 2 or 3", start[6])
	}
	_, err := io.ReadFull(r, length[:width])
	n := binary.LittleEndian.Uint32(length[:])
	if err != nil || n > maxNPYHeader {
		return nil, errNPYHeader
	}
	text := make([]byte, n)
	if _, err := io.ReadFull(r, text); err != nil {
		return nil, errNPYHeader
	}
	return text, nil
}

// parseNPYHeader guards npyio, which panics on damaged text and misreads a shape that no comma follows.
func parseNPYHeader(text []byte) (header npy.Header, err error) {
	defer func() {
		if recover() != nil {
			err = errNPYHeader
		}
	}()
	text = bytes.Replace(text, []byte(")}"), []byte("), }"), 1)
	version2 := binary.LittleEndian.AppendUint32([]byte("\x93NUMPY\x02\x00"), uint32(len(text)))
	reader, err := npy.NewReader(bytes.NewReader(append(version2, text...)))
	if err != nil || !bytes.Contains(text, []byte("), }")) {
		return npy.Header{}, errNPYHeader
	}
	return reader.Header, nil
}

func npyEncoding(header npy.Header) (Encoding, error) {
	descr := strings.Trim(header.Descr.Type, `'"`)
	code := strings.TrimLeft(descr, "<>|=")
	encoding := Encoding{
		Layout:    Layout{Shape: header.Descr.Shape},
		BigEndian: strings.HasPrefix(descr, ">"),
		Fortran:   header.Descr.Fortran,
	}
	if code == "f2" {
		code, encoding.Half = "f4", true
	}
	for dtype := Bool; dtype <= Complex128; dtype++ {
		if code == fmt.Sprintf("%c%d", dtypes[dtype].kind, dtype.Size()) {
			encoding.DType = dtype
			return encoding, nil
		}
	}
	return Encoding{}, fmt.Errorf("cannot read elements of type %.60q (objects, text, dates, records and long doubles are not supported); save plain numbers, as with astype(\"float64\")", descr)
}
