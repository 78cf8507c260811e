package machine

import "golang.org/x/sys/unix"

func installedMemory() int {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // it fails only for a bad address
	return int(info.Totalram) * int(info.Unit)
}
