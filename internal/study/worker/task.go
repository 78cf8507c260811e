package worker

import (
	"cmp"
	"errors"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/userpython"
)

// fatalError is a failure to write the folder. It stops the worker, where any other fails one case.
type fatalError struct{ error }

// runTask brings a case's record up to date. The outputs are hashed and written while the next
// tasks run.
func (w *worker) runTask(n *plan.Node, task Task) error {
	worked, err := w.locks.Work()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(append(n.Needs(), n), isLarge) {
		defer debug.SetGCPercent(debug.SetGCPercent(10)) // by default, garbage may grow as large as the arrays
	}
	if err := w.shareCores(n, task); err != nil {
		return err
	}
	onDevice, err := w.hashesOnDevice(n, task)
	if err != nil {
		return err
	}
	record, outputs, err := w.update(n, task, !onDevice)
	if _, fatal := errors.AsType[*fatalError](err); fatal {
		return err
	}
	finding := machine.SanitizerFinding(w.queue)
	if err = cmp.Or(finding, err); err != nil {
		failure, inDriver := errors.AsType[*clrt.Error](err)
		w.tainted = finding != nil || errors.Is(err, clrt.ErrStrayWrite) || inDriver && failure.Log == ""
		if w.tainted {
			w.hashes = deviceHashes{} // the next worker computes the waiting cases again
		}
		if r := w.held[n]; r != nil {
			r.Release()
		}
		delete(w.held, n)
		delete(w.known, n)
		for _, output := range outputs {
			output.release()
		}
		record, outputs = store.NewRecord(task.Case, statusOf(err), err.Error()), nil
		_, record.BadInput = errors.AsType[*algorithms.InputError](err)
		record.Imports = userpython.ImportsAt(err)
	}
	save := w.Saving.Saves(n, record.Reproducible)
	bytes, spent := 0, w.spent
	if w.spent = (Spent{}); outputs != nil {
		bytes = bytesOf(w.held[n].Signature)
	}
	if onDevice && record.Status == store.OK {
		defer worked()
		return cmp.Or(w.addToBatch(record, w.held[n], spent), w.flushOldBatch(), w.background.awaitRoom(0))
	}
	var files store.Batch
	if save {
		files = w.batchFor(n, bytes)
	}
	w.background.start(bytes, func() (func() error, error) {
		defer worked()
		return w.stage(record, outputs, save, files, spent)
	})
	return cmp.Or(w.flushOldBatch(), w.background.awaitRoom(0))
}

// shareCores decides when the background's jobs may run beside a task on a CPU device.
func (w *worker) shareCores(n *plan.Node, task Task) error {
	const minHeldBytes = 256 << 10
	variant, _ := n.Step.Algorithm.Variant(n.Variant)
	onCPU := variant.Placement() == algorithms.OnDevice && w.queue != nil && !w.queue.Device().GPU
	isBuiltIn := n.Step.KernelDigest == ""
	// Another worker's timing would wait for held jobs, and their outputs would add to a limited memory.
	if onCPU && isBuiltIn && task.Time && w.RunLock == "" && w.Memory == 0 && bytesOf(n.Signature) >= minHeldBytes && !isLarge(n) {
		w.background.hold()
		return nil
	}
	if w.background.release(); onCPU && !isBuiltIn {
		return w.background.awaitIdleCores() // a faulty kernel could write to the outputs that they read
	}
	return nil
}

// startDownloads waits for room on the host, and starts to bring a case's outputs there.
func (w *worker) startDownloads(result *execute.Result) (outputs []download, err error) {
	if err := w.background.awaitRoom(bytesOf(result.Signature)); err != nil {
		return nil, err
	}
	if bytesOf(result.Signature) >= largeBytes {
		debug.FreeOSMemory() // of the last case's outputs
	}
	for _, v := range result.Values {
		output, err := v.StartDownload()
		if err != nil {
			return outputs, err
		}
		outputs = append(outputs, newDownload(output))
	}
	if (w.queue == nil || !w.queue.Device().GPU) && w.background.heldSince.IsZero() {
		// The next timing waits for the hashes, and one hash keeps only one core busy: so begin beside the metrics.
		for _, output := range outputs {
			w.background.start(0, func() (func() error, error) { output.checksum(); return nil, nil })
		}
	}
	return outputs, nil
}

func isLarge(n *plan.Node) bool { return bytesOf(n.Signature) >= largeBytes }

func statusOf(err error) store.Status {
	if _, missing := errors.AsType[*missingError](err); missing {
		return store.Skipped
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return store.Unsupported
	}
	return store.Failed
}

// update returns the new record and, with toHost, the arrays that have yet to be hashed and saved.
// The caller releases them even after an error.
func (w *worker) update(n *plan.Node, task Task, toHost bool) (record *store.Record, outputs []download, err error) {
	if !task.Compute {
		record = w.storedRecord(n, task.Case.Stamps)
	}
	if record == nil || record.Status != store.OK {
		record, task.Compute, task.Time = store.NewRecord(task.Case, store.OK, ""), true, !w.Untimed
		record.Stamps.Timing, record.Stamps.Metrics = "", nil
	}
	if record.Adopt(task.Case); task.Rescore {
		clear(record.Metrics)
		record.MetricImports = nil
	}
	if record.Reason, record.BadInput = "", false; task.Compute || task.Time {
		record.Build = task.Case.Stamps.Build
	}
	if streamed, err := w.stream(n, task, record); streamed || err != nil {
		record.Stamps.Metrics = maps.Clone(task.Case.Stamps.Metrics)
		return record, nil, err
	}
	if task.Compute || task.Restore || task.Time {
		x, err := w.execute(n, n.Variant, task.Time)
		if err != nil {
			return nil, nil, err
		}
		if task.Compute {
			w.describe(record, x)
			record.Imports = w.gatherImports(n)
		}
		w.held[n], w.known[n] = x.Result, summarize(n, x.Signature, x.reproducible, record.Imports)
		if toHost && (task.Compute || task.Restore) {
			if outputs, err = w.startDownloads(x.Result); err != nil {
				return nil, outputs, err
			}
		}
		if task.Time {
			record.Timing, record.Schedule, record.Stamps.Timing = new(x.timing), x.schedule, task.Case.Stamps.Timing
		}
	}
	if toHost {
		err = w.score(n, record, nil)
	} else {
		err = w.scoreSoon(n, record)
	}
	if err != nil {
		return nil, outputs, err
	}
	record.Stamps.Metrics = maps.Clone(task.Case.Stamps.Metrics)
	return record, outputs, nil
}

func (w *worker) describe(record *store.Record, x *execution) {
	for i, slot := range x.Arrays {
		record.Outputs[slot.Name] = store.Output{Index: i, Layout: slot.Layout, Meaning: slot.Meaning}
	}
	record.Attributes, record.Color = x.Attributes, x.Arrays[0].IsColor()
	record.Warnings, record.Schedule, record.Reproducible, record.Driver = x.warnings, x.schedule, x.reproducible, w.driver()
	if w.Unit != w.Device {
		record.RanOn = w.Unit
	}
}
