package golden

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/clexp/clexp/internal/gate/compare"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/tolerance"
)

// largeBytes is the size of the kept arrays above which Bless warns.
const largeBytes = 10 << 20

// Bless records the selected cases of a run, which must all have succeeded, each as its first
// device gave it. The goldens of other cases stay.
func (g *Goldens) Bless(results *store.Results, selection compare.Selection) (warnings []string, err error) {
	entries := g.byID()
	maps.DeleteFunc(entries, func(id string, _ entry) bool { return selection.Has(id) })
	labels, checks, done := compare.Labels(results.Cases), checksOf(results), map[string]bool{}
	for _, record := range selection.Of(results) {
		if done[record.ID] {
			continue
		}
		done[record.ID] = true
		e := entry{
			Label: labels[record.ID], ID: record.ID, Step: record.Step,
			Inexact: !record.Reproducible, Attributes: record.Attributes, Metrics: record.Metrics, Origin: compare.OriginOf(record),
		}
		if e.Outputs, err = g.saveOutputs(results, record, checks[record.Step]); err != nil {
			return nil, err
		}
		entries[e.ID] = e
	}
	old := *g
	g.Format, g.Files, g.Kernels = format, results.Files, compare.SourcesOf(&results.Manifest).Kernels
	g.Cases = slices.SortedFunc(maps.Values(entries), func(a, b entry) int { return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.ID, b.ID)) })
	if err := g.write(); err != nil {
		return nil, err
	}
	for kept, s := range map[bool]arrayDir{true: g.kept(), false: local(results)} {
		needed := g.arrays(kept)
		for sum := range old.arrays(kept) {
			if _, ok := needed[sum]; !ok {
				err = cmp.Or(err, s.remove(sum))
			}
		}
	}
	return g.blessWarnings(), err
}

// saveOutputs describes a record's outputs, and copies the saved arrays to the kept or the local folder.
func (g *Goldens) saveOutputs(results *store.Results, record *store.Record, check *store.Check) (map[string]output, error) {
	outputs := map[string]output{}
	for _, slot := range record.Signature().Arrays {
		stored := record.Outputs[slot.Name]
		o := output{Layout: slot.Layout, SHA256: stored.SHA256, Kept: tolerance.For(check, slot) != nil}
		if tooLarge := compare.CheckLoadable(slot.Layout); tooLarge != nil && o.Kept {
			return nil, fmt.Errorf("step %s: %w; remove its check, so that its hash is compared", record.Step, tooLarge)
		} else if tooLarge == nil && stored.Path != "" {
			a, err := results.Folder.LoadArray(stored)
			if err != nil {
				return nil, err
			}
			s := local(results)
			if o.Kept {
				s = g.kept()
			}
			if o.Sketch, err = compare.NewSketch(a), s.put(o.SHA256, a); err != nil {
				return nil, err
			}
		}
		outputs[slot.Name] = o
	}
	return outputs, nil
}

// arrays gives the size of each array that is kept, or of each other one, by its hash.
func (g *Goldens) arrays(kept bool) map[string]int {
	sizes := map[string]int{}
	for _, e := range g.Cases {
		for _, o := range e.Outputs {
			if o.Kept == kept {
				sizes[o.SHA256] = o.Bytes()
			}
		}
	}
	return sizes
}

// blessWarnings points out goldens that are probably not meant: values that are not finite, and large arrays.
func (g *Goldens) blessWarnings() (warnings []string) {
	for _, e := range g.Cases {
		for _, o := range e.Outputs {
			if o.Sketch != nil && o.Summary.NonFinite > 0 {
				warnings = append(warnings, fmt.Sprintf("the goldens of step %s hold NaNs or infinities", e.Step))
			}
		}
	}
	total := 0
	for _, size := range g.arrays(true) {
		total += size
	}
	if total > largeBytes {
		warnings = append(warnings, fmt.Sprintf("%s holds %d MiB of arrays for the steps that have a check; smaller inputs would suit a repository better", g.dir, total>>20))
	}
	return slices.Compact(warnings)
}
