package story

import (
	"cmp"
	"fmt"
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
		if isVariant(column) || isOwn || !rows.SharedByAll(column) {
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

// name reads like "denoise (method = soft)".
func (c contest) name(e entrant) string {
	step, settings, _ := strings.Cut(e.rows[0].Label(c.methods...), ", ")
	if settings == "" {
		return step
	}
	return step + " (" + settings + ")"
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
			if cells = append(cells, page.Cell{Text: c.name(e)}); hasSettings {
				cells = append(cells, page.Cell{Text: c.setting(e)})
			}
			var difference frame.Summary
			if place > 0 {
				difference = e.rows.Minus(ranking[0].rows, c.metric.Name)
			}
			table.Rows = append(table.Rows, append(cells,
				e.score.Cell(e.score.String()), difference.Cell(difference.String()), measureCell("kernel_ms", e.rows.Summarize("kernel_ms"))))
		}
	}
	return table
}

// contest adds a contest's plots and table. Paired differences and quality against time are drawn
// only for the first.
func (t *teller) contest(c contest, isFirst bool) {
	plot := store.Plot{X: widestSweep(c.rows, c.conditions), Y: c.metric.Name, By: c.methods, Best: slices.DeleteFunc(slices.Clone(c.tuned), isVariant)}
	if plot.X == "" {
		plot.X, plot.By = "step", c.methods[1:]
	}
	if c.rows.Varies("step") {
		t.suggest(c.rows, plot, c.metric.Name)
	}
	if leader := c.leader()[0]; isFirst && c.hasRivals() && leader.score.N > 1 {
		plot.Baseline = map[string][]any{}
		for _, column := range c.methods {
			if value := leader.rows[0].Get(column); !value.Missing() {
				plot.Baseline[column] = []any{value.Text}
			}
		}
		t.suggest(c.rows, plot, c.metric.Name, "paired")
	}
	if isFirst && (c.hasRivals() || len(c.tuned) > 0) {
		tradeOff := store.Plot{Title: "Quality against time", X: "kernel_ms", Y: c.metric.Name, By: c.methods, Facet: c.conditions}
		t.suggest(c.rows, tradeOff, c.metric.Name, "against-time")
	}
	if c.hasRivals() {
		t.table(c.table(), c.metric.Name, "ranking")
	}
}

// wins counts the conditions under which each method leads.
func (c contest) wins() map[string]int {
	wins := map[string]int{}
	for _, ranking := range c.rounds {
		wins[c.name(ranking[0])]++
	}
	return wins
}

// leader gives the first ranking that is led by the method that wins most often.
func (c contest) leader() []entrant {
	wins := c.wins()
	return slices.MaxFunc(c.rounds, func(a, b []entrant) int { return wins[c.name(a[0])] - wins[c.name(b[0])] })
}

func (c contest) finding() page.Finding {
	ranking, unit := c.leader(), strings.TrimRight(" "+c.metric.Unit, " ")
	winner := ranking[0]
	text, condition := c.name(winner), winner.rows[0].Label(c.conditions...)
	if len(c.rounds) > 1 && c.hasRivals() {
		text += fmt.Sprintf(" leads under %d of %d conditions. For %s it", c.wins()[text], len(c.rounds), condition)
	} else if len(c.rounds) > 1 {
		text = "For " + condition + ", " + text
	}
	text += " scores " + winner.score.String() + unit
	if setting := c.setting(winner); setting != "" {
		text += " at " + setting
	}
	if len(ranking) > 1 {
		ahead, behind := winner.rows, ranking[1].rows
		if c.metric.Better < 0 {
			ahead, behind = behind, ahead
		}
		if lead := ahead.Minus(behind, c.metric.Name); lead.N > 0 && lead.Low > 0 {
			text += fmt.Sprintf(", %s%s ahead of %s", lead, unit, c.name(ranking[1]))
		} else if lead.N > 0 {
			text += ", not clearly ahead of " + c.name(ranking[1])
		}
	}
	return page.Finding{Topic: "Best " + c.metric.Title, Text: text + "."}
}
