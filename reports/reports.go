// Package reports turns a results folder into tables, figures, a web page and a notebook. It needs
// no device, and the same results give the same bytes.
package reports

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/reports/internal/frame"
	"github.com/clexp/clexp/reports/page"
)

const timingsFile = "timings.md"

// Write writes the report into the results' folder.
func Write(results *store.Results) error {
	f := frame.New(results)
	report := page.Page{Title: title(f), Blocks: []page.Block{page.Markdown(f.Spec.Notes)}}
	var tables []page.Table
	for _, rows := range finished(f).Split("step") {
		table, _ := stepTable(f, rows, slices.Concat(briefTimes, otherTimes), math.MaxInt)
		tables = append(tables, table)
		report.Add(page.Heading(rows[0].Step), table)
	}
	return cmp.Or(
		store.WriteFile(f.Folder.Path("results.csv"), casesTable(f).WriteCSV),
		store.WriteFile(f.Folder.Path(timingsFile), func(w io.Writer) error { return writeTimingsMarkdown(w, f, tables) }),
		store.WriteFile(f.Folder.Path("report.html"), report.WriteHTML),
	)
}
