package clrt

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"
	"unsafe"
)

// Program is OpenCL C, built for one queue. It lives as long as the queue.
type Program struct {
	queue      *Queue
	id         uintptr
	kernels    map[string]*Kernel
	inspection inspection
}

const (
	clProgramBinarySizes = 0x1165
	clProgramBinaries    = 0x1166
	clProgramBuildLog    = 0x1183
)

// Build compiles OpenCL C 1.2 with correctly rounded division and roots. Source built before, by
// this queue or into Options.ProgramCache, is not compiled again. A failure is an *Error with
// the compiler's log.
func (q *Queue) Build(source string) (*Program, error) {
	if program, ok := q.programs[source]; ok {
		return program, nil
	}
	defer func(start time.Time) { q.building += time.Since(start) }(time.Now())
	key := q.cacheKey(source)
	binary, found := q.cachedBinary(source, key)
	id, err := q.buildBinary(binary, source)
	if err != nil {
		if id, err = q.buildSource(source); err != nil {
			return nil, err
		}
		if found = q.inspectProgram(id, source, key); q.options.ProgramCache != "" {
			saveBinary(q.options.ProgramCache, key, q.binaryOf(id))
		}
	}
	program := &Program{q, id, map[string]*Kernel{}, found}
	q.programs[source] = program
	return program, nil
}

func (q *Queue) cacheKey(source string) string {
	d := q.device
	return fmt.Sprintf("%x", sha256.Sum256(append(fmt.Appendf(nil, "%q", []string{d.Name, d.Platform, d.Driver, d.Version, q.buildOptions(source)}), source...)))
}

// BuildTime is the time that Build has taken on this queue so far.
func (q *Queue) BuildTime() time.Duration { return q.building }

func (q *Queue) buildOptions(source string) string {
	// Without -w, PoCL prints a count of warnings on the terminal.
	options := "-cl-std=CL1.2 -w"
	if strings.HasPrefix(source, Inspect) {
		options = strings.Replace(options, " -w", " -cl-kernel-arg-info", 1)
	}
	if q.device.RoundsCorrectly {
		options += " -cl-fp32-correctly-rounded-divide-sqrt"
	}
	if q.device.hidesImages() {
		options += " -D__opencl_c_images=1"
	}
	return options
}

func (q *Queue) buildSource(source string) (uintptr, error) {
	text := cString(source)
	var pinner runtime.Pinner
	pinner.Pin(text)
	defer pinner.Unpin()
	id, err := q.api.create(clCreateProgramWithSource, q.context, 1, uintptr(unsafe.Pointer(&text)), 0)
	if err != nil {
		return 0, err
	}
	err = q.compile(id, source)
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Log = citeOrigins(failure.Log, source)
	}
	return id, err
}

func (q *Queue) buildBinary(binary []byte, source string) (uintptr, error) {
	if len(binary) == 0 {
		return 0, errors.New("no cached binary")
	}
	start, size := &binary[0], uintptr(len(binary))
	var pinner runtime.Pinner
	pinner.Pin(start)
	defer pinner.Unpin()
	id, err := q.api.create(clCreateProgramWithBinary, q.context, 1, uintptr(unsafe.Pointer(&q.device.id)),
		uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&start)), 0)
	if err != nil {
		return 0, err
	}
	return id, q.compile(id, source)
}

// compile releases the program if it fails.
func (q *Queue) compile(id uintptr, source string) error {
	err := q.api.call(clBuildProgram, id, 1, uintptr(unsafe.Pointer(&q.device.id)), uintptr(unsafe.Pointer(cString(q.buildOptions(source)))), 0, 0)
	if failure, ok := errors.AsType[*Error](err); ok {
		failure.Log = q.api.infoText(clGetProgramBuildInfo, id, q.device.id, clProgramBuildLog)
		q.api.release(clReleaseProgram, id)
	}
	return err
}

func (q *Queue) binaryOf(id uintptr) []byte {
	size, err := q.api.infoNumber(clGetProgramInfo, id, clProgramBinarySizes)
	if err != nil || size == 0 {
		return nil
	}
	binary := make([]byte, size)
	start := &binary[0]
	var pinner runtime.Pinner
	pinner.Pin(start)
	defer pinner.Unpin()
	if q.api.call(clGetProgramInfo, id, clProgramBinaries, unsafe.Sizeof(start), uintptr(unsafe.Pointer(&start)), 0) != nil {
		return nil
	}
	return binary
}

func (p *Program) release() {
	for _, kernel := range p.kernels {
		p.queue.api.release(clReleaseKernel, kernel.id)
	}
	p.queue.api.release(clReleaseProgram, p.id)
}
