package clrt

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// Kernel is one entry point of a Program.
type Kernel struct {
	name         string
	id           uintptr
	maxWorkGroup int
	localMemory  int
	// args has the arrays and ints that are set, which a launch need not set again.
	args map[int]any
}

// Kernel finds an entry point by name.
func (p *Program) Kernel(name string) (*Kernel, error) {
	if kernel, ok := p.kernels[name]; ok {
		return kernel, nil
	}
	const workGroupSize, localMemSize = 0x11B0, 0x11B2
	q := p.queue
	id, err := q.api.create(clCreateKernel, p.id, uintptr(unsafe.Pointer(cString(name))))
	if err != nil {
		return nil, fmt.Errorf("kernel %s: %w", name, err)
	}
	maxWorkGroup, groupErr := q.api.infoNumber(clGetKernelWorkGroupInfo, id, q.device.id, workGroupSize)
	localMemory, memoryErr := q.api.infoNumber(clGetKernelWorkGroupInfo, id, q.device.id, localMemSize)
	if err := cmp.Or(groupErr, memoryErr); err != nil {
		q.api.release(clReleaseKernel, id)
		return nil, fmt.Errorf("kernel %s: %w", name, err)
	}
	p.kernels[name] = &Kernel{name: name, id: id, maxWorkGroup: maxWorkGroup, localMemory: localMemory, args: map[int]any{}}
	return p.kernels[name], nil
}

// Grid is a launch geometry of one to three dimensions, the fastest first. Global is rounded up
// to whole work-groups, so kernels check their bounds. A nil Local leaves it to the driver.
type Grid struct {
	Global, Local []int
}

// LocalBytes is a kernel argument that reserves this many bytes of local memory.
type LocalBytes int

// Launch enqueues a kernel; an empty grid does nothing. An argument is an *Array (nil gives a null
// pointer), an *Image, LocalBytes, an int (passed as OpenCL's 32-bit int, if it fits), or a sized
// Go number or fixed array of them, passed as it lies in memory. A work-group or local memory
// beyond the device's limits gives an error that matches errors.ErrUnsupported.
func (q *Queue) Launch(kernel *Kernel, grid Grid, args ...any) error {
	rank := len(grid.Global)
	if rank < 1 || rank > 3 || grid.Local != nil && (len(grid.Local) != rank || slices.Min(grid.Local) < 1) || slices.Min(grid.Global) < 0 {
		return fmt.Errorf("kernel %s: global size %v with local size %v is no launch geometry", kernel.name, grid.Global, grid.Local)
	}
	if slices.Contains(grid.Global, 0) {
		return nil
	}
	var global, local [3]uintptr
	group := 1
	for i, size := range grid.Global {
		side := 1
		if grid.Local != nil {
			side = grid.Local[i]
		}
		global[i], local[i] = uintptr((size+side-1)/side*side), uintptr(side)
		group *= side
	}
	localMemory := kernel.localMemory
	for i, arg := range args {
		if err := q.setArg(kernel, i, arg); err != nil {
			return fmt.Errorf("kernel %s, argument %d: %w", kernel.name, i+1, err)
		}
		if bytes, ok := arg.(LocalBytes); ok {
			localMemory += int(bytes)
		}
	}
	if group > q.device.MaxWorkGroup {
		return q.groupTooLarge(kernel, group, q.device.MaxWorkGroup)
	}
	for i, side := range grid.Local {
		if limit := q.device.MaxGroupSides[i]; side > limit {
			return Unsupported("kernel %s needs work-groups of %d in dimension %d; %s allows %d", kernel.name, side, i, q.device.Name, limit)
		}
	}
	// NVIDIA counts a few bytes of its own, also for a kernel that takes exactly all there is.
	const driverBytes = 64
	if localMemory > q.device.LocalMemory+driverBytes {
		return Unsupported("kernel %s needs %d bytes of local memory; %s has %d", kernel.name, localMemory, q.device.Name, q.device.LocalMemory)
	}
	sides := &local
	if grid.Local == nil {
		sides = nil
	}
	err := q.api.call(clEnqueueNDRangeKernel, q.id, kernel.id, uintptr(rank), 0,
		uintptr(unsafe.Pointer(&global)), uintptr(unsafe.Pointer(sides)), 0, 0, q.nextEvent(kernel.name))
	switch {
	case err == nil:
		return nil
	case group > kernel.maxWorkGroup: // checked last, since NVIDIA says 256 of kernels that run with more
		return q.groupTooLarge(kernel, group, kernel.maxWorkGroup)
	}
	return fmt.Errorf("kernel %s: %w", kernel.name, err)
}

func (q *Queue) groupTooLarge(kernel *Kernel, group, limit int) error {
	return Unsupported("kernel %s needs work-groups of %d; %s allows %d", kernel.name, group, q.device.Name, limit)
}

// setArg skips an array or an int that is already set: small kernels spend as long on arguments as on running.
func (q *Queue) setArg(kernel *Kernel, index int, arg any) error {
	var identity any
	switch value := arg.(type) {
	case *Array:
		if value != nil {
			identity = value.buffer
		}
	case int, int32, int64, uint32, uint64:
		identity = arg
	}
	if identity != nil && kernel.args[index] == identity {
		return nil
	}
	delete(kernel.args, index)
	err := q.sendArg(kernel, index, arg)
	if err == nil {
		kernel.args[index] = identity
	}
	return err
}

func (q *Queue) sendArg(kernel *Kernel, index int, arg any) error {
	switch value := arg.(type) {
	case LocalBytes:
		return q.api.call(clSetKernelArg, kernel.id, uintptr(index), uintptr(value), 0)
	case *Array:
		arg = uintptr(0)
		if value != nil {
			arg = value.buffer.mem
		}
	case *Image:
		arg = value.mem
	case int:
		if int(int32(value)) != value {
			return Unsupported("%d does not fit the kernel's 32-bit integer", value)
		}
		arg = int32(value)
	}
	if arg == nil || !isPlainData(reflect.TypeOf(arg)) {
		return fmt.Errorf("a %T cannot be passed to a kernel", arg)
	}
	value := reflect.New(reflect.TypeOf(arg))
	value.Elem().Set(reflect.ValueOf(arg))
	return q.api.call(clSetKernelArg, kernel.id, uintptr(index), value.Elem().Type().Size(), uintptr(value.UnsafePointer()))
}

func isPlainData(t reflect.Type) bool {
	if t.Kind() == reflect.Array {
		return isPlainData(t.Elem())
	}
	return t.Kind() >= reflect.Int8 && t.Kind() <= reflect.Complex128
}
