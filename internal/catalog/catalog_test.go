package catalog

import (
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the reference page")

func TestReferencePage(t *testing.T) {
	const path = "../../docs/reference.md"
	want := New().Markdown()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s does not match the declarations (%v); run `make docs`", path, err)
	}
}
