package render

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/internal/report/figure"
)

// Spectrum is Fourier coefficients, and the axes along which they hold negative frequencies too.
type Spectrum struct {
	Titled
	TwoSided []int
}

// decibels converts magnitudes, down to a floor below the peak of some planes.
func decibels(planes ...plane) func(float64) float64 {
	const depth = 1e-8
	_, peak := span(planes...)
	floor := max(math.SmallestNonzeroFloat64, depth*peak)
	return func(value float64) float64 { return 20 * math.Log10(max(math.Abs(value), floor)) }
}

// Spectra shows magnitudes on a log scale, with frequency zero in the middle.
func Spectra(spectra []Spectrum) Figure {
	var arrays []Titled
	var rolls [][]int
	for _, s := range spectra {
		roll := make([]int, s.Rank())
		for _, axis := range s.TwoSided {
			roll[axis] = (s.Shape[axis] + 1) / 2
		}
		if s.Rank() == spectra[0].Rank() && isSignal(s.Source) == isSignal(spectra[0].Source) {
			arrays, rolls = append(arrays, s.Titled), append(rolls, roll)
		}
	}
	if isSignal(arrays[0].Source) {
		var panel figure.Panel
		for i, a := range arrays {
			roll := rolls[i][a.Rank()-1]
			signal := firstSignal(a.Source, magnitude).rolled(roll)
			panel.Series = append(panel.Series, trace(a.Title, i, signal.mapped(decibels(signal)), (roll-signal.width)%signal.width))
		}
		return Figure{lines("frequency (bins)", "magnitude (dB)", panel), stretchKey(firstSignal(arrays[0].Source, magnitude))}
	}
	rows := cutAll(arrays, rolls)
	for _, row := range rows {
		for i := range row {
			row[i] = row[i].channel(0)
		}
	}
	convert := decibels(slices.Concat(rows...)...)
	for _, row := range rows {
		for i := range row {
			row[i] = row[i].mapped(convert)
		}
	}
	bar := barFor("magnitude (dB)", viridis, outliers, slices.Concat(rows...)...)
	gallery := stack(viewsOf(arrays[0].Shape, arrays[0].Color), titles(arrays), rows, bar, mean)
	return Figure{gallery, "Log magnitude, with frequency zero in the middle of each two-sided axis."}
}

// Subbands shows the magnitudes of each level of a wavelet transform of the given rank.
func Subbands(levels []Titled, rank int) Figure {
	if rank == 1 {
		var panels []figure.Panel
		for i, level := range levels {
			panels = append(panels, figure.Panel{Title: level.Title, Series: []figure.Series{trace("", i, firstSignal(level.Source, magnitude), 0)}})
		}
		return Figure{lines("coefficient", "magnitude", panels...), "The coefficients of each level."}
	}
	names, key := []string{"15°", "45°", "75°", "105°", "135°", "165°"}, "The six oriented subbands of each level, which has its own scale."
	if rank == 3 {
		key = "The middle slices of the first six subbands of each level, which has its own scale."
		for i := range names {
			names[i] = fmt.Sprint("subband ", i)
		}
	}
	var gallery figure.Gallery
	for _, level := range levels {
		last := level.Rank() - 1
		planes := make([]plane, min(6, level.Shape[last]))
		for band := range planes {
			v := view{at: make([]int, last+1), down: last - 2, across: last - 1}
			if v.at[last] = band; rank == 3 {
				v.at[last-3] = level.Shape[last-3] / 2
			}
			planes[band] = v.plane(level.Source, nil)
		}
		gallery = append(gallery, strip(level.Title, names, planes, barFor("magnitude", viridis, 0.005, planes...), mean))
		names = nil
	}
	return Figure{gallery, key}
}
