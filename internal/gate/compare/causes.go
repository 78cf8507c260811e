package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clexp/clexp/internal/store"
)

// Sources has a hash of each file that a run read, by its path from the spec.
type Sources struct{ Inputs, Kernels map[string]string }

// SourcesOf gives those of a run.
func SourcesOf(m *store.Manifest) Sources { return Sources{m.Files, digests(m.Spec.Source.Files)} }

// Origin is what a case was computed from, as far as it helps to explain a difference.
type Origin struct {
	// Kernel is a digest of an own kernel's table and source, and Revision that of a built-in variant.
	Kernel   string `json:"kernel,omitempty"`
	Revision int    `json:"revision,omitempty"`
	Item     string `json:"item,omitempty"`
	// Settings has the record's columns, and all the parameters of an own kernel. Long values stand as digests.
	Settings map[string]string `json:"settings,omitempty"`
}

// OriginOf describes a record.
func OriginOf(record *store.Record) *Origin {
	o := &Origin{Kernel: record.Stamps.Kernels, Revision: record.Revision, Item: record.Item, Settings: map[string]string{}}
	set := func(name string, value any) {
		const longest = 40
		if o.Settings[name] = valueText(value); len(o.Settings[name]) > longest {
			o.Settings[name] = "#" + store.Digest(value)[:8]
		}
	}
	for name, value := range record.Columns {
		set(name, value)
	}
	for name, value := range record.Params {
		if o.Kernel != "" {
			set(record.Step+"."+name, value)
		}
	}
	return o
}

// changedKeys lists the keys, of either map, whose values differ.
func changedKeys(before, after map[string]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return before[name] == after[name] })
}

// Causes names the kernels, includes, inputs and parameters of a case that are not as they were.
// The origin is nil for a golden that records none.
func Causes(was *Origin, before Sources, record *store.Record, run *store.Manifest) (causes []string) {
	for _, name := range changedKeys(before.Inputs, run.Files) {
		if readsFile(record, run.Items, name) {
			causes = append(causes, "input "+name)
		}
	}
	if was == nil {
		return causes
	}
	now, settings := OriginOf(record), []string(nil)
	for _, name := range changedKeys(was.Settings, now.Settings) {
		settings = append(settings, fmt.Sprintf("%s from %s to %s", name, cmp.Or(was.Settings[name], "unset"), cmp.Or(now.Settings[name], "unset")))
	}
	if was.Kernel != now.Kernel {
		files := changedKeys(before.Kernels, digests(run.Spec.Source.Files))
		if len(files) == 0 {
			causes = append(causes, "the definition of "+record.Algorithm)
		}
		for _, name := range files {
			causes = append(causes, codeName("kernel", name))
		}
	}
	if was.Revision != now.Revision {
		causes = append(causes, fmt.Sprintf("%s/%s from revision %d to %d", record.Algorithm, record.Variant, was.Revision, now.Revision))
	}
	if dataset, _, _ := strings.Cut(record.Dataset, "/"); was.Item != now.Item && settings == nil {
		causes = append(causes, "the settings of dataset "+dataset)
	}
	return append(causes, settings...)
}

// readsFile reports whether a case reads a file itself, rather than through an earlier case. The
// files of parameters belong to no item, so any case with such a parameter may.
func readsFile(record *store.Record, items []store.Item, name string) bool {
	isItem := false
	for _, item := range items {
		if _, has := item.Files[name]; has {
			if isItem = true; slices.Contains(drawnOn(&record.Case), item.ID) {
				return true
			}
		}
	}
	return !isItem && strings.Contains(valueText(record.Params), name)
}

// drawnOn gives the ids of the cases and items that a case is computed from or scored against.
func drawnOn(c *store.Case) (ids []string) {
	for _, link := range []*store.Link{c.Input, c.Against} {
		if link != nil {
			ids = append(ids, link.ID)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Operands)) {
		ids = append(ids, c.Operands[name].ID)
	}
	return ids
}

// Explain gives each failure its causes. A case whose settings changed has a new id, so it is traced
// to the removed case of its step that is most like it. Origins has the expected side's, by id.
func (r *Report) Explain(origins map[string]*Origin, before Sources, results *store.Results) {
	records, removed := byID(results), map[string][]*Origin{}
	for _, c := range r.Cases {
		if c.Verdict == Removed && origins[c.ID] != nil {
			removed[c.Step] = append(removed[c.Step], origins[c.ID])
		}
	}
	for _, c := range r.Failures() {
		was := origins[c.ID]
		if c.Verdict == Removed || c.Verdict == Added && removed[c.Step] == nil {
			continue
		}
		record := records[c.ID][0]
		if c.Verdict == Added {
			was = nearest(removed[c.Step], OriginOf(record))
			r.traceBack(c, &record.Case)
		}
		c.Changed = Causes(was, before, record, &results.Manifest)
		c.unexplained = c.Verdict == Different && c.Changed == nil && c.FirstStep == "" && was != nil &&
			slices.ContainsFunc(c.Findings, func(f Finding) bool { return record.Outputs[f.Name].SHA256 != "" })
	}
}

func nearest(candidates []*Origin, to *Origin) *Origin {
	distance := func(o *Origin) int {
		d := 2 * len(changedKeys(o.Settings, to.Settings))
		if o.Item != to.Item {
			d++
		}
		return d
	}
	return slices.MinFunc(candidates, func(a, b *Origin) int { return distance(a) - distance(b) })
}

// explanation has a line for what changed, and one for the step in which the difference began.
func (c *Case) explanation() (lines []string) {
	if c.Changed != nil {
		lines = append(lines, "changed: "+strings.Join(c.Changed, ", "))
	}
	if c.FirstStep != "" {
		lines = append(lines, "a case that it is computed from differs too; the first is in step "+c.FirstStep)
	}
	if c.unexplained {
		lines = append(lines, "its kernel, inputs and parameters are as they were, which leaves exp, the driver, or a data race")
	}
	return lines
}

// lead sums up where the failures begin and what changed there, or is empty.
func (r *Report) lead() string {
	var steps, causes []string
	for _, c := range r.Failures() {
		if c.FirstStep != "" || c.Verdict != Different && c.Changed == nil {
			continue
		}
		if !slices.Contains(steps, c.Step) {
			steps = append(steps, c.Step)
		}
		for _, cause := range c.Changed {
			if !slices.Contains(causes, cause) {
				causes = append(causes, cause)
			}
		}
	}
	if steps == nil {
		return ""
	}
	text := "The first to differ: step " + someOf(steps) + "."
	if causes != nil {
		text += " Changed: " + someOf(causes) + "."
	}
	return text
}

// someOf lists the first few.
func someOf(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
