package story

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/reports/internal/frame"
	"github.com/clexp/clexp/reports/page"
)

func findings(f *frame.Frame, contests []contest) page.List {
	var list page.List
	for _, c := range contests {
		list = append(list, c.finding())
	}
	return slices.Concat(list, fastestVariants(f), errorsAgainstReference(f), agreement(f), outcome(f))
}

// fastestVariants has a finding for each step and device with a choice of variants.
func fastestVariants(f *frame.Frame) page.List {
	const most = 6
	var list page.List
	for _, rows := range finished(f).Having("kernel_ms").Split("step", "device") {
		if text := race(f, rows); text != "" {
			if len(f.Devices) > 1 {
				text = "On " + rows[0].Device + ", " + text
			}
			list = append(list, page.Finding{Topic: "Fastest in " + rows[0].Step, Text: text})
		}
	}
	if len(list) > most {
		list = append(list[:most], page.Finding{Topic: "Fastest", Text: fmt.Sprintf("%d more such races are in the steps' tables.", len(list)-most)})
	}
	return list
}

func race(f *frame.Frame, rows frame.Rows) string {
	type runner struct {
		variant string
		time    frame.Summary
	}
	leads, races, ties := map[string][]float64{}, 0, 0
	for _, setting := range rows.Split(frame.Without(f.Axes(rows), "variant")...) {
		var runners []runner
		for _, variant := range setting.Split("variant") {
			runners = append(runners, runner{variant[0].Variant, variant.Summarize("kernel_ms")})
		}
		slices.SortStableFunc(runners, func(a, b runner) int { return cmp.Compare(a.time.Center, b.time.Center) })
		if len(runners) < 2 {
			continue
		}
		races++
		if first, second := runners[0], runners[1]; first.time.High < second.time.Low && first.time.Center > 0 {
			leads[first.variant] = append(leads[first.variant], second.time.Center/first.time.Center)
		} else {
			ties++
		}
	}
	var clauses []string
	for _, variant := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(leads))), func(a, b string) int { return len(leads[b]) - len(leads[a]) }) {
		factors := slices.Compact([]string{frame.Round(slices.Min(leads[variant]), 2) + "×", frame.Round(slices.Max(leads[variant]), 2) + "×"})
		clauses = append(clauses, fmt.Sprintf("%s wins%s, at %s the speed of the next", variant, share(len(leads[variant]), races), strings.Join(factors, " to ")))
	}
	if ties > 0 {
		clauses = append(clauses, "the first two are too close to call"+share(ties, races))
	}
	if races == 0 {
		return ""
	}
	return strings.Join(clauses, "; ") + "."
}

func share(part, settings int) string {
	if settings == 1 {
		return ""
	}
	return fmt.Sprintf(" in %d of %d settings", part, settings)
}

func errorsAgainstReference(f *frame.Frame) page.List {
	var list page.List
	for _, metric := range f.Measures() {
		var rows frame.Rows
		for _, step := range f.Spec.Steps {
			if step.Against == algorithms.ReferenceVariant && !metric.Timed && metric.Better != 0 {
				rows = append(rows, f.Step(step.Name).Having(metric.Name)...)
			}
		}
		if len(rows) == 0 {
			continue
		}
		worst := rows[0]
		for _, row := range rows {
			if metric.Beats(worst.Get(metric.Name).Number, row.Get(metric.Name).Number) {
				worst = row
			}
		}
		list = append(list, page.Finding{Topic: "Worst " + metric.Title, Text: fmt.Sprintf("%s against the reference (%s).",
			frame.Round(worst.Get(metric.Name).Number, 3), worst.Label(append([]string{"step", "variant"}, f.Axes(rows, "step", "variant")...)...))})
	}
	return list
}

func agreement(f *frame.Frame) page.List {
	var compared, excused int
	var differing frame.Rows
	for _, same := range byID(finished(f)) {
		if len(same) < 2 {
			continue
		}
		compared++
		if !sameBytes(same.Filter(func(r *frame.Row) bool { return r.Reproducible })) {
			differing = append(differing, same[0])
		} else if !sameBytes(same) {
			excused++
		}
	}
	switch {
	case compared == 0:
		return nil
	case len(differing) > 0:
		return page.List{{Topic: "Devices differ", Bad: true, Text: fmt.Sprintf("Of %s run on several devices, %d gave different bytes, in %s.",
			count(compared, "case"), len(differing), some(stepNames(differing), 4))}}
	case excused > 0:
		return page.List{{Topic: "Devices", Text: fmt.Sprintf("Of %s run on several devices, %d gave the same bytes. The other %d are not bit-reproducible: "+
			"they use host arithmetic, or a device that rounds otherwise.", count(compared, "case"), compared-excused, excused)}}
	}
	return page.List{{Topic: "Devices agree", Text: fmt.Sprintf("Every device gave the same bytes, in %s.", count(compared, "case"))}}
}

func sameBytes(rows frame.Rows) bool {
	return !slices.ContainsFunc(rows, func(r *frame.Row) bool {
		return !maps.EqualFunc(r.Outputs, rows[0].Outputs, func(a, b store.Output) bool { return a.SHA256 == b.SHA256 })
	})
}

func stepNames(rows frame.Rows) []string {
	var names []string
	for _, step := range rows.Split("step") {
		names = append(names, step[0].Step)
	}
	return names
}

func outcome(f *frame.Frame) page.List {
	var list page.List
	for _, status := range []store.Status{store.Failed, store.Unsupported, store.Skipped, store.Pending} {
		if rows := f.Rows.Filter(func(r *frame.Row) bool { return r.Status == status }); len(rows) > 0 {
			list = append(list, page.Finding{
				Topic: strings.ToUpper(string(status[:1])) + string(status[1:]), Bad: status == store.Failed,
				Text: fmt.Sprintf("%d of %s, in %s. The first: %s", len(rows), count(len(f.Rows), "case"), some(stepNames(rows), 4), firstLine(rows[0].Reason)),
			})
		}
	}
	if len(list) == 0 {
		list = page.List{{Topic: "No failures", Text: count(len(f.Rows), "case") + " finished."}}
	}
	if rows := f.Rows.Filter(func(r *frame.Row) bool { return len(r.Warnings) > 0 }); len(rows) > 0 {
		list = append(list, page.Finding{Topic: "Warnings", Bad: true,
			Text: fmt.Sprintf("%s, in %s. The first: %s", count(len(rows), "case"), some(stepNames(rows), 4), firstLine(rows[0].Warnings[0]))})
	}
	return list
}

// firstLine leaves out such things as a compiler's log, which results.csv has in full.
func firstLine(text string) string {
	line, _, cut := strings.Cut(text, "\n")
	if short := fmt.Sprintf("%.300s", line); cut || short != line {
		return short + " …"
	}
	return line
}

// problems lists each reason for which cases did not finish, and each warning.
func (t *teller) problems() {
	table := page.Table{Caption: "Cases that did not finish, and warnings.", Columns: named("step", "variant", "device", "status", "cases", "reason")}
	reason := func(r *frame.Row) string { return firstLine(cmp.Or(r.Reason, strings.Join(r.Warnings, "; "))) }
	troubled := t.Rows.Filter(func(r *frame.Row) bool { return r.Status != store.OK || len(r.Warnings) > 0 })
	for _, rows := range troubled.SplitFunc(func(r *frame.Row) string { return r.KeyOf("step", "variant", "device") + string(r.Status) + reason(r) }) {
		r := rows[0]
		table.Rows = append(table.Rows, append(texts(r.Step, r.Variant, r.Device, string(r.Status)), frame.ValueOf("", len(rows)).Cell(), page.Cell{Text: reason(r)}))
	}
	if len(troubled) > 0 {
		t.add(page.Heading("Problems"))
		t.table(table, "problems")
	}
}
