package render

import (
	"slices"

	"github.com/clexp/clexp/internal/report/figure"
)

// Failure shows an array that is not as expected. Expected may have no Source, and mask is 1 where
// they differ. Differences are drawn in coarse blocks, so that a line one element wide is plain.
func Failure(expected, found, mask Titled) Figure {
	both := slices.DeleteFunc([]Titled{expected, found}, func(a Titled) bool { return a.Source == nil })
	if isSignal(found.Source) {
		if len(both) == 2 {
			return Difference(expected, found)
		}
		return signals([]Titled{found, mask})
	}
	const blocks = 40
	coarse := func(p plane) []plane {
		small := p.shrunk(blocks, extreme)
		pooled := small.values(0)
		// Blocks count from the top left, and the last may be thin, so each gets an equal share of the plane.
		return []plane{{width: p.width, height: p.height, channels: 1, read: func(values []float64, _, y, x, step int) {
			for i := range values {
				values[i] = pooled[y*small.height/p.height*small.width+(x+i*step)*small.width/p.width]
			}
		}}}
	}
	view, planes := viewsOf(found.Shape, found.Color)[0], cutAll(both, nil)[0]
	row := strip(view.name, titles(both), planes, barFor(valueName(found), greys, outliers, planes...), mean)
	if len(both) == 2 {
		difference := coarse(view.difference(found.Source, expected.Source))
		row = beside(row, strip("", []string{"difference"}, difference, signedBar("", 0, difference...), extreme))
	}
	marks := view.plane(mask.Source, nil).largestChannel()
	red := &figure.ColorBar{Colors: ramp(0xe8e8e8, 0xd7191c), High: 1}
	return Figure{Drawing: figure.Gallery{beside(row, withoutBar(strip("", []string{mask.Title}, coarse(marks), red, extreme)))}}
}
