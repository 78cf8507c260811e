package outline

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/report/figure"
	"github.com/clexp/clexp/internal/report/frame"
	"github.com/clexp/clexp/internal/report/page"
	"github.com/clexp/clexp/internal/report/render"
	"github.com/clexp/clexp/internal/store"
)

// What a [gallery] can hold: sets of images of one item under one condition, and images in each set.
const (
	mostSets   = 4
	mostImages = 14
)

// CheckGallery tells from cases that need not have run whether a gallery makes sense.
func CheckGallery(f *frame.Frame, g store.Gallery) error {
	uses := []frame.Use{
		{Key: "by", Columns: g.By}, {Key: "best", Columns: g.Best, IsExclusive: true}, frame.FilterUse("where", g.Where), frame.FilterUse("chosen_on", g.ChosenOn),
	}
	if g.Value != "" {
		uses = append(uses, frame.Use{Key: "value", Columns: []string{g.Value}, MayBeMeasured: true})
	}
	if err := f.CheckColumns(uses...); err != nil {
		return err
	}
	rows, err := f.Rows.CheckFilters("where", g.Where)
	if err != nil {
		return err
	}
	rows = showable(rows, g)
	metric := galleryMetric(f, rows, g)
	switch {
	case len(rows) == 0:
		return algorithms.ParamErrorf("where", "no step that passes it keeps its arrays for the report; remove save = false or report = false from one")
	case g.Value != "" && (metric.Name == "" || len(rows.WillHave(g.Value)) == 0):
		return algorithms.ParamErrorf("value", "no case that passes where has a metric %s; add it to a step's metrics", g.Value)
	case len(g.Best) > 0 && metric.Name == "":
		return algorithms.ParamErrorf("best", "no case has a metric to choose by; add metrics to the steps, or pick values with where")
	}
	// A result has the shape of the truth that it is scored against.
	for _, row := range rows {
		if truth := f.LinkedItem(row.Against); truth != nil && g.Crop != nil {
			if truth.Rank() < 2 {
				return algorithms.ParamErrorf("crop", "%s is %v, and has no rows and columns; remove the key", itemLabel(truth), truth.Layout)
			}
			if size := truth.Shape[truth.Rank()-2:]; !cropOf(g, size).In(image.Rect(0, 0, size[1], size[0])) {
				return algorithms.ParamErrorf("crop", "it reaches beyond %s, which is %d×%d; make crop or crop_at smaller", itemLabel(truth), size[0], size[1])
			}
		}
	}
	return f.CheckChoice(rows, g.Choice, metric)
}

// showable leaves out the steps that save nothing, and helpers unless the gallery names them.
func showable(rows frame.Rows, g store.Gallery) frame.Rows {
	return rows.Filter(func(r *frame.Row) bool {
		return !r.Declared().Unsaved && (!r.Declared().Unreported || g.Where["step"] != nil)
	})
}

// galleryMetric is the one that the gallery names, else the first that the rows have. Its name is empty if there is none.
func galleryMetric(f *frame.Frame, rows frame.Rows, g store.Gallery) frame.Measure {
	for _, measure := range f.Measures() {
		if !measure.Timed && cmp.Or(g.Value, measure.Name) == measure.Name && len(rows.WillHave(measure.Name)) > 0 {
			return measure
		}
	}
	return frame.Measure{}
}

func cropOf(g store.Gallery, size []int) image.Rectangle {
	corner := image.Pt(max(size[1]-g.Crop[1], 0)/2, max(size[0]-g.Crop[0], 0)/2)
	if g.CropAt != nil {
		corner = image.Pt(g.CropAt[1], g.CropAt[0])
	}
	return image.Rectangle{corner, corner.Add(image.Pt(g.Crop[1], g.Crop[0]))}
}

// galleryKeys are the columns that tell the images of a set apart, and those that tell the sets apart.
// Seeds, devices and variants would look alike, so only the first is shown unless by names them.
func galleryKeys(f *frame.Frame, rows frame.Rows, g store.Gallery) (images, sets []string) {
	if images = slices.Clone(g.By); len(images) == 0 {
		images = []string{"step"}
	}
	images = append(images, rows.Distinguishing(images, frame.Without([]string{"step"}, g.Best...))...)
	for _, column := range f.Axes(rows, slices.Concat(images, g.Best)...) {
		if column == "device" || frame.IsVariant(column) {
			continue
		} else if rows.Owns(column) {
			images = append(images, column)
		} else {
			sets = append(sets, column)
		}
	}
	return images, sets
}

// GalleryItems gives the ids of the items that the spec's galleries will draw.
func GalleryItems(f *frame.Frame) (ids []string) {
	for _, g := range f.Spec.Galleries {
		rows := showable(f.Rows.Where(g.Where), g)
		_, keys := galleryKeys(f, rows, g)
		sets := rows.Split(keys...)
		for _, set := range sets[:min(len(sets), mostSets)] {
			if item := cmp.Or(f.LinkedItem(referenceOf(set).Against), set[0].Source); item != nil && !slices.Contains(ids, item.ID) {
				ids = append(ids, item.ID)
			}
		}
	}
	return ids
}

// referenceOf is the first row that has a truth, else the first.
func referenceOf(rows frame.Rows) *frame.Row {
	return rows[max(0, slices.IndexFunc(rows, func(r *frame.Row) bool { return r.Against != nil }))]
}

// gallery adds the figure of a [gallery.NAME] table.
func (b *builder) gallery(g store.Gallery) {
	rows := showable(b.Finished().Where(g.Where), g).Filter(isSaved)
	metric := galleryMetric(b.Frame, rows, g)
	imageKeys, setKeys := galleryKeys(b.Frame, rows, g)
	var remarks []string
	if len(g.ChosenOn) > 0 {
		chosen, remark := b.Choose(rows, g.Choice, metric, slices.Concat(setKeys, imageKeys))
		rows, remarks = chosen, []string{remark}
	} else if slices.ContainsFunc(g.Best, rows.Varies) {
		remarks = []string{frame.ChosenHere}
	}
	sets := rows.Split(setKeys...)
	if len(sets) > mostSets {
		remarks = append(remarks, fmt.Sprintf("The first %d of %d sets of images are drawn; where picks others.", mostSets, len(sets)))
	}
	s := &gallery{builder: b, metric: metric, differing: slices.Concat(imageKeys, g.Best)}
	var whole figure.Gallery
	var drawn render.Figure
	for _, set := range sets[:min(len(sets), mostSets)] {
		images := set.Split(imageKeys...)
		if len(images) > mostImages {
			remarks = append(remarks, fmt.Sprintf("The first %d of %d images are drawn.", mostImages, len(images)))
		}
		s.rows = nil
		for _, cases := range images[:min(len(images), mostImages)] {
			best, _ := cases.Best(metric, g.Best)
			s.rows = append(s.rows, best[0])
		}
		one := s.drawSet(g)
		if truth := b.LinkedItem(referenceOf(set).Against); truth != nil && truth.Path == "" {
			remarks = append(remarks, "The folder has no copy of the truth until the spec is run again.")
		}
		if strips, isGallery := one.Drawing.(figure.Gallery); isGallery {
			strips[0].Label = cmp.Or(set[0].Label(setKeys...), strips[0].Label)
			whole = append(whole, strips...)
			drawn = render.Figure{Drawing: whole, Key: one.Key}
		} else if one.Drawing != nil && whole == nil {
			if drawn = one; len(sets) > 1 {
				remarks = append(remarks, "Only the first set is drawn: "+set[0].Label(setKeys...)+".")
			}
			break
		}
	}
	if b.add(s.damaged...); drawn.Drawing == nil {
		b.add(page.Text(sentences(append([]string{fmt.Sprintf("The gallery %q is empty: no finished case that passes its filters has an array to draw.", g.Name)}, remarks...)...)))
		return
	}
	if len(sets) > 1 {
		drawn.Key = strings.Replace(drawn.Key, "on one scale", "on one scale within a set", 1)
	}
	fixed := slices.DeleteFunc(slices.Concat([]string{"item"}, frame.Without(frame.FilterUse("where", g.Where).Columns, frame.Items...)), rows.Varies)
	if rows.Varies("seed") && !slices.Contains(imageKeys, "seed") {
		fixed = append(fixed, "seed")
	}
	subject := cmp.Or(g.Title, "Results")
	if label := s.rows[0].Label(fixed...); label != "" {
		subject += " (" + label + ")"
	}
	caption := sentences(append([]string{page.Sentence(subject), keyOf(drawn)}, slices.Compact(remarks)...)...)
	b.figure(Part{Name: b.name("plots", g.Name), Drawing: drawn.Drawing}, caption, s.links)
}

// drawSet draws images after their truth, and outputs of another kind as a step's section does.
func (s *gallery) drawSet(g store.Gallery) render.Figure {
	// The last step's kind decides, since earlier ones may only prepare its input.
	last := slotOf(s.rows[len(s.rows)-1], "")
	s.rows = s.rows.Filter(func(r *frame.Row) bool { return slotOf(r, "").Kind == last.Kind })
	if len(s.rows) == 0 {
		return render.Figure{}
	}
	if s.crop = (image.Rectangle{}); g.Crop != nil && last.Rank() >= 2 {
		s.crop = cropOf(g, last.Shape[last.Rank()-2:])
	}
	if last.Kind != algorithms.Samples || last.Rank() < 2 {
		return s.draw()
	}
	first := referenceOf(s.rows)
	truth := s.linked(first, first.Against)
	if truth == nil && first.Against == nil {
		truth = s.item(first.Source)
	}
	var images []render.Titled
	for _, row := range s.rows {
		if a := s.output(row, ""); a != nil && a.Len() > 0 && a.Rank() >= 2 {
			images = append(images, *s.cropped(&render.Titled{Title: s.title(row), Source: a, Color: slotOf(row, "").IsColor()}))
		}
	}
	switch {
	case len(images) == 0:
		return render.Figure{}
	case truth == nil || truth.Rank() < 2:
		return render.Details(nil, image.Rectangle{}, images)
	case s.crop.Empty():
		return render.Details(nil, image.Rectangle{}, slices.Insert(images, 0, *truth))
	}
	detail := s.cropped(truth)
	detail.Title = "detail"
	return render.Details(truth, s.crop, slices.Insert(images, 0, *detail))
}
