package datasets

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// table decodes the inside of an inline TOML table.
func table(text string) map[string]any {
	var document struct{ Options map[string]any }
	must(toml.Decode("options = {"+text+"}", &document))
	return document.Options
}

func load(t testing.TB, options map[string]any, dir string, key uint64) (Item, *array.Array) {
	t.Helper()
	items, err := Open(options, dir)
	if err != nil || len(items) != 1 {
		t.Fatalf("%v: %d items, %v", options, len(items), err)
	}
	a, err := items[0].Load(key)
	if err != nil {
		t.Fatal(err)
	}
	if !a.Equal(items[0].Layout) {
		t.Fatalf("%v: promised %v, loaded %v", options, items[0].Layout, a.Layout)
	}
	checkParts(t, items[0], key, a)
	return items[0], a
}

func write(t testing.TB, dir, name string, data []byte) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
		t.Fatal(err)
	}
}

// refusal is options that Open must refuse, with the key to blame and a part of the message.
type refusal struct{ options, key, says string }

func checkRefusals(t *testing.T, dir string, refusals []refusal) {
	t.Helper()
	for _, r := range refusals {
		_, err := Open(table(r.options), dir)
		if fault, ok := errors.AsType[*algorithms.ParamError](err); !ok || fault.Param != r.key || !strings.Contains(fault.Problem, r.says) {
			t.Errorf("%s: got %v; want a fault of %s that says %q", r.options, err, r.key, r.says)
		}
	}
}

func TestFilesOfOtherLibraries(t *testing.T) {
	dir := t.TempDir()
	expected := algotest.Python(t, "testdata/files.py", nil, dir)
	var cases []struct {
		Options   map[string]any
		Tolerance float64
		Color     bool
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "cases.json"))), &cases); err != nil || len(cases) == 0 {
		t.Fatal(len(cases), err)
	}
	for i, c := range cases {
		t.Run(fmt.Sprint(c.Options), func(t *testing.T) {
			item, got := load(t, c.Options, dir, 0)
			want := expected[strconv.Itoa(i)]
			if !got.Equal(want.Layout) || item.Slot().IsColor() != c.Color {
				t.Fatalf("got %v, colour %v; want %v, colour %v", got.Layout, item.Slot().IsColor(), want.Layout, c.Color)
			}
			if c.Tolerance > 0 {
				if err := algotest.MaxAbs(got, want, c.Tolerance); err != nil {
					t.Error(err)
				}
			} else if !bytes.Equal(got.Data, want.Data) {
				t.Error("the elements differ")
			}
		})
	}
	t.Run("cut short", func(t *testing.T) {
		cutDir := t.TempDir()
		for i, c := range cases {
			if len(c.Options) == 1 && c.Tolerance <= 1 {
				checkCuts(t, must(os.ReadFile(filepath.Join(dir, c.Options["path"].(string)))), cutDir, expected[strconv.Itoa(i)], c.Tolerance)
			}
		}
	})
	t.Run("refused", func(t *testing.T) { checkRefusals(t, dir, fileRefusals) })
}

// checkCuts requires that a file which lacks its end is refused by Open, unless all its data is there.
func checkCuts(t *testing.T, whole []byte, dir string, want *array.Array, tolerance float64) {
	t.Helper()
	for _, size := range []int{0, 5, 20, len(whole) / 3, len(whole) * 3 / 4, len(whole) - 1} {
		write(t, dir, "cut", whole[:size])
		items, err := Open(table(`path = "cut"`), dir)
		if err != nil {
			continue
		}
		got, err := items[0].Load(0)
		if err != nil || !got.Equal(want.Layout) || !bytes.Equal(got.Data, want.Data) && algotest.MaxAbs(got, want, tolerance) != nil {
			t.Errorf("%q… of %v was accepted with %d of its %d bytes (%v)", whole[:4], want.Layout, size, len(whole), err)
		}
	}
}

var fileRefusals = []refusal{
	{`path = "objects.npy"`, "path", "save plain numbers"},
	{`path = "records.npy"`, "path", "save plain numbers"},
	{`path = "text.npy"`, "path", "save plain numbers"},
	{`path = "empty.npy"`, "path", "empty"},
	{`path = "cmyk.tif"`, "path", "colours other than"},
	{`path = "mixed.tif"`, "path", "1 (uint8 5×87×3)"},
	{`path = "four slices.tif"`, "path", `"none" for a stack`},
	{`path = "drawing.png"`, "path", `color = "alpha"`},
	{`path = "RGB.png", color = "alpha"`, "color", "no alpha"},
	{`path = "cases.json"`, "path", "set shape and dtype"},
	{`path = "two.npz"`, "path", "set key to one of first, größe"},
	{`path = "two.npz", key = "frist"`, "key", `"first"`},
	{`path = "L.png", key = "a"`, "key", "remove key"},
	{`path = "halfs.npy"`, "path", `did you mean "halves.npy"`},
	{`path = "*.bmp"`, "path", "more"},
	{`path = 'scans\a.tif'`, "path", "forward slashes"},
	{`path = "срезы [1]"`, "path", "use a pattern"},
	{`path = 3`, "path", "text in quotes"},
	{`path = "scan.raw", shape = [100, 100]`, "dtype", "missing"},
	{`path = "scan.raw", offset = 6, dtype = "int8"`, "shape", "missing"},
	{`path = "scan.raw", shape = [100, 100], dtype = "float32"`, "shape", "takes 40000 bytes, but the file has 40006"},
	{`path = "scan.raw", shape = [10000000, 1000000], dtype = "float32"`, "shape", "limit"},
	{`path = "L.png", shape = [8, 8]`, "shape", "has a header"},
	{`path = "[1L]*.png", stack = true`, "stack", "one type and shape"},
	{`path = "L.png", crop = [62, 5]`, "crop", "does not fit"},
	{`path = "L.png", crop = [1, 1, 5, 5]`, "crop", "crop_at"},
	{`path = "L.png", crop = [60, 5], crop_at = [2, 0]`, "crop_at", "past the edge"},
	{`path = "L.png", crop_at = [2, 0]`, "crop_at", "one for each"},
	{`path = "L.png", tile = [100000, 100000]`, "tile", "limit"},
	{`path = "RGB.png", color = "rgb", tile = [2, 2, 2]`, "tile", "colour axis"},
	{`path = "L.png", normalize = true, dtype = "uint8"`, "dtype", "normalized"},
	{`path = "complex64-c.npy", dtype = "float32"`, "dtype", "imaginary"},
	{`path = "complex64-c.npy", normalize = true`, "normalize", "complex"},
	{`path = "int8-c.npy", color = "rgb"`, "color", "neither"},
}

func npyOf(values ...float64) []byte {
	var file bytes.Buffer
	_ = array.Of(values).WriteNPY(&file)
	return file.Bytes()
}

func TestPatterns(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd [folder]*")
	for _, name := range []string{"a10.npy", "a2.NPY", "A3.npy", "a02.npy", "._a1.npy", "b[1].npy", "b1.npy", "deep/er/c.npy", "e\u0301.npy", "../up.npy"} {
		write(t, dir, name, npyOf(1))
	}
	for pattern, want := range map[string][]string{
		"[aA]*.npy":                  {"a02.npy", "a2.NPY", "A3.npy", "a10.npy"},
		"*1.npy":                     {"b1.npy"},
		"b[1].npy":                   {"b[1].npy"},
		"b[12].npy":                  {"b1.npy"},
		"**/c.npy":                   {"deep/er/c.npy"},
		"./*/*/?.npy":                {"deep/er/c.npy"},
		"../up.npy":                  {"../up.npy"},
		"\u00e9*":                    {"e\u0301.npy"},
		filepath.Join(dir, "b1.npy"): {"b1.npy"},
	} {
		items, err := Open(map[string]any{"path": pattern}, dir)
		var got []string
		for _, item := range items {
			got = append(got, item.File)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", pattern, got, err, want)
		}
	}
}

func TestChangedDataIsRefused(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "9.npy", npyOf(9))
	write(t, dir, "10.npy", npyOf(math.Pi))
	options := fmt.Sprintf(`path = "*.npy", sha256 = "%X"`, sha256.Sum256(slices.Concat(npyOf(9), npyOf(math.Pi))))
	items := must(Open(table(options), dir))
	write(t, dir, "10.npy", npyOf(1, 2))
	checkRefusals(t, dir, []refusal{{options, "sha256", "has changed"}})
	if _, err := items[1].Load(0); err == nil || !strings.Contains(err.Error(), "10.npy: it changed") {
		t.Errorf("loading a changed file gave %v", err)
	}
}

func TestSamples(t *testing.T) {
	expected := algotest.Python(t, "testdata/samples.py", nil, must(filepath.Abs("samples")))
	notice := string(must(os.ReadFile("../NOTICE")))
	if len(expected) != len(Samples()) {
		t.Errorf("%d files, but %d samples", len(expected), len(Samples()))
	}
	for _, sample := range Samples() {
		_, got := load(t, map[string]any{"sample": strings.ToUpper(sample.Name)}, "", 0)
		if got.SHA256() != expected[sample.Name].SHA256() {
			t.Errorf("%s differs from what Pillow reads", sample.Name)
		}
		if size := fmt.Sprintf("%d×%d", got.Shape[0], got.Shape[1]); !strings.Contains(sample.Help, size) || !strings.Contains(notice, sample.Name+".png") {
			t.Errorf("%s needs its size, %s, in its help, and a credit in NOTICE", sample.Name, size)
		}
	}
}
