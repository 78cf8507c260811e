package catalog

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
)

// WriteText lists every name with a line of help.
func (c Catalog) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Algorithms")
	for _, entry := range c.Algorithms {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", entry.Name, strings.Join(namesOf(entry.Variants), ", "), entry.Help)
	}
	writeEntries(table, "Metrics", c.Metrics)
	writeEntries(table, "Generators", c.Generators)
	writeEntries(table, "Samples", c.Samples)
	fmt.Fprintln(table, "\n`exp list NAME` shows parameters and outputs.")
	return table.Flush()
}

// WriteText describes one entry in full.
func (e Entry) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s: %s\n", e.Name, e.Help)
	if e.Input != "" {
		fmt.Fprintf(table, "\nInput: %s\n", e.Input)
	}
	if len(e.Params) > 0 {
		fmt.Fprintln(table, "\nParameters")
	}
	for _, param := range e.Params {
		cells := param.cells()
		fmt.Fprintf(table, "  %s\t%s\t%s [%s]\n", cells[0], cells[2], cells[3], cells[1])
	}
	writeEntries(table, "Variants", e.Variants)
	writeEntries(table, "Outputs", e.Outputs)
	return table.Flush()
}

func writeEntries(w io.Writer, heading string, entries []Entry) {
	if len(entries) > 0 {
		fmt.Fprintf(w, "\n%s\n", heading)
	}
	for _, entry := range entries {
		fmt.Fprintf(w, "  %s\t%s\n", entry.Name, entry.Help)
	}
}
