package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/clexp/clexp/internal/store"
)

func TestOnlyForceMeasuresTheCopyRateAgain(t *testing.T) {
	dir := t.TempDir()
	spec, folder := filepath.Join(dir, "s.toml"), store.Folder(filepath.Join(dir, "out"))
	text := "[dataset.d]\nsample = 'camera'\n[step.edges]\nalgorithm = 'gradient'\n[timing]\nsamples = 1\n"
	if err := os.WriteFile(spec, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	run := func(flags ...string) store.Environment {
		t.Helper()
		out, err := exec.Command("exp", append([]string{"run", spec, "--out", string(folder), "--json"}, flags...)...).Output()
		var results store.Results
		if err != nil || json.Unmarshal(out, &results) != nil {
			t.Fatalf("exp run %v: %v\n%s", flags, err, out)
		}
		return results.Devices[0]
	}
	planted := run()
	planted.CopyGBs = 1e9
	if err := folder.SaveEnvironment(planted); err != nil {
		t.Fatal(err)
	}
	if rate := run("--set", "timing.samples=2").CopyGBs; rate != planted.CopyGBs {
		t.Errorf("a rerun changed the copy rate to %g", rate)
	}
	if rate := run("--force").CopyGBs; rate == planted.CopyGBs || rate <= 0 {
		t.Errorf("after --force the copy rate is %g", rate)
	}
}
