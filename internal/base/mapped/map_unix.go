//go:build !windows

package mapped

import (
	"os"
	"syscall"
)

func keepFromChildren(descriptor uintptr) { syscall.CloseOnExec(int(descriptor)) }

func mapFile(file *os.File, size int) ([]byte, error) {
	return syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
}

func unmap(data []byte) { _ = syscall.Munmap(data) }
