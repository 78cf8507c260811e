package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// workspace is a folder with a spec in it, where exp is run for real.
type workspace struct {
	*testing.T
	dir string
}

func newWorkspace(t *testing.T, spec string) workspace {
	w := workspace{t, t.TempDir()}
	w.check(os.WriteFile(filepath.Join(w.dir, "s.toml"), []byte(spec), 0o644))
	return w
}

func (w workspace) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workspace) output(name string, arguments ...string) string {
	w.Helper()
	command := exec.Command(name, arguments...)
	command.Dir, command.Stderr = w.dir, new(strings.Builder)
	output, err := command.Output()
	if err != nil {
		w.Fatalf("%s %q: %v\n%s", name, arguments, err, command.Stderr)
	}
	return string(output)
}

// decode runs exp with --json, and reads what it prints into result.
func (w workspace) decode(result any, arguments ...string) {
	w.Helper()
	w.check(json.Unmarshal([]byte(w.output("exp", append(arguments, "--json")...)), result))
}
