package clrt

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/clexp/clexp/array"
)

const (
	stagingChunk = 16 << 20
	minStaged    = 4 << 20 // below this, pinning gains less than it costs
	copyThreads  = 4       // one core cannot keep up with the bus
)

// staging is pinned host memory in two chunks: the host copies one while the other crosses
// the bus, which is several times faster than a transfer from pageable memory.
type staging struct {
	hostBuffer
	events [2]uintptr
}

// Write copies a host array to a device array of the same layout, and waits for it.
func (q *Queue) Write(dst *Array, src *array.Array) error {
	if !dst.Equal(src.Layout) {
		return fmt.Errorf("cannot write %v into %v", src.Layout, dst.Layout)
	}
	data := src.Data
	if len(data) == 0 {
		return nil
	}
	if !q.stages(len(data)) {
		return q.WriteAt(dst, 0, data)
	}
	for i := 0; i*stagingChunk < len(data); i++ {
		if err := q.awaitChunk(i); err != nil {
			return err
		}
		part := chunkOf(data, i)
		parallelCopy(q.staging.chunk(i), part)
		if err := q.sendChunk(clEnqueueWriteBuffer, dst.buffer.mem, i, len(part)); err != nil {
			return err
		}
	}
	return q.Finish()
}

// Download waits for the commands before it and copies a device array to a new host array.
func (q *Queue) Download(src *Array) (*array.Array, error) {
	dst, err := array.New(src.Layout)
	if err != nil {
		return nil, err
	}
	return dst, q.Read(dst, src)
}

// Read is Download into a host array of the same layout.
func (q *Queue) Read(dst *array.Array, src *Array) error {
	if !dst.Equal(src.Layout) {
		return fmt.Errorf("cannot read %v into %v", src.Layout, dst.Layout)
	}
	data := dst.Data
	if len(data) == 0 {
		return nil
	}
	if !q.stages(len(data)) {
		return q.readDirect(src.buffer.mem, 0, data)
	}
	chunks := (len(data) + stagingChunk - 1) / stagingChunk
	for i := 0; i <= chunks; i++ {
		if i < chunks {
			if err := q.sendChunk(clEnqueueReadBuffer, src.buffer.mem, i, len(chunkOf(data, i))); err != nil {
				return err
			}
		}
		if i > 0 {
			if err := q.awaitChunk(i - 1); err != nil {
				return err
			}
			parallelCopy(chunkOf(data, i-1), q.staging.chunk(i-1))
		}
	}
	return nil
}

// DownloadAll downloads each of several arrays.
func (q *Queue) DownloadAll(arrays []*Array) ([]*array.Array, error) { return each(arrays, q.Download) }

func (q *Queue) readDirect(mem uintptr, offset int, data []byte) error {
	return q.api.call(clEnqueueReadBuffer, q.id, mem, 1, uintptr(offset), uintptr(len(data)),
		uintptr(unsafe.Pointer(&data[0])), 0, 0, q.nextEvent("read"))
}

// stages reports whether a transfer goes through pinned memory, which it then has ready.
// Transfers inside Profile go direct, so that each is one command with one span.
func (q *Queue) stages(bytes int) bool {
	if !q.device.GPU || bytes < minStaged || q.profile != nil || q.api == nil {
		return false
	}
	if q.staging != nil {
		return true
	}
	b, ok := q.pin(2 * stagingChunk)
	if ok {
		q.staging = &staging{hostBuffer: b}
	}
	return ok
}

func (s *staging) chunk(i int) []byte {
	return s.data[i%2*stagingChunk:][:stagingChunk]
}

func chunkOf(data []byte, i int) []byte {
	return data[i*stagingChunk : min((i+1)*stagingChunk, len(data))]
}

func (q *Queue) sendChunk(f function, mem uintptr, i, bytes int) error {
	if err := q.awaitChunk(i); err != nil {
		return err
	}
	s := q.staging
	err := q.api.call(f, q.id, mem, 0, uintptr(i*stagingChunk), uintptr(bytes),
		uintptr(unsafe.Pointer(&s.chunk(i)[0])), 0, 0, uintptr(unsafe.Pointer(&s.events[i%2])))
	if err != nil {
		return err
	}
	return q.api.call(clFlush, q.id)
}

func (q *Queue) awaitChunk(i int) error {
	event := &q.staging.events[i%2]
	if *event == 0 {
		return nil
	}
	err := q.api.call(clWaitForEvents, 1, uintptr(unsafe.Pointer(event)))
	q.api.release(clReleaseEvent, *event)
	*event = 0
	return err
}

func (q *Queue) releaseStaging() {
	if s := q.staging; s != nil {
		// Close reports a lost device when it finishes the queue.
		_, _ = q.awaitChunk(0), q.awaitChunk(1)
		q.unpin(s.hostBuffer)
	}
}

func parallelCopy(dst, src []byte) {
	n := min(len(dst), len(src))
	var copies sync.WaitGroup
	for i := range copyThreads {
		from, to := n*i/copyThreads, n*(i+1)/copyThreads
		copies.Go(func() { copy(dst[from:to], src[from:to]) })
	}
	copies.Wait()
}
