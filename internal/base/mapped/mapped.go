// Package mapped is the memory that exp shares with Python.
package mapped

import (
	"fmt"
	"os"
)

// Memory is a file with no name, which both sides map and either may resize.
type Memory struct {
	File *os.File
	// Data is valid as far as the last Reserve asked for.
	Data []byte
	// old has smaller mappings, into which slices may still point.
	old [][]byte
}

// Inherit takes the file that the parent process has passed on.
func Inherit(descriptor uintptr) *Memory {
	keepFromChildren(descriptor)
	return &Memory{File: os.NewFile(descriptor, "shared memory")}
}

// Reserve makes the file and Data hold at least size bytes.
func (m *Memory) Reserve(size int) error {
	if size == 0 {
		return nil
	}
	info, err := m.File.Stat()
	if err == nil && info.Size() < int64(size) {
		err = m.File.Truncate(int64(size))
	}
	if err != nil || size <= len(m.Data) {
		return err
	}
	data, err := mapFile(m.File, size)
	if err != nil {
		return fmt.Errorf("sharing %d bytes with Python: %w", size, err)
	}
	if m.Data != nil {
		m.old = append(m.old, m.Data)
	}
	m.Data = data
	return nil
}

// DropOldMappings ends the slices that were taken of Data before it last grew.
func (m *Memory) DropOldMappings() {
	for _, data := range m.old {
		unmap(data)
	}
	m.old = nil
}

// Unmap ends all slices of Data.
func (m *Memory) Unmap() {
	if m.DropOldMappings(); m.Data != nil {
		unmap(m.Data)
	}
	m.Data = nil
}
