package worker

import (
	"cmp"
	"runtime"
	"sync"
	"time"
)

const (
	// bytesPerCore bounds the outputs that wait on the host, unless one case alone has more.
	bytesPerCore = 20 << 20
	// maxUnsynced bounds the cases that wait for the disk. Syncs that overlap share its time.
	maxUnsynced = 64
	// maxHeldAge bounds the work that an accident can lose because jobs were held.
	maxHeldAge = 250 * time.Millisecond
)

// background does the host's share of the work while the device computes: it reads the next items,
// and hashes and writes outputs. Its first error stays.
type background struct {
	cores    chan struct{}
	maxBytes int
	// held are the jobs that have been started since heldSince, and wait for release.
	held      []func()
	heldSince time.Time
	// awaitFirst waits for all that commitFirst has been given so far.
	awaitFirst func() error

	changed *sync.Cond
	// busy counts the jobs that still need a core, and open those too that wait for the disk.
	busy, open, bytes int
	err               error
}

func newBackground(onGPU bool) *background {
	cores := runtime.GOMAXPROCS(0)
	b := &background{maxBytes: cores * bytesPerCore, changed: sync.NewCond(new(sync.Mutex)), awaitFirst: func() error { return nil }}
	if onGPU {
		// The goroutine that feeds the device must never queue behind a job to get back from the driver.
		runtime.GOMAXPROCS(cores + 4)
		cores = max(1, cores-1) // a GPU's driver keeps a core spinning
	}
	b.cores = make(chan struct{}, cores)
	return b
}

func (b *background) update(change func()) {
	b.changed.L.Lock()
	defer b.changed.L.Unlock()
	change()
	b.changed.Broadcast()
}

func (b *background) await(condition func() bool) error {
	b.changed.L.Lock()
	defer b.changed.L.Unlock()
	for !condition() {
		b.changed.Wait()
	}
	if b.err != nil {
		return &fatalError{b.err}
	}
	return nil
}

// hold makes the jobs that follow wait until there is no room for more. A timing on the CPU needs idle cores, and
// one case's jobs would keep only one or two busy in between.
func (b *background) hold() {
	if b.releaseOld(); b.heldSince.IsZero() {
		b.heldSince = time.Now()
	}
}

// release ends a hold.
func (b *background) release() {
	for _, launch := range b.held {
		launch()
	}
	b.held, b.heldSince = nil, time.Time{}
}

func (b *background) releaseOld() {
	if time.Since(b.heldSince) > maxHeldAge {
		b.release()
	}
}

// awaitRoom waits until a job that holds this many bytes may start.
func (b *background) awaitRoom(bytes int) error {
	b.releaseOld()
	hasRoom := func() bool { return (b.bytes == 0 || b.bytes+bytes <= b.maxBytes) && b.open < maxUnsynced }
	b.changed.L.Lock()
	isFull := !hasRoom()
	if b.changed.L.Unlock(); isFull {
		b.release()
	}
	return b.await(hasRoom)
}

// isBehind reports whether a quarter of the cores have work.
func (b *background) isBehind() bool {
	b.changed.L.Lock()
	defer b.changed.L.Unlock()
	return 4*b.busy >= cap(b.cores)
}

// awaitIdleCores waits until only the disk is at work.
func (b *background) awaitIdleCores() error { return b.await(func() bool { return b.busy == 0 }) }

// awaitAll leaves every record in the folder.
func (b *background) awaitAll() error {
	b.release()
	return b.await(func() bool { return b.open == 0 })
}

// commitFirst begins a commit that those of all later jobs wait for.
func (b *background) commitFirst(commit func() error) {
	earlier := b.awaitFirst
	b.awaitFirst = sync.OnceValue(func() error { return cmp.Or(commit(), earlier()) })
	go b.awaitFirst()
}

// start runs work on a free core. The function that work may return needs only the disk, and follows
// without a core, once the job's bytes count as freed.
func (b *background) start(bytes int, work func() (commit func() error, err error)) {
	b.update(func() { b.open, b.bytes = b.open+1, b.bytes+bytes })
	awaitFirst := b.awaitFirst
	job := func() {
		b.cores <- struct{}{}
		commit, err := work()
		<-b.cores
		b.update(func() { b.busy, b.bytes = b.busy-1, b.bytes-bytes })
		if err == nil && commit != nil {
			if err = awaitFirst(); err == nil {
				err = commit()
			}
		}
		b.update(func() { b.open, b.err = b.open-1, cmp.Or(b.err, err) })
	}
	launch := func() {
		b.update(func() { b.busy++ })
		go job()
	}
	if b.heldSince.IsZero() {
		launch()
	} else {
		b.held = append(b.held, launch)
	}
}
