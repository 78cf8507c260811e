package main

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/rogpeppe/go-internal/testscript"
)

// rerun CODE gives a shell the first command that the last output offered, and expects an exit code.
func rerun(ts *testscript.TestScript, _ bool, args []string) {
	offer := regexp.MustCompile(`rerun: (.*)`).FindStringSubmatch(ts.ReadFile("stdout"))
	if offer == nil {
		ts.Fatalf("no command was offered")
	}
	ts.Check(ts.Exec("sh", "-c", offer[1]+"; test $? = "+args[0]))
}

// fixture NAME copies testdata/NAME into the script's folder.
func fixture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(filepath.Join("testdata", args[0]))))
}
