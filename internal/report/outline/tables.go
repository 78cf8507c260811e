package outline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/page"
	"github.com/clexp/clexp/internal/store"
)

// CasesTable is results.csv: a row for each case on each device.
func CasesTable(f *frame.Frame) page.Table {
	columns := slices.Concat(frame.Identities, f.Labels, f.Settings)
	columns = slices.DeleteFunc(columns, func(column string) bool {
		step, isVariant := strings.CutSuffix(column, ".variant")
		return isVariant && len(f.Rows.Having(column).Filter(func(r *frame.Row) bool { return r.Step != step })) == 0
	})
	for _, measure := range f.Measures() {
		columns = append(columns, measure.Name)
	}
	own, headers := []string{"id", "status", "reason", "path", "sha256"}, slices.Clone(columns)
	for i, column := range columns {
		if slices.Contains(own, column) && slices.Contains(f.Labels, column) {
			headers[i] = "item." + column
		}
	}
	table := page.Table{Columns: named(slices.Concat(own[:1], headers, own[1:])...)}
	hasRanges := slices.ContainsFunc(f.Rows, func(r *frame.Row) bool { return r.DataRange != 0 })
	if hasRanges {
		table.Columns = append(table.Columns, page.Column{Name: "data_range"})
	}
	for _, row := range f.Rows {
		cells := append(make([]page.Cell, 0, len(table.Columns)), page.Cell{Text: row.ID})
		for _, column := range columns {
			cell := row.Get(column).Cell()
			if column == "seed" {
				cell.Numbers = nil // a float64 cannot hold every seed
			}
			cells = append(cells, cell)
		}
		var first store.Output
		if arrays := row.Signature().Arrays; len(arrays) > 0 {
			first = row.Outputs[arrays[0].Name]
		}
		cells = append(cells, texts(string(row.Status), row.Reason, first.Path, first.SHA256)...)
		if row.DataRange != 0 {
			cells = append(cells, frame.ValueOf(float64(row.DataRange)).Cell())
		} else if hasRanges {
			cells = append(cells, page.Cell{})
		}
		table.Rows = append(table.Rows, cells)
	}
	addIfAny := func(name string, cellOf func(*frame.Row) page.Cell, needed bool) {
		if needed {
			cells := make([]page.Cell, len(f.Rows))
			for i, row := range f.Rows {
				cells[i] = cellOf(row)
			}
			table.AddColumn(page.Column{Name: name}, cells)
		}
	}
	addIfAny("stale", func(r *frame.Row) page.Cell { return page.Cell{Text: r.Stale} }, slices.ContainsFunc(f.Rows, isStale))
	addIfAny("non_finite", func(r *frame.Row) page.Cell { return frame.ValueOf(r.NonFinite()).Cell() }, slices.ContainsFunc(f.Rows, hasNonFinite))
	addIfAny("build", func(r *frame.Row) page.Cell { return page.Cell{Text: r.Build} }, f.Rows.Builds() > 1)
	return table
}

func isStale(r *frame.Row) bool      { return r.Stale != "" }
func hasNonFinite(r *frame.Row) bool { return r.NonFinite() > 0 }

func named(names ...string) []page.Column {
	columns := make([]page.Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

func texts(texts ...string) []page.Cell {
	cells := make([]page.Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

// The times and rates of a brief table, and those that a full one adds.
var (
	briefTimes = []page.Column{
		{Name: "kernel_ms", Title: "kernel ms"}, {Name: "throughput", Title: "GB/s"},
		{Name: "copy_share", Title: "of copy"}, {Name: "speedup", Title: "speed-up"},
	}
	otherTimes = []page.Column{
		{Name: "build_ms", Title: "build ms"}, {Name: "upload_ms", Title: "upload ms"},
		{Name: "download_ms", Title: "download ms"}, {Name: "wall_ms", Title: "wall ms"},
	}
)

// stepTable has a row for each setting of a step's finished cases, with seeds pooled, up to a limit.
func stepTable(f *frame.Frame, rows frame.Rows, times []page.Column, limit int) page.Table {
	axes := f.Axes(rows)
	shown := append(frame.Without(withZipped(f, rows, axes), "variant"), "variant")
	table := page.Table{Caption: describeStep(f, rows, axes), Columns: named(shown...), Keys: len(shown)}
	for _, measure := range f.Measures() {
		if !measure.Timed && len(rows.Numbers(measure.Name)) > 0 {
			table.Columns = append(table.Columns, page.Column{Name: measure.Name, Title: measure.Label()})
		}
	}
	for _, column := range times {
		if len(rows.Numbers(column.Name)) > 0 && (column.Name != "speedup" || slices.Contains(axes, "variant")) {
			table.Columns = append(table.Columns, column)
		}
	}
	// Variants of one setting stand together.
	groups := slices.Concat(rows.Split(frame.Without(axes, "variant")...)...).Split(axes...)
	groups = groups[:min(limit, len(groups))]
	table.Rows = make([][]page.Cell, len(groups))
	for i, group := range groups {
		table.Rows[i] = make([]page.Cell, len(table.Columns))
		for j, column := range shown {
			table.Rows[i][j] = group[0].Get(column).Cell()
		}
	}
	parallel.Blocks(len(table.Columns)-len(shown), 1, func(j, _ int) {
		measure, _ := f.Measure(table.Columns[len(shown)+j].Name)
		estimates := make([]frame.Summary, len(groups))
		for i, group := range groups {
			estimates[i] = group.Summarize(measure.Name)
		}
		for i, cell := range frame.Cells(measure, estimates) {
			table.Rows[i][len(shown)+j] = cell
		}
	})
	if rows.Note() != "" {
		table.Columns = slices.Insert(table.Columns, len(shown), page.Column{Name: "note"})
		for i, group := range groups {
			table.Rows[i] = slices.Insert(table.Rows[i], len(shown), page.Cell{Text: group.Note()})
		}
	}
	// A group is the rows under one condition, which differ only in the step's own settings.
	conditions := slices.DeleteFunc(slices.Clone(axes), rows.Owns)
	if len(conditions) == 0 && len(axes) > 1 && slices.Contains(axes, "variant") {
		conditions = frame.Without(axes, "variant")
	}
	for i := 1; i < len(groups); i++ {
		if groups[i][0].KeyOf(conditions...) != groups[i-1][0].KeyOf(conditions...) {
			table.Groups = append(table.Groups, i)
		}
	}
	return table
}

// markBest makes bold the best score in each group of a step's table, and the shortest time if variants compete.
func markBest(f *frame.Frame, table *page.Table, hasVariants bool) (isMarked bool) {
	edges := slices.Concat([]int{0}, table.Groups, []int{len(table.Rows)})
	for j := table.Keys; j < len(table.Columns); j++ {
		measure, _ := f.Measure(table.Columns[j].Name)
		if measure.Better == 0 || measure.Timed && (measure.Name != "kernel_ms" || !hasVariants) {
			continue
		}
		for g := range len(edges) - 1 {
			rows := slices.DeleteFunc(slices.Clone(table.Rows[edges[g]:edges[g+1]]), func(row []page.Cell) bool { return row[j].Numbers == nil })
			if !slices.ContainsFunc(rows, func(row []page.Cell) bool { return row[j].Text != rows[0][j].Text }) {
				continue
			}
			best := rows[0][j]
			for _, row := range rows {
				if measure.Beats(row[j].Numbers[0], best.Numbers[0]) {
					best = row[j]
				}
			}
			for _, row := range rows {
				row[j].Best, isMarked = row[j].Text == best.Text, true
			}
		}
	}
	return isMarked
}

// forPaper copies a step's full table, narrow enough for a page.
func forPaper(table page.Table) page.Table {
	if width := slices.Index(table.Columns, otherTimes[0]); width >= 0 {
		table.Columns = table.Columns[:width]
	}
	table.Rows = slices.Clone(table.Rows)
	for i, row := range table.Rows {
		table.Rows[i] = slices.Clone(row[:len(table.Columns)])
	}
	table.Caption += "."
	return table
}

// withZipped adds the numeric columns that move together with the axes, as zipped sweeps do,
// and puts all in the spec's order.
func withZipped(f *frame.Frame, rows frame.Rows, axes []string) []string {
	var shown []string
	for _, column := range slices.Concat([]string{"dataset", "item", "device"}, f.Settings) {
		repeats := func(other string) bool {
			return !slices.ContainsFunc(rows, func(r *frame.Row) bool { return r.Get(column).Number != r.Get(other).Number })
		}
		if slices.Contains(axes, column) || rows.Varies(column) && rows.Numeric(column) && !slices.ContainsFunc(shown, repeats) {
			shown = append(shown, column)
		}
	}
	return shown
}

// describeStep says what all rows of a step's table share.
func describeStep(f *frame.Frame, rows frame.Rows, axes []string) string {
	first := rows[0]
	text := first.Step + ": " + first.Algorithm
	if first.Dataset != "" && !slices.Contains(axes, "dataset") {
		text += " of " + first.Dataset
	}
	if !slices.Contains(axes, "device") {
		text += " on " + first.Device
	}
	if seeds := len(rows.Having("seed").Split("seed")); seeds > 1 {
		text += fmt.Sprintf(", %d seeds", seeds)
	}
	if dataRange := rows.DataRange(f.Measures()...); dataRange != "" {
		text += ", " + dataRange
	}
	if builds := rows.Builds(); builds > 1 {
		text += fmt.Sprintf(", timed by %d builds of exp", builds)
	} else if all := f.Rows.Builds(); builds == 1 && all > 1 {
		text += fmt.Sprintf(", timed by one of %d builds of exp", all)
	}
	return text
}

const leastPerStep = 6

// BriefTimings has the main times and the metrics of each step, in about rowsInAll rows. It also
// gives the number of rows left out of each table.
func BriefTimings(f *frame.Frame, rowsInAll int) (tables []page.Table, omitted []int) {
	steps := reported(f).Split("step")
	var lengths []int
	for _, rows := range steps {
		lengths = append(lengths, len(rows.Split(f.Axes(rows)...)))
	}
	limit := rowsInAll
	for ; limit > leastPerStep; limit-- {
		total := 0
		for _, length := range lengths {
			total += min(length, limit)
		}
		if total <= rowsInAll {
			break
		}
	}
	for i, rows := range steps {
		table, all := stepTable(f, rows, briefTimes, limit), lengths[i]
		if len(table.Columns) == table.Keys { // with no time or metric, the rows would only repeat the spec
			table, all = page.Table{Caption: table.Caption + ", " + count(len(rows), "case")}, 0
		}
		tables, omitted = append(tables, table), append(omitted, all-len(table.Rows))
	}
	return tables, omitted
}

// reported gives the finished rows of all steps but the helpers.
func reported(f *frame.Frame) frame.Rows {
	return f.Finished().Filter(func(r *frame.Row) bool { return !r.Declared().Unreported })
}

// CasesFile has the CasesTable.
const CasesFile = "results.csv"

// TimingsFile has the steps' full tables.
const TimingsFile = "timings.md"

// tablesKey explains the columns of the steps' tables.
func tablesKey(f *frame.Frame) string {
	if f.Spec.Timing.IsOff() {
		return "Metrics are means over seeds, each with its 95% interval."
	}
	return "Kernel times are medians and metrics are means over seeds, each with its 95% interval. " +
		"GB/s counts the least traffic that the algorithm needs, and \"of copy\" is its share of the device's measured copy rate. " +
		"The speed-up is over the step's first variant."
}
