package algotest

import (
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/clexp/clexp/internal/schedule"
)

var tuneBudget = flag.Duration("tune", 0, "in each benchmark, search schedules for this long and print every trial")

// Benchmark reports the median device time of a variant, and logs the time of each kernel.
func (c Case) Benchmark(b *testing.B, variant string) {
	job, err := c.Job(variant)
	must(b, err)
	defer release(inputsOf(job))
	q := timedQueue(b)
	workload := schedule.Workload{Queue: q, Job: job}
	var trial schedule.Trial
	for b.Loop() {
		trial = workload.Try(c.Schedule)
		must(b, trial.Err)
	}
	b.ReportMetric(float64(trial.Timeline.Total()), "ns/op")
	b.Logf("%s: %s", q.Device().Name, describe(trial))
	if *tuneBudget > 0 {
		_, best, err := workload.Search(b.Context(), *tuneBudget, func(t schedule.Trial) { fmt.Println(b.Name(), describe(t)) })
		must(b, err)
		fmt.Println(b.Name(), "best:", describe(best))
	}
}

func describe(trial schedule.Trial) string {
	if trial.Err != nil {
		return fmt.Sprint(trial.Schedule, " ", trial.Err)
	}
	var names []string
	totals, counts := map[string]time.Duration{}, map[string]int{}
	for _, span := range trial.Timeline {
		if counts[span.Name]++; counts[span.Name] == 1 {
			names = append(names, span.Name)
		}
		totals[span.Name] += span.End - span.Start
	}
	for i, name := range names {
		names[i] = fmt.Sprintf("%s×%d %v", name, counts[name], totals[name])
	}
	return fmt.Sprintf("%v %v (%s)", trial.Schedule, trial.Timeline.Total(), strings.Join(names, ", "))
}
