// Package apply runs one algorithm on one input, with no spec.
package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/all"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/base/suggest"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/schedule"
	"github.com/clexp/clexp/internal/slab"
	"github.com/clexp/clexp/internal/store"
)

// Request is the arguments of `exp apply`.
type Request struct {
	Algorithm, Input, Out string
	// Settings are KEY=VALUE.
	Settings        []string
	Variant, Device string
	Key             uint64
	// Timeout bounds the reading and computing.
	Timeout time.Duration
	// Memory is the most that the arrays may take, or 0 for all that there is.
	Memory machine.Size
	// Held are arrays in memory. A setting names one by its index, as in filter.held=0.
	Held []Held
}

func (r Request) find() (algorithm *algorithms.Algorithm, variant string, err error) {
	if algorithm, err = all.Find(r.Algorithm); err != nil {
		return nil, "", err
	}
	variants := algorithm.VariantNames()
	variant, err = suggest.Match("variant", cmp.Or(r.Variant, variants[0]), variants)
	return algorithm, variant, err
}

// check opens a request's files, and has the algorithm check the call.
func (r Request) check(warn func(string)) (*task, error) {
	algorithm, variant, err := r.find()
	if err != nil {
		return nil, err
	}
	t := &task{job: execute.Job{Algorithm: algorithm, Variant: variant}, memory: int(r.Memory)}
	if t.job.Call, t.operands, err = bind(algorithm, r); err != nil {
		return nil, err
	}
	description, signature, err := algorithm.Check(t.job.Call)
	for _, warning := range description.Warnings {
		warn(warning)
	}
	t.signature = signature
	return t, err
}

func (t *task) placement() algorithms.Placement {
	variant, _ := t.job.Algorithm.Variant(t.job.Variant)
	return variant.Placement()
}

// placeOn takes the tuned schedules of a device, or nil for the host, and gives what adds them to a job.
func (t *task) placeOn(tuned *schedule.Cache) func(execute.Job) execute.Job {
	if tuned == nil {
		t.job.Variant = algorithms.ReferenceVariant
		return func(job execute.Job) execute.Job { return job }
	}
	return tuned.For(t.job.Algorithm.Name, t.job.Variant).Hinted
}

// failure makes an error of a run one of the machine, unless the input is at fault.
func (t *task) failure(err error) error {
	_, isRefused := errors.AsType[*algorithms.InputError](err)
	if _, isOfFile := errors.AsType[*algorithms.ParamError](err); err == nil || isOfFile && !isRefused {
		return err
	} else if err = fmt.Errorf("%s/%s: %w", t.job.Algorithm.Name, t.job.Variant, err); isRefused {
		return err
	}
	return machine.Failure(err)
}

// runHere is Run in this process.
func runHere(ctx context.Context, request Request, warn func(string), advanced func(done, total int)) (*Result, error) {
	algorithm, variant, err := request.find()
	if err != nil {
		return nil, err
	}
	out, err := openDestination(request.Out)
	if err != nil {
		return nil, err
	}
	chosen, _ := algorithm.Variant(variant)
	// A driver takes about as long to start as a large file to load.
	opening := inBackground(func() (*device, error) { return openDevice(request.Device, chosen.Placement(), warn) })
	t, err := inBackground(func() (*task, error) {
		t, err := request.check(warn)
		if err != nil {
			return nil, err
		}
		return t, t.preload()
	})(ctx)
	if err != nil {
		return nil, err
	}
	d, err := opening(ctx)
	if err != nil {
		return nil, err
	}
	hint := t.placeOn(d.tuned())
	result := &Result{Format: store.Format, Algorithm: algorithm.Name, Variant: t.job.Variant, Device: d.name, Signature: t.signature, Color: t.signature.Arrays[0].IsColor()}
	run, err := t.inSlabs(ctx, d.queue, hint, advanced)
	if err != nil {
		return nil, t.failure(err)
	} else if run != nil {
		defer run.Close()
		if run.HasLists() {
			lists, err := run.Collect()
			if err != nil {
				return nil, t.failure(err)
			}
			return result, out.write(result, lists)
		}
		return result, out.stream(result, func(sink slab.Sink) error {
			run.Sink = sink
			return t.failure(run.Finish())
		})
	}
	outputs, err := inBackground(func() ([]*array.Array, error) { return d.compute(t, hint) })(ctx)
	if err != nil {
		return nil, err
	}
	return result, out.write(result, outputs)
}

// inBackground starts work, and returns a function that waits for it or for an interruption.
func inBackground[T any](work func() (T, error)) func(context.Context) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	return func(ctx context.Context) (T, error) {
		select {
		case err := <-done:
			return value, err
		case <-ctx.Done():
			return *new(T), context.Cause(ctx)
		}
	}
}

type device struct {
	name  string
	queue *clrt.Queue // nil for the host
}

func openDevice(name string, placement algorithms.Placement, warn func(string)) (*device, error) {
	if placement == algorithms.OnHost && name == "auto" {
		name = store.HostDevice
	}
	devices, err := machine.Select([]string{name}, warn)
	if err != nil {
		return nil, err
	}
	if len(devices) > 1 {
		return nil, errors.New("apply runs on one device; name it with --device")
	}
	queue, err := machine.Open(devices[0])
	return &device{devices[0].Name, queue}, err
}

func (d *device) tuned() *schedule.Cache {
	if d.queue == nil {
		return nil
	}
	return schedule.NewCache(new(d.queue.Device()))
}

func (d *device) compute(t *task, hint func(execute.Job) execute.Job) ([]*array.Array, error) {
	job, err := t.loaded()
	if err != nil {
		return nil, err
	}
	result, err := (&execute.Executor{Queue: d.queue}).Run(hint(job))
	if err != nil {
		return nil, t.failure(err)
	}
	defer result.Release()
	outputs, err := execute.Hosts(result.Values)
	return outputs, t.failure(err)
}
