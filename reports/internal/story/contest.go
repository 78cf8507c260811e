package story

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/reports/internal/chart"
	"github.com/clexp/clexp/reports/internal/frame"
	"github.com/clexp/clexp/reports/page"
)

// contest compares the methods that one metric scores against the same thing.
type contest struct {
	metric frame.Measure
	rows   frame.Rows
	// conditions are the columns that all methods share, methods those that tell them apart, and
	// tuned those of which each method gets its best value.
	conditions, methods, tuned []string
	// rounds has the ranking under each condition, best first.
	rounds [][]entrant
}

// entrant is a method at its best setting, with a row for each seed.
type entrant struct {
	rows  frame.Rows
	score frame.Summary
}

func contestsOf(f *frame.Frame) []contest {
	against := map[string]string{}
	for _, step := range f.Spec.Steps {
		against[step.Name] = step.Against
	}
	var contests []contest
	for _, metric := range f.Measures() {
		if metric.Timed || metric.Better == 0 {
			continue
		}
		for _, rows := range finished(f).Having(metric.Name).SplitFunc(func(r *frame.Row) string { return against[r.Step] }) {
			if against[rows[0].Step] != algorithms.ReferenceVariant {
				contests = append(contests, newContest(f, metric, rows))
			}
		}
	}
	return contests
}

func newContest(f *frame.Frame, metric frame.Measure, rows frame.Rows) contest {
	c := contest{metric: metric, rows: rows}
	severalSteps := rows.Varies("step")
	var own, shared []string
	for _, column := range slices.Concat([]string{"dataset", "device"}, f.Settings) {
		isOwn := !severalSteps && strings.HasPrefix(column, rows[0].Step+".")
		if isVariant(column) || isOwn || !sharedByAll(rows, column) {
			own = append(own, column)
		} else {
			shared = append(shared, column)
		}
	}
	c.conditions = rows.Telling([]string{"step"}, shared)
	if slices.Contains(c.conditions, "device") && devicesAlike(rows, metric.Name) {
		c.rows, c.conditions = rows.Like(rows[0], "device"), frame.Without(c.conditions, "device")
	}
	c.methods = []string{"step"}
	for _, column := range c.rows.Telling(append([]string{"step"}, c.conditions...), own) {
		if isVariant(column) || c.rows.Having(column).Numeric(column) {
			c.tuned = append(c.tuned, column)
		} else {
			c.methods = append(c.methods, column)
		}
	}
	for _, rows := range c.rows.Split(c.conditions...) {
		c.rounds = append(c.rounds, c.rank(rows))
	}
	return c
}

// sharedByAll reports whether some rows of every step have the column.
func sharedByAll(rows frame.Rows, column string) bool {
	return len(rows.Having(column).Split("step")) == len(rows.Split("step"))
}

func devicesAlike(rows frame.Rows, metric string) bool {
	devices := len(rows.Split("device"))
	return !slices.ContainsFunc(byID(rows), func(same frame.Rows) bool { return len(same) < devices || !chart.Alike(same.Numbers(metric)) })
}

func byID(rows frame.Rows) []frame.Rows {
	return rows.SplitFunc(func(r *frame.Row) string { return r.ID })
}

func (c contest) rank(rows frame.Rows) []entrant {
	var ranking []entrant
	for _, method := range rows.Split(c.methods...) {
		var best entrant
		for _, setting := range method.Split(c.tuned...) {
			score := setting.Summarize(c.metric.Name)
			if best.rows == nil || c.metric.Beats(score.Center, best.score.Center) && !chart.Alike([]float64{score.Center, best.score.Center}) {
				best = entrant{setting, score}
			}
		}
		ranking = append(ranking, best)
	}
	slices.SortStableFunc(ranking, func(a, b entrant) int {
		better := float64(c.metric.Better)
		return cmp.Compare(better*b.score.Center, better*a.score.Center)
	})
	return ranking
}

// pairedDifference is a's score less b's, seed by seed. Its N is 0 unless they saw the same noise.
func pairedDifference(a, b entrant, metric string) frame.Summary {
	scores := map[string]float64{}
	for _, row := range b.rows {
		scores[row.Chance()] = row.Get(metric).Number
	}
	var differences []float64
	for _, row := range a.rows {
		if score, paired := scores[row.Chance()]; paired {
			differences = append(differences, row.Get(metric).Number-score)
		}
	}
	return frame.Mean(differences)
}

// setting names an entrant's best values.
func (c contest) setting(e entrant) string {
	return strings.ReplaceAll(e.rows[0].Label(slices.DeleteFunc(slices.Clone(c.tuned), isVariant)...), e.rows[0].Step+".", "")
}

func (c contest) hasRivals() bool { return len(c.rows.Split(c.methods...)) > 1 }

func (c contest) table() page.Table {
	hasSettings := slices.ContainsFunc(c.tuned, func(column string) bool { return !isVariant(column) })
	table := page.Table{
		Caption: fmt.Sprintf("Methods ranked by %s. Differences from the best are paired over cases that saw the same noise; intervals are 95%%.", c.metric.Title),
		Columns: named(append(slices.Clone(c.conditions), "method")...),
	}
	if hasSettings {
		table.Columns = append(table.Columns, page.Column{Name: "best_setting", Title: "best setting"})
	}
	table.Columns = append(table.Columns,
		page.Column{Name: c.metric.Name, Title: c.metric.Label()}, page.Column{Name: "difference", Title: "paired difference"},
		page.Column{Name: "kernel_ms", Title: "kernel ms"})
	for _, ranking := range c.rounds {
		for place, e := range ranking {
			var cells []page.Cell
			for _, column := range c.conditions {
				cells = append(cells, e.rows[0].Get(column).Cell())
			}
			if cells = append(cells, page.Cell{Text: e.rows[0].Label(c.methods...)}); hasSettings {
				cells = append(cells, page.Cell{Text: c.setting(e)})
			}
			var difference frame.Summary
			if place > 0 {
				difference = pairedDifference(e, ranking[0], c.metric.Name)
			}
			table.Rows = append(table.Rows, append(cells,
				e.score.Cell(e.score.String()), difference.Cell(difference.String()), measureCell("kernel_ms", e.rows.Summarize("kernel_ms"))))
		}
	}
	return table
}

// contest adds a contest's plot and table and, for the first, quality against time.
func (t *teller) contest(c contest, isFirst bool) {
	plot := store.Plot{X: widestSweep(c.rows, c.conditions), Y: c.metric.Name, By: c.methods, Best: slices.DeleteFunc(slices.Clone(c.tuned), isVariant)}
	if plot.X == "" {
		plot.X, plot.By = "step", c.methods[1:]
	}
	if c.rows.Varies("step") && !t.asked(plot) {
		t.suggest(c.rows, plot, c.metric.Name)
	}
	if c.hasRivals() {
		t.table(c.table(), c.metric.Name, "ranking")
	}
	tradeOff := store.Plot{Title: "Quality against time", X: "kernel_ms", Y: c.metric.Name, By: c.methods, Facet: c.conditions}
	if isFirst && (c.hasRivals() || len(c.tuned) > 0) && !t.asked(tradeOff) {
		t.suggest(c.rows, tradeOff, c.metric.Name, "against-time")
	}
}

// finding says which method wins most often.
func (c contest) finding() page.Finding {
	wins := map[string]int{}
	top := c.rounds[0]
	for _, ranking := range c.rounds {
		winner := ranking[0].rows[0].KeyOf(c.methods...)
		if wins[winner]++; wins[winner] > wins[top[0].rows[0].KeyOf(c.methods...)] {
			top = ranking
		}
	}
	winner, unit := top[0], strings.TrimRight(" "+c.metric.Unit, " ")
	text := winner.rows[0].Label(c.methods...)
	if len(c.rounds) > 1 && c.hasRivals() {
		text += fmt.Sprintf(" leads under %d of %d conditions. For %s it", wins[winner.rows[0].KeyOf(c.methods...)], len(c.rounds), winner.rows[0].Label(c.conditions...))
	} else if len(c.rounds) > 1 {
		text = "For " + winner.rows[0].Label(c.conditions...) + ", " + text
	}
	text += " scores " + winner.score.String() + unit
	if setting := c.setting(winner); setting != "" {
		text += " at " + setting
	}
	if len(top) > 1 {
		if lead := pairedDifference(winner, top[1], c.metric.Name); lead.N > 0 {
			lead.Center, lead.Low, lead.High = math.Abs(lead.Center), math.Abs(lead.Center)-lead.Spread(), math.Abs(lead.Center)+lead.Spread()
			text += fmt.Sprintf(", %s%s ahead of %s", lead, unit, top[1].rows[0].Label(c.methods...))
		}
	}
	return page.Finding{Topic: "Best " + c.metric.Title, Text: text + "."}
}
