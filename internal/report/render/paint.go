package render

import (
	"image"
	"image/color"
	"slices"

	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/report/figure"
)

// levels is the length of a ramp. The palette's last entry is for values that are not numbers.
const levels = 255

var (
	greys     = ramp(0x000000, 0xffffff)
	viridis   = ramp(0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725)
	blueToRed = ramp(0x053061, 0x4393c3, 0xf7f7f7, 0xd6604d, 0x67001f)
	notNumber = rgb(0xff00ff)
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xff}
}

func ramp(stops ...uint32) color.Palette {
	palette := make(color.Palette, levels)
	for i := range palette {
		along := float64(i*(len(stops)-1)) / (levels - 1)
		stop := min(int(along), len(stops)-2)
		palette[i] = figure.Blend(rgb(stops[stop]), rgb(stops[stop+1]), along-float64(stop))
	}
	return palette
}

// barFor spans the planes' values, less a share of outliers at each end.
func barFor(label string, colors color.Palette, outliers float64, planes ...plane) *figure.ColorBar {
	var sample []float64
	if outliers > 0 {
		for _, p := range planes {
			if p.channels > 0 {
				sample = append(sample, p.sample()...)
			}
		}
	}
	slices.Sort(sample)
	var least, most float64
	if skip := int(outliers * float64(len(sample))); skip > 0 && sample[skip] < sample[len(sample)-1-skip] {
		least, most = sample[skip], sample[len(sample)-1-skip]
	} else {
		least, most = span(planes...)
	}
	if least > most {
		least, most = 0, 0
	}
	if size := max(-least, most); most-least <= max(1e-9*size, 1e-290) {
		least, most = min(least, 0), max(most, 0)
		if size <= 1e-290 {
			most = 1
		}
	}
	return &figure.ColorBar{Label: label, Colors: colors, Low: least, High: most}
}

// signedBar has white at zero.
func signedBar(label string, outliers float64, planes ...plane) *figure.ColorBar {
	bar := barFor(label, blueToRed, outliers, planes...)
	bar.High = max(-bar.Low, bar.High)
	bar.Low = -bar.High
	return bar
}

// tile paints a plane, no side of it longer than limit. A small one is enlarged, so that viewers do not blur its pixels.
func tile(title string, p plane, bar *figure.ColorBar, limit int, pool pooling) figure.Tile {
	t := figure.Tile{Title: title, Width: p.width, Height: p.height}
	if pool != extreme {
		p = p.overview()
		t.IsThinned = p.width < t.Width || p.height < t.Height
	}
	zoom := max(1, limit/max(p.width, p.height))
	p = p.shrunk(limit, pool)
	bounds := image.Rect(0, 0, p.width*zoom, p.height*zoom)
	if p.channels == 1 {
		painted := image.NewPaletted(bounds, append(slices.Clone(bar.Colors), notNumber))
		paintLevels(painted.Pix, 1, p, bar, zoom)
		t.Image = painted
		return t
	}
	painted := image.NewRGBA(bounds)
	for i := 3; i < len(painted.Pix); i += 4 {
		painted.Pix[i] = 0xff
	}
	paintLevels(painted.Pix, 4, p, bar, zoom)
	t.Image = painted
	return t
}

// paintLevels gives each channel its byte of the pixels, which have a size in bytes. A value fills a square of zoom pixels a side.
func paintLevels(pixels []uint8, size int, p plane, bar *figure.ColorBar, zoom int) {
	stride := p.width * zoom * size
	for c := range p.channels {
		for y, values := range p.rows(c) {
			row := pixels[y*zoom*stride:][:stride]
			for x, value := range values {
				level := uint8(levels)
				if share := (value - bar.Low) / (bar.High - bar.Low); share >= 1 {
					level = levels - 1
				} else if share > 0 {
					level = uint8(share*(levels-1) + 0.5)
				} else if share <= 0 {
					level = 0
				}
				for i := range zoom {
					row[(x*zoom+i)*size+c] = level
				}
			}
			for i := 1; i < zoom; i++ {
				copy(pixels[(y*zoom+i)*stride:], row)
			}
		}
	}
}

// tileLimit is the longest side, in pixels, of each tile in a row of that number of tiles.
func tileLimit(tiles int) int { return min(640, 1500/tiles) }

// strip paints planes side by side on one scale. An empty plane leaves a gap.
func strip(label string, titles []string, planes []plane, bar *figure.ColorBar, pool pooling) figure.Strip {
	s := figure.Strip{Label: label, Tiles: make([]figure.Tile, len(planes))}
	parallel.Blocks(len(planes), 1, func(i, _ int) {
		if planes[i].channels > 0 {
			s.Tiles[i] = tile("", planes[i], bar, tileLimit(len(planes)), pool)
			if titles != nil {
				s.Tiles[i].Title = titles[i]
			}
		}
	})
	s.Tiles[len(planes)-1].Bar = bar
	return s
}

// withoutBar suits colours that stand for no numbers, or whose bar is in the strip above.
func withoutBar(s figure.Strip) figure.Strip {
	s.Tiles[len(s.Tiles)-1].Bar = nil
	return s
}

// beside continues a strip with another.
func beside(left, right figure.Strip) figure.Strip {
	left.Tiles = append(left.Tiles, right.Tiles...)
	return left
}
