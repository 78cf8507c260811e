package run

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/schedule"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/worker"
)

// findTasks gives a target its tasks, and marks the planned cases that need none as cached.
func (j *Job) findTasks(target *Target, planned []store.Case) (err error) {
	cases := map[*plan.Node]*store.Case{}
	for i, n := range target.Plan.Cases {
		cases[n] = &planned[i]
	}
	selected := target.Plan.Cases
	if j.Select != nil {
		if selected, err = j.Select(target.Plan); err != nil {
			return err
		}
	}
	order := j.Shard.narrow(plan.InOrder(selected), cases)
	target.Selected = order
	j.findFits(target)
	target.inputs, target.needed = j.stamper.needs(order, cases)

	winners := schedule.NewCache(target.Device.OpenCL)
	tasks := make([]worker.Task, len(order))
	taskFor := func(n *plan.Node) worker.Task { return j.taskFor(winners, n, *cases[n]) }
	if target.Device.Name == "" {
		placed := j.Folder.Place(j.Manifest.Request, planned)
		taskFor = func(n *plan.Node) worker.Task { return j.placedTaskFor(placed[n.ID], n, *cases[n]) }
	}
	parallel.Blocks(len(order), 1, func(i, _ int) { tasks[i] = taskFor(order[i]) })

	computed := map[*plan.Node]bool{}
	for i, n := range order {
		task := tasks[i]
		if !task.Compute && slices.ContainsFunc(n.Parents(), func(parent *plan.Node) bool { return computed[parent] }) {
			task = j.recompute(task.Case, "its input is recomputed")
		}
		cases[n].Cached = !task.Compute && !task.Restore
		if computed[n], task.Case.Cached = task.Compute, cases[n].Cached; task.Why != "" {
			target.Tasks = append(target.Tasks, task)
		}
	}
	return nil
}

func (j *Job) recompute(c store.Case, why string) worker.Task {
	return worker.Task{Case: c, Compute: true, Time: !j.Untimed, Why: why}
}

// taskFor compares a case with its record, and says what must be redone. The task has no Why if nothing is missing.
func (j *Job) taskFor(winners *schedule.Cache, n *plan.Node, c store.Case) worker.Task {
	if j.Force {
		return j.recompute(c, "forced")
	}
	record := j.Folder.Record(&c)
	switch {
	case record == nil:
		return j.recompute(c, "new")
	case record.Status != store.OK:
		return j.recompute(c, fmt.Sprintf("%s last time", record.Status))
	case c.Stamps.Change(record.Stamps) != "":
		return j.recompute(c, c.Stamps.Change(record.Stamps))
	case record.Stamps.Build != c.Stamps.Build && !fits(record, n):
		return j.recompute(c, "its defaults or outputs are no longer the same")
	}
	python := j.stamper.spec.Python
	if why := python.Change(record.Imports, j.Remote); why != "" {
		return j.recompute(c, why)
	}
	task := worker.Task{Case: c, Why: python.Change(record.MetricImports, j.Remote)}
	task.Rescore = task.Why != ""
	if record.Adopt(c); !maps.Equal(record.Stamps.Metrics, c.Stamps.Metrics) {
		task.Why = "a metric is new or changed"
	}
	if !j.Untimed && record.Stamps.Timing != c.Stamps.Timing {
		task.Time, task.Why = true, "the timing settings changed"
	} else if !j.Untimed && !j.Remote && record.Timing != nil && record.Timing.Tuning != winners.For(c.Algorithm, c.Variant).Stamp() {
		task.Time, task.Why = true, "its tuned schedules changed"
	}
	for _, output := range record.Outputs {
		if (n.Step.Save || output.Path != "") && !j.Folder.Intact(output) {
			task.Restore, task.Why = true, "an array is missing or damaged"
		}
	}
	return task
}

// fits reports whether another build's record has the parameters and outputs that this build plans.
// It guards against a revision that should have risen.
func fits(record *store.Record, n *plan.Node) bool {
	for name, value := range record.Params {
		var planned any
		if text, err := json.Marshal(n.Params[name]); err != nil || json.Unmarshal(text, &planned) != nil || !reflect.DeepEqual(value, planned) {
			return false
		}
	}
	return slices.EqualFunc(record.Signature().Arrays, n.Signature.Arrays, func(got, want algorithms.Slot) bool {
		// Planning guesses the length of a list, and so the shape of what is computed from one.
		return got.Name == want.Name && got.DType == want.DType && (slices.Equal(got.Shape, want.Shape) || followsList(n))
	})
}

func followsList(n *plan.Node) bool {
	return slices.ContainsFunc(plan.InOrder([]*plan.Node{n}), func(n *plan.Node) bool {
		return slices.ContainsFunc(n.Signature.Arrays, algorithms.Slot.IsCounted)
	})
}
