package export

import (
	"io"
	"slices"

	"github.com/clexp/clexp/array"
)

// pixels are the elements of an array in C order, which may be too many for memory.
type pixels struct {
	stored   array.DType
	elements io.ReaderAt
}

func (p pixels) read(start, count int) (*array.Array, error) {
	a, err := array.New(array.Layout{DType: p.stored, Shape: []int{count}})
	if err == nil {
		_, err = p.elements.ReadAt(a.Data, int64(start*p.stored.Size()))
	}
	return a, err
}

func (p pixels) each(count int, visit func(*array.Array) error) error {
	const block = 1 << 18
	for start := 0; start < count; start += block {
		a, err := p.read(start, min(block, count-start))
		if err == nil {
			err = visit(a)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// forFiji gives a type that Fiji opens and that holds the same values, if there is one.
func (p pixels) forFiji(count int) (dtype array.DType, err error) {
	switch dtype = p.stored; dtype {
	case array.Bool:
		dtype = array.Uint8
	case array.Int8:
		dtype = array.Int16
	case array.Int64, array.Uint64:
		dtype = array.Int32
		err = p.each(count, func(a *array.Array) error {
			if !slices.Equal(a.Convert(array.Int32).Convert(a.DType).Data, a.Data) {
				dtype = p.stored
			}
			return nil
		})
	}
	return dtype, err
}

// writePixels reads an array whose axes move a page at a time, or as many as lie among each other.
func (s stack) writePixels(w io.Writer) error {
	if slices.IsSorted(s.order) {
		return s.each(s.Len(), func(a *array.Array) error { _, err := w.Write(a.Convert(s.DType).Data); return err })
	}
	const small = 1 << 24
	size := s.DType.Size()
	strideOf := func(axis int) int { return array.Layout{Shape: s.Shape[axis+1:]}.Len() }
	var row []byte
	var write func(order []int, start int, data []byte) error
	write = func(order []int, start int, data []byte) (err error) {
		span := 1
		for _, axis := range order {
			span += (s.Shape[axis] - 1) * strideOf(axis)
		}
		// With both of a page's axes outside this one, each page would span it all.
		if data == nil && (span <= small || len(order) == 2 || order[0] > slices.Max(order[len(order)-2:]) && slices.Min(order) >= slices.Min(order[len(order)-2:])) {
			a, err := s.read(start, span)
			if err != nil {
				return err
			}
			start, data = 0, a.Convert(s.DType).Data
		}
		side, stride := s.Shape[order[0]], strideOf(order[0])
		switch {
		case len(order) > 1:
			for i := 0; i < side && err == nil; i++ {
				err = write(order[1:], start+i*stride, data)
			}
		case stride == 1:
			_, err = w.Write(data[start*size:][:side*size])
		default:
			row = row[:0]
			for i := range side {
				row = append(row, data[(start+i*stride)*size:][:size]...)
			}
			_, err = w.Write(row)
		}
		return err
	}
	return write(s.order, 0, nil)
}
