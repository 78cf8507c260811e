package clrt

import (
	"fmt"
	"unsafe"
)

func (a *Array) checkRange(offset, bytes int) error {
	if offset < 0 || bytes <= 0 || offset+bytes > a.Bytes() {
		return fmt.Errorf("%v has no %d bytes at byte %d", a.Layout, bytes, offset)
	}
	return nil
}

// WriteAt copies bytes to an offset in a device array, and waits for it.
func (q *Queue) WriteAt(dst *Array, offset int, data []byte) error {
	if err := dst.checkRange(offset, len(data)); err != nil {
		return err
	}
	return q.api.call(clEnqueueWriteBuffer, q.id, dst.buffer.mem, 1, uintptr(offset), uintptr(len(data)),
		uintptr(unsafe.Pointer(&data[0])), 0, 0, q.nextEvent("write"))
}

// ReadAt waits for the commands before it, and fills data from an offset in a device array.
func (q *Queue) ReadAt(data []byte, src *Array, offset int) error {
	if err := src.checkRange(offset, len(data)); err != nil {
		return err
	}
	return q.readDirect(src.buffer.mem, offset, data)
}

// CopyRange enqueues a copy of some bytes between offsets in two arrays.
func (q *Queue) CopyRange(dst *Array, to int, src *Array, from, bytes int) error {
	if err := dst.checkRange(to, bytes); err != nil {
		return err
	} else if err := src.checkRange(from, bytes); err != nil {
		return err
	}
	return q.api.call(clEnqueueCopyBuffer, q.id, src.buffer.mem, dst.buffer.mem, uintptr(from), uintptr(to), uintptr(bytes), 0, 0, q.nextEvent("copy"))
}
