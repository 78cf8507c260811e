package store

import (
	"os"

	"github.com/gofrs/flock"
)

// The lock only informs `exp status`. It keeps nobody out, so a file system without locks is no error.
const lockFile = ".running"

// Occupy marks the folder as being filled, until leave is called or the process ends.
func (f Folder) Occupy() (leave func()) {
	lock := flock.New(f.Path(lockFile), flock.SetPermissions(0o666))
	_ = lock.RLock()
	return func() { _ = lock.Unlock() }
}

// Occupied reports whether a process occupies the folder.
func (f Folder) Occupied() bool {
	lock := flock.New(f.Path(lockFile), flock.SetFlag(os.O_RDWR))
	defer lock.Unlock()
	free, err := lock.TryLock()
	return !free && err == nil
}
