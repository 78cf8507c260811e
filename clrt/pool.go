package clrt

import (
	"math/bits"
	"slices"
	"unsafe"
)

// buffer is one allocation, shared by the arrays that view it.
type buffer struct {
	mem      uintptr
	capacity int
	users    int
	fence    *fence  // with Options.Canaries
	parent   *buffer // of a slice
	offset   int     // of a slice in its parent
}

// pool recycles buffers, since a driver's first touch of new memory is many times slower
// than the second. The queue is in order, so a buffer can be reused while commands that read
// it are still waiting.
type pool struct {
	live      map[*buffer]bool
	liveBytes int
	idle      []*buffer // oldest first
	idleBytes int
	breach    error // the first broken canary of a buffer since released
}

const (
	clMemReadWrite    = 1 << 0
	clMemAllocHostPtr = 1 << 4

	minIdleBytes   = 64 << 20
	maxIdleBuffers = 256
)

// sizeClass rounds up by at most an eighth, so that similar requests share buffers.
func sizeClass(bytes int) int {
	step := max(256, 1<<bits.Len(uint(bytes))>>4)
	return max(1, (bytes+step-1)/step) * step
}

// LiveBytes is the device memory that the queue's scopes hold.
func (q *Queue) LiveBytes() int { return q.pool.liveBytes }

func (q *Queue) acquire(bytes int, label string) (*buffer, error) {
	p := &q.pool
	if bytes > q.device.MaxAllocation {
		return nil, Unsupported("an array of %s needs %s in one piece; %s allows %s",
			label, mebibytes(bytes), q.device.Name, mebibytes(q.device.MaxAllocation))
	}
	if p.liveBytes+bytes > q.device.Memory {
		return nil, Unsupported("an array of %s needs %s beside the %s in use; %s has %s",
			label, mebibytes(bytes), mebibytes(p.liveBytes), q.device.Name, mebibytes(q.device.Memory))
	}
	var b *buffer
	var err error
	if q.options.Canaries {
		b, err = q.fencedBuffer(bytes, label)
	} else {
		b, err = q.pooledBuffer(min(sizeClass(bytes), q.device.MaxAllocation))
	}
	if err != nil {
		return nil, err
	}
	if p.live == nil {
		p.live = map[*buffer]bool{}
	}
	b.users = 1
	p.live[b] = true
	p.liveBytes += b.capacity
	return b, nil
}

func (q *Queue) pooledBuffer(capacity int) (*buffer, error) {
	p := &q.pool
	for i, b := range slices.Backward(p.idle) {
		if b.capacity == capacity {
			p.idle = slices.Delete(p.idle, i, i+1)
			p.idleBytes -= capacity
			return b, nil
		}
	}
	// A miss means that the sizes in use have changed: keep the idle memory in proportion.
	q.trimPool(min(max(minIdleBytes, capacity), q.device.Memory-p.liveBytes-capacity))
	mem, err := q.api.create(clCreateBuffer, q.context, clMemReadWrite, uintptr(capacity), 0)
	return &buffer{mem: mem, capacity: capacity}, err
}

func (q *Queue) recycle(b *buffer) {
	p := &q.pool
	if b.users--; b.users > 0 || !p.live[b] {
		return
	}
	if b.parent != nil {
		q.destroy(b)
		q.recycle(b.parent)
		return
	}
	if b.fence != nil {
		if p.breach == nil {
			p.breach = q.inspect(b.fence)
		}
		q.destroy(b)
		return
	}
	delete(p.live, b)
	p.liveBytes -= b.capacity
	p.idle = append(p.idle, b)
	p.idleBytes += b.capacity
}

// Trim gives the driver back the memory that no scope holds.
func (q *Queue) Trim() { q.trimPool(0) }

func (q *Queue) trimPool(keepBytes int) {
	p := &q.pool
	for len(p.idle) > 0 && (p.idleBytes > keepBytes || len(p.idle) > maxIdleBuffers) {
		p.idleBytes -= p.idle[0].capacity
		q.api.release(clReleaseMemObject, p.idle[0].mem)
		p.idle = p.idle[1:]
	}
}

func (q *Queue) destroy(b *buffer) {
	delete(q.pool.live, b)
	if b.parent == nil {
		q.pool.liveBytes -= b.capacity
	}
	q.api.release(clReleaseMemObject, b.mem)
	if b.fence != nil {
		q.api.release(clReleaseMemObject, b.fence.whole)
	}
}

func (q *Queue) fillBytes(mem uintptr, value byte, offset, bytes int) error {
	// Drivers fill far faster with a wide pattern, whose size must divide the region.
	var pattern [64]byte
	for i := range pattern {
		pattern[i] = value
	}
	width := 1 << bits.TrailingZeros(uint(offset|bytes|len(pattern)))
	return q.api.call(clEnqueueFillBuffer, q.id, mem, uintptr(unsafe.Pointer(&pattern)), uintptr(width),
		uintptr(offset), uintptr(bytes), 0, 0, q.nextEvent("fill"))
}
