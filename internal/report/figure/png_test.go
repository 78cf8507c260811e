package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/color/palette"
	"image/png"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/draw"
)

func randomImages(width, height int) []image.Image {
	random := rand.New(rand.NewPCG(1, 2))
	paletted, rgba := image.NewPaletted(image.Rect(0, 0, width, height), palette.Plan9), image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range paletted.Pix {
		paletted.Pix[i] = uint8(random.Uint32())
		rgba.SetRGBA(i%width, i/width, color.RGBA{uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()), 0xff})
	}
	return []image.Image{paletted, rgba}
}

func TestGoReadsOurPNG(t *testing.T) {
	for _, img := range randomImages(7, 5) {
		read, err := png.Decode(bytes.NewReader(encodePNG(img, 9)))
		if err != nil || read.Bounds() != image.Rect(0, 0, 9, 5) {
			t.Fatalf("%T: %v", img, err)
		}
		for i := range 9 * 5 {
			if x, y := i%9, i/9; read.At(x, y) != img.At(min(x, 6), y) {
				t.Fatalf("%T: pixel %d, %d is %v", img, x, y, read.At(x, y))
			}
		}
	}
}

func TestResamplingIsBilinear(t *testing.T) {
	for _, img := range randomImages(31, 20) {
		for _, target := range []image.Rectangle{image.Rect(0, 0, 31, 20), image.Rect(2, 3, 9, 50), image.Rect(-5, -4, 70, 9), image.Rect(1, 1, 2, 2)} {
			got, want := image.NewRGBA(image.Rect(0, 0, 60, 40)), image.NewRGBA(image.Rect(0, 0, 60, 40))
			resample(got, target, img)
			draw.BiLinear.Scale(want, target, img, img.Bounds(), draw.Src, nil)
			for i := range got.Pix {
				if d := int(got.Pix[i]) - int(want.Pix[i]); d < -2 || d > 2 { // two roundings, against one truncation
					t.Fatalf("%T over %v: byte %d is %d, want %d", img, target, i, got.Pix[i], want.Pix[i])
				}
			}
		}
	}
}
