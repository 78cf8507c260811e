// Package outline decides what the report of a run says and shows, and in which order.
package outline

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/report/chart"
	"github.com/clexp/clexp/internal/report/figure"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/page"
	"github.com/clexp/clexp/internal/report/pivot"
	"github.com/clexp/clexp/internal/report/viewer"
	"github.com/clexp/clexp/internal/store"
)

// Outline is a report, before any of it is drawn or written.
type Outline struct {
	Title, Subtitle string
	// The notes and findings come first, and then the Parts.
	Opening, Parts []Part
	// Timings has a table for each step with a finished case, and TimingsKey explains their columns.
	Timings    []page.Table
	TimingsKey string
	// Viewer has the arrays that the page lets a reader look into.
	Viewer *viewer.Viewer
	// Files are the outputs that are tables, as CSV.
	Files []File
}

// Part is a Block, an Example, or both a Figure block and its Drawing.
type Part struct {
	Block page.Block
	// Name is that of a table's or a figure's files, and is safe and unique.
	Name    string
	Drawing figure.Drawing
	// Data is what a chart shows.
	Data *page.Table
	// Example is a case with saved arrays, and Index its place among its step's finished cases.
	Example *store.Record
	Index   int
}

// maxFigures bounds the figures that no [plot] asks for, and so the time that a report takes.
const maxFigures = 60

// builder adds to an Outline part by part.
type builder struct {
	Outline
	*frame.Frame
	// names has the file names that are taken, and shown the plotKey of each plot so far.
	names, shown map[string]bool
	figures      int
	// stepAxes gives the columns that name the cases of a step.
	stepAxes map[string]func() []string
	arrays   *savedArrays
	// galleries has the figures of each step's outputs.
	galleries map[string][]outputFigure
}

// Build makes the outline of the report of a run.
func Build(f *frame.Frame, check Check) (*Outline, error) {
	b := &builder{
		Frame: f, names: map[string]bool{}, shown: map[string]bool{}, stepAxes: map[string]func() []string{},
		arrays: newSavedArrays(f.Results, check), galleries: map[string][]outputFigure{},
	}
	for _, step := range f.Spec.Steps {
		b.stepAxes[step.Name] = sync.OnceValue(func() []string {
			return append([]string{"step", "item"}, frame.Without(b.visibleColumns(b.Step(step.Name)), frame.Items...)...)
		})
	}
	b.Title, b.Subtitle = cmp.Or(f.Spec.Title, f.Spec.Name), subtitle(f)
	b.TimingsKey = tablesKey(f)
	comparisons := comparisonsOf(f) // it adds to the frame, so nothing may run beside it
	waitForDrawing := b.startDrawing()
	found := inBackground(func() page.List { return findings(f, comparisons) })
	tables := inBackground(func() []page.Table {
		return parallel.Map(len(f.Spec.Steps), 1, func(i, _ int) page.Table {
			if rows := f.Step(f.Spec.Steps[i].Name); len(rows) > 0 {
				return stepTable(f, rows, slices.Concat(briefTimes, otherTimes), math.MaxInt)
			}
			return page.Table{}
		})
	})
	b.results(comparisons)
	b.viewer(comparisons)
	b.devices()
	b.datasets()
	for i, step := range f.Spec.Steps {
		isBaseline := slices.ContainsFunc(comparisons, func(c comparison) bool { return slices.Contains(c.baselines, step.Name) })
		b.step(step, tables()[i], isBaseline)
	}
	b.problems()
	b.provenance()
	if f.Spec.Notes != "" {
		b.Opening = []Part{{Block: page.Markdown(f.Spec.Notes)}}
	}
	b.Opening = append(b.Opening, Part{Block: found()})
	b.explainIntervals()
	waitForDrawing()
	return &b.Outline, b.arrays.close()
}

// inBackground starts some work, and returns a function that waits for its result.
func inBackground[T any](work func() T) func() T {
	result := sync.OnceValue(work)
	go result()
	return result
}

func subtitle(f *frame.Frame) string {
	text := count(len(f.Cases), "case") + " in " + count(len(f.Spec.Steps), "step")
	var devices []string
	for _, device := range f.Devices {
		devices = append(devices, device.Name)
	}
	if len(devices) > 0 {
		text += " on " + some(devices, 3)
	}
	return text
}

func (b *builder) add(blocks ...page.Block) {
	for _, block := range blocks {
		b.Parts = append(b.Parts, Part{Block: block})
	}
}

func (b *builder) notes(markdown string) {
	if markdown != "" {
		b.add(page.Markdown(markdown))
	}
}

// name makes a file name that differs from all before it, even where a file system ignores case.
func (b *builder) name(folder string, words ...string) string {
	for i, word := range words {
		words[i] = cmp.Or(store.Slug(word), "x")
	}
	stem := folder + "/" + strings.Join(words, "-")
	name := stem
	for i := 2; b.names[strings.ToLower(name)]; i++ {
		name = fmt.Sprint(stem, "-", i)
	}
	b.names[strings.ToLower(name)] = true
	return name
}

func (b *builder) table(table page.Table, name ...string) {
	part := Part{Name: b.name("tables", name...)}
	table.Links = append([]page.Link{{Text: "CSV", Path: part.Name + ".csv"}, {Text: "Markdown", Path: part.Name + ".md"}, {Text: "LaTeX", Path: part.Name + ".tex"}}, table.Links...)
	part.Block = table
	b.Parts = append(b.Parts, part)
}

func (b *builder) figure(part Part, caption string, data []page.Link) {
	var links []page.Link
	for _, format := range []string{"svg", "png", "pdf"} {
		links = append(links, page.Link{Text: strings.ToUpper(format), Path: part.Name + "." + format})
	}
	part.Block = page.Figure{Caption: caption, Links: append(links, data...)}
	b.Parts = append(b.Parts, part)
	b.figures++
}

// plotKey identifies what a plot shows of a step, so that it is shown once. With no X, it stands for any plot of Y.
func plotKey(step string, plot store.Plot) string {
	var pooled []any
	if len(plot.Mean) > 0 {
		pooled = plot.Where["dataset"]
	}
	// A plot against one time stands for those against the others.
	if strings.HasPrefix(plot.X, "total_ms") {
		plot.X = "kernel_ms"
	}
	return store.Digest(step, plot.X, plot.Y, len(plot.Baseline) > 0, pooled)
}

func (b *builder) chart(c chart.Chart, plot store.Plot, name ...string) {
	if c.Figure == nil {
		b.add(page.Text(c.Caption))
		return
	}
	for _, step := range stepNames(c.Rows) {
		b.shown[plotKey(step, plot)], b.shown[plotKey(step, store.Plot{Y: plot.Y})] = true, true
	}
	part := Part{Name: b.name("plots", name...), Drawing: c.Figure, Data: &c.Data}
	b.figure(part, c.Caption, []page.Link{{Text: "data", Path: part.Name + ".csv"}})
}

// suggest adds a plot that the spec did not ask for, if it has something new to show.
func (b *builder) suggest(rows frame.Rows, plot store.Plot, name ...string) {
	isNew := slices.ContainsFunc(stepNames(rows), func(step string) bool { return !b.shown[plotKey(step, plot)] })
	if isNew && b.figures < maxFigures {
		if c := chart.Build(b.Frame, rows, plot); c.Figure != nil {
			b.chart(c, plot, name...)
		}
	}
}

// results has the spec's tables, galleries and plots, and what compares steps.
func (b *builder) results(comparisons []comparison) {
	before := len(b.Parts)
	for _, table := range b.Spec.Tables {
		b.notes(table.Notes)
		if made := pivot.Build(b.Frame, table); len(made.Rows) > 0 {
			b.table(made, table.Name)
		} else {
			b.add(page.Text(made.Caption))
		}
	}
	for _, gallery := range b.Spec.Galleries {
		b.notes(gallery.Notes)
		b.gallery(gallery)
	}
	if len(comparisons) > 0 && len(b.Spec.Galleries) == 0 {
		b.sideBySide(comparisons[0])
	}
	for _, plot := range b.Spec.Plots {
		b.notes(plot.Notes)
		b.chart(chart.Build(b.Frame, b.Finished(), plot), plot, plot.Name)
	}
	for i, c := range comparisons {
		b.comparisonPlots(c, i == 0)
	}
	b.timeOverview()
	for _, c := range comparisons {
		if c.hasRivals() {
			b.table(c.table(), c.metric.Name, "ranking")
		}
	}
	if len(b.Parts) > before {
		b.Parts = slices.Insert(b.Parts, before, Part{Block: page.Heading("Results")})
	}
}

func (b *builder) datasets() {
	if len(b.Spec.Datasets) > 0 {
		b.add(page.Heading("Data"))
	}
	var tables []string
	for _, dataset := range b.Spec.Datasets {
		b.notes(dataset.Notes)
		tables = append(tables, withoutNotes(dataset.TOML))
	}
	if len(tables) > 0 {
		b.add(page.Code{Language: "toml", Text: strings.Join(tables, "\n\n")})
	}
}

func (b *builder) step(step store.Step, table page.Table, isBaseline bool) {
	if len(table.Rows) > 0 {
		b.Timings = append(b.Timings, table)
	}
	if step.Unreported {
		b.objects(step)
		return
	}
	b.add(page.Heading("Step " + step.Name))
	b.notes(step.Notes)
	b.add(page.Code{Language: "toml", Text: withoutNotes(step.TOML)})
	rows := b.Step(step.Name)
	if len(rows) == 0 {
		b.add(page.Text("No case of this step has finished."))
		return
	}
	if i := slices.IndexFunc(rows, isSaved); i >= 0 {
		b.Parts = append(b.Parts, Part{Example: rows[i].Record, Index: i})
	}
	b.outputFigures(rows)
	b.objects(step)
	b.metricPlots(step, rows)
	b.timePlots(rows)
	// A baseline's settings are conditions, of which none is best.
	if table = forPaper(table); !isBaseline && markBest(b.Frame, &table, rows.Varies("variant")) {
		table.Caption += " The best of each group is in bold."
	}
	if len(table.Groups) == len(table.Rows)-1 {
		table.Groups = nil // rules between all rows would separate nothing
	}
	if !b.Spec.Timing.IsOff() {
		table.Links = []page.Link{{Text: "all times", Path: TimingsFile}}
	}
	b.table(table, step.Name)
}

const plusMinusKey = "The number after ± is the reach of a 95% confidence interval to either side. " +
	"For a time it is in percent, and with fewer than six samples it covers their range."

// explainIntervals says what ± means where it first appears.
func (b *builder) explainIntervals() {
	for _, parts := range [][]Part{b.Opening, b.Parts} {
		for i, part := range parts {
			switch block := part.Block.(type) {
			case page.List:
				if at := slices.IndexFunc(block, func(f page.Finding) bool { return strings.Contains(f.Text, "±") }); at >= 0 {
					block[at].Text += "\n" + plusMinusKey
					return
				}
			case page.Table:
				if slices.ContainsFunc(block.Rows, func(row []page.Cell) bool {
					return slices.ContainsFunc(row, func(c page.Cell) bool { return strings.Contains(c.Text, "±") })
				}) {
					block.Caption += " " + plusMinusKey
					parts[i].Block = block
					return
				}
			}
		}
	}
}

var notesKey = regexp.MustCompile(`(?m)^notes *= *("""(?s:.*?)"""|'''(?s:.*?)'''|"[^\n]*"|'[^\n]*') *$\n?`)

// withoutNotes spares the reader the notes that stand just above.
func withoutNotes(toml string) string { return strings.TrimSpace(notesKey.ReplaceAllString(toml, "")) }
