package clrt

import (
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/clexp/clexp/array"
)

// Only arrays between these sizes are worth a mapping, or a host buffer that is used again: the smaller cost
// nothing to copy, and the larger would hold too much memory.
const minRecycled, maxRecycled = 256 << 10, 64 << 20

// Transfer is a download that goes on while the queue does other work. Any goroutine may use it.
type Transfer struct {
	done    chan struct{}
	host    *array.Array
	elapsed time.Duration
	err     error
	release func()
}

// Wait gives the array, which is valid until Release, and the time that it took to copy.
func (t *Transfer) Wait() (*array.Array, time.Duration, error) {
	<-t.done
	return t.host, t.elapsed, t.err
}

// Release waits for the transfer, and lets a later one have its host memory.
func (t *Transfer) Release() {
	if <-t.done; t.release != nil {
		t.release()
	}
	t.host, t.release = nil, nil
}

// hostBuffer is a buffer that is mapped into the host's memory.
type hostBuffer struct {
	mem  uintptr
	data []byte
}

// downloads is a GPU's second command queue with the transfer under way on it, and the idle host buffers.
type downloads struct {
	queue   uintptr
	pending *Transfer
	source  *buffer

	mutex sync.Mutex
	idle  []hostBuffer
	// returned are the loans that have been released, and are still mapped.
	returned []loan
}

// loan is a CPU's buffer that the host reads in place.
type loan struct {
	hostBuffer
	source *buffer
}

// StartDownload gives the host an array once the commands before it have ended. A GPU copies it in the
// background, into pinned memory, and a CPU lends its own memory. The array must not be written until
// the transfer is released, but its scope may be.
func (q *Queue) StartDownload(src *Array) (*Transfer, error) {
	if err := q.Finish(); err != nil {
		return nil, err
	}
	t, start := &Transfer{done: make(chan struct{})}, time.Now()
	finish := func(err error) {
		t.elapsed, t.err = time.Since(start), err
		close(t.done)
	}
	b, ok := q.hostBuffer(src)
	if !ok {
		host, err := q.Download(src)
		t.host = host
		finish(err)
		return t, err
	}
	d := &q.downloads
	t.host, start = &array.Array{Layout: src.Layout, Data: b.data[:src.Bytes()]}, time.Now()
	t.release = func() {
		d.mutex.Lock()
		defer d.mutex.Unlock()
		if q.device.GPU {
			d.idle = append(d.idle, b)
		} else {
			d.returned = append(d.returned, loan{b, src.buffer})
		}
	}
	if !q.device.GPU {
		src.buffer.users++
		finish(nil)
		return t, nil
	}
	if d.queue == 0 {
		finish(q.readDirect(src.buffer.mem, 0, t.host.Data))
		return t, t.err
	}
	d.pending, d.source = t, src.buffer
	src.buffer.users++
	go func(mem uintptr) {
		finish(q.api.call(clEnqueueReadBuffer, d.queue, mem, 1, 0, uintptr(src.Bytes()), uintptr(unsafe.Pointer(&b.data[0])), 0, 0, 0))
	}(src.buffer.mem)
	return t, nil
}

// awaitDownload leaves the device free of transfers, and takes back the returned loans.
func (q *Queue) awaitDownload() {
	d := &q.downloads
	if d.pending != nil {
		<-d.pending.done
		q.recycle(d.source)
		d.pending, d.source = nil, nil
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for _, l := range d.returned {
		q.unmap(l.hostBuffer)
		q.recycle(l.source)
	}
	d.returned = nil
}

// hostBuffer maps a CPU's array, and finds or makes a buffer for a GPU's. It reports false where a plain download should serve.
func (q *Queue) hostBuffer(src *Array) (b hostBuffer, ok bool) {
	const read = 1
	if src.Bytes() < minRecycled || src.Bytes() > maxRecycled {
		return b, false
	} else if !q.device.GPU {
		return q.mapBuffer(src.buffer.mem, read, src.Bytes())
	}
	d, capacity := &q.downloads, sizeClass(src.Bytes())
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if i := slices.IndexFunc(d.idle, func(b hostBuffer) bool { return len(b.data) == capacity }); i >= 0 {
		b = d.idle[i]
		d.idle = slices.Delete(d.idle, i, i+1)
		return b, true
	}
	// Idle buffers of other sizes make room, so that memory follows what is in use.
	for freed := 0; freed < capacity && len(d.idle) > 0; d.idle = d.idle[1:] {
		freed += len(d.idle[0].data)
		q.unpin(d.idle[0])
	}
	if d.queue == 0 {
		d.queue, _ = q.api.create(clCreateCommandQueue, q.context, q.device.id, 0) // without it, downloads wait
	}
	return q.pin(capacity)
}

// pin allocates page-locked host memory, which a GPU reads and writes several times faster than any other.
func (q *Queue) pin(bytes int) (b hostBuffer, ok bool) {
	mem, err := q.api.create(clCreateBuffer, q.context, clMemReadWrite|clMemAllocHostPtr, uintptr(bytes), 0)
	if err != nil {
		return b, false
	}
	const readAndWrite = 3
	if b, ok = q.mapBuffer(mem, readAndWrite, bytes); !ok {
		q.api.release(clReleaseMemObject, mem)
	}
	return b, ok
}

func (q *Queue) unpin(b hostBuffer) {
	q.unmap(b)
	q.api.release(clReleaseMemObject, b.mem)
}

func (q *Queue) mapBuffer(mem, access uintptr, bytes int) (b hostBuffer, ok bool) {
	address, err := q.api.create(clEnqueueMapBuffer, q.id, mem, 1, access, 0, uintptr(bytes), 0, 0, 0)
	if err != nil {
		return b, false
	}
	return hostBuffer{mem, unsafe.Slice(cPointer[byte](address), bytes)}, true
}

func (q *Queue) unmap(b hostBuffer) {
	// A lost device shows when the queue is next finished.
	_ = q.api.call(clEnqueueUnmapMemObject, q.id, b.mem, uintptr(unsafe.Pointer(&b.data[0])), 0, 0, 0)
}

func (q *Queue) releaseDownloads() {
	q.awaitDownload()
	for _, b := range q.downloads.idle {
		q.unpin(b)
	}
	if q.downloads.queue != 0 {
		q.api.release(clReleaseCommandQueue, q.downloads.queue)
	}
}
