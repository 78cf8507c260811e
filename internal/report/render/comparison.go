package render

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/clexp/clexp/internal/report/figure"
)

// Comparison shows the most detailed part of several images on one scale, after the whole of the first.
// It has no drawing unless all are images or volumes of one shape.
func Comparison(images []Titled) Figure {
	const side = 128
	first := images[0]
	if !AreImages(images) || slices.ContainsFunc(images, func(a Titled) bool { return !slices.Equal(a.Shape, first.Shape) }) {
		return Figure{}
	}
	whole := firstView(first)
	if min(whole.width, whole.height) < 2*side {
		return Details(nil, image.Rectangle{}, images)
	}
	square := whole.mostDetailed(side)
	var parts []Titled
	for _, a := range images {
		parts = append(parts, *Crop(a, square))
	}
	parts[0].Title = "detail"
	return Details(&first, square, parts)
}

// AreImages reports whether each array has two axes that can be drawn as an image.
func AreImages(arrays []Titled) bool {
	return !slices.ContainsFunc(arrays, func(a Titled) bool { return isSignal(a.Source) })
}

func firstView(a Titled) plane { return viewsOf(a.Shape, a.Color)[0].plane(a.Source, nil) }

// Details shows images on the scale of the first, up to five to a row. A whole image, unless nil, comes before them
// and has the frame drawn on it.
func Details(whole *Titled, frame image.Rectangle, images []Titled) Figure {
	const perRow = 5
	key := "All are on one scale."
	if whole != nil {
		size := images[0].Shape[images[0].Rank()-2:]
		images, key = slices.Insert(slices.Clone(images), 0, *whole), fmt.Sprintf("The framed %d×%d pixels, all on one scale; scores are of the whole image.", size[0], size[1])
	}
	if view := viewsOf(images[0].Shape, images[0].Color)[0]; view.name != "" {
		key += " The slice is " + strings.Replace(view.name, "middle", "the middle", 1) + "."
	}
	var planes []plane
	for _, a := range images {
		planes = append(planes, firstView(a))
	}
	bar, names := barFor(valueName(images[0]), greys, outliers, planes[0]), titles(images)
	rows := (len(planes) + perRow - 1) / perRow
	columns := (len(planes) + rows - 1) / rows
	var gallery figure.Gallery
	for start := 0; start < len(planes); start += columns {
		end := min(start+columns, len(planes))
		row := strip("", names[start:end], planes[start:end], bar, mean)
		if start > 0 {
			row = withoutBar(row)
		}
		gallery = append(gallery, row)
	}
	gallery[0].Tiles[0].Frame = frame
	return Figure{gallery, key}
}
