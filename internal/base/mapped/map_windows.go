package mapped

import (
	"os"
	"syscall"
	"unsafe"
)

// A child inherits only the handles that it is given.
func keepFromChildren(uintptr) {}

func mapFile(file *os.File, size int) ([]byte, error) {
	mapping, err := syscall.CreateFileMapping(syscall.Handle(file.Fd()), nil, syscall.PAGE_READWRITE, 0, 0, nil)
	if err != nil {
		return nil, err
	}
	defer syscall.CloseHandle(mapping)
	address, err := syscall.MapViewOfFile(mapping, syscall.FILE_MAP_WRITE, 0, 0, uintptr(size))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size), nil
}

func unmap(data []byte) { _ = syscall.UnmapViewOfFile(uintptr(unsafe.Pointer(&data[0]))) }
