package machine

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func installedMemory() int {
	status := struct {
		length, load uint32
		physical     uint64
		others       [6]uint64
	}{length: 64}
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").Call(uintptr(unsafe.Pointer(&status))) // it fails only for a bad length
	return int(status.physical)
}

func freeDisk(dir string) (int, bool) {
	var free uint64
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return int(free), err == nil
}
