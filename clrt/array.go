package clrt

import (
	"cmp"
	"fmt"

	"github.com/clexp/clexp/array"
)

// Array is an array in device memory. It lives until the Scope that made it, and every Scope
// that keeps it, has been released.
type Array struct {
	array.Layout
	buffer *buffer
}

// View gives the start of the same memory under another layout, which must not be larger.
func (a *Array) View(layout array.Layout) *Array {
	if layout.Bytes() > a.buffer.capacity {
		panic(fmt.Sprintf("clrt: %v viewed as %v", a.Layout, layout))
	}
	return &Array{layout, a.buffer}
}

// Overlaps reports whether two arrays share memory, as views and slices of one array can.
func (a *Array) Overlaps(other *Array) bool {
	x, y := a.buffer, other.buffer
	return cmp.Or(x.parent, x) == cmp.Or(y.parent, y) && x.offset < y.offset+other.Bytes() && y.offset < x.offset+a.Bytes()
}

// SetLabel names the array in the errors of CheckCanaries.
func (a *Array) SetLabel(label string) {
	if a.buffer.fence != nil {
		a.buffer.fence.label = fmt.Sprintf("%s (%v)", label, a.Layout)
	}
}

// Expect returns an error unless the array has the layout that a plan was prepared for.
// Role says in the error which array it is.
func (a *Array) Expect(role string, layout array.Layout) error {
	if !a.Equal(layout) {
		return fmt.Errorf("the %s is %v, but the plan was prepared for %v", role, a.Layout, layout)
	}
	return nil
}

// Copy enqueues a copy of all of src to the start of dst.
func (q *Queue) Copy(dst, src *Array) error { return q.CopyAt(dst, 0, src) }

// CopyAt is Copy to a byte offset in dst.
func (q *Queue) CopyAt(dst *Array, offset int, src *Array) error {
	if offset < 0 || offset+src.Bytes() > dst.Bytes() {
		return fmt.Errorf("cannot copy %v to byte %d of %v", src.Layout, offset, dst.Layout)
	}
	if src.Bytes() == 0 {
		return nil
	}
	return q.CopyRange(dst, offset, src, 0, src.Bytes())
}

// Fill enqueues setting every byte of a to value.
func (q *Queue) Fill(a *Array, value byte) error {
	if a.Bytes() == 0 {
		return nil
	}
	return q.fillBytes(a.buffer.mem, value, 0, a.Bytes())
}

func mebibytes(bytes int) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }
