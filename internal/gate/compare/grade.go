// Package compare grades the cases of a run against goldens or another run, and writes the outcome
// for terminals, pull requests, CI servers and browsers.
package compare

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/metrics"
	"github.com/clexp/clexp/internal/report/page"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/tolerance"
)

// Verdict is the grade of a case, or of one of its outputs or metrics.
type Verdict string

// The verdicts, from best to worst.
const (
	Identical Verdict = "identical"
	Within    Verdict = "within tolerance"
	// NotRun is a case that neither run's device supports.
	NotRun Verdict = "not run"
	// Added has nothing to be compared with, and Removed is expected but has no case.
	Added     Verdict = "added"
	Removed   Verdict = "removed"
	Different Verdict = "different"
	// Failed has no result on one side.
	Failed Verdict = "failed"
)

var verdicts = []Verdict{Identical, Within, NotRun, Added, Removed, Different, Failed}

// passes reports whether a gate lets the verdict through.
func (v Verdict) passes() bool { return slices.Index(verdicts, v) <= slices.Index(verdicts, NotRun) }

// Finding is about an output, a metric or, with no name, the whole case.
type Finding struct {
	Name    string  `json:"name,omitempty"`
	Verdict Verdict `json:"verdict"`
	Text    string  `json:"text"`
	// Deviation is there where two arrays were compared element by element.
	Deviation *Deviation `json:"deviation,omitempty"`
	// Where says where the differences lie, if they keep to a part of the array.
	Where string `json:"where,omitempty"`
	// mask is 1 at the elements that differ or, by a golden's strips, may differ.
	mask *array.Array
	// figure draws the arrays under a caption.
	figure func(caption string) (page.Figure, error)
}

func (f Finding) String() string {
	if f.Where != "" {
		f.Text += "; the differences lie in " + f.Where
	}
	if f.Name == "" {
		return f.Text
	}
	return f.Name + ": " + f.Text
}

// Side is a case's result as a results folder or a golden has it.
type Side struct {
	*store.Record
	Load func(store.Output) (*array.Array, error)
	// Sketches are a golden's, by output; they are nil for a results folder.
	Sketches map[string]*Sketch
}

// SideOf is a record of a results folder.
func SideOf(results *store.Results, record *store.Record) Side {
	return Side{Record: record, Load: results.Folder.LoadArray}
}

// CheckLoadable fails for an array that is too large to compare other than by its hash.
func CheckLoadable(layout array.Layout) error {
	if layout.Bytes() > min(machine.Memory()/4, array.MaxHeldBytes) {
		return fmt.Errorf("an array of %s is too large to compare element by element here", machine.ByteSize(layout.Bytes()))
	}
	return nil
}

// hostTolerance allows for another processor's rounding of float64 arithmetic. Integers get none.
func hostTolerance(dtype array.DType) *store.Tolerance {
	switch {
	case !dtype.IsFloat() && !dtype.IsComplex():
		return nil
	case dtype.Real() == array.Float64:
		return &store.Tolerance{RelL2: 1e-10}
	}
	return &store.Tolerance{RelL2: 1e-6}
}

var metricTolerance = store.Tolerance{Abs: 1e-12, Rel: 1e-6}

// grading compares the two sides of one case.
type grading struct {
	want, got Side
	check     *store.Check
	// drift is how far a check has let the outputs move, and againstDrift those that they are scored against.
	drift, againstDrift metrics.Drift
	// partner pairs up the rows of the keypoints, for the descriptors to follow.
	partner []int
}

// findings leaves out what is identical.
func (g *grading) findings() (findings []Finding) {
	if g.want.Status != store.OK || g.got.Status != store.OK {
		return []Finding{g.unfinished()}
	}
	add := func(name string, finding Finding) {
		if finding.Name = name; finding.Verdict != Identical {
			findings = append(findings, finding)
		}
	}
	for _, slot := range g.got.Signature().Arrays {
		add(slot.Name, g.output(slot))
	}
	for _, name := range slices.Sorted(maps.Keys(g.want.Outputs)) {
		if _, ok := g.got.Outputs[name]; !ok {
			add(name, Finding{Verdict: Different, Text: "the output is gone"})
		}
	}
	if got, want := compact(g.got.Attributes), compact(g.want.Attributes); got != want {
		add("attributes", Finding{Verdict: Different, Text: fmt.Sprintf("is %s, not %s", got, want)})
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(g.want.Metrics)), maps.Keys(g.got.Metrics))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		add(name, g.metric(name))
	}
	return findings
}

func (g *grading) unfinished() Finding {
	side, which := g.got, "the case"
	if side.Status == store.OK {
		side, which = g.want, "in the first run the case"
	}
	finding := Finding{Verdict: Failed, Text: fmt.Sprintf("%s has status %s: %s", which, side.Status, side.Reason)}
	if g.want.Status == g.got.Status && (side.Status == store.Unsupported || side.Status == store.Skipped) {
		finding.Verdict = NotRun
	}
	return finding
}

func compact(attributes json.RawMessage) string {
	var text bytes.Buffer
	if json.Compact(&text, attributes) != nil {
		return "none"
	}
	return text.String()
}

func (g *grading) output(slot algorithms.Slot) Finding {
	got := g.got.Outputs[slot.Name]
	want, known := g.want.Outputs[slot.Name]
	t := tolerance.For(g.check, slot)
	// Descriptors that stay in place while their keypoints move are wrong, though their bytes are the same.
	mustMove := t != nil && t.Set && g.followsKeypoints(slot) && !slices.IsSorted(g.partner)
	switch {
	case !known:
		return Finding{Verdict: Different, Text: "the output is new"}
	case !got.Layout.Equal(want.Layout):
		return Finding{Verdict: Different, Text: fmt.Sprintf("is %v, not %v", got.Layout, want.Layout)}
	case got.SHA256 == want.SHA256 && !mustMove:
		if slot.Kind == algorithms.Keypoints && t != nil {
			g.partner = make([]int, slot.Shape[0])
			for row := range g.partner {
				g.partner[row] = row
			}
		}
		return Finding{Verdict: Identical}
	}
	declared := t != nil
	if !declared && !(g.want.Reproducible && g.got.Reproducible) {
		t = hostTolerance(slot.DType)
	}
	load := func() (arrays [2]*array.Array, err error) {
		if err := CheckLoadable(slot.Layout); err != nil {
			return arrays, err
		}
		var errs [2]error
		arrays[0], errs[0] = g.want.Load(want)
		arrays[1], errs[1] = g.got.Load(got)
		if err = errors.Join(errs[:]...); err == nil && !(arrays[0].Equal(slot.Layout) && arrays[1].Equal(slot.Layout)) {
			return [2]*array.Array{}, errors.New("an array does not have its recorded layout")
		}
		return arrays, err
	}
	arrays, err := load()
	sketch := g.want.Sketches[slot.Name]
	finding := g.differing(slot, arrays, err, t, declared)
	if finding.Verdict != Different {
		finding.mask = nil
		return finding
	}
	if finding.mask == nil && arrays[0] == nil && arrays[1] != nil && sketch != nil {
		finding.mask = sketch.Strips.locate(arrays[1])
	}
	if finding.mask != nil {
		finding.Where = where(finding.mask, slot)
	}
	if finding.mask != nil || err == nil {
		finding.figure = failureFigure(slot, load, finding.mask, finding.Deviation)
	}
	finding.mask = nil
	return finding
}

// differing grades an output with other bytes, by as many of the two arrays as could be loaded.
func (g *grading) differing(slot algorithms.Slot, arrays [2]*array.Array, err error, t *store.Tolerance, declared bool) Finding {
	got, want := g.got.Outputs[slot.Name], g.want.Outputs[slot.Name]
	switch sketch := g.want.Sketches[slot.Name]; {
	case err == nil:
		finding := g.arrays(slot, pair{elementsOf(arrays[1]), elementsOf(arrays[0])}, t)
		if d := finding.Deviation; d != nil && declared {
			g.drift = metrics.Drift{RMS: max(g.drift.RMS, d.rms), Largest: max(g.drift.Largest, float64(d.Gap)), Relative: max(g.drift.Relative, float64(d.RelL2))}
		}
		if finding.Verdict == Within && !declared {
			return withOutliers(finding, NewSketch(arrays[0]), arrays[1], slot, *t)
		}
		return finding
	case sketch != nil && arrays[1] != nil && !declared:
		finding := sketch.compare(arrays[1], t)
		if finding.Verdict == Within {
			return withOutliers(finding, sketch, arrays[1], slot, *t)
		}
		return finding
	case t != nil:
		return Finding{Verdict: Different, Text: fmt.Sprintf("the bytes differ, and the tolerance (%v) needs both arrays: %v", t, err)}
	}
	why := cmp.Or(CheckLoadable(slot.Layout), errors.New("the arrays were not kept"))
	return Finding{Verdict: Different, Text: fmt.Sprintf("the bytes differ (SHA-256 %.12s, not %.12s); %v", got.SHA256, want.SHA256, why)}
}

// withOutliers revises a finding within the default tolerance. The rounding of a spectrum follows its
// largest values, so it has no outliers.
func withOutliers(finding Finding, want *Sketch, got *array.Array, slot algorithms.Slot, t store.Tolerance) Finding {
	if slot.Kind == algorithms.Spectrum {
		return finding
	}
	if text := want.besideOutliers(got, t); text != "" {
		finding.Verdict, finding.Text = Different, text
	}
	return finding
}

func (g *grading) arrays(slot algorithms.Slot, p pair, t *store.Tolerance) Finding {
	if t == nil || p.want.Len() == 0 {
		return p.byElement(t)
	}
	switch suited := tolerance.Suited(*t, slot); {
	case suited.Partition && slot.Kind == algorithms.Labels:
		return p.asPartitions(planeSize(slot.Layout))
	case suited.Partition:
		return p.asPartitions(slot.Len())
	case !suited.Set:
		return p.byElement(&suited)
	case g.followsKeypoints(slot):
		return p.asSets(g.partner, suited)
	default:
		partner := p.pairRows(suited)
		if slot.Kind == algorithms.Keypoints {
			g.partner = partner
		}
		return p.asSets(partner, suited)
	}
}

func (g *grading) followsKeypoints(slot algorithms.Slot) bool {
	return slot.Kind == algorithms.Table && slot.Rank() == 2 && len(g.partner) == slot.Shape[0]
}

func (g *grading) metric(name string) Finding {
	got, hasGot := g.got.Metrics[name]
	want, hasWant := g.want.Metrics[name]
	isGolden := g.want.Sketches != nil
	switch {
	case !hasWant && isGolden:
		return Finding{Verdict: Different, Text: "the metric has no golden"}
	case !hasGot && isGolden:
		return Finding{Verdict: Different, Text: "the step no longer has this metric"}
	case !hasWant || !hasGot:
		return Finding{Verdict: Identical}
	}
	p := pair{elementsOf(array.Of([]float64{float64(got)})), elementsOf(array.Of([]float64{float64(want)}))}
	if p.gap(0, 0) == 0 {
		return Finding{Verdict: Identical}
	}
	t, declared := metricTolerance, false
	if g.check != nil {
		if named, ok := g.check.Named[name]; ok {
			t, declared = named, true
			t.Rel, t.RelL2 = max(t.Rel, t.RelL2), 0 // of one number they are the same
		}
	}
	own, other := g.drift, g.againstDrift
	drift := metrics.Drift{RMS: own.RMS + other.RMS, Largest: own.Largest + other.Largest, Relative: own.Relative + other.Relative}
	metric, err := metrics.Find(name)
	switch text := fmt.Sprintf("is %v, not %v", got, want); {
	case p.near(0, 0, t):
		return Finding{Verdict: Within, Text: fmt.Sprintf("%s, within the tolerance (%v)", text, t)}
	case !declared && err == nil && metric.Explains(drift, float64(want), float64(got), float64(g.got.DataRange)):
		return Finding{Verdict: Within, Text: text + ", which follows from the arrays"}
	case !declared && drift.Largest > 0:
		return Finding{Verdict: Different, Text: fmt.Sprintf("%s, which the difference of the arrays does not explain; check.%s would give it a tolerance of its own", text, name)}
	default:
		return Finding{Verdict: Different, Text: fmt.Sprintf("%s, beyond the tolerance (%v)", text, t)}
	}
}
