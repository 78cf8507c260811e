package run

import (
	"testing"

	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/spec"
)

// A record of the first release has no revisions. It may have rounded wide integers to float32.
func TestResultsFromBeforeAValueCheckAreStale(t *testing.T) {
	for dtype, stale := range map[string]bool{"int32": true, "uint8": false} {
		s, err := spec.Parse(store.Source{File: "s.toml", Text: `
dataset.ramp = { generate = "ramp", shape = [8, 8], dtype = "` + dtype + `" }
step.edges = { algorithm = "gradient" }`})
		if err != nil {
			t.Fatal(err)
		}
		p, err := plan.Expand(s, false)
		if err != nil {
			t.Fatal(err)
		}
		stamper, err := newStamper(s, nil)
		if err != nil {
			t.Fatal(err)
		}
		if from, err := stamper.origin(p.Cases[0]); err != nil || (from.revisions != "") != stale {
			t.Errorf("a gradient of %s has the revisions %q, error %v", dtype, from.revisions, err)
		}
	}
}
