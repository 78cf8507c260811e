package render

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/clexp/clexp/internal/report/figure"
)

// Segmentation is one image or volume of labels, and what is known of it. The arrays have one shape.
type Segmentation struct {
	Titled
	// Image is what was segmented, or nil.
	Image *Source
	// Truth is nil, or comes with the labels of each side that have a partner in the other.
	Truth             *Source
	IsRight, WasFound func(label float64) bool
}

var foundColor, falseColor, missedColor = rgb(0x40c4ff), rgb(0xffe030), rgb(0xff3b30)

// Outlines draws the edge of each object over its image. It shows the crop, unless that is empty, and else the middle of a
// large image, since outlines cannot be shrunk.
func Outlines(segmentations []Segmentation, crop image.Rectangle) Figure {
	const mostSide = 512
	key := "Objects are outlined in blue."
	var gallery figure.Gallery
	var shown image.Rectangle
	count := func(s Segmentation) int { return len(viewsOf(s.Shape, false)) }
	areAlike := !slices.ContainsFunc(segmentations, func(s Segmentation) bool { return count(s) != count(segmentations[0]) })
	for i, s := range segmentations {
		views := viewsOf(s.Shape, false)
		if !areAlike && len(views) > 1 {
			views, s.Title = views[:1], views[0].name+", "+s.Title
			views[0].name = ""
		}
		if s.Truth != nil {
			key = "Objects that are paired with a true one are outlined in blue, false ones in yellow, and true ones that were missed in dashed red."
		}
		for row, v := range views {
			whole := image.Rect(0, 0, s.Shape[v.across], s.Shape[v.down])
			part := whole.Intersect(crop)
			if v.down != s.Rank()-2 || part.Empty() || part.Dx()*part.Dy() > mostPixels {
				side := mostSide
				if labels := v.plane(s.Source, nil); labels.pitch > 1 && labels.touched(labels.height, labels.width) > mostTouched {
					side /= 2 // each element may cost a page
				}
				corner := image.Pt(whole.Dx()-side, whole.Dy()-side).Div(2)
				if part = whole.Intersect(image.Rect(0, 0, side, side).Add(corner)); part != whole && shown.Empty() {
					shown = part
				}
			}
			if row == len(gallery) {
				gallery = append(gallery, figure.Strip{Label: v.name, Tiles: make([]figure.Tile, len(segmentations))})
			}
			gallery[row].Tiles[i] = s.tile(v, part)
		}
		gallery[0].Tiles[i].Title = s.Title
	}
	if len(segmentations) == 1 && len(gallery) > 1 {
		side := figure.Strip{}
		for _, strip := range gallery {
			strip.Tiles[0].Title = strip.Label
			side.Tiles = append(side.Tiles, strip.Tiles[0])
		}
		side.Tiles[0].Title = segmentations[0].Title + ", " + side.Tiles[0].Title
		gallery = figure.Gallery{side}
	}
	if !shown.Empty() {
		key += fmt.Sprintf(" The middle %d×%d pixels are shown.", shown.Dy(), shown.Dx())
	}
	return Figure{gallery, key}
}

func (s Segmentation) tile(v view, part image.Rectangle) figure.Tile {
	zoom := max(1, 640/max(part.Dx(), part.Dy()))
	cut := func(a *Source) plane { return v.plane(a, nil).crop(part).every(1, 1) }
	labels := cut(s.Source)
	ground := labels.mapped(func(label float64) float64 { return min(label, 1) })
	bar := &figure.ColorBar{Colors: greys, High: 3}
	if s.Image != nil {
		ground = cut(s.Image)
		bar = barFor("", greys, outliers, ground)
		bar.High += (bar.High - bar.Low) / 4 // so that outlines stand out from the brightest objects
	}
	t := tile("", ground, bar, zoom*max(part.Dx(), part.Dy()), nearest)
	painted := image.NewRGBA(t.Image.Bounds())
	draw.Draw(painted, painted.Rect, t.Image, image.Point{}, draw.Src)
	paintEdges(painted, labels, zoom, false, func(label float64) color.Color {
		if s.Truth != nil && !s.IsRight(label) {
			return falseColor
		}
		return foundColor
	})
	if s.Truth != nil {
		paintEdges(painted, cut(s.Truth), zoom, true, func(label float64) color.Color {
			if s.WasFound(label) {
				return nil
			}
			return missedColor
		})
	}
	t.Image = painted
	return t
}

// IsMask reports whether the slices that are drawn of an image or a volume have at most two values.
func IsMask(a *Source) bool {
	var seen []float64
	for _, v := range viewsOf(a.Shape, false) {
		for _, row := range v.plane(a, nil).overview().rows(0) {
			for _, value := range row {
				if !slices.Contains(seen, value) {
					if seen = append(seen, value); len(seen) > 2 {
						return false
					}
				}
			}
		}
	}
	return true
}

// paintEdges colours the inner rim of each object that has a colour. The image is zoom times the size of the labels.
func paintEdges(painted *image.RGBA, labels plane, zoom int, isDashed bool, colorOf func(label float64) color.Color) {
	const rim, dash = 2, 5
	last := painted.Rect.Max.Sub(image.Pt(1, 1))
	values := labels.values(0)
	at := func(x, y int) float64 {
		return values[min(max(y, 0), last.Y)/zoom*labels.width+min(max(x, 0), last.X)/zoom]
	}
	for y := range painted.Rect.Dy() {
		for x := range painted.Rect.Dx() {
			label := at(x, y)
			if label == 0 || isDashed && (x/dash+y/dash)%2 == 1 || label == at(x-rim, y) && label == at(x+rim, y) && label == at(x, y-rim) && label == at(x, y+rim) {
				continue
			}
			if c := colorOf(label); c != nil {
				painted.Set(x, y, c)
			}
		}
	}
}
