package serve

import (
	"fmt"
	"os"

	"github.com/clexp/clexp/array"
)

const alignment = 4096

// place is where an array lies in the shared memory.
type place struct {
	array.Layout
	Offset int `json:"offset"`
}

// memory is a file with no name, which both sides map and either may make larger.
type memory struct {
	file *os.File
	data []byte
	// old has smaller mappings, into which the present request's arrays may still point.
	old [][]byte
}

func (m *memory) reserve(size int) error {
	if size == 0 {
		return nil
	}
	// The client shrinks the file after large arrays.
	info, err := m.file.Stat()
	if err == nil && info.Size() < int64(size) {
		err = m.file.Truncate(int64(size))
	}
	if err != nil || size <= len(m.data) {
		return err
	}
	data, err := mapFile(m.file, size)
	if err != nil {
		return fmt.Errorf("sharing %d bytes with Python: %w", size, err)
	}
	if m.data != nil {
		m.old = append(m.old, m.data)
	}
	m.data = data
	return nil
}

func (m *memory) dropOldMappings() {
	for _, data := range m.old {
		unmap(data)
	}
	m.old = nil
}

// view is the array at a place, without a copy. It lasts until the request ends.
func (m *memory) view(p place) (*array.Array, error) {
	if err := p.CheckHeld(); err != nil {
		return nil, err
	}
	if p.Bytes() == 0 {
		return &array.Array{Layout: p.Layout}, nil
	}
	if p.Offset < 0 || p.Offset > len(m.data)-p.Bytes() {
		return nil, fmt.Errorf("an array of %v lies outside the shared memory", p.Layout)
	}
	return &array.Array{Layout: p.Layout, Data: m.data[p.Offset:][:p.Bytes():p.Bytes()]}, nil
}
