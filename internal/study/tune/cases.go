// Package tune searches the schedules of a spec's cases.
package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/schedule"
	"github.com/clexp/clexp/internal/slab"
	"github.com/clexp/clexp/internal/study/plan"
)

// Outcome is what tuning found for one class of call.
type Outcome struct {
	Step    string `json:"step"`
	Variant string `json:"variant"`
	// Class is the key in the cache, and Case the id of the case that stood for it.
	Class     string  `json:"class"`
	Case      string  `json:"case"`
	Input     string  `json:"input,omitempty"`
	Trials    int     `json:"trials"`
	DefaultMS float64 `json:"default_ms"`
	BestMS    float64 `json:"best_ms"`
	// Schedule has the knobs that differ from their defaults.
	Schedule map[string]int `json:"schedule"`
	// Defects are the schedules that changed a byte, and were refused.
	Defects []map[string]int `json:"defects,omitempty"`
}

// Tuner tunes cases on one device, each class of call once.
type Tuner struct {
	Queue *clrt.Queue
	Locks *machine.TimingLocks
	// Budget is the search time for each class.
	Budget time.Duration
	Report func(Outcome)

	done map[string]bool
}

// Tune searches the schedules of the cases that have any, and keeps the winners.
func (t *Tuner) Tune(ctx context.Context, cases []*plan.Node) error {
	if schedule.Folder() == "" {
		return fmt.Errorf("there is nowhere to keep schedules; set %s to a folder", schedule.FolderVariable)
	}
	if t.done == nil {
		t.done = map[string]bool{}
	}
	for _, n := range cases {
		if err := t.Locks.Time(false, func() error { return t.tuneCase(ctx, n) }); err != nil && !errors.Is(err, errors.ErrUnsupported) {
			return fmt.Errorf("%v: %w", n, err)
		}
	}
	return nil
}

// fitsWhole is false if a case, or one that it stems from, would run in slabs or not at all.
func (t *Tuner) fitsWhole(n *plan.Node) bool {
	cutter := plan.Cutter{Budget: slab.NewBudget(0, new(t.Queue.Device())), Files: plan.PlannedFiles(func(*plan.Node) bool { return false })}
	return !slices.ContainsFunc(plan.InOrder([]*plan.Node{n}), func(n *plan.Node) bool {
		cut, err := cutter.Collected(n, n.Variant)
		return cut != nil || errors.Is(err, errors.ErrUnsupported)
	})
}

func (t *Tuner) tuneCase(ctx context.Context, n *plan.Node) error {
	if variant, _ := n.Step.Algorithm.Variant(n.Variant); variant.Placement() == algorithms.OnHost {
		return nil
	}
	if !t.fitsWhole(n) {
		return nil
	}
	parents := ancestors{&execute.Executor{Queue: t.Queue}, map[*plan.Node]*execute.Result{}}
	defer parents.release()
	call, err := n.Call(parents)
	class := fmt.Sprint(n.Step.Algorithm.Name, n.Variant, schedule.ClassOf(call))
	if err != nil || t.done[class] {
		return err
	}
	t.done[class] = true

	job, err := n.Job(parents)
	if err != nil {
		return err
	}
	outcome := Outcome{Step: n.Name, Variant: n.Variant, Class: schedule.ClassOf(call), Case: n.ID}
	if n.Input != nil {
		outcome.Input = call.Layout().String()
	}
	workload := schedule.Workload{Queue: t.Queue, Job: job}
	byDefault, best, err := workload.Search(ctx, t.Budget, func(trial schedule.Trial) {
		if outcome.Trials++; errors.Is(trial.Err, schedule.ErrChangedBytes) {
			outcome.Defects = append(outcome.Defects, trial.Schedule)
		}
	})
	if err != nil || len(byDefault.Knobs) == 0 {
		return err
	}
	outcome.DefaultMS, outcome.BestMS = byDefault.Timeline.Total().Seconds()*1e3, best.Timeline.Total().Seconds()*1e3
	outcome.Schedule = best.Schedule
	t.Report(outcome)
	return schedule.NewCache(new(t.Queue.Device())).For(n.Step.Algorithm.Name, n.Variant).Keep(call, best.Schedule)
}
