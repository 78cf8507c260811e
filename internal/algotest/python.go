package algotest

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clexp/clexp/array"
)

// PythonPath is the interpreter that has the peer libraries: $CLEXP_PYTHON, or the system's.
func PythonPath() string { return cmp.Or(os.Getenv("CLEXP_PYTHON"), "/usr/bin/python3") }

// Python runs a script with any arguments in a folder that holds each input as NAME.npy, and
// returns every NAME.npy that is there afterwards. It is how tests ask an outside library.
func Python(t testing.TB, script string, inputs map[string]*array.Array, args ...string) map[string]*array.Array {
	t.Helper()
	dir := t.TempDir()
	for name, input := range inputs {
		must(t, input.Save(filepath.Join(dir, name+".npy")))
	}
	script, err := filepath.Abs(script)
	must(t, err)
	command := exec.Command(PythonPath(), append([]string{script}, args...)...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v (`make setup` installs the peer libraries)\n%s", script, err, output)
	}
	entries, err := os.ReadDir(dir)
	must(t, err)
	results := map[string]*array.Array{}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".npy"); ok {
			results[name], err = array.Load(filepath.Join(dir, entry.Name()))
			must(t, err)
		}
	}
	return results
}
