package outline

import (
	"image"
	"slices"
	"strings"
	"sync"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/page"
	"github.com/clexp/clexp/internal/report/render"
)

// gallery loads and draws the outputs of a few cases, for one figure.
type gallery struct {
	*builder
	rows frame.Rows
	// differing are the columns in which the rows differ.
	differing []string
	links     []page.Link
	// unsaved names the step whose image the keypoints would be drawn on, if it was not saved.
	unsaved string
	// damaged has a sentence for each array that could not be opened.
	damaged []page.Block
	// metric is the one that titles give, if it is not each case's first.
	metric frame.Measure
	// crop, unless empty, is the part of each image that is shown.
	crop image.Rectangle
}

// cropped is the part of an image that the gallery shows. The image may be nil.
func (s *gallery) cropped(p *render.Titled) *render.Titled {
	if p == nil || p.Rank() < 2 || s.crop.Empty() {
		return p
	}
	return render.Crop(*p, s.crop)
}

// keyOf says how to read a drawing.
func keyOf(drawn render.Figure) string {
	if drawn.IsThinned() {
		return sentences(drawn.Key, "Large images are drawn from every few rows and columns.")
	}
	return drawn.Key
}

// outputFigure is a gallery of some cases of a step, which is drawn once.
type outputFigure struct {
	*gallery
	drawn func() render.Figure
}

// startDrawing picks the cases of each step's figures, and draws the first figures on other cores. It returns a function that waits for that.
func (b *builder) startDrawing() (wait func() bool) {
	var all []outputFigure
	for _, step := range b.Spec.Steps {
		if step.Unreported {
			continue
		}
		for _, shown := range b.casesToShow(b.Step(step.Name)) {
			s := &gallery{builder: b, rows: shown, differing: b.titleColumns(shown)}
			all = append(all, outputFigure{s, sync.OnceValue(s.draw)})
			b.galleries[step.Name] = append(b.galleries[step.Name], all[len(all)-1])
		}
	}
	return inBackground(func() bool {
		parallel.Blocks(min(len(all), maxFigures/2), 1, func(i, _ int) { all[i].drawn() })
		return true
	})
}

// outputFigures adds the figures that show the outputs of a step.
func (b *builder) outputFigures(rows frame.Rows) {
	for _, figure := range b.galleries[rows[0].Step] {
		if b.figures >= maxFigures {
			return
		}
		drawn, s := figure.drawn(), figure.gallery
		b.add(s.damaged...)
		if drawn.Drawing == nil && s.unsaved != "" {
			b.add(page.Text("For a figure here, remove save = false from the step " + s.unsaved + "."))
			return
		}
		s.addFigure(rows, drawn, "output", "Output of ")
		s = &gallery{builder: b, rows: s.rows, differing: s.differing}
		drawn = s.drift()
		b.add(s.damaged...)
		s.addFigure(rows, drawn, "drift", "Shifts found by ")
	}
}

// addFigure adds a drawing, if there is one, of some of a step's rows. The caption begins with lead and the step's name.
func (s *gallery) addFigure(rows frame.Rows, drawn render.Figure, name, lead string) {
	if drawn.Drawing == nil {
		return
	}
	shared := frame.Without(append([]string{"dataset"}, s.Axes(rows, "dataset")...), "device")
	shared = slices.DeleteFunc(append(shared, "seed"), func(column string) bool {
		return s.rows.Varies(column) || column != "dataset" && !rows.Varies(column)
	})
	step := s.rows[0].Step
	caption := lead + step
	if label := s.rows[0].Label(shared...); label != "" {
		caption += " (" + label + ")"
	}
	part := Part{Name: s.name("plots", step, name), Drawing: drawn.Drawing}
	s.figure(part, strings.TrimSpace(caption+". "+keyOf(drawn)), s.links)
}

// sideBySide shows what each method makes of one input: that of the first dataset,
// under the conditions where the best score is worst.
func (b *builder) sideBySide(c comparison) {
	const mostMethods = 10
	if len(c.rivals().Split(c.methods...)) < 2 {
		return
	}
	rankings := slices.DeleteFunc(slices.Clone(c.rankings), func(ranking []candidate) bool { return len(c.pooled) == 0 && ranking[0].rows[0].Item != c.rows[0].Item })
	if len(rankings) == 0 {
		return
	}
	ranking := slices.Clone(slices.MinFunc(rankings, c.byScore))
	slices.Reverse(ranking)
	s := &gallery{builder: b}
	first := ranking[0].rows[0]
	defer func() { b.add(s.damaged...) }()
	truth := s.linked(first, first.Against)
	if truth == nil {
		return
	}
	images := []render.Titled{*truth}
	for _, e := range ranking[max(0, len(ranking)-mostMethods):] {
		// Under a mean over items, a method's first case need not be of the item that is shown.
		same := e.rows.Like(first, frame.Items...)
		if len(same) == 0 {
			continue
		}
		row := same[0]
		if a, slot := s.output(row, ""), slotOf(row, ""); a != nil && slot.Kind == algorithms.Samples {
			images = append(images, render.Titled{Title: c.name(e) + ", " + score(row, c.metric), Source: a, Color: slot.IsColor()})
		}
	}
	if drawn := render.Comparison(images); drawn.Drawing != nil && len(images) > 2 {
		caption := "Each method at its best setting, with the winner last"
		if label := first.Label(slices.Concat(c.pooled, c.conditions, []string{"seed"})...); label != "" {
			caption += " (" + label + ")"
		}
		b.figure(Part{Name: b.name("plots", "methods"), Drawing: drawn.Drawing}, sentences(caption+".", keyOf(drawn), c.chosen), s.links)
	}
}
