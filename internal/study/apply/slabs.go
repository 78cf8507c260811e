package apply

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/datasets"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/slab"
)

// lazyArray is read only once it is known whether it fits in memory.
type lazyArray struct {
	array.Layout
	load func() (*array.Array, error)
	// parts is nil for one that can only be read whole.
	parts *slab.Source
}

func inMemory(arrays ...*array.Array) (lazy []lazyArray) {
	for _, a := range arrays {
		lazy = append(lazy, lazyArray{a.Layout, func() (*array.Array, error) { return a, nil }, slab.FromArray(a)})
	}
	return lazy
}

func fromItem(item datasets.Item, key uint64) lazyArray {
	lazy := lazyArray{Layout: item.Layout, load: sync.OnceValues(func() (*array.Array, error) { return item.Load(key) })}
	if item.HasParts() {
		lazy.parts = slab.FromItem(item, key)
	}
	return lazy
}

// task is a checked request.
type task struct {
	job       execute.Job
	operands  algorithms.Operands[lazyArray]
	signature algorithms.Signature
	memory    int
}

func mapOperands[B any](operands algorithms.Operands[lazyArray], convert func(lazyArray) (B, error)) (mapped algorithms.Operands[B], err error) {
	each := func(arrays []lazyArray) []B {
		converted := make([]B, len(arrays))
		for i := 0; i < len(arrays) && err == nil; i++ {
			converted[i], err = convert(arrays[i])
		}
		return converted
	}
	mapped.Key, mapped.Input, mapped.Params = operands.Key, each(operands.Input), map[string][]B{}
	for name, arrays := range operands.Params {
		mapped.Params[name] = each(arrays)
	}
	return mapped, err
}

func (a lazyArray) value() (*execute.Value, error) {
	host, err := a.load()
	if err != nil {
		return nil, err
	}
	return execute.OnHost(host)[0], nil
}

// loaded is the job with all its operands.
func (t *task) loaded() (job execute.Job, err error) {
	job = t.job
	job.Operands, err = mapOperands(t.operands, lazyArray.value)
	return job, err
}

func (t *task) bytes() (bytes int) {
	for _, a := range slices.Concat(append(slices.Collect(maps.Values(t.operands.Params)), t.operands.Input)...) {
		bytes += a.Bytes()
	}
	for _, slot := range t.signature.Arrays {
		bytes += max(slot.Bytes(), 0)
	}
	return bytes
}

// preload reads the operands while the device opens, unless they may turn out too large.
func (t *task) preload() error {
	if t.bytes() > slab.NewBudget(t.memory, nil).Bytes()/8 {
		return nil
	}
	_, err := t.loaded()
	return err
}

// inSlabs gives nil for a task that fits in memory whole. The caller closes the run.
func (t *task) inSlabs(ctx context.Context, q *clrt.Queue, hint func(execute.Job) execute.Job, advanced func(done, total int)) (*slab.Run, error) {
	var device *clrt.Device
	if q != nil {
		device = new(q.Device())
	}
	budget := slab.NewBudget(t.memory, device)
	if budget.IsAmple(t.bytes(), t.signature) {
		return nil, nil
	}
	sources, _ := mapOperands(t.operands, func(a lazyArray) (*slab.Source, error) { // it cannot fail
		if a.parts == nil || budget.IsSmall(a.Bytes()) {
			return slab.Held(a.Layout, a.value), nil
		}
		return a.parts, nil
	})
	c, _, err := budget.Fit(t.job, 0, func(variant string) (c slab.Case, err error) {
		job := t.job
		job.Variant, job.Operands.Key = variant, t.operands.Key
		c.Result, err = budget.Computed(job, sources)
		return c, err
	})
	if c == nil {
		return nil, err
	}
	return &slab.Run{Case: *c, Queue: q, Hint: hint, Progress: func(done, total int) error {
		advanced(done, total)
		return context.Cause(ctx)
	}}, nil
}
