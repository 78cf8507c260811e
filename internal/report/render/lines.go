package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/internal/report/figure"
)

// stretches is how many pieces a signal is drawn in.
const stretches = 600

// readOfEach is how many values are read from the start of each stretch of a signal.
func readOfEach(signal plane) int {
	return min(ceilDiv(signal.width, stretches), mostTouched/stretches/min(max(signal.pitch, 1), pageElements))
}

// stretchKey says so if only a part of each stretch of a signal is read.
func stretchKey(signal plane) string {
	if step := ceilDiv(signal.width, stretches); readOfEach(signal) < step {
		return fmt.Sprintf("Of every %d values, the first %d are drawn.", step, readOfEach(signal))
	}
	return ""
}

// trace keeps the least and the greatest of each stretch of a long signal, so that no peak is lost.
func trace(label string, hue int, signal plane, firstX int) figure.Series {
	series := figure.Series{Label: label, Style: figure.Style{Hue: hue}}
	values := make([]float64, readOfEach(signal))
	for start := 0; start < signal.width; start += ceilDiv(signal.width, stretches) {
		stretch := values[:min(len(values), signal.width-start)]
		signal.read(stretch, 0, 0, start, 1)
		if least, most := widened(math.Inf(1), math.Inf(-1), stretch); least <= most {
			for _, y := range slices.Compact([]float64{least, most}) {
				series.Points = append(series.Points, figure.Point{X: float64(firstX + start), Y: y, Low: y, High: y})
			}
		}
	}
	return series
}

func lines(x, y string, panels ...figure.Panel) *figure.Chart {
	return &figure.Chart{Kind: figure.Trace, X: figure.Axis{Label: x}, Y: figure.Axis{Label: y}, Panels: panels}
}

func signals(arrays []Titled) Figure {
	var panel figure.Panel
	for i, a := range arrays {
		panel.Series = append(panel.Series, trace(a.Title, i, firstSignal(a.Source, magnitude), 0))
	}
	return Figure{lines("sample", cmp.Or(valueName(arrays[0]), "value"), panel), stretchKey(firstSignal(arrays[0].Source, magnitude))}
}

// Draws shows a histogram of each array of random numbers.
func Draws(arrays []Titled) Figure {
	const bins, most = 64, 1 << 20
	var panels []figure.Panel
	for i, a := range arrays {
		values := a.Flat(0, min(most, a.Len())).Float64s()
		span := barFor("", nil, 0, planeOf(len(values), values))
		width := (span.High - span.Low) / bins
		var counts [bins]float64
		for _, value := range values {
			if figure.Finite(value) {
				counts[min(int((value-span.Low)/width), bins-1)]++
			}
		}
		steps := figure.Series{Style: figure.Style{Hue: i}, Points: []figure.Point{{X: span.Low}}}
		for bin, count := range counts {
			x, share := span.Low+float64(bin)*width, 100*count/float64(len(values))
			steps.Points = append(steps.Points, figure.Point{X: x, Y: share}, figure.Point{X: x + width, Y: share})
		}
		steps.Points = append(steps.Points, figure.Point{X: span.High})
		panels = append(panels, figure.Panel{Title: a.Title, Series: []figure.Series{steps}})
	}
	chart := lines("value", "share of the draws (%)", panels...)
	if chart.Kind = figure.Area; len(panels) == 1 {
		chart.Inches = figure.ColumnInches
	}
	return Figure{chart, fmt.Sprintf("Histograms of %d draws in %d bins.", min(arrays[0].Len(), most), bins)}
}
