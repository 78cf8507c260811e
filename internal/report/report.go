// Package report turns a results folder into tables, figures, a web page and a notebook. It needs
// no device, and the same results give the same bytes.
package report

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/report/figure"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/notebook"
	"github.com/clexp/clexp/internal/report/outline"
	"github.com/clexp/clexp/internal/report/page"
	"github.com/clexp/clexp/internal/report/render"
	"github.com/clexp/clexp/internal/report/viewer"
	"github.com/clexp/clexp/internal/store"
)

// Write writes results.csv, timings.md, plots/, tables/, report.html and report.ipynb into the results'
// folder, unless they are there already, whole and from the same results. Each warning names a file
// that was kept because a user had changed it. It follows a run, and trusts the arrays that the run has just written.
func Write(results *store.Results) (warnings []string, err error) {
	out := newOutput(results)
	if out.isCurrent() {
		return out.before.warnings(results.Folder), nil
	}
	return write(out, results, outline.CheckReused)
}

// Rewrite is Write at any later time, and even if the report is up to date.
func Rewrite(results *store.Results) (warnings []string, err error) {
	return write(newOutput(results), results, outline.CheckAll)
}

func write(out *output, results *store.Results, check outline.Check) (warnings []string, err error) {
	defer out.digest() // nothing may read the results after the caller has them back
	f := frame.New(results)
	content, err := outline.Build(f, check)
	if err != nil {
		return nil, err
	}
	parts := slices.Concat(content.Opening, content.Parts)
	// The page comes first because it takes longest. Large files follow, so that the disk writes them while the others are made.
	out.add("report.html", func(w io.Writer) error { return writePage(w, content, out) })
	for name, write := range content.Viewer.Scripts() {
		out.addLarge(name, write)
	}
	for _, file := range content.Files {
		out.addLarge(file.Path, file.Write)
	}
	for _, part := range parts {
		addPart(out, part)
	}
	out.add(outline.CasesFile, func(w io.Writer) error { return outline.CasesTable(f).WriteCSV(w) })
	out.add(outline.TimingsFile, func(w io.Writer) error { return writeTimingsMarkdown(w, content) })
	out.add(markerFile(out), func(w io.Writer) error { _, err := io.WriteString(w, page.MarkerScript); return err })
	out.add("report.ipynb", func(w io.Writer) error { return writeNotebook(w, content, out) })
	l, err := out.commit()
	return l.warnings(results.Folder), err
}

// addPart adds a table or a figure in each format.
func addPart(out *output, part outline.Part) {
	switch block := part.Block.(type) {
	case page.Table:
		out.add(part.Name+".csv", block.WriteCSV)
		out.add(part.Name+".md", func(w io.Writer) error {
			err := block.WriteMarkdown(w)
			_, captionErr := fmt.Fprintf(w, "\n%s\n", page.EscapeMarkdown(block.Caption))
			return cmp.Or(err, captionErr)
		})
		out.add(part.Name+".tex", block.WriteLaTeX)
	case page.Figure:
		out.add(part.Name+".png", func(w io.Writer) error { return figure.WritePNG(w, part.Drawing) })
		out.add(part.Name+".pdf", func(w io.Writer) error { return figure.WritePDF(w, part.Drawing) })
		out.add(part.Name+".svg", func(w io.Writer) error { return figure.WriteSVG(w, part.Drawing) })
		if part.Data != nil {
			out.add(part.Name+".csv", part.Data.WriteCSV)
		}
	}
}

// markerFile tells a page that it is in its own folder, and not in that of other results.
func markerFile(out *output) string { return viewer.Dir + "/report-" + out.digest() + ".js" }

func writePage(w io.Writer, content *outline.Outline, out *output) error {
	parts := slices.Concat(content.Opening, content.Parts)
	// Text files go into the page. An SVG is there already, and the other formats are large.
	embedded := func(links []page.Link) []page.Link {
		links = slices.Clone(links)
		for i, link := range links {
			if out.files[link.Path] != nil && out.large[link.Path] == nil && slices.Contains([]string{".csv", ".md", ".tex"}, path.Ext(link.Path)) {
				links[i].Content = func() []byte { return out.content(link.Path) }
			}
		}
		return links
	}
	blocks := parallel.Map(len(parts), 1, func(i, _ int) page.Block {
		switch block := parts[i].Block.(type) {
		case page.Figure:
			var narrow bytes.Buffer
			if drawing := figure.ForPhone(parts[i].Drawing); drawing != nil {
				_ = figure.WriteSVG(&narrow, drawing) // a Buffer never fails
			}
			block.SVG, block.PhoneSVG, block.Links = out.content(parts[i].Name+".svg"), narrow.Bytes(), embedded(block.Links)
			return block
		case page.Table:
			block.Links = embedded(block.Links)
			return block
		case page.Files:
			block.Links = embedded(block.Links)
			return block
		}
		return parts[i].Block
	})
	blocks = slices.DeleteFunc(blocks, func(block page.Block) bool { return block == nil })
	html := page.Page{Title: content.Title, Subtitle: content.Subtitle, Blocks: blocks, Marker: markerFile(out)}
	return html.WriteHTML(w)
}

func writeNotebook(w io.Writer, content *outline.Outline, out *output) error {
	var n notebook.Notebook
	n.Title(content.Title, content.Subtitle)
	for i, part := range slices.Concat(content.Opening, content.Parts) {
		if i == len(content.Opening) {
			n.Setup()
		}
		if part.Example != nil {
			n.Load(part.Example, part.Index)
			continue
		}
		if part.Drawing != nil {
			n.Figure(part.Name+".png", out.content(part.Name+".png"))
		}
		if err := n.Block(part.Block); err != nil {
			return err
		}
	}
	return n.Write(w)
}

func writeTimingsMarkdown(w io.Writer, content *outline.Outline) error {
	_, err := fmt.Fprintf(w, "# %s\n\n%s\n", page.EscapeMarkdown(content.Title), content.TimingsKey)
	for _, table := range content.Timings {
		_, headingErr := fmt.Fprintf(w, "\n## %s\n\n", page.EscapeMarkdown(table.Caption))
		err = cmp.Or(err, headingErr, table.WriteMarkdown(w))
	}
	return err
}

// WriteTimings writes the times and metrics of each step as aligned text. Long tables are cut.
func WriteTimings(w io.Writer, results *store.Results) error {
	tables, omitted := outline.BriefTimings(frame.New(results), 60)
	var text strings.Builder
	for i, table := range tables {
		fmt.Fprintf(&text, "\n%s\n", page.OneLine(table.Caption))
		if len(table.Rows) > 0 {
			_ = table.WriteText(&text) // a Builder never fails
		}
		if omitted[i] > 0 {
			fmt.Fprintf(&text, "  … and %d more in %s\n", omitted[i], results.Folder.Path(outline.TimingsFile))
		}
	}
	_, err := io.WriteString(w, strings.TrimPrefix(text.String(), "\n"))
	return err
}

// Failure draws an array that is not as expected, and a mask of its shape that is 1 where they differ.
// Expected is nil if it was not kept. Color says that they hold red, green and blue planes.
func Failure(caption string, expected, found, mask *array.Array, color bool) (page.Figure, error) {
	if found.Len() == 0 || expected != nil && !slices.Equal(expected.Shape, found.Shape) {
		return page.Figure{}, fmt.Errorf("a difference needs two arrays of one shape with elements, not %v", found.Layout)
	}
	marked := "differs"
	if expected == nil {
		marked = "may differ"
	}
	drawn := render.Failure(
		render.Titled{Title: "expected", Source: render.InMemory(expected), Color: color},
		render.Titled{Title: "found", Source: render.InMemory(found), Color: color},
		render.Titled{Title: marked, Source: render.InMemory(mask)})
	var svg bytes.Buffer
	err := figure.WriteSVG(&svg, drawn.Drawing)
	return page.Figure{Caption: caption, SVG: svg.Bytes()}, err
}
