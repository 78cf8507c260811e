package main

import (
	"path/filepath"
	"testing"

	"github.com/clexp/clexp/internal/schedule"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/tune"
)

func TestTunedScheduleIsUsedAndRecorded(t *testing.T) {
	w := newWorkspace(t, "[dataset.d]\nsample = 'camera'\n[step.edges]\nalgorithm = 'harris'\n[timing]\nsamples = 1\n")
	schedules := t.TempDir()
	exp := func(folder string, result any, args ...string) {
		t.Helper()
		t.Setenv(schedule.FolderVariable, folder)
		w.decode(result, append(args, "s.toml")...)
	}
	run := func(folder string) *store.Record {
		var results store.Results
		exp(folder, &results, "run")
		return results.Cases[0]
	}
	before := run(schedules)
	var outcomes []tune.Outcome
	if exp(schedules, &outcomes, "tune", "--budget", "3s"); len(outcomes) != 1 || outcomes[0].Case != before.ID || len(outcomes[0].Defects) > 0 {
		t.Fatalf("outcomes %+v", outcomes)
	}

	// Which schedule wins is a matter of timing, so one is planted.
	files, _ := filepath.Glob(filepath.Join(schedules, "*.json"))
	if len(files) != 1 {
		t.Fatalf("the cache has %v", files)
	}
	const knob, value = "harris.band", 64
	if err := store.WriteJSON(files[0], map[string]map[string]int{outcomes[0].Class: {knob: value}}); err != nil {
		t.Fatal(err)
	}
	after := run(schedules)
	if before.Schedule[knob] == value || after.Schedule[knob] != value || after.Timing.Tuning == "" || after.Outputs["keypoints"].SHA256 != before.Outputs["keypoints"].SHA256 {
		t.Errorf("with %s=%d the record is %+v", knob, value, after)
	}
	if off := run("off"); off.Schedule[knob] != before.Schedule[knob] {
		t.Errorf("with tuning off the schedule is %v", off.Schedule)
	}
}

func TestTuneLeavesOutWhatDoesNotFit(t *testing.T) {
	w := newWorkspace(t, `
dataset.huge = { generate = "uniform", shape = [1000000, 1000000] }
dataset.small = { generate = "uniform", shape = [64, 64] }
step.whole = { algorithm = "gaussian", input = "huge", sigma = 1 }
step.blur = { algorithm = "gaussian", input = "small", sigma = 1 }
step.corner = { algorithm = "slice", input = "huge", index = ":32, :32" }
step.after = { algorithm = "gaussian", input = "corner", sigma = 2 }
`)
	t.Setenv(schedule.FolderVariable, t.TempDir())
	var outcomes []tune.Outcome
	if w.decode(&outcomes, "tune", "--budget", "1ms", "s.toml"); len(outcomes) != 1 || outcomes[0].Step != "blur" {
		t.Errorf("outcomes %+v", outcomes)
	}
}
