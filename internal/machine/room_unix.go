//go:build unix

package machine

import "golang.org/x/sys/unix"

// freeDisk takes a file system with no blocks at all for one that does not tell, as some network ones do not.
func freeDisk(dir string) (int, bool) {
	var info unix.Statfs_t
	err := unix.Statfs(dir, &info)
	return int(info.Bavail) * int(info.Bsize), err == nil && info.Blocks > 0
}
