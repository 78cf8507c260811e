package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
	"github.com/clexp/clexp/internal/store"
)

const manyCases = `
seeds = { first = 1, count = 30 }
timing.samples = 1
step.draws = { algorithm = "random", shape = [200, 200], save = false }
step.blur = { algorithm = "gaussian", input = "draws", sigma = 1 }
`

func (w workspace) start(out string, flags ...string) *exec.Cmd {
	command := exec.Command("exp", append([]string{"run", "s.toml", "--out", out}, flags...)...)
	command.Dir, command.Stderr = w.dir, new(strings.Builder)
	w.check(command.Start())
	return command
}

func (w workspace) expect(command *exec.Cmd, code int) string {
	w.Helper()
	if err := command.Wait(); command.ProcessState.ExitCode() != code {
		w.Fatalf("%v, want exit code %d\n%s", err, code, command.Stderr)
	}
	return fmt.Sprint(command.Stderr)
}

// finish runs the spec to its end, and gives the hash of every file after checking it.
func (w workspace) finish(out string) map[string]string {
	w.Helper()
	w.expect(w.start(out), 0)
	return w.hashes(out)
}

func (w workspace) hashes(out string) map[string]string {
	w.Helper()
	results, err := store.Folder(filepath.Join(w.dir, out)).Load()
	w.check(err)
	hashes := map[string]string{}
	for _, record := range results.Cases {
		output := record.Outputs["out"]
		if record.Status != store.OK || output.Path != "" && !results.Folder.Intact(output) {
			w.Fatalf("case %s is %s, or its file is damaged", record.ID, record.Status)
		}
		hashes[record.ID] = output.SHA256
	}
	return hashes
}

func (w workspace) await(what string, happened func() bool) {
	w.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("waited in vain for %s", what)
		}
	}
}

func (w workspace) awaitFiles(pattern string, count int) {
	w.Helper()
	w.await(pattern, func() bool {
		matches, _ := filepath.Glob(filepath.Join(w.dir, pattern))
		return len(matches) >= count
	})
}

// workers lists the live worker processes of this workspace.
func (w workspace) workers() (pids []int) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		cwd, _ := os.Readlink(link)
		arguments, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline"))
		var pid int
		if _, err := fmt.Sscanf(link, "/proc/%d/cwd", &pid); err == nil && cwd == w.dir && strings.Contains(string(arguments), "\x00worker\x00") {
			pids = append(pids, pid)
		}
	}
	return pids
}

// runOnDisk expects a run to fail on a tmpfs of a size, in a mount namespace that ends with it. What it wrote is copied to out.
func (w workspace) runOnDisk(size, says string, flags ...string) {
	const script = `mkdir disk && mount -t tmpfs -o size=$0 none disk || exit 77
		exp run s.toml --out disk/out "$@"; code=$?; cp -r disk/. .; exit $code`
	command := exec.Command("unshare", append([]string{"--map-root-user", "--mount", "sh", "-c", script, size}, flags...)...)
	command.Dir = w.dir
	output, _ := command.CombinedOutput()
	if code := command.ProcessState.ExitCode(); code == 77 || strings.HasPrefix(string(output), "unshare:") {
		w.Skipf("this user may not mount a small disk: %s", output)
	} else if code != exitBroken || !strings.Contains(string(output), says) {
		w.Fatalf("exit code %d\n%s", code, output)
	}
}

func TestAccidentsLoseNothing(t *testing.T) {
	clean := newWorkspace(t, manyCases).finish("out")
	const records = "out/cases/*/*/record.json"
	for name, accident := range map[string]func(workspace){
		"kill -9 again and again": func(w workspace) {
			for _, moment := range []struct {
				pattern string
				count   int
			}{{"out", 1}, {"out/devices/*", 1}, {records, 3}, {records, 20}, {records, 41}, {"out/index.json", 1}} {
				command := w.start("out")
				w.awaitFiles(moment.pattern, moment.count)
				_ = command.Process.Kill()
				for _, pid := range w.workers() {
					_ = syscall.Kill(pid, syscall.SIGKILL)
				}
				_ = command.Wait()
			}
		},
		"Ctrl-C": func(w workspace) {
			command := w.start("out")
			w.awaitFiles(records, 5)
			for _, pid := range w.workers() {
				w.check(syscall.Kill(pid, syscall.SIGSTOP)) // so that the run cannot end first
			}
			w.check(command.Process.Signal(os.Interrupt))
			w.expect(command, exitInterrupted)
			if progress := w.expect(w.start("out"), 0); strings.Contains(progress, " 0 reused") {
				w.Errorf("the rerun began anew: %s", progress)
			}
		},
		"two runs at once": func(w workspace) {
			first, second := w.start("out"), w.start("out")
			w.expect(first, 0)
			w.expect(second, 0)
			w.hashes("out")
		},
		"an altered array": func(w workspace) {
			w.finish("out")
			paths, _ := filepath.Glob(filepath.Join(w.dir, "out/cases/*/*/out.npy"))
			data, err := os.ReadFile(paths[7])
			w.check(err)
			data[len(data)/2] ^= 1
			w.check(os.WriteFile(paths[7], data, 0o644))
		},
		"too small a disk": func(w workspace) { w.runOnDisk("1m", "the arrays take 4.58 MiB, and the disk") },
		"a full disk":      func(w workspace) { w.runOnDisk("4700k", "no space left on device") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, manyCases)
			accident(w)
			if got := w.finish("out"); !maps.Equal(got, clean) {
				t.Error("the hashes are not those of a clean run")
			}
		})
	}
}

// On a CPU these outputs are hashed and written several at a time, from the device's own memory.
func TestAccidentsLoseNoLargeOutputs(t *testing.T) {
	const spec = `
seeds = { first = 1, count = 20 }
timing.samples = 1
step.draws = { algorithm = "random", shape = [1024, 1024] }
step.blur = { algorithm = "gaussian", input = "draws", sigma = 1 }`
	w := newWorkspace(t, spec)
	w.expect(w.start("untimed", "--set", "timing.samples=0"), 0)
	for _, records := range []int{1, 15} {
		command := w.start("out")
		w.awaitFiles("out/cases/*/*/record.json", records)
		_ = command.Process.Kill()
		for _, pid := range w.workers() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		_ = command.Wait()
	}
	if clean := w.hashes("untimed"); !maps.Equal(w.finish("out"), clean) || !maps.Equal(w.finish("whole"), clean) {
		t.Error("the hashes are not those of an untimed run")
	}
}

func TestAccidentsInSlabsLeaveNoResult(t *testing.T) {
	const spec = `
devices = ["host"]
timing.samples = 0
dataset.v = { generate = "uniform", shape = [256, 64, 64] }
step.blur = { algorithm = "gaussian", sigma = 1 }`
	clean := newWorkspace(t, spec).finish("out")
	for name, accident := range map[string]func(workspace){
		"kill -9": func(w workspace) {
			command := w.start("out", "--memory=1MiB")
			w.await("a slab to be written", func() bool {
				paths, _ := filepath.Glob(filepath.Join(w.dir, "out/cases/*/*/.clexp-partial-*"))
				return slices.ContainsFunc(paths, func(path string) bool { info, err := os.Stat(path); return err == nil && info.Size() > 1000 })
			})
			_ = command.Process.Kill()
			for _, pid := range w.workers() {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
			_ = command.Wait()
		},
		"a full disk": func(w workspace) { w.runOnDisk("8200k", "no space left on device", "--memory=1MiB") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, spec)
			accident(w)
			if left, _ := filepath.Glob(filepath.Join(w.dir, "out/cases/*/*/[a-z]*")); left != nil {
				t.Errorf("it left %v", left)
			}
			w.expect(w.start("out", "--memory=3MiB"), 0)
			if files, _ := filepath.Glob(filepath.Join(w.dir, "out/cases/*/*/*")); len(files) != 2 || !maps.Equal(w.hashes("out"), clean) {
				t.Errorf("the next run left %v, or other hashes than a clean one", files)
			}
		})
	}
}

func TestNoWorkerOutlivesExp(t *testing.T) {
	w := newWorkspace(t, `
step.first = { algorithm = "spin", forever = false }
step.endless = { algorithm = "spin" }
[kernel.spin]
source = "kernel void spin(global volatile int *out, int forever) { do *out = 1; while (forever); }"
params.forever = true
args = [{ output = "out", dtype = "int32", shape = [1] }, { int = "forever" }]
global = [1]`)
	command := w.start("out")
	w.awaitFiles("out/cases/*/*/record.json", 1)
	if len(w.workers()) != 1 {
		t.Errorf("workers: %v", w.workers())
	}
	w.check(command.Process.Kill())
	_ = command.Wait()
	w.await("the worker to end", func() bool { return len(w.workers()) == 0 })
}

func TestNoChildOfAFunctionOutlivesExp(t *testing.T) {
	t.Setenv("CLEXP_PYTHON", algotest.PythonPath())
	w := newWorkspace(t, `
devices = ["host"]
dataset.x = { generate = "ramp", shape = [2] }
python.starts.call = "starts.py:f"
step.starts.algorithm = "starts"`)
	const function = "import subprocess\ndef f(x): subprocess.run('echo $$ > new; mv new pid; exec sleep 300', shell=True)"
	w.check(os.WriteFile(filepath.Join(w.dir, "starts.py"), []byte(function), 0o644))
	command := w.start("out")
	w.awaitFiles("pid", 1)
	pid, err := os.ReadFile(filepath.Join(w.dir, "pid"))
	w.check(err)
	isAlive := func() bool {
		cwd, _ := os.Readlink("/proc/" + strings.TrimSpace(string(pid)) + "/cwd")
		return cwd == w.dir
	}
	if !isAlive() {
		t.Fatal("the child is not running")
	}
	w.check(command.Process.Kill())
	_ = command.Wait()
	w.await("the child to end", func() bool { return !isAlive() })
}

func TestNamesStayInsideTheFolder(t *testing.T) {
	w := newWorkspace(t, `
timing.samples = 1
dataset."/tmp/x" = { generate = "ramp", shape = [8, 8] }
step.'/a\b/' = { algorithm = "gaussian", sweep.sigma = [1, 2] }
plot."../../../up" = { x = '/a\b/.sigma', y = "kernel_ms" }`)
	w.finish("deep/out")
	var outside []string
	w.check(filepath.WalkDir(w.dir, func(path string, _ os.DirEntry, err error) error {
		if inside, _ := filepath.Rel(w.dir, path); !strings.HasPrefix(inside, "deep/out") {
			outside = append(outside, inside)
		}
		return err
	}))
	if !slices.Equal(outside, []string{".", "deep", "s.toml"}) {
		t.Errorf("outside the results folder: %v", outside)
	}
}

// holdWorker stops a run's worker once it has written a record of slowThenLast, and gives the function that lets it go on.
func (w workspace) holdWorker() (resume func()) {
	w.awaitFiles("out/cases/early-*/*/record.json", 1)
	pids := w.workers()
	if len(pids) != 1 {
		w.Fatalf("workers: %v", pids)
	}
	w.check(syscall.Kill(pids[0], syscall.SIGSTOP))
	return func() { w.check(syscall.Kill(pids[0], syscall.SIGCONT)) }
}

// slowThenLast reads last.npy only after many cases.
const slowThenLast = `
seeds = { first = 1, count = 400 }
devices = ["host"]
timing.samples = 1
dataset.first = { generate = "uniform", shape = [64, 64] }
dataset.last.path = "last.npy"
step.early = { algorithm = "gaussian", input = "first", sigma = 1, save = false }
step.late = { algorithm = "convolve", input = "last", filter = [2] }
`

func TestAnInputThatChangesDuringARunIsNotCached(t *testing.T) {
	w := newWorkspace(t, slowThenLast)
	save := func(value float32) { w.check(array.Of([]float32{value}).Save(filepath.Join(w.dir, "last.npy"))) }
	save(1)
	command := w.start("out")
	resume := w.holdWorker()
	save(100)
	resume()
	if said := w.expect(command, exitBroken); !strings.Contains(said, "last.npy has changed since the run began") {
		t.Error(said)
	}
	save(1)
	if want := array.Of([]float32{2}).SHA256(); !slices.Contains(slices.Collect(maps.Values(w.finish("out"))), want) {
		t.Error("the result is not that of the restored file")
	}
}

func TestAFolderInUseRefusesAnotherSpec(t *testing.T) {
	w := newWorkspace(t, slowThenLast)
	w.check(array.Of([]float32{1}).Save(filepath.Join(w.dir, "last.npy")))
	first := w.start("out")
	resume := w.holdWorker()
	w.check(os.WriteFile(filepath.Join(w.dir, "s.toml"), []byte(manyCases), 0o644))
	refusal := w.expect(w.start("out"), exitBadInput)
	resume()
	if w.expect(first, 0); !strings.Contains(refusal, "in use by another run") || len(w.hashes("out")) != 401 {
		t.Errorf("the second run said %q, and left %d cases", refusal, len(w.hashes("out")))
	}
}

// Without locks, as on some shared file systems, another spec can replace a parent's record.
func TestAParentWithOtherStampsIsNotUsed(t *testing.T) {
	w := newWorkspace(t, slowThenLast+`step.child = { algorithm = "convolve", input = "late", filter = [1] }`)
	w.check(array.Of([]float32{1}).Save(filepath.Join(w.dir, "last.npy")))
	var before store.Results
	w.decode(&before, "run", "s.toml", "--out", "out", "--case", "late")
	command := w.start("out")
	resume := w.holdWorker()
	folder, parent := store.Folder(filepath.Join(w.dir, "out")), before.Cases[len(before.Cases)-2]
	parent.Stamps.Inputs = "another spec's"
	w.check(folder.SaveRecord(parent))
	resume()
	_ = command.Wait()
	after, err := folder.Load()
	if w.check(err); after.Cases[len(after.Cases)-1].Status != store.Skipped {
		t.Errorf("the child is %+v", after.Cases[len(after.Cases)-1])
	}
}
