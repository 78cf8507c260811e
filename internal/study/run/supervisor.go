package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/worker"
)

// longWait is how long a worker waits for a timing lock before the user is told.
const longWait = 10 * time.Second

// supervisor runs one device's tasks in a worker, and starts a new worker after each crash or timeout.
type supervisor struct {
	job           *Job
	target        *Target
	unit, runLock string
	tasks         []*worker.Task
	progress      Progress
	stop          context.CancelCauseFunc

	unfinished map[string]*worker.Task
	spent      worker.Spent
	ended      time.Time
}

func (s *supervisor) run(ctx context.Context) error {
	s.unfinished = map[string]*worker.Task{}
	for _, task := range s.tasks {
		s.unfinished[task.Case.ID] = task
	}
	for len(s.unfinished) > 0 && ctx.Err() == nil {
		if err := s.runWorker(ctx); err != nil {
			return fmt.Errorf("%s: %w", s.unit, err)
		}
	}
	return nil
}

func (s *supervisor) isUnfinished(id string) bool {
	_, unfinished := s.unfinished[id]
	return unfinished
}

func (s *supervisor) order() worker.Order {
	order := worker.Order{
		Folder: s.job.Folder, Device: s.target.Device.Name, Unit: s.unit, RunLock: s.runLock,
		Untimed: s.job.Untimed, Force: s.job.Force, Saving: s.job.Saving, Memory: s.job.Memory, ItemCopies: map[string]string{},
		Inputs: s.target.inputs, Needed: map[string]store.Stamps{},
	}
	for id, stamps := range s.target.needed {
		if !s.isUnfinished(id) {
			order.Needed[id] = stamps
		}
	}
	for _, item := range s.job.Manifest.Items {
		if item.Path != "" {
			order.ItemCopies[item.ID] = item.Path
		}
	}
	return order
}

// runWorker follows one worker to its end. A crash or a timeout fails the case that was running.
// Waiting for a timing lock does not count towards a timeout.
func (s *supervisor) runWorker(ctx context.Context) error {
	tasks := slices.DeleteFunc(slices.Clone(s.tasks), func(task *worker.Task) bool { return !s.isUnfinished(task.Case.ID) })
	p, err := s.job.HeadStart.workerFor(s.unit, s.job.Manifest.Spec.Source)
	if err != nil {
		return err
	}
	p.assign(s.order(), tasks, s.progress.Printed)
	defer func() {
		if len(s.unfinished) > 0 {
			p.kill()
		} else {
			p.dismiss()
		}
	}()
	timeouts := map[string]time.Duration{}
	for _, step := range s.target.Plan.Spec.Steps {
		timeouts[step.Name] = step.Timeout
	}
	var running store.Case
	var deadline, waitNotice <-chan time.Time
	var due, paused time.Time
	for len(s.unfinished) > 0 {
		select {
		case <-ctx.Done():
			return nil
		case <-deadline:
			p.kill()
			s.spent.Kernels += timeouts[running.Step]
			return s.fail(running, fmt.Sprintf("it did not end within its timeout of %v", timeouts[running.Step]))
		case <-waitNotice:
			s.progress.Printed(s.unit + " is waiting: another case is being timed on this machine")
		case event, alive := <-p.events:
			switch {
			case !alive && running.ID != "" && !s.isUnfinished(running.ID):
				return nil // it exited between cases, and a new one takes over
			case !alive:
				return s.fail(running, "the worker crashed: "+p.crashReason())
			case event.Fatal != "":
				return errors.New(event.Fatal)
			case event.Listed != nil:
			case event.Slabs != nil:
				s.progress.Advanced(*event.Slabs)
			case event.Waiting != nil && *event.Waiting:
				paused, deadline, waitNotice = time.Now(), nil, time.After(longWait)
			case event.Waiting != nil:
				if waitNotice = nil; running.ID != "" {
					due = due.Add(time.Since(paused))
					deadline = time.After(time.Until(due))
				}
			case event.Started != "":
				running = s.unfinished[event.Started].Case
				due = time.Now().Add(timeouts[running.Step])
				deadline = time.After(timeouts[running.Step])
			default:
				s.spent.Add(event.Spent)
				s.finished(event.Finished, event.Status, event.Reason)
			}
		}
	}
	return nil
}

func (s *supervisor) fail(c store.Case, reason string) error {
	if !s.isUnfinished(c.ID) {
		return errors.New(reason) // outside any case, so a new worker would fare no better
	}
	if err := s.job.Folder.SaveRecord(store.NewRecord(c, store.Failed, reason)); err != nil {
		return err
	}
	s.finished(c.ID, store.Failed, reason)
	return nil
}

func (s *supervisor) finished(id string, status store.Status, reason string) {
	s.progress.Finished(*s.unfinished[id], status, reason)
	delete(s.unfinished, id)
	s.ended = time.Now()
	if status == store.Failed && s.job.FailFast {
		s.stop(errFailFast)
	}
}
