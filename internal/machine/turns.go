package machine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"

	"github.com/clexp/clexp/internal/store"
)

// Turns keeps processes from spoiling each other's timings, with file locks that end with their holder.
//
// Whoever times on a device holds its gate, which the whole host shares, and work starts only through
// an open gate. All CPU devices have one gate, and all work passes it. The workers of one run also
// share a crew lock while they work, so that a timing on the CPU can wait for work under way. It does
// not wait for another run's, whose long cases would starve it.
type Turns struct {
	cpuGate, deviceGate, crew string
	waiting                   func(bool)
	working                   *flock.Flock
}

// NewTurns takes the path of a file that the run's workers share, or "" for a lone worker.
// Waiting is told when a wait begins and ends.
func NewTurns(device store.Environment, crew string, waiting func(bool)) *Turns {
	t := &Turns{cpuGate: gatePath("cpu", allowedCores()), crew: crew, waiting: waiting}
	if t.deviceGate = t.cpuGate; device.OpenCL != nil && device.OpenCL.GPU {
		// A name's number counts only the cards that this process may see.
		t.deviceGate = gatePath("gpu", cmp.Or(device.OpenCL.UUID, device.Name))
	}
	return t
}

func gatePath(kind, identity string) string {
	host, _ := os.Hostname() // tells hosts apart only where they share a temporary folder
	return filepath.Join(os.TempDir(), fmt.Sprintf("clexp-%s-%s.lock", kind, store.Digest(host, identity)))
}

// allowedCores tells apart jobs that a scheduler has bound to different cores of a Linux host.
func allowedCores() string {
	status, _ := os.ReadFile("/proc/self/status")
	return string(regexp.MustCompile(`Cpus_allowed_list:.*`).Find(status))
}

// Work waits until nothing is timed on the CPU or the device. Any goroutine may call done.
func (t *Turns) Work() (done func(), err error) {
	for _, path := range []string{t.deviceGate, t.cpuGate} {
		gate := lockFile(path)
		if err := errors.Join(t.acquire(gate.TryRLock, gate.RLock), gate.Unlock()); err != nil {
			return nil, err
		}
	}
	if t.crew == "" {
		return func() {}, nil
	}
	working := lockFile(t.crew)
	t.working = working
	return func() { _ = working.Unlock() }, t.acquire(working.TryRLock, working.RLock)
}

// Time runs measure, during Work, alone on the device or, if onHost, on the CPU.
// All earlier work of this process must be done if that is timed on the CPU.
func (t *Turns) Time(onHost bool, measure func() error) (err error) {
	gate := lockFile(t.deviceGate)
	if onHost {
		gate = lockFile(t.cpuGate)
	}
	quiet := t.working != nil && gate.Path() == t.cpuGate
	if quiet {
		_ = t.working.Unlock() // or two workers would wait for each other
	}
	if err := t.acquire(gate.TryLock, gate.Lock); err != nil {
		return err
	}
	defer gate.Unlock()
	if quiet {
		if err := t.acquire(t.working.TryLock, t.working.Lock); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, t.working.Unlock(), t.working.RLock()) }()
	}
	return measure()
}

func (t *Turns) acquire(try func() (bool, error), wait func() error) error {
	locked, err := try()
	if !locked && err == nil {
		t.waiting(true)
		defer t.waiting(false)
		err = wait()
	}
	if err != nil {
		return fmt.Errorf("taking a turn on the device: %w; set TMPDIR to a local folder that you may write", err)
	}
	return nil
}

// lockFile is open to every user. Linux refuses O_CREATE on another user's file in /tmp, so the
// file is made apart, and any failure shows when it is locked.
func lockFile(path string) *flock.Flock {
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o666); err == nil {
		_, _ = file.Chmod(0o666), file.Close()
	}
	return flock.New(path, flock.SetFlag(os.O_RDWR))
}
