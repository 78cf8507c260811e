package quality

import (
	"math"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// Difference sums up d = got − want. A NaN in the data makes its first three fields NaN.
type Difference struct {
	// RMS is the root of the mean of |d|², Largest the greatest |d|, and Relative ‖d‖ / ‖want‖.
	RMS, Largest, Relative float64
	// Lowest and Highest are the extremes of want.
	Lowest, Highest float64
}

// The partial results of a chunk, as in difference.h. The first two are sums, and the others maxima.
const (
	squares = iota
	energy
	largestSquare
	largestPart
	highest
	negatedLowest
	fields
)

// The shape of a chunk fixes the order of the additions.
const chunkColumns, chunkRows = 256, 128

// ChunkLen is the elements of a chunk. An array that is cut at multiples of it gives the sums of the whole.
const ChunkLen = chunkColumns * chunkRows

// scales multiply d and want before they are squared.
type scales struct{ difference, want float64 }

// Compare takes the elements of all the pairs together, in one pass for all that it gives.
func Compare(q *clrt.Queue, pairs Pairs) (Difference, error) {
	s := scales{1, 1}
	total, count, err := s.sum(q, pairs)
	if safe := safeScales(total); err == nil && safe != s {
		s = safe
		total, count, err = s.sum(q, pairs)
	}
	return s.summarize(total, count), err
}

func (s scales) summarize(total [fields]float64, count int) Difference {
	d := Difference{
		RMS: math.Sqrt(total[squares]/float64(max(count, 1))) / s.difference, Largest: math.Sqrt(total[largestSquare]) / s.difference,
		Lowest: -total[negatedLowest], Highest: total[highest],
	}
	if total[squares] != 0 {
		d.Relative = math.Sqrt(total[squares]/total[energy]) * (s.want / s.difference)
	}
	if math.IsNaN(d.RMS) {
		d.Largest = d.RMS
	}
	return d
}

func safeScales(total [fields]float64) scales {
	return scales{safeScale(total[largestPart]), safeScale(max(total[highest], total[negatedLowest]))}
}

// safeScale is 1 or, where a square would leave the range of float64, the power of two that brings a
// magnitude near 1.
func safeScale(magnitude float64) float64 {
	_, exponent := math.Frexp(magnitude) // 0 for zero, infinity and NaN
	if exponent > -100 && exponent < 100 {
		return 1
	}
	return math.Ldexp(1, -max(exponent, -1000))
}

func noChunks() [fields]float64 {
	return [fields]float64{highest: math.Inf(-1), negatedLowest: math.Inf(-1)}
}

// larger passes over a NaN in b.
func larger(a, b float64) float64 {
	if b > a {
		return b
	}
	return a
}

func (s scales) sum(q *clrt.Queue, pairs Pairs) (total [fields]float64, count int, err error) {
	total = noChunks()
	err = pairs(func(pair Pair) error {
		if count += pair.Got.Len(); pair.Got.Len() == 0 {
			return nil
		}
		chunks, err := pair.measure(q, s.onDevice, s.onHost)
		total = addChunks(total, chunks)
		return err
	})
	return total, count, err
}

func addChunks(total [fields]float64, chunks []float64) [fields]float64 {
	for chunk := range slices.Chunk(chunks, fields) {
		total[squares], total[energy] = total[squares]+chunk[squares], total[energy]+chunk[energy]
		for f := largestSquare; f < fields; f++ {
			total[f] = larger(total[f], chunk[f])
		}
	}
	return total
}

func differenceKernel(q *clrt.Queue, got, want array.DType) (*clrt.Kernel, schedule, error) {
	s := scheduleFor(q.Device(), chunkColumns)
	if got.IsComplex() || want.IsComplex() {
		s.lanes = 1
	}
	kernel, err := s.kernel(q, "difference.cl", "difference", got, want, kernels.Defines{"COLUMNS": chunkColumns, "ROWS": chunkRows})
	return kernel, s, err
}

func (s scales) onDevice(scope *clrt.Scope, got, want *clrt.Array) (*clrt.Array, error) {
	kernel, schedule, err := differenceKernel(scope.Queue, got.DType, want.DType)
	if err != nil {
		return nil, err
	}
	count := launch.CeilDiv(got.Len(), chunkColumns*chunkRows)
	chunks, err := scope.NewArray(doubles(count * fields))
	if err != nil {
		return nil, err
	}
	return chunks, scope.Launch(kernel, launch.Groups(count, schedule.group), got, want, int64(got.Len()), s.difference, s.want, chunks)
}

func (s scales) onHost(got, want *array.Array) []float64 {
	parts := 1
	if got.DType.IsComplex() || want.DType.IsComplex() {
		parts = 2
	}
	numbers := func(a *array.Array) []float64 {
		if parts == 1 {
			return a.Float64s()
		}
		return array.Values[float64](&array.Array{Layout: doubles(2 * a.Len()), Data: a.Convert(array.Complex128).Data})
	}
	return slices.Concat(parallel.Map(got.Len(), chunkColumns*chunkRows, func(start, end int) []float64 {
		chunk, x, square := noChunks(), numbers(got.Flat(start, end)), 0.0
		for i, w := range numbers(want.Flat(start, end)) {
			d := x[i] - w
			chunk[largestPart] = larger(chunk[largestPart], math.Abs(d))
			chunk[highest], chunk[negatedLowest] = larger(chunk[highest], w), larger(chunk[negatedLowest], -w)
			d, w = d*s.difference, w*s.want
			chunk[energy] += w * w
			if square += d * d; i&(parts-1) == parts-1 {
				chunk[squares], chunk[largestSquare], square = chunk[squares]+square, larger(chunk[largestSquare], square), 0
			}
		}
		return chunk[:]
	})...)
}
