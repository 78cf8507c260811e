// Package watch notices edits to specs and to the kernels, Python files and inputs that they read.
//
// It plans the specs again at each poll, instead of keeping a list of files. So it also sees a new
// file that matches a pattern, the missing include that turns up, and an edit made over NFS. Only
// what Python has loaded is listed, since that is not known until it has run.
package watch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/spec"
)

const (
	minPause = 300 * time.Millisecond
	// pauseFactor times the duration of a poll is the pause after it, so a large plan takes little of a core.
	pauseFactor = 10
)

// Watcher holds the last state of some specs.
type Watcher struct {
	paths, overrides []string
	state            string
	pause            time.Duration
	// loaded has the size and date of each file that Python has loaded, by its path.
	loaded map[string]string
	polled time.Time
}

// Start records the present state. Overrides are the KEY=VALUE arguments of --set.
func Start(paths, overrides []string) *Watcher {
	w := &Watcher{paths: paths, overrides: overrides, loaded: map[string]string{}}
	w.poll()
	return w
}

// Follow also watches the files that Python loaded for some results, which are from after the last Await.
func (w *Watcher) Follow(results *store.Results) {
	for _, record := range results.Cases {
		imports := record.Imports.With(record.MetricImports)
		if imports == nil {
			continue
		}
		for name := range imports.Files {
			path := pathFrom(results.Spec.Source.Dir, name)
			if _, known := w.loaded[path]; known {
				continue
			}
			w.loaded[path] = dateOf(path)
			if info, err := os.Stat(path); err == nil && info.ModTime().After(w.polled) {
				w.loaded[path] = "edited during the run"
			}
		}
	}
}

func pathFrom(dir, name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// Await returns once something has changed since the last call, and has then stayed as it is for a
// moment, so that a file is not read while it is being written.
func (w *Watcher) Await(ctx context.Context) error {
	for edited := false; ; {
		pause := w.pause
		if edited {
			pause = minPause
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		if w.poll() {
			edited = true
		} else if edited {
			return nil
		}
	}
}

func (w *Watcher) poll() (changed bool) {
	before := w.state
	w.state, w.polled = "", time.Now()
	for _, path := range w.paths {
		w.state += stateOf(path, w.overrides)
	}
	for path, was := range w.loaded {
		w.loaded[path] = dateOf(path)
		changed = changed || w.loaded[path] != was
	}
	w.pause = max(minPause, pauseFactor*time.Since(w.polled))
	return changed || w.state != before
}

// stateOf is a digest of the text of a spec and its kernels, and of the sizes and dates of its inputs.
// For a spec with an error it is the message.
func stateOf(path string, overrides []string) string {
	s, err := spec.Load(path, overrides)
	if err != nil {
		return err.Error()
	}
	p, err := plan.Expand(s, false)
	if err != nil {
		return err.Error()
	}
	inputs := map[string]string{}
	for _, n := range slices.Concat(p.Items, p.Cases) {
		for _, used := range append(n.Needs(), n) {
			if used.Source == nil {
				continue
			}
			for _, file := range used.Source.Paths {
				if inputs[file] == "" {
					inputs[file] = dateOf(file)
				}
			}
		}
	}
	return store.Digest(s.Source, inputs)
}

func dateOf(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}
