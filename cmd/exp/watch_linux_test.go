package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

const watched = `
timing.samples = 1
dataset.x.path = "data/*.npy"
step.builtin = { algorithm = "convolve", filter = { path = "taps.npy" } }
step.mine.algorithm = "scale"

[kernel.scale]
path = "scale.cl"
args = [{ input = "in" }, { output = "out" }]
global = ["size"]
`

func TestWatchRerunsWhatAnEditAffects(t *testing.T) {
	w := newWorkspace(t, watched)
	text := func(name, content string) { w.check(os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o644)) }
	numbers := func(name string, values ...float32) { w.check(array.Of(values).Save(filepath.Join(w.dir, name))) }
	kernel := func(include string) {
		text("scale.cl", "#include \""+include+"\"\nkernel void scale(global float *in, global float *out) { out[get_global_id(0)] = GAIN * in[get_global_id(0)]; }")
	}
	w.check(os.Mkdir(filepath.Join(w.dir, "data"), 0o755))
	numbers("data/a.npy", 1, 2, 3)
	numbers("taps.npy", 2)
	text("gain.h", "#define GAIN 2")
	kernel("gain.h")

	w.watch([]edit{
		{func() {}, "0 reused, 2 to run"},
		{func() { text("s.toml", `title = "Retitled"`+watched) }, "2 reused, 0 to run"},
		{func() { text("gain.h", "#define GAIN 3") }, "1 reused, 1 to run"},
		{func() { kernel("later.h") }, "later.h"},
		{func() { text("later.h", "#define GAIN 2") }, "1 reused, 1 to run"},
		{func() { numbers("data/b.npy", 4, 5, 6) }, "2 reused, 2 to run"},
		{func() { numbers("data/a.npy", 3, 2, 1) }, "2 reused, 2 to run"},
		{func() { numbers("taps.npy", 5) }, "2 reused, 2 to run"},
		{func() { text("s.toml", "titel = 1"+watched) }, "s.toml:1:"},
		{func() { text("s.toml", `title = "Mended"`+watched) }, "4 reused, 0 to run"},
	})
	page, err := os.ReadFile(filepath.Join(w.dir, "results/s/report.html"))
	if err != nil || !strings.Contains(string(page), "<h1>Mended</h1>") {
		t.Errorf("the report has not followed the spec (%v)", err)
	}
}

func TestWatchFollowsWhatPythonLoads(t *testing.T) {
	t.Setenv("CLEXP_PYTHON", algotest.PythonPath())
	w := newWorkspace(t, `
devices = ["host"]
timing.samples = 0
dataset.x = { generate = "ramp", shape = [2] }
python.scale = { call = "scale.py:f", files = ["offset.txt"] }
step.scale.algorithm = "scale"`)
	text := func(name, content string) func() {
		return func() { w.check(os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o644)) }
	}
	text("scale.py", "def f(x): return x * __import__('late').GAIN + float(open('offset.txt').read())")()
	text("late.py", "GAIN = (")()
	text("offset.txt", "1")()
	w.watch([]edit{
		{func() {}, "SyntaxError"},
		{text("late.py", "GAIN = 2"), "0 reused, 1 to run"},
		{text("late.py", "GAIN = 1 / 0"), "ZeroDivisionError"},
		{text("late.py", "GAIN = 3"), "0 reused, 1 to run"},
		{text("offset.txt", "one"), "could not convert"},
	})
}

// edit is a change to the workspace, and what the run after it must print.
type edit struct {
	make func()
	want string
}

// watch runs s.toml with --watch, through some edits.
func (w workspace) watch(edits []edit) {
	log, err := os.Create(filepath.Join(w.TempDir(), "log"))
	w.check(err)
	defer log.Close()
	command := exec.Command("exp", "run", "s.toml", "--watch", "--force")
	command.Dir, command.Stderr = w.dir, log
	w.check(command.Start())
	defer command.Process.Kill()

	for round, c := range edits {
		c.make()
		var rounds []string
		w.await(c.want, func() bool {
			printed, err := os.ReadFile(log.Name())
			w.check(err)
			rounds = strings.Split(string(printed), "Watching for edits")
			return len(rounds) > round+1
		})
		if !strings.Contains(rounds[round], c.want) {
			w.Fatalf("round %d lacks %q:\n%s", round, c.want, rounds[round])
		}
	}
	w.check(command.Process.Signal(os.Interrupt))
	w.expect(command, exitInterrupted)
}
