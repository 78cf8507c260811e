package outline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/render"
)

// draw gives no drawing if an array that it needs is empty, damaged or not saved.
func (s *gallery) draw() render.Figure {
	first := s.rows[0]
	slots := first.Signature().Arrays
	if slices.ContainsFunc(slots, func(slot algorithms.Slot) bool { return slot.Kind == algorithms.Subbands }) {
		return s.subbands()
	}
	switch slots[0].Kind {
	case algorithms.Keypoints:
		return s.keypoints()
	case algorithms.Matches:
		return s.matches()
	case algorithms.Labels:
		if drawn := s.outlines(); drawn.Drawing != nil {
			return drawn
		}
	case algorithms.Table:
		return render.Figure{}
	}
	var outputs []render.Titled
	var spectra []render.Spectrum
	for _, row := range s.rows {
		if a, slot := s.output(row, ""), slotOf(row, ""); a != nil && a.Len() > 0 && slot.Kind == slots[0].Kind {
			output := render.Titled{Title: s.title(row), Source: a, Color: slot.IsColor()}
			outputs, spectra = append(outputs, output), append(spectra, render.Spectrum{Titled: output, TwoSided: twoSided(slot)})
		}
	}
	switch {
	case len(outputs) == 0:
		return render.Figure{}
	case slots[0].Kind == algorithms.Spectrum:
		return render.Spectra(spectra)
	case slots[0].Kind == algorithms.Draws:
		return render.Draws(outputs)
	case slots[0].Kind == algorithms.Labels:
		for i := range outputs {
			outputs[i] = *s.cropped(&outputs[i])
		}
		return render.Labels(outputs)
	}
	return s.samples(outputs)
}

func (s *gallery) samples(outputs []render.Titled) render.Figure {
	first := s.rows[0]
	for i := range outputs {
		outputs[i] = *s.cropped(&outputs[i])
	}
	input, against := s.cropped(s.linked(first, first.Input)), s.cropped(s.linked(first, first.Against))
	var context []render.Titled
	if against != nil && (input == nil || against.Title != input.Title) && len(outputs) < 4 {
		context = append(context, *against)
	}
	if input != nil {
		context = append(context, *input)
	}
	if other := s.Linked(first, first.Against); other != nil && !first.DescendsFrom(other.Step) {
		slices.Reverse(context) // the input came first
	}
	// No difference is drawn where pixels have moved, or where the step is scored against arrays that are not kept.
	if slotOf(first, "").Map != nil || against == nil && len(first.Metrics) > 0 {
		return render.Samples(context, outputs, nil)
	}
	return render.Samples(context, outputs, cmp.Or(against, input))
}

func (s *gallery) title(row *frame.Row) string {
	title := cmp.Or(row.OwnLabel(s.differing...), row.Step)
	if s.rows.Varies("step") {
		title = row.Label(s.differing...)
	}
	metric, scored := s.leadingMetric(row)
	if s.metric.Name != "" {
		metric = s.metric
		_, scored = row.Measured(metric.Name)
	}
	if scored && !metric.IsCount {
		title += ", " + score(row, metric)
	}
	return title
}

// score reads like "PSNR 29.13 dB".
func score(row *frame.Row, metric frame.Measure) string {
	return strings.TrimRight(fmt.Sprintf("%s %s %s", metric.Title, frame.Mean([]float64{row.Get(metric.Name).Number}), metric.Unit), " ")
}

// twoSided lists the axes of a spectrum that hold negative frequencies too. Where the axes do not say,
// those are all but channels and frames.
func twoSided(slot algorithms.Slot) []int {
	if axes := axesIn(slot, algorithms.Frequency); axes != nil || axesIn(slot, algorithms.HalfFrequency) != nil {
		return axes
	}
	return slot.SpaceAxes()
}

func axesIn(slot algorithms.Slot, domain algorithms.Domain) (axes []int) {
	for i := range slot.Rank() {
		if slot.Axis(i).Domain == domain {
			axes = append(axes, i)
		}
	}
	return axes
}

func (s *gallery) subbands() render.Figure {
	const mostLevels = 5
	row := s.rows[len(s.rows)-1]
	s.rows = frame.Rows{row}
	var levels []render.Titled
	rank := 0
	for _, slot := range row.Signature().Arrays {
		if slot.Kind == algorithms.Subbands && len(levels) < mostLevels && slot.Len() > 0 {
			if a := s.output(row, slot.Name); a != nil {
				levels, rank = append(levels, render.Titled{Title: slot.Name, Source: a}), len(axesIn(slot, algorithms.Wavelet))
			}
		}
	}
	if len(levels) == 0 {
		return render.Figure{}
	}
	// Where the axes do not say, the transform is taken for that of an image.
	if rank = cmp.Or(rank, 2); levels[0].Rank() <= rank {
		rank = 1
	}
	return render.Subbands(levels, rank)
}

// loadKeypoints loads a case's keypoints, and the image in which it found them.
func (s *gallery) loadKeypoints(row *frame.Row) (render.Marked, bool) {
	keypoints := s.list(row, "")
	if keypoints == nil || keypoints.Rank() != 2 || keypoints.Shape[1] < 2 {
		return render.Marked{}, false
	}
	background := s.linked(row, row.Input)
	if background == nil {
		if row.Parent != nil && !isSaved(row.Parent) {
			s.unsaved = row.Parent.Step
		}
		return render.Marked{}, false
	}
	return render.Marked{Titled: *background, Keypoints: keypoints, Columns: slotOf(row, "").Columns}, true
}

func (s *gallery) keypoints() render.Figure {
	var images []render.Marked
	for _, row := range s.rows {
		if marked, found := s.loadKeypoints(row); found {
			marked.Title = s.title(row)
			images = append(images, marked)
		}
	}
	if len(images) == 0 {
		return render.Figure{}
	}
	return render.Keypoints(images)
}

func (s *gallery) matches() render.Figure {
	row := s.rows[len(s.rows)/2]
	s.rows = frame.Rows{row}
	operands := slices.Collect(maps.Values(row.Operands))
	if len(operands) != 1 {
		return render.Figure{}
	}
	matches := s.list(row, "")
	left, hasLeft := s.loadKeypoints(row.Parent)
	right, hasRight := s.loadKeypoints(s.Linked(row, &operands[0]))
	if matches == nil || !hasLeft || !hasRight {
		return render.Figure{}
	}
	return render.Matches(left, right, matches)
}
