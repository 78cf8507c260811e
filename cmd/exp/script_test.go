package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/algotest"
	"github.com/clexp/clexp/internal/store"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"exp": main})
}

// TestScripts runs exp as a user would, by the scripts in testdata/script.
func TestScripts(t *testing.T) {
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_CACHE_HOME", filepath.Join(cache, "clexp-tests")) // keeps compiled kernels between scripts
			env.Setenv("CLEXP_PYTHON", algotest.PythonPath())
			env.Setenv("NO_DRIVERS", t.TempDir())
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name == "nvidia" {
				devices, err := clrt.Devices()
				return slices.ContainsFunc(devices, func(d clrt.Device) bool { return strings.Contains(d.Platform, "NVIDIA") }), err
			}
			return name == "cores" && runtime.GOMAXPROCS(0) > 1, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "npy": npy, "hashes": hashes, "damage": damage, "rerun": rerun, "fixture": fixture,
			"rebuild": rebuild, "field": field, "npz": npz},
	})
}

// exits CODE ARGS… runs exp and expects an exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("exp", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] || strings.Contains(ts.ReadFile("stderr"), "goroutine ") {
		ts.Fatalf("exit code %d, want %s and no stack trace", code, args[0])
	}
}

// npy FILE VALUE… writes a float32 vector; with no values it prints the file.
func npy(ts *testscript.TestScript, _ bool, args []string) {
	if len(args) == 1 {
		a, err := array.Load(ts.MkAbs(args[0]))
		ts.Check(err)
		ts.Check(json.NewEncoder(ts.Stdout()).Encode(a.Float64s()))
		return
	}
	var values []float32
	ts.Check(json.Unmarshal([]byte("["+strings.Join(args[1:], ",")+"]"), &values))
	ts.Check(array.Of(values).Save(ts.MkAbs(args[0])))
}

// npz FILE KEY NPY writes an archive of one array.
func npz(ts *testscript.TestScript, _ bool, args []string) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	member, err := archive.Create(args[1] + ".npy")
	ts.Check(err)
	_, err = io.WriteString(member, ts.ReadFile(args[2]))
	ts.Check(errors.Join(err, archive.Close(), os.WriteFile(ts.MkAbs(args[0]), file.Bytes(), 0o644)))
}

func readIndex(ts *testscript.TestScript, dir string) (results store.Results) {
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(filepath.Join(dir, "index.json"))), &results))
	return results
}

// hashes DIR prints each output's case, status and hash, and checks the hash of each saved file.
func hashes(ts *testscript.TestScript, _ bool, args []string) {
	for _, record := range readIndex(ts, args[0]).Cases {
		line := []string{record.Step, record.Variant, record.ID, string(record.Status)}
		for _, slot := range record.Signature().Arrays {
			output := record.Outputs[slot.Name]
			if output.Path != "" && !store.Folder(ts.MkAbs(args[0])).Intact(output) {
				ts.Fatalf("%s does not have its recorded hash", output.Path)
			}
			line = append(line, output.SHA256)
		}
		_, err := ts.Stdout().Write([]byte(strings.Join(line, " ") + "\n"))
		ts.Check(err)
	}
}

// damage DIR STEP cuts the first saved array of a step short.
func damage(ts *testscript.TestScript, _ bool, args []string) {
	for _, record := range readIndex(ts, args[0]).Cases {
		if record.Step == args[1] {
			ts.Check(os.Truncate(ts.MkAbs(filepath.Join(args[0], record.Outputs["out"].Path)), 130))
			return
		}
	}
	ts.Fatalf("no case of %s", args[1])
}
