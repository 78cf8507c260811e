package compare

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/store"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

type named struct {
	kind algorithms.Kind
	*array.Array
}

func floats(values ...float32) named { return named{"", array.Of(values)} }

func rows(kind algorithms.Kind, width int, values ...float32) named {
	return named{kind, array.Of(values, len(values)/width, width)}
}

func labels(shape []int, values ...int32) named {
	return named{algorithms.Labels, array.Of(values, shape...)}
}

func sideWith(outputs ...named) Side {
	record, arrays := store.NewRecord(store.Case{ID: "1", Step: "s"}, store.OK, ""), map[string]*array.Array{}
	for i, o := range outputs {
		record.Outputs[string(rune('a'+i))] = store.Output{Index: i, Layout: o.Layout, Meaning: algorithms.Meaning{Kind: o.kind}, SHA256: o.SHA256()}
		arrays[o.SHA256()] = o.Array
	}
	record.Reproducible = true
	return Side{Record: record, Load: func(o store.Output) (*array.Array, error) { return arrays[o.SHA256], nil }}
}

func grade(t *store.Tolerance, want, got Side) *Case {
	results := new(store.Results)
	if t != nil {
		results.Spec.Steps = []store.Step{{Section: store.Section{Name: "s"}, Check: &store.Check{All: t}}}
	}
	r := NewReport(results, "first", "second")
	r.Grade(want, got)
	if err := r.WriteHTML(new(strings.Builder)); err != nil {
		panic(err)
	}
	return r.Cases[0]
}

func TestTolerances(t *testing.T) {
	type tolerance = store.Tolerance
	next := func(x float32) float32 { return math.Nextafter32(x, inf) }
	points := func(values ...float32) named { return rows(algorithms.Keypoints, 2, values...) }
	huge := &tolerance{Abs: 1e300, Rel: 1e300, ULP: math.MaxInt, RelL2: 1e300}
	for name, c := range map[string]struct {
		tolerance *tolerance
		want, got named
		verdict   Verdict
		text      string
	}{
		"same NaN":           {nil, floats(nan, 1), floats(nan, 1), Identical, ""},
		"sign of zero":       {nil, floats(0), floats(float32(math.Copysign(0, -1))), Different, "is -0, not 0"},
		"equal values":       {&tolerance{}, floats(0), floats(float32(math.Copysign(0, -1))), Within, "equal values"},
		"worst place":        {nil, rows("", 3, 1, 2, 3, 4, 5, 6), rows("", 3, 1, 2.5, 3, 4, 5, 9), Different, "2 of 6 elements differ; the worst, at [1, 2], is 9, not 6"},
		"abs at its edge":    {&tolerance{Abs: 0.5}, floats(1), floats(1.5), Within, ""},
		"abs beyond":         {&tolerance{Abs: 0.5}, floats(1), floats(next(1.5)), Different, ""},
		"rel of expected":    {&tolerance{Rel: 0.5}, floats(2), floats(4), Different, ""},
		"abs and rel add":    {&tolerance{Abs: 1, Rel: 0.5}, floats(2), floats(4), Within, ""},
		"worst is one fault": {&tolerance{Rel: 0.1}, floats(100, 1, 200), floats(105, 2, 210), Different, "1 beyond the tolerance (rel 0.1); the worst, at [1]"},
		"two ulp":            {&tolerance{ULP: 2}, floats(1), floats(next(next(1))), Within, ""},
		"three ulp":          {&tolerance{ULP: 2}, floats(1), floats(next(next(next(1)))), Different, ""},
		"ulp across zero":    {&tolerance{ULP: 2}, floats(-next(0)), floats(next(0)), Within, ""},
		"ulp of doubles":     {&tolerance{ULP: 2}, named{"", array.Of([]float64{1})}, named{"", array.Of([]float64{1 + 1e-12})}, Different, ""},
		"ulp to infinity":    {&tolerance{ULP: 2}, floats(math.MaxFloat32), floats(inf), Different, ""},
		"rel_l2 within":      {&tolerance{RelL2: 0.11}, floats(3, 4, 0), floats(3, 4, 0.5), Within, "rel_l2 is 0.1"},
		"rel_l2 beyond":      {&tolerance{Abs: 1, RelL2: 0.09}, floats(3, 4, 0), floats(3, 4, 0.5), Different, "together beyond"},
		"rel_l2 of zeros":    {&tolerance{RelL2: 1e30}, floats(0), floats(1e-30), Different, ""},
		"new NaN":            {huge, floats(1, 2), floats(1, nan), Different, "is NaN, not 2"},
		"lost NaN":           {huge, floats(1, nan), floats(1, 2), Different, ""},
		"NaN under rel_l2":   {&tolerance{RelL2: 1e300}, floats(1, 2), floats(1, nan), Different, ""},
		"other infinity":     {huge, floats(inf), floats(-inf), Different, ""},
		"NaN that stays":     {&tolerance{RelL2: 0.2}, floats(nan, inf, 1), floats(nan, inf, 1.1), Within, ""},
		"shape":              {huge, floats(1, 2), rows("", 1, 1, 2), Different, "is float32 2×1, not float32 2"},
		"dtype":              {huge, floats(1), named{"", array.Of([]float64{1})}, Different, "float64"},
		"imaginary part":     {&tolerance{Abs: 0.5}, named{"", array.Of([]complex64{1})}, named{"", array.Of([]complex64{1 + 1i})}, Different, "(1+1i)"},
		"large integers":     {&tolerance{Abs: 1}, named{"", array.Of([]uint64{1 << 63})}, named{"", array.Of([]uint64{1<<63 + 2})}, Different, "off by 2"},
		"labels are names":   {&tolerance{Abs: 5}, labels(nil, 1, 2), labels(nil, 1, 1), Different, ""},
		"renumbered":         {&tolerance{Partition: true}, labels(nil, 1, 0, 2, 2), labels(nil, 7, 0, 1, 1), Within, ""},
		"each plane anew":    {&tolerance{Partition: true}, labels([]int{2, 1, 2}, 1, 2, 1, 2), labels([]int{2, 1, 2}, 2, 1, 1, 2), Within, ""},
		"merged":             {&tolerance{Partition: true}, labels(nil, 1, 0, 2, 2), labels(nil, 1, 0, 1, 1), Different, "2 of 4 elements lie in other regions; the first, at [2]"},
		"split":              {&tolerance{Partition: true}, labels(nil, 1, 1), labels(nil, 1, 2), Different, ""},
		"background swapped": {&tolerance{Partition: true}, labels(nil, 0, 1), labels(nil, 1, 0), Different, ""},
		"reordered":          {&tolerance{Set: true}, points(1, 2, 1, 4, 0, 9), points(0, 9, 1, 4, 1, 2), Within, "another order"},
		"nearest is needed":  {&tolerance{Set: true, Abs: 1}, points(1, 0, 2, 0), points(1.25, 0, 0, 0), Within, ""},
		"row used twice":     {&tolerance{Set: true, Abs: 0.5}, points(1, 1, 1, 1), points(1, 1, 5, 5), Different, "1 of 2 expected rows have no partner"},
		"row with a NaN":     {&tolerance{Set: true, Abs: 9}, points(1, 1, 2, 2), points(2, 2, nan, 1), Different, ""},
		"row lost":           {&tolerance{Set: true}, points(1, 1, 2, 2), points(1, 1), Different, "1×2"},
	} {
		got := grade(c.tolerance, sideWith(c.want), sideWith(c.got))
		if text := strings.Join(got.details(), "\n"); got.Verdict != c.verdict || !strings.Contains(text, c.text) {
			t.Errorf("%s: %s (%s), want %s (%s)", name, got.Verdict, text, c.verdict, c.text)
		}
	}
}

func TestDescriptorsFollowTheirKeypoints(t *testing.T) {
	features := func(x1, x2, d1, d2 float32) Side {
		return sideWith(rows(algorithms.Keypoints, 1, x1, x2), rows(algorithms.Table, 1, d1, d2))
	}
	for got, verdict := range map[[4]float32]Verdict{{2, 1, 20, 10}: Within, {2, 1, 10, 20}: Different, {1, 2, 20, 10}: Different} {
		if c := grade(&store.Tolerance{Set: true}, features(1, 2, 10, 20), features(got[0], got[1], got[2], got[3])); c.Verdict != verdict {
			t.Errorf("%v: %s, want %s", got, c.Verdict, verdict)
		}
	}
}

func TestMetricsAndAttributes(t *testing.T) {
	scored := func(value float32, metric string, score float64) Side {
		side := sideWith(floats(value))
		side.Metrics[metric], side.DataRange = store.Number(score), 1
		return side
	}
	// The output begins at 1, and is scored against 0.9.
	for name, c := range map[string]struct {
		metric        string
		before, after float64
		value         float32
		verdict       Verdict
	}{
		"last digits":            {"psnr", 20, 20 + 1e-9, 1, Within},
		"moved by itself":        {"psnr", 20, 20.01, 1, Different},
		"moved with its array":   {"psnr", 20, 19.173, 1.01, Within},
		"moved further":          {"psnr", 20, 19.1, 1.01, Different},
		"another truth":          {"psnr", 48, 8, 1.00001, Different},
		"no longer exact":        {"psnr", math.Inf(1), 40.001, 1.01, Within},
		"NaN despite its array":  {"psnr", 20, math.NaN(), 1.01, Different},
		"rmse with its array":    {"rmse", 0.1, 0.1099, 1.01, Within},
		"rmse further":           {"rmse", 0.1, 0.111, 1.01, Different},
		"max_abs further":        {"max_abs", 0.1, 0.111, 1.01, Different},
		"rel_l2 with its array":  {"rel_l2", 0.1 / 0.9, 0.11 / 0.9, 1.01, Within},
		"rel_l2 further":         {"rel_l2", 0.1 / 0.9, 0.112 / 0.9, 1.01, Different},
		"ssim with its array":    {"ssim", 0.9, 0.9001, 1.00001, Within},
		"ssim further":           {"ssim", 0.9, 0.8, 1.00001, Different},
		"a metric with no bound": {"repeatability", 0.9, 0.8, 1.01, Different},
	} {
		if got := grade(&store.Tolerance{Abs: 0.1}, scored(1, c.metric, c.before), scored(c.value, c.metric, c.after)); got.Verdict != c.verdict {
			t.Errorf("%s: %s %v, want %s", name, got.Verdict, got.details(), c.verdict)
		}
	}
	described := sideWith(floats(1))
	described.Attributes = []byte(`{"levels": 2}`)
	if got := grade(nil, sideWith(floats(1)), described); got.Verdict != Different {
		t.Errorf("other attributes are %s", got.Verdict)
	}
}

func TestAnOutlierDoesNotSetTheDefaultTolerance(t *testing.T) {
	for _, outlier := range []float32{-3.4e38, 1e20, -1e9} {
		values := make([]float32, 1024)
		for i := range values {
			if values[i] = float32(1 + i%7); i >= 500 && i < 600 { // as a blur spreads it
				values[i] = outlier / float32(i-499)
			}
		}
		withArray := sideWith(floats(values...))
		withArray.Reproducible = false
		sketched, older := withArray, withArray
		sketched.Load = func(store.Output) (*array.Array, error) { return nil, errors.New("not kept") }
		sketched.Sketches = map[string]*Sketch{"a": NewSketch(array.Of(values))}
		older.Load, older.Sketches = sketched.Load, map[string]*Sketch{"a": NewSketch(array.Of(values))}
		older.Sketches["a"].Damped = nil
		verdict := func(want Side, edit func(i int, v float32) float32) Verdict {
			edited := make([]float32, len(values))
			for i, v := range values {
				edited[i] = edit(i, v)
			}
			return grade(nil, want, sideWith(floats(edited...))).Verdict
		}
		for name, want := range map[string]Side{"array": withArray, "sketch": sketched, "older sketch": older} {
			for _, stride := range []int{1, 2} {
				zeroed := func(i int, v float32) float32 {
					if i%stride == 0 && (i < 500 || i >= 600) {
						return 0
					}
					return v
				}
				if got := verdict(want, zeroed); got != Different {
					t.Errorf("%s with %g: zeros at a stride of %d are %s", name, outlier, stride, got)
				}
			}
			if got := verdict(want, func(_ int, v float32) float32 { return math.Nextafter32(v, 0) }); got != Within && name != "older sketch" {
				t.Errorf("%s with %g: other rounding is %s", name, outlier, got)
			}
		}
	}
}

// A golden of host arithmetic has only a sketch, which must pass rounding and catch a single wrong element.
func TestSketchStandsInForItsArray(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]float32, 1<<14)
	for i := range values {
		values[i] = 1 + random.Float32()
	}
	want := sideWith(floats(values...))
	want.Reproducible, want.Sketches = false, map[string]*Sketch{"a": NewSketch(array.Of(values))}
	want.Load = func(store.Output) (*array.Array, error) { return nil, errors.New("not kept") }
	for name, c := range map[string]struct {
		edit    func(v []float32, i int)
		verdict Verdict
	}{
		"all rounded otherwise": {func(v []float32, _ int) {
			for i := range v {
				v[i] = math.Nextafter32(v[i], 3*float32(random.IntN(2)))
			}
		}, Within},
		"one element":      {func(v []float32, i int) { v[i] += 1e-3 }, Different},
		"two that cancel":  {func(v []float32, i int) { v[i], v[i+1] = v[i]+0.5, v[i+1]-0.5 }, Different},
		"a NaN":            {func(v []float32, i int) { v[i] = nan }, Different},
		"shifted by a row": {func(v []float32, _ int) { copy(v, v[128:]) }, Different},
	} {
		for range 50 {
			edited := append([]float32{}, values...)
			c.edit(edited, random.IntN(len(values)-1))
			g := grading{want: want, got: sideWith(floats(edited...))}
			if findings := g.findings(); len(findings) != 1 || findings[0].Verdict != c.verdict {
				t.Fatalf("%s: %v, want %s", name, findings, c.verdict)
			}
		}
	}
}

func TestAnArrayTooLargeToLoadGoesByItsHash(t *testing.T) {
	vast := func(value float32) Side {
		side := sideWith(floats(value))
		output := side.Outputs["a"]
		output.Shape = []int{array.MaxHeldBytes}
		side.Outputs["a"] = output
		side.Load = func(store.Output) (*array.Array, error) { t.Fatal("it was loaded"); return nil, nil }
		return side
	}
	if c := grade(nil, vast(1), vast(1)); c.Verdict != Identical {
		t.Errorf("equal hashes give %v", c.Findings)
	}
	for _, tolerance := range []*store.Tolerance{nil, {Abs: 10}} {
		if c := grade(tolerance, vast(1), vast(2)); c.Verdict != Different || !strings.Contains(c.Findings[0].Text, "too large to compare") {
			t.Errorf("other hashes give %v with the tolerance %v", c.Findings, tolerance)
		}
	}
}
