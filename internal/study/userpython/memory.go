package userpython

import (
	"bytes"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/mapped"
)

// memory goes when both sides have closed it.
type memory struct{ mapped.Memory }

func newMemory() (*memory, error) {
	file, err := unnamedFile()
	return &memory{mapped.Memory{File: file}}, err
}

func (m *memory) at(p place) ([]byte, error) {
	if err := p.Check(); err != nil || p.Bytes() == 0 {
		return nil, err
	}
	defer m.DropOldMappings()
	if err := m.Reserve(p.Offset + p.Bytes()); err != nil {
		return nil, err
	}
	return m.Data[p.Offset:][:p.Bytes()], nil
}

func (m *memory) write(p place, a *array.Array) error {
	data, err := m.at(p)
	copy(data, a.Data)
	return err
}

func (m *memory) read(p place) (*array.Array, error) {
	data, err := m.at(p)
	return &array.Array{Layout: p.Layout, Data: bytes.Clone(data)}, err
}

// release gives the pages back, once the interpreter has unmapped them.
func (m *memory) release() {
	m.Unmap()
	_ = m.File.Truncate(0)
}

func (m *memory) close() {
	m.Unmap()
	m.File.Close()
}
