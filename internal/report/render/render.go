// Package render draws arrays in the way that suits what they hold.
package render

import (
	"image"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/report/figure"
)

// Titled is an array with at least one element, and the words that stand above its image.
type Titled struct {
	Title string
	*Source
	// Color says that a third axis from the end, if its length is 3, holds red, green and blue.
	Color bool
}

// Figure is a drawing, and a sentence or two on how to read it.
type Figure struct {
	Drawing figure.Drawing
	Key     string
}

// IsThinned reports whether an image in the figure is made from only every few rows and columns.
func (f Figure) IsThinned() bool {
	gallery, _ := f.Drawing.(figure.Gallery)
	return slices.ContainsFunc(gallery, func(s figure.Strip) bool {
		return slices.ContainsFunc(s.Tiles, func(t figure.Tile) bool { return t.IsThinned })
	})
}

const (
	detailSide = 96
	outliers   = 0.002
)

func isSignal(a *Source) bool {
	return a.Rank() < 2 || a.Shape[a.Rank()-2] == 1 || a.Shape[a.Rank()-1] == 1
}

func titles(arrays []Titled) []string {
	var texts []string
	for _, a := range arrays {
		texts = append(texts, a.Title)
	}
	return texts
}

// Samples shows signals, images or volumes on one scale, after the context from which they were
// made. If there is a base, a detail and the differences of the outputs from the base follow.
func Samples(context, outputs []Titled, base *Titled) Figure {
	model := outputs[0]
	unlike := func(a Titled) bool {
		return a.Rank() != model.Rank() || isSignal(a.Source) != isSignal(model.Source) ||
			!isSignal(a.Source) && len(viewsOf(a.Shape, a.Color)) != len(viewsOf(model.Shape, model.Color))
	}
	context, outputs = slices.DeleteFunc(slices.Clone(context), unlike), slices.DeleteFunc(slices.Clone(outputs), unlike)
	all := slices.Concat(context, outputs)
	if isSignal(model.Source) {
		return signals(all)
	}
	rows := cutAll(all, nil)
	bar := barFor(valueName(model), greys, outliers, slices.Concat(rows...)...)
	views := viewsOf(model.Shape, model.Color)
	if n := len(context); n > 0 && len(views) == 1 {
		before, after := barFor(valueName(context[0]), greys, outliers, rows[0][:n]...), barFor(valueName(model), greys, outliers, rows[0][n:]...)
		// One scale would leave one side without contrast, and a difference would show only the other.
		if min(before.High-before.Low, after.High-after.Low) < (bar.High-bar.Low)/6 {
			left, right := strip("", titles(context), rows[0][:n], before, mean), strip("", titles(outputs), rows[0][n:], after, mean)
			return Figure{figure.Gallery{beside(left, right)}, "The output has a scale of its own."}
		}
	}
	gallery, key := stack(views, titles(all), rows, bar, mean), ""
	if len(all) > 1 {
		key = "All are on one scale."
	}
	if base == nil {
		return Figure{gallery, key}
	}
	var square image.Rectangle
	if first := rows[0][0]; len(views) == 1 && min(first.width, first.height) >= 3*detailSide && !slices.ContainsFunc(all, func(a Titled) bool { return !slices.Equal(a.Shape, model.Shape) }) {
		square = first.mostDetailed(detailSide)
		gallery[0].Tiles[0].Frame = square
		gallery = append(gallery, details(rows[0], square, bar))
	}
	differences, compared := make([]plane, len(all)), false
	for i, output := range outputs {
		if slices.Equal(base.Shape, output.Shape) {
			differences[len(context)+i], compared = viewsOf(output.Shape, output.Color)[0].difference(output.Source, base.Source), true
		}
	}
	switch signed := signedBar("", outliers, differences...); {
	case !compared:
	case len(outputs) == 1 && len(views) == 1:
		only := differences[len(context):]
		gallery[0] = beside(gallery[0], strip("", []string{"difference"}, only, signed, nearest))
		if !square.Empty() {
			gallery[1] = beside(gallery[1], details(only, square, signed))
		}
		key = "The difference is from " + base.Title + "."
	default:
		gallery = append(gallery, strip("difference", nil, differences, signed, nearest))
		key += " The last row is the difference from " + base.Title + "."
	}
	return Figure{gallery, key}
}

func details(planes []plane, square image.Rectangle, bar *figure.ColorBar) figure.Strip {
	var cropped []plane
	for _, p := range planes {
		cropped = append(cropped, p.crop(square))
	}
	return withoutBar(strip("detail", nil, cropped, bar, mean))
}

// Difference shows two arrays of one shape and where the second differs from the first, however few
// those places are.
func Difference(first, second Titled) Figure {
	both := []Titled{first, second}
	if isSignal(first.Source) {
		difference := minus(second.Source, first.Source, firstSignal).values(0)
		return signals(append(both, Titled{Title: "difference", Source: InMemory(array.Of(difference))}))
	}
	view, planes := viewsOf(first.Shape, first.Color)[0], cutAll(both, nil)[0]
	difference := []plane{view.difference(second.Source, first.Source)}
	return Figure{Drawing: figure.Gallery{beside(
		strip(view.name, titles(both), planes, barFor(valueName(first), greys, outliers, planes...), mean),
		strip("", []string{"difference"}, difference, signedBar("", 0, difference...), extreme),
	)}}
}

func valueName(a Titled) string {
	if a.DType.IsComplex() {
		return "magnitude"
	}
	return ""
}

// cutAll gives a row of planes for each view.
func cutAll(arrays []Titled, rolls [][]int) [][]plane {
	rows := make([][]plane, len(viewsOf(arrays[0].Shape, arrays[0].Color)))
	for i, a := range arrays {
		var roll []int
		if rolls != nil {
			roll = rolls[i]
		}
		views := viewsOf(a.Shape, a.Color)
		for row := range rows {
			rows[row] = append(rows[row], views[min(row, len(views)-1)].plane(a.Source, roll))
		}
	}
	return rows
}

// stack makes a strip of each view or, of one array alone, sets the views side by side.
func stack(views []view, titles []string, rows [][]plane, bar *figure.ColorBar, pool pooling) figure.Gallery {
	if len(titles) == 1 && len(views) > 1 {
		var names []string
		for _, v := range views {
			names = append(names, v.name)
		}
		return figure.Gallery{strip(titles[0], names, slices.Concat(rows...), bar, pool)}
	}
	var gallery figure.Gallery
	for i, row := range rows {
		gallery = append(gallery, strip(views[i].name, titles, row, bar, pool))
		titles = nil
	}
	return gallery
}
