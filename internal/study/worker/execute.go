package worker

import (
	"slices"
	"time"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
)

// execution is one variant's run on a case's operands.
type execution struct {
	*execute.Result
	reproducible bool
	warnings     []string
	schedule     map[string]int
	timing       store.Timing
}

// execute computes a case with a variant, and leaves the outputs where it ran.
func (w *worker) execute(n *plan.Node, variant string, timed bool) (*execution, error) {
	defer w.charge(&w.spent.Kernels)()
	if x, err := w.collect(n, variant, timed); x != nil || err != nil {
		return x, err
	}
	start, builtBefore := time.Now(), w.buildTime()
	job, err := n.Job(w)
	if err != nil {
		return nil, err
	}
	job.Variant = variant
	winners := w.tuned.For(job.Algorithm.Name, variant)
	run, err := w.executor.Start(winners.Hinted(job))
	if err != nil {
		return nil, err
	}
	defer run.Close()
	if err := w.finishScoring(); err != nil {
		return nil, err
	}
	x := &execution{warnings: run.Warnings, timing: store.Timing{Bytes: run.Bytes, Operations: run.Operations, Tuning: winners.Stamp()}}
	if timed {
		x.timing.SamplesMS, err = w.time(run)
	} else {
		_, err = run.Time() // it waits, so that a crash or a hang is blamed on this case
	}
	if err != nil {
		return nil, err
	}
	outputs, err := run.Result()
	if err != nil {
		return nil, err
	}
	x.Result = outputs
	if run.Placement() == algorithms.OnDevice {
		x.schedule = map[string]int{}
		for _, knob := range run.Knobs() {
			x.schedule[knob.Name] = knob.Value
		}
		x.reproducible = w.queue.Device().Reproducible && !run.Inexact && !slices.ContainsFunc(n.Parents(), func(n *plan.Node) bool { return !w.known[n].reproducible })
		x.timing.UploadMS, x.timing.BuildMS = milliseconds(run.Transfer), milliseconds(w.buildTime()-builtBefore)
		w.dropLargeHostCopies(n.Parents())
	}
	if timed {
		x.timing.KernelMS = store.Median(x.timing.SamplesMS)
	}
	x.timing.WallMS = milliseconds(time.Since(start))
	return x, nil
}

func (w *worker) buildTime() time.Duration {
	if w.queue == nil {
		return 0
	}
	return w.queue.BuildTime()
}
