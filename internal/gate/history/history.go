// Package history follows each case through the results folders of many commits, and finds where
// its time stepped and where its results changed. It needs no device and no arrays.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/clexp/clexp/internal/gate/compare"
	"github.com/clexp/clexp/internal/store"
)

// History is runs in the order of their commits, and what happened in them.
type History struct {
	Threshold float64   `json:"threshold_percent"`
	Runs      []*Run    `json:"runs"`
	Events    []*Event  `json:"events"`
	Series    []*Series `json:"series"`
	// Unreadable has the reason for each folder that was left out.
	Unreadable []string `json:"unreadable,omitempty"`
}

// Kind is what an event reports.
type Kind string

// The kinds.
const (
	Slower  Kind = "slower"
	Faster  Kind = "faster"
	Differs Kind = "differs"
	Fails   Kind = "fails"
	// Varies is for two runs of one commit with different results.
	Varies Kind = "varies"
	// Unconfirmed is a jump in time with too few runs on one side to judge it, or one that the machine may have caused.
	Unconfirmed Kind = "unconfirmed"
	// Environment is a change of machine, driver or timing settings. It concerns no commit, and no single case.
	Environment Kind = "environment"
)

// Event is something that first shows in a run.
type Event struct {
	// Run is an index into the history's runs, and Commit that run's name.
	Run    int    `json:"run"`
	Commit string `json:"commit"`
	Kind   Kind   `json:"kind"`
	Case   string `json:"case,omitempty"`
	ID     string `json:"id,omitempty"`
	Device string `json:"device"`
	Text   string `json:"text"`
	// BeforeMS and AfterMS are the levels on the two sides of a step.
	BeforeMS float64 `json:"before_ms,omitempty"`
	AfterMS  float64 `json:"after_ms,omitempty"`
	// After and Until bound the commits that may be the cause, where this one is only the likeliest.
	After string `json:"after,omitempty"`
	Until string `json:"until,omitempty"`
	// Changed names what the case depends on that is not as it was in its run before.
	Changed []string `json:"changed,omitempty"`
}

// Series is one case on one device.
type Series struct {
	Case   string   `json:"case"`
	ID     string   `json:"id"`
	Device string   `json:"device"`
	Timing Judgment `json:"timing"`
	Points []*Point `json:"points"`

	spec string
}

// Judgment says what a series' times allow one to say.
type Judgment string

// The judgments. Where a series spans several environments, it has that of its last.
const (
	Steady   Judgment = "steady"
	Stepped  Judgment = "with steps"
	TooNoisy Judgment = "too noisy to judge"
	TooFew   Judgment = "too few runs to judge"
	Untimed  Judgment = "untimed"
)

// Point is a case in one run.
type Point struct {
	Run int `json:"run"`
	// MS is the run's time, and LevelMS the median of its stretch between two steps. Both are 0 for a run that did not time the case anew.
	MS      float64                 `json:"ms,omitempty"`
	LevelMS float64                 `json:"level_ms,omitempty"`
	Metrics map[string]store.Number `json:"metrics,omitempty"`

	record *store.Record
	// machine and settings are the environment. Results are compared within one machine, and times within both.
	machine, settings string
	copyRate          float64
	// aside marks uncommitted changes to a commit that has a clean run and later ones. Nothing is compared with them.
	aside bool
}

// Read follows the cases of some folders. The error names each folder that could not be read; the
// history of the others comes with it, unless there are none. The threshold is in percent.
func Read(folders []string, threshold float64) (*History, error) {
	if !(threshold > 0 && threshold <= 1e6) {
		return nil, fmt.Errorf("--threshold %v: give a percentage above 0, such as 10", threshold)
	}
	runs, failures := loadAll(folders)
	if len(runs) == 0 {
		return nil, errors.Join(failures...)
	}
	h := follow(runs, threshold)
	for _, err := range failures {
		h.Unreadable = append(h.Unreadable, err.Error())
	}
	return h, errors.Join(failures...)
}

func follow(runs []*Run, threshold float64) *History {
	h := &History{Threshold: threshold, Runs: runs, Events: []*Event{}, Series: []*Series{}}
	h.gather()
	h.markEnvironments()
	for _, s := range h.Series {
		h.findDifferences(s)
		h.findSteps(s)
	}
	slices.SortStableFunc(h.Events, func(a, b *Event) int { return a.Run - b.Run })
	return h
}

// gather sorts the records into series. A case whose settings were edited has a new id, and carries
// on the series of a case that had its label and is gone.
func (h *History) gather() {
	type key struct{ spec, name, device string }
	byID, byLabel, specs := map[key]*Series{}, map[key]*Series{}, map[string]bool{}
	for i, run := range h.Runs {
		spec, present := run.results.Spec.Name, map[string]bool{}
		for _, record := range run.results.Cases {
			present[record.ID] = true
		}
		var labels map[string]string
		specs[spec] = true
		aside := i > 0 && run.isDirty() && h.hasCleanRunAndSuccessor(i)
		for _, record := range run.results.Cases {
			if record.Stale != "" || record.Status != store.OK && record.Status != store.Failed {
				continue
			}
			s := byID[key{spec, record.ID, record.Device}]
			if s == nil || s.ID != record.ID && present[s.ID] {
				if labels == nil {
					labels = compare.Labels(run.results.Cases)
				}
				if s = byLabel[key{spec, labels[record.ID], record.Device}]; s == nil || present[s.ID] {
					s = &Series{Case: labels[record.ID], Device: record.Device, spec: spec}
					h.Series = append(h.Series, s)
				}
				byID[key{spec, record.ID, record.Device}], byLabel[key{spec, s.Case, record.Device}] = s, s
			}
			s.ID, s.Points = record.ID, append(s.Points, &Point{Run: i, Metrics: record.Metrics, record: record, aside: aside})
		}
	}
	for _, s := range h.Series {
		if len(specs) > 1 {
			s.Case = s.spec + ": " + s.Case
		}
	}
}

func (h *History) hasCleanRunAndSuccessor(index int) bool {
	hash, last := h.Runs[index].Commit.Hash, h.Runs[len(h.Runs)-1].Commit
	return (last == nil || last.Hash != hash) &&
		slices.ContainsFunc(h.Runs[:index], func(r *Run) bool { return r.Commit != nil && r.Commit.Hash == hash && !r.isDirty() })
}

// add notes an event of a series at a point, with what has changed since an earlier one.
func (h *History) add(kind Kind, s *Series, before, at *Point, text string) *Event {
	run, earlier := h.Runs[at.Run], h.Runs[before.Run].results
	e := &Event{Run: at.Run, Commit: run.Name, Kind: kind, Case: s.Case, ID: at.record.ID, Device: s.Device, Text: text}
	e.Changed = compare.Causes(compare.OriginOf(before.record), compare.SourcesOf(&earlier.Manifest), at.record, &run.results.Manifest)
	if e.Changed == nil && before.record.Stamps.Inputs != at.record.Stamps.Inputs {
		e.Changed = []string{"an earlier step"}
	}
	if was, is := earlier.Build, run.results.Build; was.SHA256 != is.SHA256 {
		e.Changed = append(e.Changed, fmt.Sprintf("exp from %s to %s", buildName(was, is), buildName(is, was)))
	}
	if h.commitsBetween(before.Run, at.Run) {
		e.After, e.Until = h.Runs[before.Run].Name, run.Name
	}
	h.Events = append(h.Events, e)
	return e
}

// commitsBetween reports whether a commit is known to lie between those of two runs.
func (h *History) commitsBetween(first, second int) bool {
	a, b := h.Runs[first].Commit, h.Runs[second].Commit
	if a == nil || b == nil {
		return false
	}
	return a.Depth > 0 && b.Depth > a.Depth+1 || slices.ContainsFunc(h.Runs[first:second], func(r *Run) bool {
		return r.Commit != nil && r.Commit.Hash != a.Hash && r.Commit.Hash != b.Hash
	})
}

func buildName(build, other store.Build) string {
	if build.Version == other.Version {
		return fmt.Sprintf("%.8s", build.SHA256)
	}
	return cmp.Or(build.Version, "unknown")
}
