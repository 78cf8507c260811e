package catalog

import (
	"fmt"
	"strings"
)

// Markdown is the manual's page on the algorithms' parameters, variants and outputs.
func (c Catalog) Markdown() string {
	var page strings.Builder
	page.WriteString("# Algorithm reference\n\n`make docs` writes this page from the declarations, and `exp list NAME` prints the same.\n" +
		"The first variant is the default.\n")
	row := func(cells ...string) {
		cells[0] = "`" + cells[0] + "`"
		for _, cell := range cells {
			page.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		page.WriteString("|\n")
	}
	entries := func(heading string, list []Entry) {
		fmt.Fprintf(&page, "\n| %s | what it is |\n|---|---|\n", heading)
		for _, entry := range list {
			row(entry.Name, entry.Help)
		}
	}
	for _, algorithm := range c.Algorithms {
		fmt.Fprintf(&page, "\n## %s\n\n%s. Input: %s.\n", algorithm.Name, algorithm.Help, algorithm.Input)
		page.WriteString("\n| parameter | values | default | meaning |\n|---|---|---|---|\n")
		for _, param := range algorithm.Params {
			row(param.cells()...)
		}
		entries("variant", algorithm.Variants)
		entries("output", algorithm.Outputs)
	}
	return page.String()
}

func capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }
