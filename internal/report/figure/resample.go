package figure

import (
	"image"
	"image/color"
	"math"
)

// A wideColor has red, green and blue in 20 bits each, so that one multiplication weighs all three.
type wideColor uint64

const weightBits = 11

func wide(r, g, b uint8) wideColor { return wideColor(r) | wideColor(g)<<20 | wideColor(b)<<40 }

// tap weighs the pixels from the first on. The weights add up to 1 << weightBits.
type tap struct {
	first   int
	weights []wideColor
}

// tapsFor interpolates linearly. Where it shrinks it widens to cover every pixel, so that nothing aliases.
func tapsFor(from, to int) []tap {
	scale := float64(from) / float64(to)
	reach, taps := max(scale, 1), make([]tap, to)
	for i := range taps {
		centre := (float64(i)+0.5)*scale - 0.5
		first, last := max(0, int(math.Floor(centre-reach))+1), min(from-1, int(math.Ceil(centre+reach))-1)
		weight := func(at int) float64 { return 1 - math.Abs(float64(at)-centre)/reach }
		total, sum, given := 0.0, 0.0, wideColor(0)
		for at := first; at <= last; at++ {
			total += weight(at)
		}
		taps[i] = tap{first, make([]wideColor, last+1-first)}
		for j := range taps[i].weights {
			sum += weight(first + j)
			taps[i].weights[j] = wideColor(math.Round(sum/total*(1<<weightBits))) - given
			given += taps[i].weights[j]
		}
	}
	return taps
}

// rounded turns a weighted sum into a colour again.
func (sum wideColor) rounded() wideColor {
	return (sum + wide(1, 1, 1)<<(weightBits-1)) >> weightBits & wide(0xff, 0xff, 0xff)
}

// resample stretches an opaque image, which is paletted or RGBA, over a rectangle of the canvas.
func resample(canvas *image.RGBA, target image.Rectangle, img image.Image) {
	size, shown := img.Bounds().Size(), target.Intersect(canvas.Rect)
	if shown.Empty() {
		return
	}
	// Rows are stretched first, and then blended.
	across, rows := tapsFor(size.X, target.Dx())[shown.Min.X-target.Min.X:][:shown.Dx()], make([][]wideColor, size.Y)
	read, row := rowReader(img), make([]wideColor, size.X)
	for y := range rows {
		read(row, y)
		rows[y] = make([]wideColor, len(across))
		for x, t := range across {
			var sum wideColor
			for i, pixel := range row[t.first:][:len(t.weights)] {
				sum += pixel * t.weights[i]
			}
			rows[y][x] = sum.rounded()
		}
	}
	sums := make([]wideColor, len(across))
	for y, t := range tapsFor(size.Y, target.Dy())[shown.Min.Y-target.Min.Y:][:shown.Dy()] {
		clear(sums)
		for i, weight := range t.weights {
			for x, pixel := range rows[t.first+i][:len(sums)] {
				sums[x] += pixel * weight
			}
		}
		pixels := canvas.Pix[canvas.PixOffset(shown.Min.X, shown.Min.Y+y):]
		for x, sum := range sums {
			c, to := sum.rounded(), pixels[4*x:][:4]
			to[0], to[1], to[2], to[3] = uint8(c), uint8(c>>20), uint8(c>>40), 0xff
		}
	}
}

func rowReader(img image.Image) func(row []wideColor, y int) {
	if rgba, is := img.(*image.RGBA); is {
		return func(row []wideColor, y int) {
			for x := range row {
				pixel := rgba.Pix[y*rgba.Stride+4*x:][:3]
				row[x] = wide(pixel[0], pixel[1], pixel[2])
			}
		}
	}
	paletted := img.(*image.Paletted)
	var palette [256]wideColor
	for i, entry := range paletted.Palette {
		c := color.RGBAModel.Convert(entry).(color.RGBA)
		palette[i] = wide(c.R, c.G, c.B)
	}
	return func(row []wideColor, y int) {
		for x, index := range paletted.Pix[y*paletted.Stride:][:len(row)] {
			row[x] = palette[index]
		}
	}
}
