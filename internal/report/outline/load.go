package outline

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/page"
	"github.com/clexp/clexp/internal/report/render"
	"github.com/clexp/clexp/internal/store"
)

// slotOf describes one of a case's outputs, the first if none is named; it is zero if there is none.
func slotOf(row *frame.Row, name string) algorithms.Slot {
	for _, slot := range row.Signature().Arrays {
		if name == "" || slot.Name == name {
			return slot
		}
	}
	return algorithms.Slot{}
}

// link offers an array of the figure under the name of what it shows.
func (s *gallery) link(path, label string) {
	path = (&url.URL{Path: path}).EscapedPath()
	if !slices.ContainsFunc(s.links, func(link page.Link) bool { return link.Path == path }) {
		s.links = append(s.links, page.Link{Text: label, Path: path, Name: fileName(label) + ".npy"})
	}
}

var notInNames = regexp.MustCompile(`[^\pL\pN_.]+`)

// fileName turns "blur, camera, sigma = 0.5" into "blur-camera-sigma-0.5".
func fileName(label string) string {
	return fmt.Sprintf("%.120s", strings.Trim(notInNames.ReplaceAllString(label, "-"), "-."))
}

// arrayLabel names an output of a case by its step, its item and the settings that vary in its step.
func (b *builder) arrayLabel(row *frame.Row, output string) string {
	label := row.Label(b.stepAxes[row.Step]()...)
	if len(row.Outputs) > 1 {
		label += ", " + output
	}
	return label
}

// output opens one of a case's arrays, the first if none is named; nil if that cannot be done.
func (s *gallery) output(row *frame.Row, name string) *render.Source {
	if row == nil || len(row.Outputs) == 0 {
		return nil
	}
	output := row.Outputs[slotOf(row, name).Name]
	if output.Path == "" {
		return nil
	}
	a := s.arrays.open(output)
	if a == nil {
		s.damaged = append(s.damaged, page.Text(output.Path+" is missing or damaged, so it is not drawn; run the spec again."))
		return nil
	}
	s.link(output.Path, s.arrayLabel(row, slotOf(row, name).Name))
	return a
}

// list is output for an array that is needed whole, such as keypoints. It is nil above largeBytes.
func (s *gallery) list(row *frame.Row, name string) *array.Array {
	if a := s.output(row, name); a != nil && a.Bytes() <= largeBytes {
		return a.Load()
	}
	return nil
}

func itemLabel(item *store.Item) string { return cmp.Or(item.Label, item.Name) }

func (s *gallery) item(item *store.Item) *render.Titled {
	if item == nil {
		return nil
	}
	a := s.arrays.open(store.Output{Layout: item.Layout, Path: item.Path})
	if a == nil || a.Len() == 0 {
		return nil // the folder keeps copies of only some items
	}
	s.link(item.Path, itemLabel(item))
	return &render.Titled{Title: itemLabel(item), Source: a, Color: item.Signature().Arrays[0].IsColor()}
}

// linked opens the signal, image or volume that a link of a case points at.
func (s *gallery) linked(from *frame.Row, link *store.Link) *render.Titled {
	row := s.Linked(from, link)
	if row == nil {
		return s.item(s.LinkedItem(link))
	}
	if len(row.Outputs) == 0 || link.Output == "" && len(row.Outputs) > 1 {
		return nil
	}
	slot := slotOf(row, link.Output)
	if slot.Kind != algorithms.Samples && slot.Kind != algorithms.Draws {
		return nil
	}
	a := s.output(row, link.Output)
	if a == nil || a.Len() == 0 {
		return nil
	}
	if row.Step == from.Step {
		return &render.Titled{Title: row.Variant, Source: a, Color: slot.IsColor()}
	}
	return &render.Titled{Title: row.Step, Source: a, Color: slot.IsColor()}
}
