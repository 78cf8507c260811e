package serve

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/run"
	"github.com/clexp/clexp/internal/study/spec"
	"github.com/clexp/clexp/internal/study/worker"
)

// Study is the parts of `exp run`.
type Study struct {
	// Prepare takes the command's flags. Open gives the spec, once its results folder is known.
	Prepare func(ctx context.Context, file string, flags []string, open func(store.Folder, []string) (*spec.Spec, error), warn func(string)) (*run.Job, error)
	// Report writes the report of a job that has given these results. Failed cases are an error.
	Report func(job *run.Job, results *store.Results, warn func(string)) error
}

// runRequest has one of Path, Text and Earlier.
type runRequest struct {
	Path    string
	Text    *string
	Earlier *store.Source
	// Name is that of a spec that is given as Text.
	Name      string
	Flags     []string
	Data      map[string][]labelled
	Functions map[string]function
	// Environment replaces this process's own, for the workers.
	Environment map[string]string
}

func (r *runRequest) source() (source store.Source, shown string, err error) {
	switch {
	case r.Earlier != nil:
		source = *r.Earlier
		source.Replays = nil
		return source, source.File, nil
	case r.Text == nil:
		source, err = spec.ReadSource(r.Path)
		return source, r.Path, err
	case !isFileName(r.Name):
		return source, "", fmt.Errorf("%q cannot name a results folder; use letters, digits and hyphens", r.Name)
	}
	dir, err := os.Getwd()
	return store.Source{File: r.Name + ".toml", Dir: dir, Text: *r.Text}, r.Name, err
}

func isFileName(name string) bool {
	return filepath.IsLocal(name) && !strings.ContainsAny(name, `/\`) && !strings.HasPrefix(name, ".")
}

func (s *server) run(ctx context.Context, r *runRequest) (any, error) {
	os.Clearenv()
	for name, value := range r.Environment {
		_ = os.Setenv(name, value) // the client's system has accepted it
	}
	source, shown, err := r.source()
	if err != nil {
		return nil, err
	}
	files := &givenFiles{memory: s.memory}
	defer files.discard()
	job, err := s.study.Prepare(ctx, source.File, r.Flags, func(folder store.Folder, overrides []string) (*spec.Spec, error) {
		source.Overrides = slices.Concat(source.Overrides, overrides)
		if err := files.add(folder, &source, r); err != nil {
			return nil, err
		}
		return spec.Open(shown, source)
	}, s.warn)
	if err != nil {
		return nil, err
	}
	p := &progress{server: s, total: job.TaskCount()}
	for _, target := range job.Targets {
		p.reused += len(target.Selected) - len(target.Tasks)
	}
	p.tell("cases", 0, p.total)
	results, err := job.Execute(ctx, p)
	if results == nil {
		return nil, err
	}
	files.keep(source)
	if ctx.Err() != nil {
		return nil, err
	}
	err = errors.Join(err, s.study.Report(job, results, s.warn))
	if i := slices.IndexFunc(results.Cases, func(c *store.Record) bool { return c.Status == store.Failed }); i >= 0 && err != nil {
		err = fmt.Errorf("%w\nThe first, of step %s: %s", err, results.Cases[i].Step, results.Cases[i].Reason)
	}
	described, describeErr := describe(job.Whole)
	return described, errors.Join(err, describeErr)
}

// progress passes a job's events on, with a few counts a second at most.
type progress struct {
	sync.Mutex
	server              *server
	done, total, reused int
	told                time.Time
}

func (p *progress) tell(what string, done, total int) {
	if done == 0 || done == total || time.Since(p.told) > 100*time.Millisecond {
		p.told = time.Now()
		p.server.send(object{"progress": what, "done": done, "total": total, "reused": p.reused})
	}
}

func (p *progress) Built(done, total int) {
	p.Lock()
	defer p.Unlock()
	p.tell("programs", done, total)
}

func (p *progress) Finished(worker.Task, store.Status, string) {
	p.Lock()
	defer p.Unlock()
	p.done++
	p.tell("cases", p.done, p.total)
}

func (p *progress) Advanced(slabs worker.Slabs) {
	p.Lock()
	defer p.Unlock()
	p.tell("slabs", slabs.Done, slabs.Total)
}

func (p *progress) Printed(line string) { p.server.send(object{"printed": line}) }
