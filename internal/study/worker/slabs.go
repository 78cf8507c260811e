package worker

import (
	"cmp"
	"os"
	"path"
	"slices"
	"time"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/slab"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
)

// progressInterval is the least time between two events that count slabs.
const progressInterval = 200 * time.Millisecond

// slabFiles implements plan.Files for one case, and notes what that reads.
type slabFiles struct {
	*worker
	// items are read in parts.
	items []*plan.Node
}

func (w *worker) cutter() (plan.Cutter, *slabFiles) {
	files := &slabFiles{worker: w}
	return plan.Cutter{Budget: slab.NewBudget(w.Memory, w.device.OpenCL), Files: files}, files
}

// Stored implements plan.Files. A saved array was hashed when the run began, or has been written since.
func (f *slabFiles) Stored(n *plan.Node) (sources []*slab.Source, err error) {
	if n.Source != nil {
		if n.Source.HasParts() {
			f.items = append(f.items, n)
		}
		return n.Parts(), nil
	}
	record, err := f.finishedRecord(n)
	if err != nil {
		return nil, err
	}
	return f.savedSources(record), nil
}

// savedSources is nil unless every output has its file.
func (w *worker) savedSources(record *store.Record) (sources []*slab.Source) {
	for _, slot := range record.Signature().Arrays {
		output := record.Outputs[slot.Name]
		if _, err := os.Stat(w.Folder.Path(output.Path)); output.Path == "" || err != nil {
			return nil
		}
		sources = append(sources, slab.FromFile(w.Folder.Path(output.Path), slot.Layout))
	}
	return sources
}

// inSlabs calls work with the run of a cut case. It fails if an item's files change meanwhile.
func (w *worker) inSlabs(n *plan.Node, cut *plan.Cut, files *slabFiles, timed bool, work func(*slab.Run) error) error {
	if err := w.makeRoom(cut.Budget); err != nil {
		return err
	}
	var told time.Time
	run := &slab.Run{
		Case: cut.Case, Queue: w.queue, IsTimed: timed,
		Hint: func(job execute.Job) execute.Job { return w.tuned.For(job.Algorithm.Name, job.Variant).Hinted(job) },
		Progress: func(done, total int) error {
			if done == total || time.Since(told) > progressInterval {
				told = time.Now()
				Event{Slabs: &Slabs{n.Name, done, total}}.write(w.events)
			}
			return nil
		},
	}
	defer run.Close()
	var checks []func() error
	for _, item := range files.items {
		checks = append(checks, store.WatchInputs(item.Source.Paths, w.Inputs[item.ID]))
		if copyPath := w.ItemCopies[item.ID]; copyPath != "" {
			delete(w.ItemCopies, item.ID)
			if _, err := os.Stat(w.Folder.Path(copyPath)); err != nil {
				if err := cut.Budget.Save(item.Parts()[0], w.Folder.Path(copyPath), checks[len(checks)-1], fatal); err != nil {
					return err
				}
			}
		}
	}
	w.cutDepth++
	err := work(run)
	w.cutDepth--
	for _, check := range checks {
		err = cmp.Or(check(), err)
	}
	return err
}

func fatal(err error) error { return &fatalError{err} }

// makeRoom frees what earlier cases have left in memory, but for small results and those that an outer case may be using.
func (w *worker) makeRoom(budget slab.Budget) error {
	if err := w.awaitRecords(); err != nil {
		return err
	}
	for n, r := range w.held {
		if !budget.IsSmall(n.Bytes()) && w.cutDepth == 0 {
			r.Release()
			delete(w.held, n)
		}
	}
	if w.executor.Release(); w.queue != nil {
		w.queue.Trim()
	}
	return nil
}

// whileTimed keeps other processes off the device during a timed pass. Reading and writing go on beside it.
func (w *worker) whileTimed(timed bool, n *plan.Node, variant string, work func() error) error {
	if chosen, _ := n.Step.Algorithm.Variant(variant); timed {
		return w.undisturbed(chosen.Placement() == algorithms.OnHost, work)
	}
	return work()
}

// executionOf describes a run that has made its result.
func (w *worker) executionOf(n *plan.Node, variant string, cut *plan.Cut, run *slab.Run, start time.Time, built time.Duration) (*execution, error) {
	call, err := n.Call(w)
	if err != nil {
		return nil, err
	}
	description, signature, err := n.Step.Algorithm.Check(call)
	if err != nil {
		return nil, err
	}
	x := &execution{Result: &execute.Result{Signature: signature}, warnings: run.Warnings, timing: store.Timing{
		KernelMS: milliseconds(run.Elapsed), SamplesMS: []float64{milliseconds(run.Elapsed)}, Slabs: cut.Slabs,
		Bytes: description.Bytes, Operations: description.Operations, Tuning: w.tuned.For(n.Step.Algorithm.Name, variant).Stamp(),
		BuildMS: milliseconds(w.buildTime() - built), WallMS: milliseconds(time.Since(start)),
	}}
	if chosen, _ := n.Step.Algorithm.Variant(variant); chosen.Placement() == algorithms.OnDevice {
		x.schedule = map[string]int{}
		for _, knob := range run.Knobs {
			x.schedule[knob.Name] = knob.Value
		}
		x.reproducible = w.queue.Device().Reproducible && !description.Inexact && !slices.ContainsFunc(n.Parents(), func(n *plan.Node) bool { return !w.known[n].reproducible })
	}
	return x, nil
}

// collect is execute for a case that does not fit whole. It gives nil for one that does.
func (w *worker) collect(n *plan.Node, variant string, timed bool) (x *execution, err error) {
	cutter, files := w.cutter()
	cut, err := cutter.Collected(n, variant)
	if cut == nil {
		return nil, err
	}
	start, built := time.Now(), w.buildTime()
	err = w.inSlabs(n, cut, files, timed, func(run *slab.Run) error {
		return w.whileTimed(timed, n, variant, func() error {
			arrays, err := run.Collect()
			if err == nil {
				x, err = w.executionOf(n, variant, cut, run, start, built)
			}
			if err == nil {
				x.Result = execute.NewResult(x.Signature, execute.OnHost(arrays...))
			}
			return err
		})
	})
	return x, err
}

// stream does the work of update for a case whose result does not fit in memory, and reports false for any other.
// The arrays are hashed, saved and scored in one pass, as far as the metrics allow.
func (w *worker) stream(n *plan.Node, task Task, record *store.Record) (streamed bool, err error) {
	cutter, files := w.cutter()
	save := w.Saving.Saves(n, w.isReproducible(n))
	cut, err := cutter.Scored(n, save)
	if cut == nil || cut.Collects {
		return false, err
	}
	defer w.charge(&w.spent.Kernels)()
	start, built := time.Now(), w.buildTime()
	return true, w.inSlabs(n, cut, files, task.Time, func(run *slab.Run) error {
		if !task.Compute && !task.Restore && !task.Time {
			if saved := w.savedSources(record); saved != nil {
				run.Result = saved
			}
			return w.score(n, record, run)
		}
		sink, paths := &slab.Files{Failed: fatal}, make([]string, len(run.Result))
		if save = save && (task.Compute || task.Restore); save {
			release, err := store.HoldStreams(w.Folder.Path(record.Dir()))
			if err != nil {
				return fatal(err)
			}
			defer release()
			for i, slot := range n.Signature.Arrays {
				paths[i] = w.Folder.Path(outputPath(record, slot.Name))
			}
		}
		defer sink.Discard()
		sink.Done = func() ([]*slab.Source, error) {
			x, err := w.executionOf(n, n.Variant, cut, run, start, built)
			if err != nil {
				return nil, err
			}
			return w.adoptStreams(n, task, record, x, sink, save)
		}
		if err := sink.Open(n.Signature.Arrays, paths); err != nil {
			return err
		}
		run.Sink, w.known[n] = sink, summary{}
		return w.whileTimed(task.Time, n, n.Variant, func() error {
			if err := w.score(n, record, run); err != nil {
				return err
			}
			return run.Finish()
		})
	})
}

// isReproducible says before a run what its record will.
func (w *worker) isReproducible(n *plan.Node) bool {
	if variant, _ := n.Step.Algorithm.Variant(n.Variant); w.Saving != SaveInexact || variant.Placement() == algorithms.OnHost || !w.queue.Device().Reproducible {
		return false
	}
	call, err := n.Call(w)
	if err != nil {
		return false
	}
	description, err := n.Step.Algorithm.Describe(call)
	return err == nil && !description.Inexact && !slices.ContainsFunc(n.Parents(), func(n *plan.Node) bool { return !w.known[n].reproducible })
}

func outputPath(record *store.Record, name string) string {
	return path.Join(record.Dir(), store.Slug(name)+".npy")
}

// adoptStreams enters finished streams in the record, and gives their files their names. Only the record makes them a result.
func (w *worker) adoptStreams(n *plan.Node, task Task, record *store.Record, x *execution, sink *slab.Files, save bool) ([]*slab.Source, error) {
	if task.Compute {
		w.describe(record, x)
		record.Imports = w.gatherImports(n)
	}
	w.known[n] = summarize(n, x.Signature, x.reproducible, record.Imports)
	for i, slot := range x.Arrays {
		output := record.Outputs[slot.Name]
		recorded := output.SHA256
		if output.SHA256, output.NonFinite = sink.Streams[i].Sum(); recorded != "" && recorded != output.SHA256 {
			return nil, errOtherBytes
		}
		if save {
			output.Path = outputPath(record, slot.Name)
		}
		record.Outputs[slot.Name] = output
	}
	if task.Time {
		record.Timing, record.Schedule, record.Stamps.Timing = &x.timing, x.schedule, task.Case.Stamps.Timing
	}
	if err := sink.Commit(); err != nil {
		return nil, fatal(err)
	}
	return w.savedSources(record), nil
}
