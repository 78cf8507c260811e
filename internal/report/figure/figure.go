// Package figure draws charts and galleries of images as SVG, PNG and PDF, at the size that they
// would have in a paper.
package figure

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/clexp/clexp/internal/report/page"
)

// Drawing is a Chart, a Grid or a Gallery.
type Drawing interface {
	size() vg.Point
	draw(draw.Canvas)
}

// Lengths are in points.
const (
	textWidth = 6.5 * vg.Inch
	margin    = 4
	lineSpace = 11
	pngDPI    = 200
)

var (
	ink       = color.Gray{Y: 0x22}
	labelFont = lettering(9)
	tickFont  = lettering(8)
)

func lettering(size vg.Length) text.Style {
	return text.Style{Color: ink, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: exponents{plot.DefaultTextHandler}}
}

func aligned(style text.Style, x draw.XAlignment, y draw.YAlignment) text.Style {
	style.XAlign, style.YAlign = x, y
	return style
}

// fit makes one line of text no wider than width, by cutting out its middle.
func fit(style text.Style, line string, width vg.Length) string {
	line = page.OneLine(line)
	runes := []rune(line)
	for keep := min(len(runes), 200) / 2; keep > 0 && style.Width(line) > width; keep-- {
		line = string(runes[:keep]) + "…" + string(runes[len(runes)-keep:])
	}
	return line
}

// wrap breaks text after commas into at most the given number of lines, each no wider than width.
func wrap(style text.Style, phrase string, width vg.Length, limit int) []string {
	var lines []string
	for part := range strings.SplitSeq(phrase, ", ") {
		last := len(lines) - 1
		if last >= 0 && (len(lines) == limit || style.Width(lines[last]+", "+part) <= width) {
			lines[last] += ", " + part
		} else {
			lines = append(lines, part)
		}
	}
	for i, line := range lines {
		lines[i] = fit(style, line, width)
	}
	return lines
}

// wrapAlike is wrap for titles that stand side by side: if one takes several lines, all break.
func wrapAlike(style text.Style, phrases []string, width vg.Length, limit int) [][]string {
	wrapped, broken := make([][]string, len(phrases)), false
	for i, phrase := range phrases {
		wrapped[i] = wrap(style, phrase, width, limit)
		broken = broken || len(wrapped[i]) > 1
	}
	for i, lines := range wrapped {
		if comma := strings.LastIndex(lines[0], ", "); broken && len(lines) == 1 && comma >= 0 {
			wrapped[i] = []string{lines[0][:comma], lines[0][comma+2:]}
		}
	}
	return wrapped
}

func paint(d Drawing, canvas vg.CanvasSizer) {
	c := draw.New(canvas)
	c.SetColor(color.White)
	c.Fill(c.Rectangle.Path())
	paintOnWhite(d, canvas)
}

func paintOnWhite(d Drawing, canvas vg.CanvasSizer) {
	d.draw(draw.Crop(draw.New(canvas), margin, -margin, margin, -margin))
}

// svgCanvas notes what WriteSVG adds to the library's drawing.
type svgCanvas struct {
	*vgsvg.Canvas
	texts []svgText
	tips  []byte
}

// svgText is the width of a text element, or the image whose place it keeps.
type svgText struct {
	width vg.Length
	image image.Image
}

// addTip gives a place an invisible circle with a title, if the canvas is an SVG.
func addTip(c vg.Canvas, at vg.Point, tip string) {
	switch c := c.(type) {
	case draw.Canvas:
		addTip(c.Canvas, at, tip)
	case *svgCanvas:
		if _, height := c.Size(); tip != "" {
			escaped := bytes.NewBuffer(fmt.Appendf(c.tips, `<circle class="point" cx="%.1f" cy="%.1f" r="5" fill="none" pointer-events="all"><title>`, at.X, height-at.Y))
			_ = xml.EscapeText(escaped, []byte(tip)) // a Buffer never fails
			c.tips = append(escaped.Bytes(), "</title></circle>\n"...)
		}
	}
}

// DrawImage lets an image be stretched to its rectangle, which the library's does not. An empty text keeps its place.
func (c *svgCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	pixels := vg.Point{X: vg.Length(img.Bounds().Dx()), Y: vg.Length(img.Bounds().Dy())}
	c.Push()
	c.Translate(r.Min)
	c.Scale(float64(r.Size().X/pixels.X), float64(r.Size().Y/pixels.Y))
	c.Canvas.FillString(font.DefaultCache.Lookup(labelFont.Font, labelFont.Font.Size), vg.Point{}, "")
	c.texts = append(c.texts, svgText{image: img})
	c.Pop()
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.texts = append(c.texts, svgText{width: face.Width(text)})
	c.Canvas.FillString(face, at, text)
}

// WriteSVG keeps text as text. Each piece is given its width, so that the layout holds in any font.
func WriteSVG(w io.Writer, d Drawing) error {
	canvas := &svgCanvas{Canvas: vgsvg.New(d.size().X, d.size().Y)}
	paint(d, canvas)
	var plain bytes.Buffer
	_, _ = canvas.WriteTo(&plain) // a Buffer never fails
	pieces := bytes.Split(plain.Bytes(), []byte("<text "))
	svg := bytes.Clone(pieces[0])
	for i, piece := range pieces[1:] {
		if img := canvas.texts[i].image; img != nil {
			size := img.Bounds().Size()
			svg = fmt.Appendf(svg, `<image x="0" y="%d" width="%d" height="%d" xlink:href="data:image/png;base64,`, -size.Y, size.X, size.Y)
			svg = append(base64.StdEncoding.AppendEncode(svg, encodePNG(img, size.X)), `" transform="scale(1, -1)" />`...)
			_, rest, _ := bytes.Cut(piece, []byte("</text>"))
			svg = append(svg, rest...)
			continue
		}
		svg = fmt.Appendf(svg, `<text textLength="%.2f" lengthAdjust="spacingAndGlyphs" `, canvas.texts[i].width)
		svg = append(svg, bytes.Replace(piece, []byte("Liberation Sans"), []byte("Liberation Sans,Arial,Helvetica,sans-serif"), 1)...)
	}
	_, err := w.Write(slices.Insert(svg, bytes.LastIndex(svg, []byte("</svg>")), canvas.tips...))
	return err
}

// pngCanvas scales images itself: the library's way is slow, and aliases when it shrinks them.
type pngCanvas struct{ *vgimg.Canvas }

func (c pngCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	_, height := c.Size()
	dots := func(length vg.Length) int { return int(length.Dots(pngDPI) + 0.5) }
	target := image.Rect(dots(r.Min.X), dots(height-r.Max.Y), dots(r.Max.X), dots(height-r.Min.Y))
	resample(c.Image().(*image.RGBA), target, img)
}

// WritePNG writes the drawing at 200 dots an inch.
func WritePNG(w io.Writer, d Drawing) error {
	canvas := pngCanvas{vgimg.NewWith(vgimg.UseWH(d.size().X, d.size().Y), vgimg.UseDPI(pngDPI))}
	paintOnWhite(d, canvas)
	_, err := w.Write(encodePNG(canvas.Image(), canvas.Image().Bounds().Dx()))
	return err
}
