package figure

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Gallery is rows of images, in aligned columns.
type Gallery []Strip

// Strip is a row of images.
type Strip struct {
	// Label stands at its left.
	Label string
	// A Tile with no Image leaves its place empty.
	Tiles []Tile
}

// ColorBar spreads its colours evenly from Low to High, which is greater.
type ColorBar struct {
	Label     string
	Colors    color.Palette
	Low, High float64
}

// Tile is an opaque image, paletted or RGBA. Width and Height are those of the array that it shows, and marks are placed in
// that array's columns and rows.
type Tile struct {
	Title         string
	Image         image.Image
	Width, Height int
	// IsThinned says that Image is made from only every few of the array's rows and columns.
	IsThinned bool
	Rings     []Ring
	Ties      []Tie
	// Frame outlines a part, unless it is empty.
	Frame image.Rectangle
	// Bar stands at its right, and serves the tiles since the last one.
	Bar *ColorBar
}

// Ring marks a point. With a Radius it has that size, and a spoke at Degrees clockwise from the x axis.
type Ring struct{ X, Y, Radius, Degrees float64 }

// Tie joins two points.
type Tie struct{ From, To Ring }

const (
	tileGap    = 4
	barWidth   = 6
	maxTile    = 2.6 * vg.Inch
	maxHeight  = 4.5 * vg.Inch
	titleLines = 3
)

// layout gives the width of the tiles, the left edge of each column, and last the right edge of all.
func (g Gallery) layout() (tile vg.Length, edges []vg.Length) {
	var left vg.Length
	var bars []vg.Length
	widest := vg.Length(1)
	for _, strip := range g {
		if strip.Label != "" {
			left = lineSpace + 2
		}
		for i, t := range strip.Tiles {
			if i == len(bars) {
				bars = append(bars, 0)
			}
			if t.Bar != nil {
				bars[i] = max(bars[i], t.Bar.room())
			}
			if t.Image != nil {
				widest = max(widest, 1/t.aspect())
			}
		}
	}
	room := textWidth - 2*margin - left + tileGap
	for _, bar := range bars {
		room -= bar + tileGap
	}
	tile = min(widest*min(maxTile, max(maxHeight/vg.Length(len(g)), 0.9*vg.Inch)), room/vg.Length(len(bars)))
	edges = []vg.Length{left}
	for i, bar := range bars {
		edges = append(edges, edges[i]+tile+bar+tileGap)
	}
	edges[len(bars)] -= tileGap
	return tile, edges
}

// aspect is height over width. Slivers are stretched.
func (t Tile) aspect() vg.Length { return min(max(vg.Length(t.Height)/vg.Length(t.Width), 0.2), 2) }

func (s Strip) titles(width vg.Length) [][]string {
	var titles []string
	for _, tile := range s.Tiles {
		titles = append(titles, tile.Title)
	}
	return wrapAlike(tickFont, titles, width-tileGap, titleLines)
}

func (s Strip) heights(width vg.Length) (titles, images vg.Length) {
	for i, lines := range s.titles(width) {
		if s.Tiles[i].Title != "" {
			titles = max(titles, 2+9.5*vg.Length(len(lines)))
		}
		if s.Tiles[i].Image != nil {
			images = max(images, width*s.Tiles[i].aspect())
		}
	}
	return titles, images
}

func (g Gallery) size() vg.Point {
	tile, edges := g.layout()
	size := vg.Point{X: edges[len(edges)-1] + 2*margin, Y: 2*margin - tileGap}
	for _, strip := range g {
		titles, images := strip.heights(tile)
		size.Y += titles + images + tileGap
	}
	return size
}

func (g Gallery) draw(c draw.Canvas) {
	width, edges := g.layout()
	top := c.Max.Y
	for _, strip := range g {
		titles, images := strip.heights(width)
		top -= titles
		for i, title := range strip.titles(width) {
			tile, x := strip.Tiles[i], c.Min.X+edges[i]
			if tile.Image != nil {
				tile.draw(c, vg.Rectangle{Min: vg.Point{X: x, Y: top - width*tile.aspect()}, Max: vg.Point{X: x + width, Y: top}}, title)
			}
			if x += width + tileGap; tile.Bar != nil {
				tile.Bar.draw(c, vg.Rectangle{Min: vg.Point{X: x, Y: top - images}, Max: vg.Point{X: x + barWidth, Y: top}})
				upright(c, tile.Bar.Label, vg.Point{X: c.Min.X + edges[i+1] - tileGap, Y: top - images/2}, images)
			}
		}
		upright(c, strip.Label, vg.Point{X: c.Min.X + 8, Y: top - images/2}, images)
		top -= images + tileGap
	}
}

func upright(c draw.Canvas, label string, at vg.Point, room vg.Length) {
	style := aligned(tickFont, draw.XCenter, draw.YBottom)
	style.Rotation = math.Pi / 2
	c.FillText(style, at, fit(style, label, room))
}

var markColors = []color.RGBA{{0xff, 0xd4, 0x1f, 0xff}, {0x56, 0xc8, 0xff, 0xff}, {0xff, 0x7a, 0x2e, 0xff}, {0x2e, 0xe0, 0xa8, 0xff}}

func (t Tile) draw(c draw.Canvas, r vg.Rectangle, title []string) {
	c.DrawImage(r, t.Image)
	outline(c, color.Gray{Y: 0xbb}, 0.3, corners(r))
	for i, line := range title {
		below := len(title) - 1 - i
		c.FillText(aligned(tickFont, draw.XCenter, draw.YBottom), vg.Point{X: (r.Min.X + r.Max.X) / 2, Y: r.Max.Y + 3.5 + 9.5*vg.Length(below)}, line)
	}
	pixel := vg.Point{X: r.Size().X / vg.Length(t.Width), Y: r.Size().Y / vg.Length(t.Height)}
	place := func(ring Ring) vg.Point {
		return vg.Point{X: r.Min.X + vg.Length(ring.X+0.5)*pixel.X, Y: r.Max.Y - vg.Length(ring.Y+0.5)*pixel.Y}
	}
	if f := t.Frame; !f.Empty() {
		outline(c, markColors[0], 0.7, corners(vg.Rectangle{
			Min: place(Ring{X: float64(f.Min.X), Y: float64(f.Min.Y)}), Max: place(Ring{X: float64(f.Max.X - 1), Y: float64(f.Max.Y - 1)}),
		}))
	}
	inside := draw.Canvas{Canvas: c.Canvas, Rectangle: r}
	for _, ring := range t.Rings {
		centre := place(ring)
		line := polygon(centre, max(vg.Length(ring.Radius)*pixel.X, 1.6), 10+min(int(ring.Radius), 14), -ring.Degrees/360)
		if line = append(line, line[0]); ring.Radius > 0 {
			line = append(line, centre)
		}
		c.StrokeLines(draw.LineStyle{Color: color.NRGBA{A: 0x90}, Width: 1.1}, inside.ClipLinesXY(line)...) // for bright ground
		c.StrokeLines(draw.LineStyle{Color: markColors[0], Width: 0.6}, inside.ClipLinesXY(line)...)
	}
	for i, tie := range t.Ties {
		colour, from, to := markColors[i%len(markColors)], place(tie.From), place(tie.To)
		c.StrokeLine2(draw.LineStyle{Color: colour, Width: 0.5}, from.X, from.Y, to.X, to.Y)
		c.FillPolygon(colour, polygon(from, 1.3, 8, 0))
		c.FillPolygon(colour, polygon(to, 1.3, 8, 0))
	}
}

// room is the width that the bar takes with its lettering.
func (b *ColorBar) room() vg.Length {
	room := vg.Length(0)
	for _, tick := range evenTicks(b.Low, b.High, 4) {
		room = max(room, tickFont.Width(tick.Label))
	}
	if b.Label != "" {
		room += lineSpace
	}
	return room + tileGap + barWidth + 7
}

func (b *ColorBar) draw(c draw.Canvas, r vg.Rectangle) {
	ramp := image.NewPaletted(image.Rect(0, 0, 1, len(b.Colors)), b.Colors)
	for i := range ramp.Pix {
		ramp.Pix[i] = uint8(len(b.Colors) - 1 - i)
	}
	c.DrawImage(r, ramp)
	outline(c, ink, 0.4, corners(r))
	for _, tick := range evenTicks(b.Low, b.High, min(4, 2+int(r.Size().Y/40))) {
		y := r.Min.Y + r.Size().Y*vg.Length((tick.Value-b.Low)/(b.High-b.Low))
		c.StrokeLine2(draw.LineStyle{Color: ink, Width: 0.4}, r.Max.X, y, r.Max.X+2, y)
		c.FillText(aligned(tickFont, draw.XLeft, draw.YBottom), vg.Point{X: r.Max.X + 3.5, Y: min(max(y-2.7, r.Min.Y-1), r.Max.Y-5)}, tick.Label)
	}
}
