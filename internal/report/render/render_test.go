package render

import (
	"image"
	"image/color"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/report/figure"
)

func filled(title string, value func(i int) float64, shape ...int) Titled {
	values := make([]float64, array.Layout{Shape: shape}.Len())
	for i := range values {
		values[i] = value(i)
	}
	return Titled{Title: title, Source: InMemory(array.Of(values, shape...))}
}

// spike is 1 at one index.
func spike(at int, shape ...int) Titled {
	return filled("spike", func(i int) float64 { return map[bool]float64{true: 1}[i == at] }, shape...)
}

// colorAt reads a tile at a column and row of its array.
func colorAt(t figure.Tile, x, y int) color.Color {
	size := t.Image.Bounds().Size()
	return color.RGBAModel.Convert(t.Image.At((2*x+1)*size.X/(2*t.Width), (2*y+1)*size.Y/(2*t.Height)))
}

func TestImagesShareOneScale(t *testing.T) {
	full, half := filled("full", func(i int) float64 { return float64(i % 2 * 10) }, 2, 4), filled("half", func(i int) float64 { return float64(i % 2 * 5) }, 2, 4)
	tiles := Samples([]Titled{full}, []Titled{half}, &full).Drawing.(figure.Gallery)[0].Tiles
	if got := []color.Color{colorAt(tiles[0], 1, 0), colorAt(tiles[1], 1, 0)}; got[0] != rgb(0xffffff) || got[1] != rgb(0x808080) {
		t.Errorf("10 and 5 are drawn as %v", got)
	}
	if bar := tiles[2].Bar; bar.Low != -5 || bar.High != 5 || colorAt(tiles[2], 1, 0) != blueToRed[0] || colorAt(tiles[2], 0, 0) != blueToRed[levels/2] {
		t.Errorf("the difference spans %g to %g, with -5 as %v", bar.Low, bar.High, colorAt(tiles[2], 1, 0))
	}
}

func TestAVolumeShowsItsMiddleSlices(t *testing.T) {
	tiles := Samples(nil, []Titled{spike((2*6+3)*8+4, 4, 6, 8)}, nil).Drawing.(figure.Gallery)[0].Tiles
	for i, want := range [][2]int{{8, 6}, {8, 4}, {6, 4}} {
		if tile := tiles[i]; [2]int{tile.Width, tile.Height} != want || colorAt(tile, want[0]/2, want[1]/2) != rgb(0xffffff) {
			t.Errorf("%s is %d×%d, or misses the middle voxel", tile.Title, tile.Height, tile.Width)
		}
	}
}

func TestFrequencyZeroIsInTheMiddle(t *testing.T) {
	tile := Spectra([]Spectrum{{spike(0, 5, 8), []int{0, 1}}}).Drawing.(figure.Gallery)[0].Tiles[0]
	if colorAt(tile, 4, 2) != viridis[levels-1] || tile.Bar.Low != -160 {
		t.Errorf("the middle is %v, and the floor %g dB", colorAt(tile, 4, 2), tile.Bar.Low)
	}
}

func TestEachSubbandHasItsTile(t *testing.T) {
	for i, tile := range Subbands([]Titled{spike((1*4+3)*6+2, 2, 4, 6)}, 2).Drawing.(figure.Gallery)[0].Tiles {
		if lit := colorAt(tile, 3, 1) == viridis[levels-1]; lit != (tile.Title == "75°") {
			t.Errorf("subband %d, %s: lit is %t", i, tile.Title, lit)
		}
	}
}

func TestOneDifferentPixelStaysInSight(t *testing.T) {
	const height, width = 3, 4001
	for _, x := range []int{1234, width - 1} {
		tile := Difference(spike(0, height, width), spike(2*width+x, height, width)).Drawing.(figure.Gallery)[0].Tiles[2]
		if !slices.Contains(tile.Image.(*image.Paletted).Pix, levels-1) {
			t.Errorf("the difference in column %d is not drawn", x)
		}
	}
}

func TestMatchesJoinTheirKeypoints(t *testing.T) {
	marked := Marked{Titled: spike(0, 50, 100), Keypoints: array.Of([]float32{1, 2, 9, 30, 40, 8}, 2, 3)}
	ties := Matches(marked, marked, array.Of([]int32{0, 1}, 1, 2)).Drawing.(figure.Gallery)[0].Tiles[0].Ties
	if want := (figure.Tie{From: figure.Ring{X: 1, Y: 2}, To: figure.Ring{X: 132, Y: 40}}); !slices.Equal(ties, []figure.Tie{want}) {
		t.Errorf("ties: %v", ties)
	}
}

func TestAngleAndSizeAreFoundByName(t *testing.T) {
	marked := Marked{Titled: spike(0, 50, 100), Keypoints: array.Of([]float32{1, 2, 9, 8, 30}, 1, 5), Columns: []string{"x", "y", "score", "size", "angle"}}
	rings := Keypoints([]Marked{marked}).Drawing.(figure.Gallery)[0].Tiles[0].Rings
	if want := (figure.Ring{X: 1, Y: 2, Radius: 4, Degrees: 30}); !slices.Equal(rings, []figure.Ring{want}) {
		t.Errorf("rings: %v", rings)
	}
}

func TestAnyArrayIsDrawn(t *testing.T) {
	anyArray := rapid.Custom(func(t *rapid.T) Titled {
		values := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 1, -2, 1e-310, 1e299, -1e308, math.Inf(1), math.NaN()}), 1, 3).Draw(t, "values")
		a := filled("a", func(i int) float64 { return values[i%len(values)] }, rapid.SliceOfN(rapid.IntRange(1, 5), 1, 4).Draw(t, "shape")...)
		a.Color = rapid.Bool().Draw(t, "colour")
		return a
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := anyArray.Draw(t, "a"), anyArray.Draw(t, "b")
		both := []Titled{a, b}
		drawn := rapid.SampledFrom([]func() Figure{
			func() Figure { return Samples(both[:1], both[1:], &a) },
			func() Figure { return Samples(both, both, &b) },
			func() Figure { return Difference(a, a) },
			func() Figure { return Comparison([]Titled{a, a}) },
			func() Figure { return Spectra([]Spectrum{{a, []int{0}}, {b, nil}}) },
			func() Figure { return Labels(both) },
			func() Figure { return Draws(both) },
			func() Figure { return Keypoints([]Marked{{Titled: a, Keypoints: array.Of([]float32{1, 2, 3}, 1, 3)}}) },
		}).Draw(t, "kind")()
		if drawn.Drawing == nil {
			return
		}
		var svg strings.Builder
		if err := figure.WriteSVG(&svg, drawn.Drawing); err != nil || notANumber.MatchString(svg.String()) {
			t.Fatalf("it is drawn at places that are no numbers (%v)", err)
		}
	})
}

var notANumber = regexp.MustCompile(`[ ,(>"ML](NaN|[+-]Inf)[ ,)<"]`)

func TestAStackShowsOnlyTheKeypointsOfItsFirstPlane(t *testing.T) {
	stack := Marked{Titled: spike(0, 4, 6, 8), Keypoints: array.Of([]float32{1, 1, 2, 5, 3, 0, 2, 2, 1}, 3, 3), Columns: []string{"x", "y", "plane"}}
	if rings := Keypoints([]Marked{stack}).Drawing.(figure.Gallery)[0].Tiles[0].Rings; !slices.Equal(rings, []figure.Ring{{X: 5, Y: 3}}) {
		t.Errorf("the first plane has %v", rings)
	}
	if ties := Matches(stack, stack, array.Of([]int32{0, 0, 1, 1, 1, 2}, 3, 2)).Drawing.(figure.Gallery)[0].Tiles[0].Ties; len(ties) != 1 || ties[0].From.X != 5 {
		t.Errorf("the first planes are joined by %v", ties)
	}
}
