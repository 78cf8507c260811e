package machine

import "golang.org/x/sys/unix"

func installedMemory() int {
	bytes, _ := unix.SysctlUint64("hw.memsize") // every version has it
	return int(bytes)
}
