package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/run"
	"github.com/clexp/clexp/internal/study/worker"
)

const (
	logInterval = 10 * time.Second
	maxProblems = 20
)

// progress is a bar on a terminal, and an occasional line in a log.
type progress struct {
	sync.Mutex
	out                   io.Writer
	bars                  *mpb.Progress
	bar, building, slabs  *mpb.Bar
	total, done, problems int
	logged                time.Time
	pass                  worker.Slabs
}

func startProgress(out io.Writer, job *run.Job) *progress {
	name := job.Manifest.Spec.Name
	for _, target := range job.Targets {
		fmt.Fprintf(out, "%s on %s: %d cases, %d reused, %d to run\n", name, strings.Join(target.Units, ", "),
			len(target.Selected), len(target.Selected)-len(target.Tasks), len(target.Tasks))
	}
	p := &progress{out: out, total: job.TaskCount(), logged: time.Now()}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && p.total > 0 {
		p.bars = mpb.New(mpb.WithOutput(out), mpb.WithWidth(50))
		p.bar = p.addBar(name, p.total)
		p.out = p.bars
	}
	return p
}

func (p *progress) addBar(name string, total int, options ...mpb.BarOption) *mpb.Bar {
	return p.bars.AddBar(int64(total), append(options,
		mpb.PrependDecorators(decor.Name(name+" "), decor.CountersNoUnit("%d/%d")),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO)))...)
}

func (p *progress) Built(done, total int) {
	p.Lock()
	defer p.Unlock()
	switch {
	case p.bars != nil && done == 0:
		p.stopBuilding()
		p.building = p.addBar("building programs", total, mpb.BarRemoveOnComplete())
	case p.bars != nil:
		p.building.Increment()
	case done == 0:
		fmt.Fprintf(p.out, "building %d programs, which later runs find in the cache\n", total)
	case time.Since(p.logged) > logInterval:
		p.logged = time.Now()
		fmt.Fprintf(p.out, "%d of %d built\n", done, total)
	}
}

func (p *progress) stopBuilding() {
	if p.building != nil {
		p.building.Abort(true)
	}
}

func (p *progress) Finished(task worker.Task, status store.Status, reason string) {
	p.Lock()
	defer p.Unlock()
	if status == store.Failed || status == store.Unsupported {
		if p.problems++; p.problems <= maxProblems {
			fmt.Fprintf(p.out, "%s: %s/%s %s: %s\n", status, task.Case.Step, task.Case.Variant, task.Case.ID, reason)
		}
	}
	p.done++
	if p.bar != nil {
		p.bar.Increment()
	} else if time.Since(p.logged) > logInterval {
		p.logged = time.Now()
		fmt.Fprintf(p.out, "%d of %d done\n", p.done, p.total)
	}
}

func (p *progress) Advanced(slabs worker.Slabs) {
	p.Lock()
	defer p.Unlock()
	if p.bars == nil && time.Since(p.logged) > logInterval {
		p.logged = time.Now()
		fmt.Fprintf(p.out, "%d of %d done; %s is at slab %d of %d\n", p.done, p.total, slabs.Step, slabs.Done, slabs.Total)
	} else if p.bars != nil {
		if p.slabs == nil || slabs.Step != p.pass.Step || slabs.Total != p.pass.Total || slabs.Done <= p.pass.Done {
			p.stopSlabs()
			p.slabs = p.addBar("slabs of "+slabs.Step, slabs.Total, mpb.BarRemoveOnComplete())
		}
		p.pass = slabs
		p.slabs.SetCurrent(int64(slabs.Done))
	}
}

func (p *progress) stopSlabs() {
	if p.slabs != nil {
		p.slabs.Abort(true)
	}
}

func (p *progress) Printed(line string) {
	p.Lock()
	defer p.Unlock()
	fmt.Fprintln(p.out, line)
}

func (p *progress) stop() {
	if p.bar != nil {
		p.stopBuilding()
		p.stopSlabs()
		p.bar.Abort(false)
		p.bars.Wait()
	}
}
