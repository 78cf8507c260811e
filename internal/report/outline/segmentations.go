package outline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/metrics/overlap"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/render"
	"github.com/clexp/clexp/internal/store"
)

// outlines draws labels over what was segmented. It gives no drawing if the folder has neither that nor a truth.
func (s *gallery) outlines() render.Figure {
	var drawn []render.Segmentation
	isFirstOfMany, hasContext := false, false
	for _, row := range s.rows {
		slot, labels := slotOf(row, ""), s.output(row, "")
		if labels == nil || slot.Kind != algorithms.Labels || !slot.DType.IsInteger() {
			continue
		}
		truth, truthSlot := s.trueLabels(row)
		shape, err := overlap.ImageShape(slot, truthSlot)
		if err != nil || len(shape) < 2 || min(shape[len(shape)-2], shape[len(shape)-1]) < 2 {
			continue
		}
		first := labels.Last(len(shape))
		one := render.Segmentation{Titled: render.Titled{Title: s.title(row), Source: first}}
		if image := s.segmented(row); image != nil && !render.IsMask(image) {
			one.Image = image.Last(len(shape)) // a mask would show nothing that its labels do not
		}
		if truth != nil && first.Bytes() <= largeBytes {
			grade(&one, truth.Last(len(shape)), *row.Declared().MatchIoU)
		}
		drawn = append(drawn, one)
		isFirstOfMany, hasContext = isFirstOfMany || first.Len() < labels.Len(), hasContext || one.Image != nil || one.Truth != nil
	}
	if !hasContext {
		return render.Figure{}
	}
	figure := render.Outlines(drawn, s.crop)
	if isFirstOfMany {
		figure.Key += " Only the first image is drawn and counted; a score is of them all."
	}
	return figure
}

// grade pairs the objects with the true ones, as the metrics do.
func grade(s *render.Segmentation, truth *render.Source, matchIoU float64) {
	const together = 4 << 20 // elements
	pixels := map[[2]uint64]int{}
	for start := 0; start < truth.Len(); start += together {
		end := min(start+together, truth.Len())
		some, err := overlap.Count(s.Flat(start, end), truth.Flat(start, end), end-start)
		if err != nil {
			return // the metrics would have failed the case
		}
		for _, pair := range some {
			pixels[[2]uint64{pair.Found, pair.True}] += pair.Pixels
		}
	}
	var pairs []overlap.Pair
	for _, labels := range slices.SortedFunc(maps.Keys(pixels), func(a, b [2]uint64) int { return slices.Compare(a[:], b[:]) }) {
		pairs = append(pairs, overlap.Pair{Found: labels[0], True: labels[1], Pixels: pixels[labels]})
	}
	m := overlap.Match(pairs, matchIoU)
	s.Truth = truth
	s.IsRight = func(label float64) bool { return m.Found.Matched[overlap.Object{Label: uint64(label)}] }
	s.WasFound = func(label float64) bool { return m.True.Matched[overlap.Object{Label: uint64(label)}] }
	found := len(m.Found.Matched)
	s.Title += fmt.Sprintf(", %d found / %d false / %d missed", found, len(m.Found.Sizes)-found, len(m.True.Sizes)-found)
}

// trueLabels opens what the metrics paired a case's objects with, or gives nil.
func (s *gallery) trueLabels(row *frame.Row) (truth *render.Source, slot algorithms.Slot) {
	if row.Declared().MatchIoU == nil {
		return nil, slot
	}
	if other := s.Linked(row, row.Against); other != nil {
		truth, slot = s.output(other, row.Against.Output), slotOf(other, row.Against.Output)
	} else if item := s.LinkedItem(row.Against); item != nil {
		if loaded := s.item(item); loaded != nil {
			truth, slot = loaded.Source, item.Signature().Arrays[0]
		}
	}
	if truth == nil || !slices.Equal(truth.Shape, slotOf(row, "").Shape) {
		return nil, algorithms.Slot{}
	}
	return truth, slot
}

// segmented opens the image that labels were made from, or gives nil. That is the earliest one in the folder with its pixels in
// the same places, but none from before a random step, which made the image that the method saw.
func (s *gallery) segmented(row *frame.Row) *render.Source {
	labels := slotOf(row, "")
	fits := func(slot algorithms.Slot) bool {
		return slot.Kind == algorithms.Samples && slot.DType != array.Bool && slices.Equal(slot.Shape, labels.Shape)
	}
	var earliest *frame.Row
	var link, earliestLink *store.Link
	for r := row; r != nil; r, link = r.Parent, r.Input {
		slot := slotOf(r, cmp.Or(link, new(store.Link)).Output)
		if fits(slot) && r.Outputs[slot.Name].Path != "" {
			earliest, earliestLink = r, link
		}
		if slot.Map != nil || r.Key != nil || !slices.Equal(slot.Shape, labels.Shape) {
			break
		}
		isTruth := row.Declared().MatchIoU != nil && s.LinkedItem(row.Against) == r.Source
		if r.Parent == nil && r.Source != nil && !isTruth && fits(r.Source.Signature().Arrays[0]) {
			if item := s.item(r.Source); item != nil {
				return item.Source
			}
		}
	}
	if earliest == nil {
		return nil
	}
	return s.output(earliest, earliestLink.Output)
}
