package render

import (
	"image"
	"math/cmplx"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/report/figure"
)

func TestAViewHasTheElementsOfItsSlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SliceOfN(rapid.SampledFrom([]int{2, 3, 5, 40}), 2, 3).Draw(t, "shape")
		dtype := array.DType(rapid.IntRange(int(array.Bool), int(array.Complex128)).Draw(t, "dtype"))
		numbers := make([]complex128, array.Layout{Shape: shape}.Len())
		for i := range numbers {
			numbers[i] = complex(float64(i%101-20), float64(i%7))
		}
		a := array.Of(numbers, shape...).Convert(dtype)
		roll := make([]int, len(shape))
		for axis := range roll {
			roll[axis] = rapid.IntRange(0, shape[axis]-1).Draw(t, "roll")
		}
		v := rapid.SampledFrom(viewsOf(shape, false)).Draw(t, "view")
		dx, dy := rapid.IntRange(1, 30).Draw(t, "dx"), rapid.IntRange(1, 3).Draw(t, "dy")
		p, all := v.plane(InMemory(a), roll).every(dx, dy), a.Complex128s()
		for i, got := range p.values(0) {
			at, flat := slices.Clone(v.at), 0
			at[v.down], at[v.across] = i/p.width*dy, i%p.width*dx
			for axis, side := range shape {
				flat = flat*side + (at[axis]+roll[axis])%side
			}
			want := real(all[flat])
			if dtype.IsComplex() {
				want = cmplx.Abs(all[flat])
			}
			if got != want {
				t.Fatalf("at %v: got %g, want %g", at, got, want)
			}
		}
	})
}

// vastFile is float32 elements that are 1 at odd places, else 0. It counts the pages that are read.
type vastFile struct{ pages atomic.Int64 }

var stripes = array.Of(slices.Repeat([]float32{0, 1}, bufferBytes/8+1)).Data

func (f *vastFile) ReadAt(data []byte, offset int64) (int, error) {
	f.pages.Add(int64(ceilDiv(len(data), pageBytes)))
	return copy(data, stripes[offset%8:]), nil
}

func TestLittleIsReadOfAVastArray(t *testing.T) {
	for _, shape := range [][]int{{2048, 2048, 2048}, {92001, 92002}, {1 << 33}, {4, 1 << 31}, {1 << 31, 4}, {1 << 25, 16, 16}} {
		file := new(vastFile)
		a := Titled{Source: NewSource(array.Layout{DType: array.Float32, Shape: shape}, file)}
		for name, draw := range map[string]func() Figure{
			"samples":  func() Figure { return Samples(nil, []Titled{a}, &a) },
			"spectrum": func() Figure { return Spectra([]Spectrum{{a, []int{0}}}) },
		} {
			file.pages.Store(0)
			drawn := draw()
			if read := file.pages.Load() * pageBytes; read > int64(a.Bytes()/30) {
				t.Errorf("%v as %s: %d MiB were read", shape, name, read>>20)
			}
			if !drawn.IsThinned() && !strings.Contains(drawn.Key, "are drawn") {
				t.Errorf("%v as %s: nothing says that a part is drawn", shape, name)
			}
		}
	}
}

func TestTheDetailOfAVastImageHasEveryPixel(t *testing.T) {
	a := Titled{Source: NewSource(array.Layout{DType: array.Float32, Shape: []int{5000, 5000}}, new(vastFile))}
	tiles := Details(&a, image.Rect(11, 0, 15, 2), []Titled{*Crop(a, image.Rect(11, 0, 15, 2))}).Drawing.(figure.Gallery)[0].Tiles
	if whole, detail := tiles[0], tiles[1]; !whole.IsThinned || detail.IsThinned || colorAt(detail, 0, 1) != rgb(0xffffff) || colorAt(detail, 1, 1) != rgb(0) {
		t.Errorf("the detail begins with %v and %v", colorAt(detail, 0, 1), colorAt(detail, 1, 1))
	}
}
