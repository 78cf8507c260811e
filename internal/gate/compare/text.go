package compare

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/clexp/clexp/internal/report/page"
)

// What a terminal or a pull request is shown; the page and JSON have everything.
const (
	shownFailures = 20
	shownRows     = 60
)

// text gathers lines, so that there is one write to fail.
type text struct{ strings.Builder }

func (t *text) line(format string, args ...any) {
	t.WriteString(page.OneLine(fmt.Sprintf(format, args...)) + "\n")
}

func (t *text) table(table page.Table) {
	if len(table.Rows) == 0 {
		return
	}
	omitted := max(0, len(table.Rows)-shownRows)
	table.Rows = table.Rows[:len(table.Rows)-omitted]
	t.line("")
	t.line("%s", table.Caption)
	_ = table.WriteText(t) // a Builder never fails
	if omitted > 0 {
		t.line("  … and %d more", omitted)
	}
}

func (t *text) flush(w io.Writer) error {
	_, err := io.WriteString(w, t.String())
	return err
}

func cells(texts ...string) (row []page.Cell) {
	for _, text := range texts {
		row = append(row, page.Cell{Text: text})
	}
	return row
}

func columns(names ...string) (columns []page.Column) {
	for _, name := range names {
		columns = append(columns, page.Column{Name: name})
	}
	return columns
}

func (c *Case) where() string {
	if c.ExpectedDevice != "" && c.ExpectedDevice != c.Device {
		return c.Device + " against " + c.ExpectedDevice
	}
	return c.Device
}

func (c *Case) title() string {
	return fmt.Sprintf("%s (%s)", c.Label, strings.TrimSuffix(c.ID+", "+c.where(), ", "))
}

func (c *Case) details() (lines []string) {
	for _, finding := range c.Findings {
		lines = append(lines, finding.String())
	}
	return append(lines, c.explanation()...)
}

// casesTable has the worst cases first, and names devices and times only where they tell something.
func (r *Report) casesTable() page.Table {
	cases := slices.Clone(r.Cases)
	slices.SortStableFunc(cases, func(a, b *Case) int { return slices.Index(verdicts, b.Verdict) - slices.Index(verdicts, a.Verdict) })
	timed := slices.ContainsFunc(cases, func(c *Case) bool { return c.TimeRatio > 0 })
	spread := slices.ContainsFunc(cases, func(c *Case) bool { return c.Device != "" && c.Device != r.Cases[0].Device })
	table := page.Table{Caption: fmt.Sprintf("%s against %s", r.Actual, r.Expected), Columns: columns("case", "id", "verdict")}
	if spread {
		table.Columns = append(table.Columns, columns("device")...)
	}
	if timed {
		table.Columns = append(table.Columns, columns("first ms", "second ms", "time ratio")...)
	}
	number := func(format string, x float64) page.Cell {
		if x == 0 {
			return page.Cell{}
		}
		return page.Cell{Text: fmt.Sprintf(format, x), Numbers: []float64{x}}
	}
	for _, c := range cases {
		row := cells(c.Label, c.ID, string(c.Verdict))
		if spread {
			row = append(row, cells(c.where())...)
		}
		if timed {
			row = append(row, number("%.4g", c.ExpectedMS), number("%.4g", c.ActualMS), number("%.2f×", c.TimeRatio))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func (r *Report) changesTable() page.Table {
	table := page.Table{Caption: "What else differs", Columns: columns("what", r.Expected, r.Actual)}
	for _, change := range r.Changes {
		table.Rows = append(table.Rows, cells(change.What, change.Expected, change.Actual))
	}
	return table
}

// WriteText writes each failure and a last line of counts; in full, a table of the cases comes first.
func (r *Report) WriteText(w io.Writer, full bool) error {
	var out text
	if full {
		out.table(r.casesTable())
	}
	failures := r.Failures()
	// Cases that one side lacks all read alike, and would push the others out of sight.
	const shownUnpaired = 4
	seen := map[Verdict]int{}
	shown := slices.DeleteFunc(slices.Clone(failures), func(c *Case) bool {
		seen[c.Verdict]++
		return (c.Verdict == Added || c.Verdict == Removed) && seen[c.Verdict] > shownUnpaired
	})
	shown = shown[:min(len(shown), shownFailures)]
	for _, c := range shown {
		out.line("")
		out.line("%s: %s", c.Verdict, c.title())
		for _, detail := range c.details() {
			out.line("  %s", detail)
		}
		if c.Rerun != "" {
			out.line("  rerun: %s", c.Rerun)
		}
	}
	if len(failures) > len(shown) {
		out.line("… and %d more", len(failures)-len(shown))
	}
	out.table(r.changesTable())
	for _, agreement := range r.Agreement {
		out.table(agreement.table())
	}
	if out.line(""); r.lead() != "" {
		out.line("%s", r.lead())
	}
	out.line("%s: %s", r.Name, countsText(r.Counts))
	if r.Page != "" && (full || !r.Passed()) {
		out.line("Page: %s", r.Page)
	}
	_, err := io.WriteString(w, strings.TrimPrefix(out.String(), "\n"))
	return err
}

// WriteChanges lists what blessing the run changes in the goldens.
func (r *Report) WriteChanges(w io.Writer) error {
	var out text
	changed := slices.DeleteFunc(slices.Clone(r.Cases), func(c *Case) bool { return c.Verdict == Identical })
	for _, c := range changed[:min(len(changed), shownRows)] {
		if out.line("%s: %s (%s)", c.Verdict, c.Label, c.ID); c.Verdict != Added && c.Verdict != Removed {
			for _, detail := range c.details() {
				out.line("  %s", detail)
			}
		}
	}
	if len(changed) > shownRows {
		out.line("… and %d more", len(changed)-shownRows)
	}
	out.line("Blessed %s: %s", r.Expected, countsText(r.Counts))
	return out.flush(w)
}

// WriteMarkdown writes a summary for a pull request.
func WriteMarkdown(w io.Writer, reports []*Report) error {
	var out text
	summary, outcome := page.Table{Columns: columns("spec", "outcome", "cases")}, map[bool]string{true: "passed", false: "failed"}
	var failures []*Case
	var changes []Change
	for _, r := range reports {
		summary.Rows = append(summary.Rows, cells(r.Name, outcome[r.Passed()], countsText(r.Counts)))
		failures, changes = append(failures, r.Failures()...), append(changes, r.Changes...)
	}
	out.line("## exp check %s", outcome[!slices.ContainsFunc(reports, func(r *Report) bool { return !r.Passed() })])
	out.line("")
	_ = summary.WriteMarkdown(&out) // a Builder never fails
	for _, r := range reports {
		if lead := r.lead(); lead != "" {
			out.line("")
			out.line("%s", page.EscapeMarkdown(r.Name+": "+lead))
		}
	}
	for _, change := range changes[:min(len(changes), shownFailures)] {
		out.line("")
		out.line("The %s differs from the one that was blessed.", page.EscapeMarkdown(change.What))
	}
	for _, c := range failures[:min(len(failures), shownFailures)] {
		out.line("")
		out.line("**%s**: %s", c.Verdict, page.EscapeMarkdown(c.title()))
		out.line("")
		for _, detail := range c.details() {
			out.line("    %s", detail)
		}
		if c.Rerun != "" {
			out.line("    rerun: %s", c.Rerun)
		}
	}
	if len(failures) > shownFailures {
		out.line("")
		out.line("… and %d more.", len(failures)-shownFailures)
	}
	return out.flush(w)
}
