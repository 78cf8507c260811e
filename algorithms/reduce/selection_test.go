package reduce

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/algotest"
)

// patterns give value i of n, from a normal draw. Each takes the search another way.
var patterns = []func(i, n int, normal float64) float64{
	func(_, _ int, normal float64) float64 { return 30 * normal },
	func(_, _ int, normal float64) float64 { return 100 + normal/1000 },
	func(_, _ int, normal float64) float64 { return math.Round(100 + normal) },
	func(_, _ int, _ float64) float64 { return 7 },
	func(i, n int, _ float64) float64 { return 255 * float64(i) / float64(n) },
	func(i, _ int, normal float64) float64 { return float64(i%2)*200 + math.Abs(normal) },
	func(_, _ int, normal float64) float64 { return math.Sinh(60 * normal) },
}

// bySorting gives the percentile of each line.
func bySorting(p problem, lines []float64) []float64 {
	rank, weight := p.rank()
	var out []float64
	for line := range slices.Chunk(lines, p.count) {
		slices.Sort(line)
		if value := line[rank]; weight == 0 || value == line[rank+1] {
			out = append(out, value)
		} else {
			out = append(out, (1-weight)*value+weight*line[rank+1])
		}
	}
	return array.Of(out).Convert(p.out.DType).Float64s()
}

func TestSelectionIsExact(t *testing.T) {
	withNarrowBrackets := func(scope *clrt.Scope, p problem) (func(in, out *clrt.Array) error, error) {
		return prepareLongRows(scope, p, 0.1)
	}
	random := rand.New(rand.NewPCG(7, 8))
	for _, c := range []struct {
		dtype       array.DType
		count, axis int
		prepare     func(*clrt.Scope, problem) (func(in, out *clrt.Array) error, error)
	}{
		{array.Float32, 130, 1, preparePercentile},
		{array.Float32, 130, 0, preparePercentile},
		{array.Float32, 1024, 1, preparePercentile},
		{array.Float32, 4202, 1, preparePercentile},
		{array.Float32, 40_002, 1, preparePercentile},
		{array.Float32, 40_002, 1, withNarrowBrackets},
		{array.Int64, 40_002, 1, preparePercentile},
		{array.Int16, 40_002, 1, preparePercentile},
		{array.Uint8, 40_002, 1, preparePercentile},
	} {
		rows, columns := make([]float64, len(patterns)*c.count), make([]float64, len(patterns)*c.count)
		for at := range rows {
			line, i := at/c.count, at%c.count
			rows[at] = float64(float32(patterns[line](i, c.count, random.NormFloat64())))
			columns[i*len(patterns)+line] = rows[at]
		}
		lines := array.Of(rows, len(patterns), c.count).Convert(c.dtype)
		in := lines
		if c.axis == 0 {
			in = array.Of(columns, c.count, len(patterns)).Convert(c.dtype)
		}
		for _, q := range []float64{0, 50, 100} { // their weights, 0 and a half, round alike in any precision
			p, _ := newProblem(in.Layout, Options{Op: Percentile, Q: &q, Axes: []int{c.axis}})
			want := bySorting(p, lines.Float64s())
			for _, queue := range algotest.Queues(t) {
				prepare := func(scope *clrt.Scope) (func(in, out *clrt.Array) error, error) { return c.prepare(scope, p) }
				if got := selected(t, queue, in, p.out, prepare); !slices.Equal(got, want) {
					t.Errorf("axis %d of %v, q = %v: got %v, want %v", c.axis, in.Layout, q, got, want)
				}
			}
		}
	}
}

func selected(t *testing.T, q *clrt.Queue, in *array.Array, layout array.Layout, prepare func(*clrt.Scope) (func(in, out *clrt.Array) error, error)) []float64 {
	scope := algotest.Scope(t, q)
	run, err := prepare(scope)
	onDevice, uploadErr := scope.Upload(in)
	out, outErr := scope.NewArray(layout)
	if err := errors.Join(err, uploadErr, outErr); err != nil {
		t.Fatal(err)
	}
	err = run(onDevice, out)
	got, downloadErr := scope.Download(out)
	if err := errors.Join(err, downloadErr); err != nil {
		t.Fatal(err)
	}
	return got.Float64s()
}

// Each work-group has one pattern, since one column that cannot be listed sends all its neighbours the other way.
func TestLongColumnsAreExact(t *testing.T) {
	const count, blocks = 2402, 2
	special := func(value float64, every int) func(int, int, float64) float64 {
		return func(i, _ int, normal float64) float64 {
			if i%every == every-1 {
				return math.Copysign(value, normal)
			}
			return normal
		}
	}
	patterns := append(slices.Clone(patterns), special(0, 25), special(0, 2), special(math.Inf(1), 9), special(math.Inf(1), 1),
		special(math.NaN(), count), special(math.NaN(), 30), special(math.NaN(), 1))
	h, random, queues := longColumns, rand.New(rand.NewPCG(9, 10)), algotest.Queues(t)
	width := len(patterns)*h.teams/blocks - 1
	rows, columns := make([]float32, blocks*width*count), make([]float32, blocks*count*width)
	for at := range rows {
		line, i := at/count, at%count
		rows[at] = float32(patterns[line/h.teams](i, count, random.NormFloat64()))
		columns[(line/width*count+i)*width+line%width] = rows[at]
	}
	for _, q := range []float64{0, 3, 50, 100} {
		// The kernel for rows has been held to sorting, and tells the two zeros apart.
		want := call(array.Of(rows, blocks, width, count), algotest.Params{"op": "percentile", "q": q, "axes": 2}).Run(t, "device")[0].Float64s()
		in := array.Of(columns, blocks, count, width)
		p, _ := newProblem(in.Layout, Options{Op: Percentile, Q: &q, Axes: []int{1}})
		for _, deviations := range []float64{columnDeviations, 0.1} {
			got := selected(t, queues[len(queues)-1], in, p.out, func(scope *clrt.Scope) (func(in, out *clrt.Array) error, error) {
				return prepareLongColumns(scope, p, h, width, h.windows(p, deviations))
			})
			for line := range want {
				if math.Float64bits(got[line]) != math.Float64bits(want[line]) {
					t.Fatalf("q = %v, %v deviations, pattern %d: got %v, want %v", q, deviations, line/h.teams, got[line], want[line])
				}
			}
		}
	}
}

func TestOneNaNSpoilsOnlyItsRow(t *testing.T) {
	for _, count := range []int{130, 40_002} {
		in := array.Of(slices.Repeat([]float32{1}, 2*count), 2, count)
		array.Values[float32](in)[count-1] = math.Float32frombits(0xffc00001)
		got := call(in, algotest.Params{"op": "median", "axes": 1}).Run(t, "device")
		algotest.SameBytes(t, fmt.Sprint("rows of ", count), got, []*array.Array{array.Of([]float32{math.Float32frombits(0x7fc00000), 1})})
	}
}
