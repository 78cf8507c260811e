package machine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"

	"github.com/clexp/clexp/internal/store"
)

// TimingLocks keeps processes from disturbing each other's timings. They are file locks, so a
// process that dies releases them.
//
// Each GPU has a lock, and the CPU has one; all processes on the host share them. A timing holds its
// device's lock, and work starts only when both that lock and the CPU's are free. The workers of one
// run also hold a run lock, in shared mode, while they work. A timing on the CPU takes it exclusively,
// and so waits for their work to end. It does not wait for another run's work, which could starve it.
type TimingLocks struct {
	cpuPath, devicePath, runPath string
	waiting                      func(bool)
	working                      *flock.Flock
	// free is when Work last found nothing being timed.
	free time.Time
}

// trustFree is how long work goes on without another look at the locks, which takes as long as a short kernel.
const trustFree = 2 * time.Millisecond

// NewTimingLocks takes the path of the run lock, or "" for a run with one worker.
// It calls waiting with true when a wait begins, and with false when it ends.
func NewTimingLocks(device store.Environment, runPath string, waiting func(bool)) *TimingLocks {
	t := &TimingLocks{cpuPath: lockPath("cpu", allowedCores()), runPath: runPath, waiting: waiting}
	if t.devicePath = t.cpuPath; device.OpenCL != nil && device.OpenCL.GPU {
		// The name comes last, since the "#2" of a name depends on which cards this process may see.
		t.devicePath = lockPath("gpu", cmp.Or(device.OpenCL.UUID, device.OpenCL.Address, device.Name))
	}
	return t
}

func lockPath(kind, identity string) string {
	host, _ := os.Hostname() // tells hosts apart only where they share a temporary folder
	return filepath.Join(os.TempDir(), fmt.Sprintf("clexp-%s-%s.lock", kind, store.Digest(host, identity)))
}

// allowedCores tells apart jobs that a scheduler has bound to different cores of a Linux host.
func allowedCores() string {
	status, _ := os.ReadFile("/proc/self/status")
	return string(regexp.MustCompile(`Cpus_allowed_list:.*`).Find(status))
}

// Work waits until nothing is timed on the CPU or the device, and holds the run lock until done is
// called, from any goroutine.
func (t *TimingLocks) Work() (done func(), err error) {
	if t.runPath != "" || time.Since(t.free) > trustFree {
		for _, path := range []string{t.devicePath, t.cpuPath} {
			lock := lockFile(path)
			if err := errors.Join(t.acquire(lock.TryRLock, lock.RLock), lock.Unlock()); err != nil {
				return nil, err
			}
		}
		t.free = time.Now()
	}
	if t.runPath == "" {
		return func() {}, nil
	}
	working := lockFile(t.runPath)
	t.working = working
	return func() { _ = working.Unlock() }, t.acquire(working.TryRLock, working.RLock)
}

// Time runs measure, during Work, alone on the device or, if onHost, on the CPU.
// All earlier work of this process must be done if that is timed on the CPU.
func (t *TimingLocks) Time(onHost bool, measure func() error) (err error) {
	lock := lockFile(t.devicePath)
	if onHost {
		lock = lockFile(t.cpuPath)
	}
	excludeWorkers := t.working != nil && lock.Path() == t.cpuPath
	if excludeWorkers {
		_ = t.working.Unlock() // or two workers would wait for each other
	}
	if err := t.acquire(lock.TryLock, lock.Lock); err != nil {
		return err
	}
	defer lock.Unlock()
	if excludeWorkers {
		if err := t.acquire(t.working.TryLock, t.working.Lock); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, t.working.Unlock(), t.working.RLock()) }()
	}
	return measure()
}

func (t *TimingLocks) acquire(try func() (bool, error), wait func() error) error {
	locked, err := try()
	if !locked && err == nil {
		t.waiting(true)
		defer t.waiting(false)
		err = wait()
	}
	if err != nil {
		return fmt.Errorf("locking the device for timing: %w; set TMPDIR to a local folder that you may write", err)
	}
	return nil
}

// lockFile is open to every user. Linux refuses O_CREATE on another user's file in /tmp, so the
// file is created in a separate call, and any failure shows when it is locked.
func lockFile(path string) *flock.Flock {
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o666); err == nil {
		_, _ = file.Chmod(0o666), file.Close()
	}
	return flock.New(path, flock.SetFlag(os.O_RDWR))
}
