package run

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/schedule"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/worker"
)

const (
	// callsPerStep bounds the search for programs, of which a longer sweep rarely has more.
	callsPerStep = 256
	// maxBuilders bounds the memory of the compilers, which is a few hundred MiB each.
	maxBuilders = 8
)

// unbuiltPrograms lists the programs that a target's tasks will need and the user's cache lacks.
// It may miss some, which their cases then build.
func (t *Target) unbuiltPrograms() []string {
	cache := clrt.DefaultProgramCache()
	if t.Device.OpenCL == nil || len(t.Tasks) == 0 || runtime.GOMAXPROCS(0) < 2 || cache == "" || machine.Sanitizing() {
		return nil
	}
	due := map[string]bool{}
	for _, task := range t.Tasks {
		due[task.Case.ID] = true
	}
	winners, seen, calls := schedule.NewCache(t.Device.OpenCL), map[string]bool{}, map[string]int{}
	return clrt.UnbuiltSources(*t.Device.OpenCL, cache, func(q *clrt.Queue) {
		for _, n := range t.Selected {
			if !due[n.ID] || t.fits[n.ID] != (fit{}) || calls[n.Name] == callsPerStep {
				continue
			}
			identity := fmt.Sprint(n.Name, n.Variant, n.Params)
			for _, need := range n.Needs() {
				identity += need.Signature.Arrays[0].String()
			}
			if !seen[identity] {
				seen[identity] = true
				calls[n.Name]++
				prepare(q, n, winners)
			}
		}
	})
}

// prepare prepares a case's variant and metrics. The case itself meets any error.
func prepare(q *clrt.Queue, n *plan.Node, winners *schedule.Cache) {
	scope := q.NewScope()
	defer scope.Release()
	variant, _ := n.Step.Algorithm.Variant(n.Variant)
	if call, err := n.PlannedCall(); err == nil && variant.Placement() == algorithms.OnDevice {
		scope.Override(winners.For(n.Step.Algorithm.Name, n.Variant).Of(call))
		_, _ = variant.Prepare(scope, call)
	}
	if subject, err := n.PlannedSubject(); err == nil {
		subject.BuildPrograms(q, n.Step.Metrics)
	}
}

// buildPrograms compiles a target's programs on several cores, before any case is timed.
func (t *Target) buildPrograms(ctx context.Context, progress Progress) {
	sources := t.unbuilt()
	if len(sources) < 2 {
		return
	}
	timeout := t.Plan.Spec.Steps[0].Timeout
	for _, step := range t.Plan.Spec.Steps {
		timeout = min(timeout, step.Timeout)
	}
	queue := make(chan string, len(sources))
	for _, source := range sources {
		queue <- source
	}
	close(queue)
	progress.Built(0, len(sources))
	var built atomic.Int64
	var builders sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(sources), maxBuilders) {
		builders.Go(func() {
			runBuilder(ctx, t.Device.Name, queue, timeout, func() { progress.Built(int(built.Add(1)), len(sources)) })
		})
	}
	builders.Wait()
}

// runBuilder feeds one process until the sources run out. It gives up at a crash or a timeout.
func runBuilder(ctx context.Context, device string, sources <-chan string, timeout time.Duration, built func()) {
	p, err := startProcess(worker.BuildCommand, device)
	if err != nil {
		return
	}
	defer p.kill()
	for source := range sources {
		go func() { _ = json.NewEncoder(p.stdin).Encode(source) }() // a crash shows below
		select {
		case _, alive := <-p.events:
			if !alive {
				return
			}
			built()
		case <-time.After(timeout):
			return
		case <-ctx.Done():
			return
		}
	}
}
