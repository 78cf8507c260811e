package apply

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/schedule"
	"github.com/clexp/clexp/internal/store"
)

const heldKey = "held"

// Held is an array in memory or, if Algorithm is set, the whole of an earlier result.
type Held struct {
	Algorithm string
	Signature algorithms.Signature
	Arrays    []*array.Array
}

func (h Held) load(options map[string]any, resultOf string) (operand, error) {
	options = maps.Clone(options)
	delete(options, heldKey)
	switch {
	case resultOf != "" && (h.Algorithm != resultOf || len(options) > 0):
		return operand{}, fmt.Errorf("expected the whole result of %s; pass the dict that apply returned for it, with no options", resultOf)
	case resultOf != "":
		for i, slot := range h.Signature.Arrays {
			if !h.Arrays[i].Equal(slot.Layout) {
				return operand{}, fmt.Errorf("%s is %v, but %s gave it as %v; keep its type and shape", slot.Name, h.Arrays[i].Layout, h.Algorithm, slot.Layout)
			}
		}
		return operand{h.Algorithm, h.Signature, inMemory(h.Arrays...)}, nil
	case h.Algorithm != "" && len(options) == 0 && h.Arrays[0].Equal(h.Signature.Arrays[0].Layout):
		return operand{h.Algorithm, algorithms.Signature{Arrays: h.Signature.Arrays[:1]}, inMemory(h.Arrays[0])}, nil
	}
	item, err := datasets.OpenArray(h.Arrays[0], options)
	if err != nil {
		return operand{}, err
	}
	a, err := item.Load(0)
	if err != nil {
		return operand{}, err
	}
	return operand{"", algorithms.Signature{Arrays: []algorithms.Slot{item.Slot()}}, inMemory(a)}, nil
}

// Warm serves many requests in this process, and keeps their devices, programs and plans. Its zero value is ready.
type Warm struct {
	// devices has each device by its own name, and by every other that has found it.
	devices map[string]*warmDevice
}

type warmDevice struct {
	name     string
	executor execute.Executor
	tuned    *schedule.Cache
}

func (w *Warm) device(name string, placement algorithms.Placement, warn func(string)) (*warmDevice, error) {
	if placement == algorithms.OnHost && name == "auto" {
		name = store.HostDevice
	}
	if known := w.devices[name]; known != nil {
		return known, nil
	}
	opened, err := openDevice(name, placement, warn)
	if err != nil {
		return nil, err
	}
	d := w.devices[opened.name]
	if d == nil {
		if d = (&warmDevice{name: opened.name}); opened.queue != nil {
			d.executor = execute.Executor{Queue: opened.queue, PlanBytes: opened.queue.Device().Memory / 16}
			d.tuned = schedule.NewCache(new(opened.queue.Device()))
		}
	} else if opened.queue != nil {
		_ = opened.queue.Close() // it has done no work
	}
	if w.devices == nil {
		w.devices = map[string]*warmDevice{}
	}
	w.devices[name], w.devices[d.name] = d, d
	return d, nil
}

// Run computes a request's outputs, which the caller releases. Out and Timeout are not used.
func (w *Warm) Run(request Request, warn func(string)) (algorithmName string, result *execute.Result, err error) {
	t, err := request.check(warn)
	if err != nil {
		return "", nil, err
	}
	d, err := w.device(request.Device, t.placement(), warn)
	if err != nil {
		return "", nil, err
	}
	hint := t.placeOn(d.tuned)
	run, err := t.inSlabs(context.Background(), d.executor.Queue, hint, func(int, int) {})
	if err != nil {
		return "", nil, t.failure(err)
	} else if run != nil {
		d.executor.Release()
		defer run.Close()
		arrays, err := run.Collect()
		return t.job.Algorithm.Name, execute.NewResult(t.signature, execute.OnHost(arrays...)), t.failure(err)
	}
	job, err := t.loaded()
	if err != nil {
		return "", nil, err
	}
	defer func() {
		for _, value := range slices.Concat(append(slices.Collect(maps.Values(job.Operands.Params)), job.Operands.Input)...) {
			value.Release()
		}
	}()
	result, err = d.executor.Run(hint(job))
	return t.job.Algorithm.Name, result, t.failure(err)
}
