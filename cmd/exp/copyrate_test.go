package main

import (
	"path/filepath"
	"testing"

	"github.com/clexp/clexp/internal/store"
)

func TestOnlyForceMeasuresTheCopyRateAgain(t *testing.T) {
	w := newWorkspace(t, "[dataset.d]\nsample = 'camera'\n[step.edges]\nalgorithm = 'gradient'\n[timing]\nsamples = 1\n")
	run := func(flags ...string) store.Environment {
		t.Helper()
		var results store.Results
		w.decode(&results, append([]string{"run", "s.toml", "--out", "out"}, flags...)...)
		return results.Devices[0]
	}
	planted := run()
	planted.CopyGBs = 1e9
	w.check(store.Folder(filepath.Join(w.dir, "out")).SaveEnvironment(planted))
	if rate := run("--set", "timing.samples=2").CopyGBs; rate != planted.CopyGBs {
		t.Errorf("a rerun changed the copy rate to %g", rate)
	}
	if rate := run("--force").CopyGBs; rate == planted.CopyGBs || rate <= 0 {
		t.Errorf("after --force the copy rate is %g", rate)
	}
}
