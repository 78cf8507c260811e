package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets"
	"github.com/clexp/clexp/internal/algotest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, path string, a *array.Array, axes []algorithms.Axis) {
	check(t, Save([]string{path}, []algorithms.Slot{{Layout: a.Layout, Meaning: algorithms.Meaning{Axes: axes}}}, []io.ReaderAt{bytes.NewReader(a.Data)}))
}

func axesOf(letters, unit string) (axes []algorithms.Axis) {
	for _, letter := range letters {
		axis := algorithms.Axis{Role: algorithms.Role(letter), Spacing: map[rune]float64{'z': 2.5, 'y': 0.1083, 'x': 0.325}[letter]}
		if axis.Spacing > 0 {
			axis.Unit = unit
		}
		axes = append(axes, axis)
	}
	return axes
}

func TestOthersReadExports(t *testing.T) {
	type sample struct {
		a, want *array.Array
		axes    []algorithms.Axis
		found   string
	}
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(dtype array.DType, shape ...int) *array.Array {
		values := make([]float64, array.Layout{Shape: shape}.Len())
		for i := range values {
			values[i] = float64(random.IntN(200) - 60)
		}
		return array.Of(values, shape...).Convert(dtype)
	}
	const calibrated = ` 2.5 0.1083 0.325 \u00B5m`
	samples := []sample{
		{a: noise(array.Uint8, 3, 5, 7), found: "IYX"},
		{a: noise(array.Uint8, 2, 3, 5, 7), found: "QQQQ"},
		{a: noise(array.Float32, 9), found: "Q"},
		{a: noise(array.Uint8, 3, 5, 7), axes: axesOf("cyx", ""), found: "CYX - 0.1083 0.325 pixel"},
		{a: noise(array.Float32, 2, 4, 3, 5, 7), axes: axesOf("tzcyx", "µm"), found: "TZCYX" + calibrated},
		{a: array.Of([]int64{1 << 40, -1}, 1, 2), found: "YX"},
		{
			a: array.Of([]uint16{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, 2, 1, 3, 2), axes: axesOf("xyzc", "µm"), found: "ZCYX" + calibrated,
			want: array.Of([]uint16{0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11}, 3, 2, 1, 2),
		},
	}
	written := map[array.DType]array.DType{array.Bool: array.Uint8, array.Int8: array.Int16, array.Int64: array.Int32, array.Uint64: array.Int32}
	for dtype := array.Bool; dtype <= array.Complex128; dtype++ {
		s := sample{a: noise(dtype, 4, 5, 7), axes: axesOf("zyx", "µm"), found: "ZYX" + calibrated}
		if narrow, ok := written[dtype]; ok {
			s.want = s.a.Convert(narrow)
		}
		samples = append(samples, s)
	}
	dir := t.TempDir()
	for i, s := range samples {
		save(t, filepath.Join(dir, fmt.Sprint(i, ".tif")), s.a, s.axes)
	}
	read, found := algotest.Python(t, "testdata/read.py", nil, dir), map[string]string{}
	text, err := os.ReadFile(filepath.Join(dir, "found.json"))
	check(t, err)
	check(t, json.Unmarshal(text, &found))
	for i, s := range samples {
		name, want := fmt.Sprint(i), s.want
		if want == nil {
			want = s.a
		}
		if got := read[name]; got.SHA256() != want.SHA256() || found[name] != s.found {
			t.Errorf("tifffile read %v, %s; want the values of %v, %s", got.Layout, found[name], want.Layout, s.found)
		}
		items, err := datasets.Open(map[string]any{"path": name + ".tif"}, dir)
		check(t, err)
		got, err := items[0].Load(0)
		check(t, err)
		if got.SHA256() != want.SHA256() || s.axes != nil && s.want == nil && !slices.Equal(items[0].Axes, s.axes) {
			t.Errorf("exp read %v, %v; want the values of %v, %v", got.Layout, items[0].Axes, want.Layout, s.axes)
		}
	}
}

func TestAChangedFileIsKept(t *testing.T) {
	path, one := filepath.Join(t.TempDir(), "a.tif"), make([]algorithms.Slot, 1)
	save(t, path, array.Of([]uint8{1, 2, 3, 4}, 2, 2), nil)
	_, err := Paths(path, one)
	check(t, err)
	data, err := os.ReadFile(path)
	check(t, err)
	data[len(data)-markLength-1]++ // the last pixel
	check(t, os.WriteFile(path, data, 0o644))
	if _, err := Paths(path, one); err == nil {
		t.Error("a file with an edited pixel may be replaced")
	}
}
