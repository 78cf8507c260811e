package serve

import (
	"fmt"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/mapped"
)

const alignment = 4096

// place is where an array lies in the shared memory.
type place struct {
	array.Layout
	Offset int `json:"offset"`
}

type memory struct{ *mapped.Memory }

// view is the array at a place, without a copy. It lasts until the request ends.
func (m *memory) view(p place) (*array.Array, error) {
	if err := p.CheckHeld(); err != nil {
		return nil, err
	}
	if p.Bytes() == 0 {
		return &array.Array{Layout: p.Layout}, nil
	}
	if p.Offset < 0 || p.Offset > len(m.Data)-p.Bytes() {
		return nil, fmt.Errorf("an array of %v lies outside the shared memory", p.Layout)
	}
	return &array.Array{Layout: p.Layout, Data: m.Data[p.Offset:][:p.Bytes():p.Bytes()]}, nil
}
