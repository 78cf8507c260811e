package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback has the disk begin on what has been written. Left alone, it waits for gigabytes to gather.
func startWriteback(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // it is only advice
}

// uncache frees the memory that holds a synced file.
func uncache(file *os.File) {
	_ = unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED) // it is only advice
}
