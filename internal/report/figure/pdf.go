package figure

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// WritePDF writes the drawing with its font embedded.
func WritePDF(w io.Writer, d Drawing) error {
	size := d.size()
	pdf := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: size.X.Points(), Ht: size.Y.Points()}})
	pdf.SetCatalogSort(true)
	pdf.SetCreationDate(time.Unix(0, 0).UTC())
	pdf.SetModificationDate(time.Unix(0, 0).UTC())
	pdf.AddUTF8FontFromBytes("sans", "", bytes.Clone(liberationsansregular.TTF)) // the library writes into it
	pdf.SetFont("sans", "", 9)
	pdf.AddPage()
	paint(d, &pdfCanvas{pdf: pdf, extent: size})
	return pdf.Output(w)
}

// pdfCanvas stands in for gonum's, which garbles text beyond ASCII and dates its files.
// The library counts y downwards, and a vg.Canvas upwards.
type pdfCanvas struct {
	pdf        *fpdf.Fpdf
	extent     vg.Point
	imageWidth int
}

func (c *pdfCanvas) Size() (x, y vg.Length) { return c.extent.X, c.extent.Y }

func (c *pdfCanvas) at(p vg.Point) (x, y float64) { return p.X.Points(), (c.extent.Y - p.Y).Points() }

func (c *pdfCanvas) SetLineWidth(width vg.Length) { c.pdf.SetLineWidth(width.Points()) }

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	var dashes []float64
	for _, dash := range pattern {
		dashes = append(dashes, dash.Points())
	}
	c.pdf.SetDashPattern(dashes, offset.Points())
}

func (c *pdfCanvas) SetColor(colour color.Color) {
	rgb := color.NRGBAModel.Convert(colour).(color.NRGBA)
	r, g, b := int(rgb.R), int(rgb.G), int(rgb.B)
	c.pdf.SetDrawColor(r, g, b)
	c.pdf.SetFillColor(r, g, b)
	c.pdf.SetTextColor(r, g, b)
	c.pdf.SetAlpha(float64(rgb.A)/0xff, "Normal")
}

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.pdf.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdfCanvas) Translate(by vg.Point) {
	c.pdf.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: by.X.Points(), F: by.Y.Points()})
}

func (c *pdfCanvas) Scale(x, y float64) { c.pdf.Transform(fpdf.TransformMatrix{A: x, D: y}) }
func (c *pdfCanvas) Push()              { c.pdf.TransformBegin() }
func (c *pdfCanvas) Pop()               { c.pdf.TransformEnd() }
func (c *pdfCanvas) Stroke(p vg.Path)   { c.trace(p, "D") }
func (c *pdfCanvas) Fill(p vg.Path)     { c.trace(p, "F") }

// trace takes straight pieces only, which are all that this package draws.
func (c *pdfCanvas) trace(path vg.Path, style string) {
	for _, piece := range path {
		switch piece.Type {
		case vg.MoveComp:
			c.pdf.MoveTo(c.at(piece.Pos))
		case vg.LineComp:
			c.pdf.LineTo(c.at(piece.Pos))
		case vg.CloseComp:
			c.pdf.ClosePath()
		}
	}
	c.pdf.DrawPath(style)
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.pdf.SetFontSize(face.Font.Size.Points())
	x, y := c.at(at)
	c.pdf.Text(x, y, strings.Map(func(r rune) rune {
		if glyph, _ := face.Face.GlyphIndex(nil, r); glyph == 0 {
			return '?'
		}
		return r
	}, text))
}

// DrawImage pads each image to a width of its own and clips the padding off, because the library
// writes images of equal width in a random order.
func (c *pdfCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	width := img.Bounds().Dx()
	c.imageWidth = max(c.imageWidth+1, width)
	name, options := strconv.Itoa(c.imageWidth), fpdf.ImageOptions{ImageType: "png", AllowNegativePosition: true}
	c.pdf.RegisterImageOptionsReader(name, options, bytes.NewReader(encodePNG(img, c.imageWidth)))
	x, y := c.at(vg.Point{X: r.Min.X, Y: r.Max.Y})
	w, h := r.Size().X.Points(), r.Size().Y.Points()
	c.pdf.ClipRect(x, y, w, h, false)
	c.pdf.ImageOptions(name, x, y, w*float64(c.imageWidth)/float64(width), h, false, options, 0, "")
	c.pdf.ClipEnd()
}
