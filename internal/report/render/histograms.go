package render

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/internal/report/figure"
)

// Population is the measurements of some objects, with a list of values for each quantity.
type Population struct {
	Label  string
	Values [][]float64
}

// Histograms has a chart for each quantity, in which the populations share their bins.
func Histograms(quantities []string, populations []Population) Figure {
	var grid figure.Grid
	hasGaps := false
	for i, quantity := range quantities {
		var all [][]float64
		most := 0
		for _, p := range populations {
			all, most = append(all, p.Values[i]), max(most, len(p.Values[i]))
		}
		low, width, bins := binsFor(all, min(max(int(math.Sqrt(float64(most))), 8), 40))
		// A chart this narrow has no room for long numbers.
		unit := 1.0
		if most := max(-low, low+float64(bins)*width); most >= 1e4 || most < 1e-2 {
			power := 3 * int(math.Floor(math.Log10(most)/3))
			unit, quantity = math.Pow10(power), fmt.Sprintf("%s ÷ 1e%d", quantity, power)
		}
		var panel figure.Panel
		for hue, p := range populations {
			counts := make([]float64, bins)
			for _, value := range p.Values[i] {
				if bin := (value - low) / width; figure.Finite(bin) {
					counts[min(int(bin), bins-1)]++
				} else {
					hasGaps = true
				}
			}
			steps := figure.Series{Label: p.Label, Style: figure.Style{Hue: hue}, Points: []figure.Point{{X: low / unit}}}
			for bin, count := range counts {
				x := (low + float64(bin)*width) / unit
				steps.Points = append(steps.Points, figure.Point{X: x, Y: count, Low: count, High: count}, figure.Point{X: x + width/unit, Y: count, Low: count, High: count})
			}
			steps.Points = append(steps.Points, figure.Point{X: (low + float64(bins)*width) / unit})
			panel.Series = append(panel.Series, steps)
		}
		chart := lines(quantity, "objects", panel)
		if chart.Y.FromZero = true; len(populations) == 1 {
			chart.Kind = figure.Area
		}
		grid = append(grid, chart)
	}
	count := 0
	for _, p := range populations {
		count += len(p.Values[0])
	}
	key := fmt.Sprintf("Histograms of %d objects.", count)
	if count == 1 {
		key = "There is one object."
	}
	if hasGaps {
		key += " Values that are not finite are left out."
	}
	return Figure{grid, key}
}

// binsFor spans the values with at most the wanted number of bins. Whole numbers get bins of a whole width, or some
// bins would hold more of them than others.
func binsFor(lists [][]float64, wanted int) (low, width float64, bins int) {
	var planes []plane
	for _, values := range lists {
		planes = append(planes, planeOf(len(values), values))
	}
	span := barFor("", nil, 0, planes...)
	for _, values := range lists {
		if slices.ContainsFunc(values, func(x float64) bool { return figure.Finite(x) && x != math.Trunc(x) }) {
			return span.Low, span.High/float64(wanted) - span.Low/float64(wanted), wanted
		}
	}
	width = math.Floor(span.High/float64(wanted)-span.Low/float64(wanted)) + 1
	return span.Low - 0.5, width, min(int(span.High/width-span.Low/width)+1, wanted)
}
