package userpython

import (
	"os"

	"golang.org/x/sys/unix"
)

func unnamedFile() (*os.File, error) {
	descriptor, err := unix.MemfdCreate("clexp", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(descriptor), "shared memory"), nil
}
