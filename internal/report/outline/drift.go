package outline

import (
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/report/listing"
	"github.com/clexp/clexp/internal/report/render"
)

// isDrift reports whether an output is a table with a row for each of several frames, and a column shift_AXIS for each axis.
func isDrift(slot algorithms.Slot) bool {
	return listing.Takes(slot) && slot.Shape[0] > 1 && !slices.ContainsFunc(slot.Columns, func(name string) bool { return !strings.HasPrefix(name, "shift_") })
}

// drift gives no drawing unless a case has saved the shifts of several frames.
func (s *gallery) drift() render.Figure {
	var tables []render.Shifts
	for _, row := range s.rows {
		for _, slot := range row.Signature().Arrays {
			if !isDrift(slot) {
				continue
			}
			if a := s.output(row, slot.Name); a != nil && a.Bytes() <= largeBytes {
				tables = append(tables, render.Shifts{Titled: render.Titled{Title: s.title(row), Source: a}, Headings: listing.Headings(slot.Meaning)})
			}
		}
	}
	if len(tables) == 0 {
		return render.Figure{}
	}
	return render.Drift(tables)
}
