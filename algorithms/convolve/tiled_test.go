package convolve_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func expectNaiveBytes(t *testing.T, c algotest.Case) {
	t.Helper()
	got, want := c.Run(t, "tiled"), c.RunOn(t, algotest.Queue(t), "naive")
	if !bytes.Equal(got[0].Data, want[0].Data) {
		t.Errorf("%v in mode %v, size %v: %v", c.Input.Layout, c.Params["mode"], c.Params["size"], algotest.Within(0)(got, want))
	}
}

// Each case reaches a path of its own in some schedule.
func TestTiledGivesNaiveBytes(t *testing.T) {
	noise := algotest.Noise
	notFinite := single(70, 523)
	for i, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e-42, math.Copysign(0, -1)} {
		array.Values[float32](notFinite)[523*(1+13*i)-i] = float32(v)
	}
	for name, c := range map[string]algotest.Case{
		"dense, many tiles":      dense(notFinite, params{"filter": single(5, 5)}),
		"separable, many tiles":  separable(notFinite, params{"filter": single(9)}),
		"wider than a panel":     separable(single(3, 4099), params{"filter": single(9)}),
		"one row of taps":        dense(single(100, 100), params{"filter": single(1, 7)}),
		"one long signal":        dense(single(9001), params{"filter": single(7)}),
		"a filter a signal":      dense(single(3, 9001), params{"filter": single(3, 7), "axes": -1}),
		"chunks of taps":         separable(single(70, 150), params{"filters": []*array.Array{single(27), single(45)}}),
		"narrower than a vector": separable(single(40, 5), params{"filter": single(9)}),
		"tall tiles":             dense(single(90, 70), params{"filter": single(13, 11)}),
		"bytes":                  dense(noise(array.Uint8, 19, 70), params{"filter": single(2, 3)}),
		"halo beyond a tile":     separable(single(40, 150), params{"filter": single(161)}),
		"beyond local memory":    dense(single(30, 40), params{"filter": single(260, 2)}),
		"rolling planes":         dense(single(70, 9, 21), params{"filter": single(3, 2, 4)}),
		"deep filter":            dense(single(12, 5, 21), params{"filter": single(10, 2, 2)}),
		"outer axes":             dense(single(6, 19, 37), params{"filter": single(3, 4), "axes": []int{0, 1}}),
		"channels last":          separable(single(19, 101, 3), params{"filter": single(4), "axes": []int{0, 1}}),
		"complex, across rows":   dense(noise(array.Complex64, 19, 21), params{"filter": single(3), "axes": 0}),
		"complex, separable":     separable(noise(array.Complex128, 19, 21), params{"filter": single(3)}),
	} {
		t.Run(name, func(t *testing.T) {
			for _, bordered := range everyBorder(c, "full") {
				expectNaiveBytes(t, bordered)
			}
		})
	}
}

// Many narrow tiles share a work-group on a GPU, and many narrow rows a vector on a CPU. Each case builds its own programs.
func TestNarrowDataGivesNaiveBytes(t *testing.T) {
	last := []int{-2, -1}
	notFinite := single(2203, 19, 4)
	array.Values[float32](notFinite)[75], array.Values[float32](notFinite)[400] = float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []algotest.Case{
		separable(notFinite, params{"filter": single(9), "axes": last}),
		separable(algotest.Noise(array.Uint8, 131, 301, 3), params{"filter": single(4), "axes": last, "mode": "constant", "cval": 2, "size": "full"}),
		dense(notFinite, params{"filter": [][]float64{{1, 0, 1}, {0, 0, 0}, {1, 0, 2}}, "mode": "wrap"}),
		dense(algotest.Noise(array.Complex128, 2203, 5, 7), params{"filter": single(2, 3), "mode": "constant", "cval": 2}),
		dense(single(2203, 7, 16), params{"filter": single(2203, 2, 4), "axes": last, "size": "valid"}),
		dense(single(20001, 5), params{"filter": single(7), "axes": -1, "mode": "mirror"}),
		dense(single(1103, 7, 3, 5), params{"filter": single(3, 2, 2)}),
	} {
		expectNaiveBytes(t, c)
	}
}

func TestStreamedStoresGiveNaiveBytes(t *testing.T) {
	for _, input := range []*array.Array{single(2047, 2051), single(1100, 61, 63)} {
		expectNaiveBytes(t, separable(input, params{"filter": single(9), "axes": []int{-2, -1}}))
		expectNaiveBytes(t, dense(input, params{"filter": single(5, 5)}))
	}
}
