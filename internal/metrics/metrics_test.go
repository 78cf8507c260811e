package metrics

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/datasets"
	"github.com/clexp/clexp/internal/algotest"
	"github.com/clexp/clexp/internal/execute"
)

func nodeOf(kind algorithms.Kind, arrays ...*array.Array) *Node {
	values := execute.OnHost(arrays...)
	node := &Node{Algorithm: "test", Load: func() ([]*execute.Value, error) { return values, nil }}
	for i, a := range arrays {
		node.Signature.Arrays = append(node.Signature.Arrays, algorithms.Slot{Name: fmt.Sprint("out", i), Layout: a.Layout, Meaning: algorithms.Meaning{Kind: kind}})
	}
	return node
}

func plain(arrays ...*array.Array) *Node { return nodeOf(algorithms.Samples, arrays...) }

func generated(t testing.TB, name, dtype string, shape []int, more map[string]any) *array.Array {
	t.Helper()
	more["generate"], more["dtype"], more["shape"] = name, dtype, shape
	items, err := datasets.Open(more, "")
	if err != nil {
		t.Fatal(err)
	}
	a, err := items[0].Load(1)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func scoreOf(name string, s Subject) (float64, error) {
	metric, err := Find(name)
	if err != nil {
		return 0, err
	}
	if err := metric.Check(s); err != nil {
		return 0, err
	}
	return metric.Compute(&s)
}

func checkScore(t *testing.T, name string, s Subject, want float64) {
	t.Helper()
	got, err := scoreOf(name, s)
	if err != nil || fmt.Sprint(got) != fmt.Sprint(want) && !(math.Abs(got/want-1) < 1e-11) {
		t.Errorf("%s of %v is %v (%v), not %v", name, s.Result.Signature.Arrays[0].Layout, got, err, want)
	}
}

func checkAgainstPeer(t *testing.T, s Subject, peer map[string]*array.Array, names ...string) {
	t.Helper()
	for _, name := range names {
		checkScore(t, name, s, peer[name].Float64s()[0])
	}
}

func noisyPair(t testing.TB, shape ...int) (got, want *array.Array) {
	want = generated(t, "blobs", "uint8", shape, map[string]any{"size": 5})
	got = generated(t, "normal", "float32", shape, map[string]any{"sigma": 10})
	values := array.Values[float32](got)
	for i, v := range want.Data {
		values[i] += float32(v)
	}
	return got, want
}

func TestQualityAgreesWithScikitImage(t *testing.T) {
	for _, c := range []struct {
		shape []int
		group string
		axes  string
	}{
		{[]int{101}, "whole", ""},
		{[]int{701, 403}, "whole", ""},
		{[]int{7, 23, 11}, "whole", "zyx"},
		{[]int{3, 31, 17}, "planes", "cyx"},
		{[]int{7, 31, 17}, "planes", "tyx"},
		{[]int{31, 17, 3}, "interleaved", "yxc"},
		{[]int{2, 9, 8, 7}, "planes", "tzyx"},
	} {
		got, want := noisyPair(t, c.shape...)
		s := Subject{Result: plain(got), Against: plain(want), DataRange: 255}
		for _, role := range c.axes {
			s.Against.Signature.Arrays[0].Axes = append(s.Against.Signature.Arrays[0].Axes, algorithms.Axis{Role: algorithms.Role(role)})
		}
		peer := algotest.Python(t, "testdata/scores.py", map[string]*array.Array{"got": got, "want": want}, c.group)
		for _, s.Queue = range []*clrt.Queue{nil, algotest.Queue(t)} {
			checkAgainstPeer(t, s, peer, "psnr", "ssim", "rmse", "max_abs", "rel_l2")
		}
	}
}

func TestDifferencesAtTheExtremes(t *testing.T) {
	zeros, ones := plain(array.Of(make([]float32, 8))), plain(array.Of([]int8{1, 1, 1, 1, 1, 1, 1, 1}))
	spoiled := plain(array.Of([]float64{0, math.NaN(), 0, 0, 0, 0, 0, 5}))
	checkScore(t, "psnr", Subject{Result: ones, Against: ones, DataRange: 1}, math.Inf(1))
	checkScore(t, "ssim", Subject{Result: zeros, Against: zeros, DataRange: 1}, 1)
	checkScore(t, "rel_l2", Subject{Result: zeros, Against: zeros, DataRange: 0}, 0)
	checkScore(t, "rel_l2", Subject{Result: ones, Against: zeros, DataRange: 0}, math.Inf(1))
	for _, name := range []string{"psnr", "ssim", "rmse", "max_abs", "rel_l2"} {
		checkScore(t, name, Subject{Result: spoiled, Against: zeros, DataRange: 1}, math.NaN())
	}
}

func TestSeveralOutputsAreComparedTogether(t *testing.T) {
	got := plain(array.Of([]float32{6, 8}), array.Of([]complex64{3 + 4i, 0}))
	want := plain(array.Of([]float64{6, 8}), array.Of([]complex128{0, 0}))
	for name, score := range map[string]float64{"rel_l2": 0.5, "max_abs": 5, "rmse": 2.5} {
		checkScore(t, name, Subject{Result: got, Against: want}, score)
	}
	checkScore(t, "max_abs", Subject{Result: got, Against: plain(array.Of([]uint8{6, 9}))}, 1)
}

func TestChiSquareAgreesWithSciPy(t *testing.T) {
	for _, dtype := range []string{"float32", "uint32", "int16"} {
		draws := generated(t, "uniform", dtype, []int{100003}, map[string]any{})
		peer := algotest.Python(t, "testdata/scores.py", map[string]*array.Array{"got": draws}, "draws")
		checkAgainstPeer(t, Subject{Result: nodeOf(algorithms.Draws, draws)}, peer, "chi_square")
	}
}

func TestRegionMetricsAgreeWithSciPy(t *testing.T) {
	for _, density := range []float64{0.4, 0.75} {
		mask := generated(t, "mask", "bool", []int{40, 70}, map[string]any{"density": density})
		peer := algotest.Python(t, "testdata/scores.py", map[string]*array.Array{"got": mask}, "regions")
		checkAgainstPeer(t, Subject{Result: nodeOf(algorithms.Labels, peer["labels"])}, peer, "count", "largest_fraction", "spans")
	}
}

func TestCountsOfPlanesAndLists(t *testing.T) {
	planes := Subject{Result: labelsOf(array.Of([]int32{1, 0, 2, 1, 0, 0 /**/, 0, 0, 0, 1, 1, 1 /**/, 0, 0, 0, 0, 0, 0}, 3, 2, 3), "tyx")}
	checkScore(t, "count", planes, 3)
	checkScore(t, "spans", planes, 1.0/3)
	checkScore(t, "largest_fraction", planes, (2.0/6+3.0/6)/3)
	checkScore(t, "count", Subject{Result: nodeOf(algorithms.Keypoints, array.Of(make([]float32, 12), 4, 3))}, 4)
	checkScore(t, "count", Subject{Result: nodeOf(algorithms.Matches, array.Of([]int32{}, 0, 2))}, 0)
}

func TestMetricsThatCannotApply(t *testing.T) {
	row, square := plain(array.Of([]float32{-1, 0, 0, 0})), plain(array.Of(make([]float32, 4), 2, 2))
	waves, cube := plain(array.Of(make([]complex64, 8))), plain(array.Of(make([]float32, 512), 8, 8, 8))
	counted := func(rows int) *Node {
		node := nodeOf(algorithms.Keypoints, array.Of(make([]float32, 3*rows), rows, 3))
		node.Signature.Arrays[0].Shape = []int{algorithms.Counted, 3}
		return node
	}
	for _, c := range []struct {
		name            string
		result, against *Node
		says            string
	}{
		{"pnsr", row, row, `"psnr"`},
		{"rmse", row, square, "equal shapes"},
		{"rmse", row, nil, "set against"},
		{"rmse", counted(1), counted(2), "float32 1×3"},
		{"psnr", counted(1), counted(1), "holds keypoints"},
		{"ssim", square, square, "at least 7"},
		{"ssim", cube, cube, `"zyx" or "tyx"`},
		{"ssim", waves, waves, "real data"},
		{"count", row, nil, "needs keypoints"},
		{"spans", row, nil, "needs labelled regions"},
		{"chi_square", counted(1), nil, "needs uniform draws"},
		{"chi_square", row, nil, "outside [0, 1)"},
	} {
		if _, err := scoreOf(c.name, Subject{Result: c.result, Against: c.against, DataRange: 1}); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v, want an error that says %q", c.name, err, c.says)
		}
	}
}

func TestRangeOfData(t *testing.T) {
	got, want := plain(array.Of([]float32{11, 21, 111})), plain(array.Of([]uint16{10, 20, 110}))
	checkScore(t, "psnr", Subject{Result: got, Against: want, RangeOfData: true}, 40)
	flat := plain(array.Of(make([]float32, 8)))
	for _, name := range []string{"psnr", "ssim"} {
		checkScore(t, name, Subject{Result: flat, Against: flat, RangeOfData: true}, math.NaN())
	}
}

// BenchmarkQuality takes the PSNR and SSIM of arrays that are already on the first device, once they agree with the
// host's. It also reports the device's own time for a copy, which bench/quality.py sets them against.
func BenchmarkQuality(b *testing.B) {
	got, want := noisyPair(b, 8192, 8192)
	result, against := plain(got), plain(want.Convert(array.Float32))
	scores := func(q *clrt.Queue) (values [2]float64) {
		s := Subject{Result: result, Against: against, DataRange: 255, Queue: q}
		wait, _ := s.Fuse([]*Metric{psnr, ssim})
		wait()
		for i, metric := range []*Metric{psnr, ssim} {
			var err error
			if values[i], err = metric.Compute(&s); err != nil {
				b.Fatal(err)
			}
		}
		return values
	}
	q := algotest.TimedQueue(b)
	if onHost, found := scores(nil), scores(q); !(math.Abs(found[0]/onHost[0]-1) < 1e-7 && math.Abs(found[1]/onHost[1]-1) < 1e-7) {
		b.Fatalf("the device scores %v, and the host %v", found, onHost)
	}
	for b.Loop() {
		scores(q)
	}
	arrays, err := algotest.Scope(b, q).NewArrays(got.Layout, got.Layout)
	if err != nil {
		b.Fatal(err)
	}
	fastest := math.Inf(1)
	for range 7 {
		timeline, err := q.Profile(func() error { return q.Copy(arrays[0], arrays[1]) })
		if err != nil {
			b.Fatal(err)
		}
		fastest = min(fastest, float64(timeline.Total()))
	}
	b.ReportMetric(fastest, "ns/copy")
}
