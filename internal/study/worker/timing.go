package worker

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/kernels"
)

// flushBytes is fixed, since drivers misreport the size of their cache.
const flushBytes = 128 << 20

// undisturbed keeps others off the device while work is timed, and the harness off the CPU if it runs there.
func (w *worker) undisturbed(onHost bool, work func() error) error {
	if onHost || !w.queue.Device().GPU {
		end := w.charge(nil)
		err := w.background.awaitIdleCores()
		if end(); err != nil {
			return err
		}
	}
	return w.locks.Time(onHost, work)
}

// time warms a run up, and gives its samples in milliseconds.
func (w *worker) time(x *execute.Execution) (samples []float64, err error) {
	onHost, warmUp, flush := x.Placement() == algorithms.OnHost, x.Run, hostFlusher()
	if !onHost {
		scope := w.queue.NewScope()
		defer scope.Release()
		flush = deviceFlusher(scope)
		// The first wait keeps a kernel that breaks the device from spoiling the last case's download.
		warmUp = func() error { return cmp.Or(w.queue.Finish(), x.Run(), w.queue.Finish()) }
	}
	run := func() (time.Duration, error) {
		timeline, err := x.Time()
		return timeline.Total(), err
	}
	err = w.undisturbed(onHost, func() error {
		start := time.Now()
		if err := warmUp(); err != nil {
			return err
		}
		// Go needs no warm-up worth repeating a slow run for.
		if first := time.Since(start); onHost && !x.TimesItself() && first.Seconds() > w.plan.Spec.Timing.MaxSeconds/2 {
			samples = []float64{milliseconds(first)}
			return nil
		}
		samples, err = w.sample(run, flush)
		return err
	})
	return samples, err
}

// sample times a run that has been warmed up, as the [timing] table says. Each sample begins on an idle
// device: back to back, a GPU's would be about 2 µs shorter.
func (w *worker) sample(run func() (time.Duration, error), flush func() error) (samples []float64, err error) {
	sampling, start := w.plan.Spec.Timing, time.Now()
	for len(samples) == 0 || len(samples) < sampling.Samples && time.Since(start).Seconds() < sampling.MaxSeconds {
		if sampling.Cold {
			if err := flush(); err != nil {
				return nil, err
			}
		}
		elapsed, err := run()
		if err != nil {
			return nil, err
		}
		samples = append(samples, milliseconds(elapsed))
	}
	return samples, nil
}

func hostFlusher() func() error {
	memory := sync.OnceValue(func() []uint64 { return make([]uint64, flushBytes/8) })
	return func() error {
		words := memory()
		for i := range words {
			words[i]++
		}
		return nil
	}
}

// deviceFlusher copies with a kernel, since a fill can bypass the cache and runs on one core.
func deviceFlusher(scope *clrt.Scope) func() error {
	copier := sync.OnceValues(func() (*copier, error) { return newCopier(scope, flushBytes/2) })
	return func() error {
		c, err := copier()
		if err != nil {
			return err
		}
		return c.byKernel()
	}
}

type copier struct {
	byKernel, byCommand func() error
}

// newCopier prepares to copy an array whose size is a multiple of 1 MiB.
func newCopier(scope *clrt.Scope, bytes int) (*copier, error) {
	layout := array.Layout{DType: array.Uint8, Shape: []int{bytes}}
	arrays, err := scope.NewArrays(layout, layout)
	if err != nil {
		return nil, err
	}
	in, out := arrays[0], arrays[1]
	defines, grid := kernels.Defines{"VECTOR": "uint16", "SPAN": 4096}, clrt.Grid{Global: []int{bytes / 64 / 4096}, Local: []int{1}}
	if scope.Device().GPU {
		defines, grid = kernels.Defines{"VECTOR": "uint4", "SPAN": 1}, clrt.Grid{Global: []int{bytes / 16}, Local: []int{min(256, scope.Device().MaxWorkGroup)}}
	}
	kernel, err := kernels.Kernel(scope.Queue, "copy/copy.cl", "copy", defines)
	if err != nil {
		return nil, err
	}
	return &copier{
		byKernel:  func() error { return scope.Launch(kernel, grid, in, out) },
		byCommand: func() error { return scope.Copy(out, in) },
	}, scope.Fill(in, 1)
}

// copyRate is the GB/s, read plus written, of the faster way to copy an array beyond the caches.
func copyRate(q *clrt.Queue) (float64, error) {
	bytes := 64 << 20
	if q.Device().GPU {
		bytes = min(256, q.Device().MaxAllocation>>21) << 20
	}
	scope := q.NewScope()
	defer scope.Release()
	c, err := newCopier(scope, bytes)
	if err != nil {
		return 0, err
	}
	const samples, leastSamples, clearlySlower = 7, 2, 1.1
	fastest := math.Inf(1)
	for _, way := range []func() error{c.byKernel, c.byCommand} {
		var times []float64
		for len(times) < leastSamples || len(times) < samples && slices.Min(times) < clearlySlower*fastest {
			timeline, err := q.Profile(way)
			if err != nil {
				return 0, err
			}
			times = append(times, float64(max(timeline.Total(), 1)))
		}
		fastest = min(fastest, store.Median(times))
	}
	return 2 * float64(bytes) / fastest, nil
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
