package outline

import (
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/render"
)

// Outputs above smallBytes are shown only if there is no smaller one.
const smallBytes = 16 << 20

func isSaved(row *frame.Row) bool { return savedBytes(row) >= 0 }

// savedBytes is the size of a case's outputs, or -1 unless all are saved.
func savedBytes(row *frame.Row) int {
	total := 0
	for _, output := range row.Outputs {
		if output.Path == "" {
			return -1
		}
		total += output.Bytes()
	}
	if len(row.Outputs) == 0 {
		return -1
	}
	return total
}

// casesToShow picks a few cases of a step for each figure: one figure, or two if the spec has few steps.
// The cases of a figure share an input. Seeds, devices and variants would look alike, so only the first is shown.
func (b *builder) casesToShow(rows frame.Rows) []frame.Rows {
	const perFigure = 3
	rows = rows.Filter(isSaved)
	if small := rows.Filter(func(r *frame.Row) bool { return savedBytes(r) <= smallBytes }); len(small) > 0 {
		rows = small
	} else if len(rows) > 0 {
		rows = frame.Rows{slices.MinFunc(rows, func(a, b *frame.Row) int { return savedBytes(a) - savedBytes(b) })}
	}
	var distinct frame.Rows
	for _, same := range rows.Split(b.visibleColumns(rows)...) {
		if last := len(distinct) - 1; last < 0 || !sameBytes(distinct[last], same[0]) {
			distinct = append(distinct, same[0])
		}
	}
	var groups []frame.Rows
	for _, dataset := range distinct.Split(frame.Items...) {
		inputs := dataset.SplitFunc(func(r *frame.Row) string {
			if r.Input == nil {
				return ""
			}
			return r.Input.ID
		})
		group, limit := inputs[len(inputs)/2], perFigure
		if kind := group[0].Signature().Arrays[0].Kind; len(group) == 1 && (kind == algorithms.Labels || kind == algorithms.Keypoints) {
			group = dataset // these need no input beside them, so several inputs can share a row
		} else if kind == algorithms.Draws {
			limit = 6
		}
		if groups = append(groups, b.pick(b.oneSweep(group, limit), limit)); len(groups) == 2 || len(b.Spec.Steps) > 3 {
			break
		}
	}
	return groups
}

// visibleColumns are the columns that change what the outputs look like.
func (b *builder) visibleColumns(rows frame.Rows) []string {
	return slices.DeleteFunc(b.Axes(rows), func(column string) bool { return column == "device" || frame.IsVariant(column) })
}

// oneSweep keeps cases that differ in one respect, if there are more than a figure holds. It follows the
// column with the most values, and holds the others where the score is best.
func (b *builder) oneSweep(rows frame.Rows, limit int) frame.Rows {
	columns := b.visibleColumns(rows)
	if len(columns) < 2 || len(rows) <= limit {
		return rows
	}
	model := rows[b.bestOf(rows)]
	var longest frame.Rows
	for _, column := range columns {
		if sweep := rows.Like(model, frame.Without(columns, column)...); len(sweep) > len(longest) {
			longest = sweep
		}
	}
	if len(longest) < 2 {
		return rows
	}
	return longest
}

// titleColumns are all the settings in which the rows differ, but for one that repeats the values of another.
func (b *builder) titleColumns(rows frame.Rows) (columns []string) {
	for _, column := range slices.Concat(frame.Items, b.Settings, []string{"seed"}) {
		repeats := func(other string) bool {
			return !slices.ContainsFunc(rows, func(r *frame.Row) bool { return r.Get(column).Text != r.Get(other).Text })
		}
		// A list or a table that is built from a [sweep] variable would only repeat it at length.
		isBuilt := strings.ContainsAny(rows[0].Get(column).Text, "[{") && len(rows.Distinguishing(columns, []string{column})) == 0 &&
			slices.ContainsFunc(columns, func(other string) bool { return slices.Contains(b.Settings, other) && !strings.Contains(other, ".") })
		if rows.Varies(column) && !isBuilt && !slices.ContainsFunc(columns, repeats) {
			columns = append(columns, column)
		}
	}
	return columns
}

// bestOf gives the index of the row with the best score, or 0 if no score is better than another.
func (b *builder) bestOf(rows frame.Rows) (best int) {
	for _, metric := range b.Measures() {
		if _, scored := rows[0].Metrics[metric.Name]; !scored || metric.Better == 0 {
			continue
		}
		for i, row := range rows {
			if metric.Beats(row.Get(metric.Name).Number, rows[best].Get(metric.Name).Number) {
				best = i
			}
		}
		break
	}
	return best
}

// pick spreads its choice over a sweep, and includes the case with the best score.
func (b *builder) pick(rows frame.Rows, limit int) frame.Rows {
	indices := render.Spread(len(rows), limit)
	if best := b.bestOf(rows); !slices.Contains(indices, best) {
		indices[1] = best
		slices.Sort(indices)
	}
	var picked frame.Rows
	for _, i := range indices {
		picked = append(picked, rows[i])
	}
	return picked
}

func (b *builder) leadingMetric(row *frame.Row) (frame.Measure, bool) {
	for _, measure := range b.Measures() {
		if _, scored := row.Metrics[measure.Name]; scored {
			return measure, true
		}
	}
	return frame.Measure{}, false
}
