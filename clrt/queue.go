package clrt

import (
	"errors"
	"os"
	"path/filepath"
	"time"
	"unsafe"
)

// Options adjust a Queue. The zero value suits most programs.
type Options struct {
	// ProgramCache is a folder that keeps compiled programs between processes; empty keeps none.
	ProgramCache string
	// Canaries fences every array with guard bytes, for CheckCanaries, and fills new arrays
	// with a pattern so that elements nobody wrote stand out. It costs time.
	Canaries bool
}

// DefaultProgramCache is the folder for compiled programs in the user's cache, or empty for a
// user who has none.
func DefaultProgramCache() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "clexp", "programs")
}

// Queue is an open device: a context, an in-order command queue, a pool of memory and the
// programs built so far. One goroutine at a time may use it.
type Queue struct {
	api     *api
	device  Device
	options Options
	context uintptr
	id      uintptr

	pool      pool
	staging   *staging
	downloads downloads
	programs  map[string]*Program
	profile   *profile
	bulk      *bulk
	drained   bool    // no command that Profile would time has been enqueued since Finish
	tick      float64 // nanoseconds in a unit of event time; 0 until it is measured
	building  time.Duration
}

// Open prepares a device from Devices for work.
func Open(device Device, options Options) (*Queue, error) {
	if device.api == nil {
		return nil, errors.New("clrt: Open needs a device from Devices")
	}
	q := &Queue{api: device.api, device: device, options: options, programs: map[string]*Program{}}
	var err error
	if q.context, err = q.api.create(clCreateContext, 0, 1, uintptr(unsafe.Pointer(&device.id)), 0, 0); err != nil {
		return nil, err
	}
	const withProfiling = 1 << 1
	if q.id, err = q.api.create(clCreateCommandQueue, q.context, device.id, withProfiling); err != nil {
		q.api.release(clReleaseContext, q.context)
		return nil, err
	}
	return q, nil
}

// Device is the device that the queue was opened on.
func (q *Queue) Device() Device { return q.device }

// Finish waits for every command enqueued so far, and for a download under way.
func (q *Queue) Finish() error {
	q.awaitDownload()
	err := q.api.call(clFinish, q.id)
	q.drained = err == nil
	return err
}

// Close waits for the device and frees the queue with all its arrays and programs.
func (q *Queue) Close() error {
	q.releaseStaging()
	q.releaseDownloads()
	err := q.Finish()
	for b := range q.pool.live {
		q.destroy(b)
	}
	q.trimPool(0)
	for _, program := range q.programs {
		program.release()
	}
	q.api.release(clReleaseCommandQueue, q.id)
	q.api.release(clReleaseContext, q.context)
	return err
}
