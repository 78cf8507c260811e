package array

import (
	"fmt"
	"io"
	"os"

	"codeberg.org/sbinet/npyio/npy"
)

// Load reads a .npy file.
func Load(path string) (*Array, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := npy.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	descr := reader.Header.Descr
	for dtype := Bool; dtype <= Complex128; dtype++ {
		if !descr.Fortran && descr.Type[0] != '>' && descr.Type[1:] == fmt.Sprintf("%c%d", dtypes[dtype].kind, dtype.Size()) {
			a, err := New(Layout{dtype, descr.Shape})
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			_, err = io.ReadFull(file, a.Data)
			return a, err
		}
	}
	return nil, fmt.Errorf("%s: cannot read elements of type %s", path, descr.Type)
}
