package outline

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/page"
	"github.com/clexp/clexp/internal/report/render"
	"github.com/clexp/clexp/internal/report/viewer"
	"github.com/clexp/clexp/internal/store"
)

// viewer adds the section in which a reader compares two results of one item under one condition.
func (b *builder) viewer(comparisons []comparison) {
	rows := b.Finished().Filter(func(r *frame.Row) bool {
		return isSaved(r) && viewer.Shows(slotOf(r, "")) && (!r.Declared().Unreported || len(r.Metrics) > 0)
	})
	// The settings that the findings name come first, and so do their items.
	places := map[*frame.Row]int{}
	if len(comparisons) > 0 {
		for _, ranking := range comparisons[0].rankings {
			for place, e := range ranking {
				for _, row := range e.rows {
					places[row] = place + 1
				}
			}
		}
	}
	// A condition is what all results share, what a ranking holds fixed, or a [sweep] variable.
	axes := frame.Without(b.visibleColumns(rows), frame.Items...)
	conditions := slices.DeleteFunc(slices.Clone(axes), func(column string) bool {
		isRanked := len(comparisons) > 0 && slices.Contains(comparisons[0].conditions, column)
		return rows.Owns(column) && !isRanked && (strings.Contains(column, ".") || slices.Contains(frame.Identities, column))
	})
	own := append([]string{"step"}, frame.Without(axes, append(slices.Clone(conditions), "step")...)...)
	isAmbiguous, hasDatasets := len(rows.Split("item")) < len(rows.Split(frame.Items...)), rows.Varies(frame.DatasetName)
	var ranked, others []viewer.Scene
	results := 0
	for cases := range scenesOf(rows, conditions) {
		if results > viewer.MostResults {
			break
		}
		first := cases[0]
		scene := viewer.Scene{Item: cmp.Or(first.Get("item").Text, first.Dataset), Condition: first.Label(conditions...)}
		if name := first.Get(frame.DatasetName).Text; name != scene.Item && (isAmbiguous || hasDatasets) {
			scene.Item = name + ": " + scene.Item
		}
		scene.Results = b.references(cases)
		for _, step := range cases.Split("step") {
			scene.Results = append(scene.Results, b.viewed(step, own, places, len(comparisons) == 0 || !rows.Varies("step"))...)
		}
		room := viewer.MostResults - results
		results += len(scene.Results)
		scene.Results = slices.DeleteFunc(scene.Results, func(r viewer.Result) bool { room--; return room < 0 && !r.IsFeatured })
		if slices.ContainsFunc(cases, func(r *frame.Row) bool { return places[r] > 0 }) || len(places) == 0 {
			ranked = append(ranked, scene)
		} else {
			for i := range scene.Results {
				scene.Results[i].IsFeatured = false
			}
			others = append(others, scene)
		}
	}
	if b.Viewer = viewer.New(b.Folder, b.arrays.isIntact, append(ranked, others...), results > viewer.MostResults); !b.Viewer.IsEmpty() {
		b.add(page.Heading("Viewer"), page.Viewer{Data: b.Viewer.Data})
	}
}

// scenesOf yields the cases of each item under each condition. Those of a step that a condition does not
// affect come after the others, in every scene that they do not contradict.
func scenesOf(rows frame.Rows, conditions []string) iter.Seq[frame.Rows] {
	fits := func(general, particular frame.Rows) bool {
		return general[0] != particular[0] && !slices.ContainsFunc(conditions, func(column string) bool {
			value := general[0].Get(column)
			return !value.Missing() && value.Text != particular[0].Get(column).Text
		})
	}
	return func(yield func(frame.Rows) bool) {
		for _, item := range rows.Split(frame.Items...) {
			groups := item.Split(conditions...)
			partial := slices.DeleteFunc(slices.Clone(groups), func(group frame.Rows) bool {
				return !slices.ContainsFunc(conditions, func(column string) bool { return group[0].Get(column).Missing() })
			})
			for _, group := range groups {
				isPartial := slices.ContainsFunc(partial, func(other frame.Rows) bool { return other[0] == group[0] })
				if isPartial && slices.ContainsFunc(groups, func(other frame.Rows) bool { return fits(group, other) }) {
					continue
				}
				scene := group
				for _, general := range partial {
					if fits(general, group) {
						scene = append(slices.Clip(scene), general...)
					}
				}
				if !yield(scene) {
					return
				}
			}
		}
	}
}

// references are the truth of some cases, and the item that they start from if that is another.
func (b *builder) references(cases frame.Rows) (results []viewer.Result) {
	truth := b.LinkedItem(referenceOf(cases).Against)
	for _, item := range slices.Compact([]*store.Item{truth, cases[0].Source}) {
		if item != nil && item.Path != "" && viewer.Shows(item.Signature().Arrays[0]) {
			role := map[bool]string{false: "input", true: "truth"}[item == truth]
			results = append(results, viewer.Result{
				Label: role, Name: fileName(role + " " + itemLabel(item)), IsFeatured: true,
				Output: store.Output{Layout: item.Layout, Meaning: item.Meaning, Path: item.Path},
			})
		}
	}
	return results
}

// viewed has the first seed of each setting of a step. Featured are the ranked or best setting and,
// if the step stands alone, a few others.
func (b *builder) viewed(step frame.Rows, own []string, places map[*frame.Row]int, isAlone bool) (results []viewer.Result) {
	var rows frame.Rows
	for _, setting := range step.Split(own...) {
		rows = append(rows, setting[max(0, slices.IndexFunc(setting, func(r *frame.Row) bool { return places[r] > 0 }))])
	}
	best := slices.IndexFunc(rows, func(r *frame.Row) bool { return places[r] > 0 })
	if best < 0 {
		best = b.bestOf(rows)
	}
	spread := render.Spread(len(rows), 4)
	for i, row := range rows {
		slot, label := slotOf(row, ""), row.Label(own...)
		if metric, scored := b.leadingMetric(row); scored {
			label += " (" + score(row, metric) + ")"
		}
		results = append(results, viewer.Result{
			Label: label, Name: fileName(b.arrayLabel(row, slot.Name)), Output: row.Outputs[slot.Name],
			IsFeatured: i == best || isAlone && slices.Contains(spread, i), Place: places[row],
		})
	}
	return results
}
