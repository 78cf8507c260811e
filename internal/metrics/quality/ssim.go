package quality

import (
	"math"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// Side is that of a window. With k1 and k2, it is the default of scikit-image's structural_similarity.
const (
	Side   = 7
	k1, k2 = 0.01, 0.03
)

const (
	// fractionBits lets a work-group add up 2¹⁶ windows exactly.
	fractionBits = 36
	// Plain sums of squares keep nine digits of the index while values are within this many ranges of zero.
	maxRanges = 32
)

// windows are all those that lie wholly inside a shape, and span some of its axes.
type windows struct{ shape, axes []int }

// starts is the number of windows along each axis.
func (w windows) starts() []int {
	starts := slices.Clone(w.shape)
	for _, axis := range w.axes {
		starts[axis] -= Side - 1
	}
	return starts
}

func product(sides []int) int { return array.Layout{Shape: sides}.Len() }

func (w windows) spanLastAxes() bool { return w.axes[0] == len(w.shape)-len(w.axes) }

// isSeparable reports whether ssim_separable.h suits the shape. No device may choose otherwise, since
// the two kernels round differently.
func (w windows) isSeparable() bool {
	const widestLanes = 16
	return (len(w.axes) == 2 || len(w.axes) == 3) && w.spanLastAxes() && w.starts()[len(w.shape)-1] >= widestLanes && slices.Max(w.shape) < 1<<30
}

// offsets lists where the elements of a window lie, from its first.
func (w windows) offsets() []int {
	offsets := []int{0}
	for _, axis := range slices.Backward(w.axes) {
		inner := offsets
		for k := 1; k < Side; k++ {
			for _, offset := range inner {
				offsets = append(offsets, offset+k*product(w.shape[axis+1:]))
			}
		}
	}
	return offsets
}

// constants are c₁ and c₂ of the index, for data that is multiplied by scale.
type constants struct{ scale, c1, c2 float64 }

func constantsFor(dataRange float64) constants {
	scale := safeScale(dataRange)
	return constants{scale, math.Pow(k1*dataRange*scale, 2), math.Pow(k2*dataRange*scale, 2)}
}

// magnitude bounds the values on both sides.
func (d Difference) magnitude() float64 { return max(-d.Lowest, d.Highest) + d.Largest }

// StartWithSSIM enqueues one kernel for what Compare and SSIM give, and returns the function that waits
// for it. That is nil where the device or the shape does not suit the kernel, and ok is false where the values do not.
func StartWithSSIM(q *clrt.Queue, pair Pair, axes []int, dataRange float64) func() (d Difference, ssim float64, ok bool) {
	w, c := windows{pair.Got.Shape, axes}, constantsFor(dataRange)
	if q == nil || !w.isSeparable() || c.scale != 1 || !(dataRange > 0) || math.IsInf(dataRange, 0) {
		return nil
	}
	chunks := launch.CeilDiv(pair.Got.Len(), chunkColumns*chunkRows)
	wait, err := pair.start(q, w.separableOnDevice(c, chunks))
	if err != nil {
		return nil // Compare or SSIM meets the error
	}
	return func() (d Difference, ssim float64, ok bool) {
		parts, err := wait()
		if err != nil {
			return d, 0, false
		}
		total, unscaled := addChunks(noChunks(), parts[:chunks*fields]), scales{1, 1}
		d = unscaled.summarize(total, pair.Got.Len())
		return d, exactSum(parts[chunks*fields:]) / float64(product(w.starts())), safeScales(total) == unscaled && d.magnitude() <= maxRanges*dataRange
	}
}

// SSIM is the mean structural similarity (Wang et al., 2004) of real arrays, over uniform windows that
// span the given axes, in ascending order. The Difference is that of the whole arrays, which the tiles
// cover as Overlap says.
func SSIM(q *clrt.Queue, tiles Pairs, shape, axes []int, dataRange float64, d Difference) (float64, error) {
	magnitude := d.magnitude()
	if math.IsNaN(magnitude+dataRange) || math.IsInf(magnitude+dataRange, 0) || dataRange <= 0 {
		return math.NaN(), nil
	}
	whole, c := windows{shape, axes}, constantsFor(dataRange)
	var sums []float64
	err := tiles(func(tile Pair) error {
		w := windows{tile.Got.Shape, axes}
		onDevice, onHost := w.directOnDevice(c), w.directOnHost(c)
		if plain := c.scale == 1 && magnitude <= maxRanges*dataRange; plain && w.spanLastAxes() {
			if onHost = w.separableOnHost(c); whole.isSeparable() {
				onDevice = w.separableOnDevice(c, 0)
			}
		}
		more, err := tile.measure(q, onDevice, onHost)
		sums = append(sums, more...)
		return err
	})
	return exactSum(sums) / float64(product(whole.starts())), err
}

// Overlap gives the samples that neighbouring tiles share along each axis, so that each window is in one tile. It is -1
// where tiles must be whole.
func Overlap(shape, axes []int) []int {
	overlap := make([]int, len(shape))
	for _, axis := range axes {
		overlap[axis] = Side - 1
	}
	if (windows{shape, axes}).isSeparable() { // a narrow tile would not be
		overlap[len(shape)-1] = -1
	}
	return overlap
}

// exactSum does not depend on how a schedule has grouped the terms.
func exactSum(terms []float64) float64 {
	var whole, fraction int64
	for _, value := range terms {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return math.NaN()
		}
		fraction += int64(math.RoundToEven(value * (1 << fractionBits)))
		whole, fraction = whole+fraction>>fractionBits, fraction&(1<<fractionBits-1)
	}
	return float64(whole) + float64(fraction)/(1<<fractionBits)
}

// separable is a schedule whose work-groups each have a strip of columns of windows, and a band of their rows.
type separable struct {
	schedule
	source      string
	strip, band int
	// wave is the work-groups that a GPU runs at once, as its registers allow.
	wave int
}

func separableFor(device clrt.Device) separable {
	s := scheduleFor(device, chunkColumns/2)
	if !device.GPU {
		return separable{s, "ssim_separable_cpu.cl", 128, 128, math.MaxInt32}
	}
	s.lanes = 2 // neighbours share their conversions to float64, which a GPU is slow at
	return separable{s, "ssim_separable_gpu.cl", s.group * s.lanes, 64, 3 * device.ComputeUnits}
}

func (w windows) separableKernel(q *clrt.Queue, got, want array.DType) (*clrt.Kernel, separable, error) {
	s, depth := separableFor(q.Device()), 1
	if len(w.axes) == 3 {
		depth = Side
	}
	kernel, err := s.kernel(q, s.source, "ssim", got, want, kernels.Defines{
		"FRACTION_BITS": fractionBits, "DEPTH": depth, "STRIP": s.strip, "BAND": s.band, "COLUMNS": chunkColumns, "ROWS": chunkRows,
	})
	return kernel, s, err
}

// separableOnDevice gives the partial results of this many chunks of the difference, and then those of SSIM.
func (w windows) separableOnDevice(c constants, chunks int) deviceWork {
	return func(scope *clrt.Scope, got, want *clrt.Array) (*clrt.Array, error) {
		kernel, s, err := w.separableKernel(scope.Queue, got.DType, want.DType)
		if err != nil {
			return nil, err
		}
		rank, starts, planes := len(w.shape), w.starts(), 1
		if len(w.axes) == 3 {
			planes = w.shape[rank-3]
		}
		groups := product(starts[:rank-2]) * launch.CeilDiv(starts[rank-2], s.band) * launch.CeilDiv(starts[rank-1], s.strip)
		sums, err := scope.NewArray(doubles(chunks*fields + groups))
		if err != nil {
			return nil, err
		}
		return sums, scope.Launch(kernel, launch.Groups(chunks+groups, s.group), got, want, planes, w.shape[rank-2], w.shape[rank-1], c.c1, c.c2, int64(got.Len()), chunks, s.wave, sums)
	}
}

func (w windows) directOnDevice(c constants) deviceWork {
	return func(scope *clrt.Scope, got, want *clrt.Array) (*clrt.Array, error) {
		s := schedule{scheduleFor(scope.Device(), 128).group, 1}
		share := 1024 / s.group
		kernel, err := s.kernel(scope.Queue, "ssim_direct.cl", "ssim", got.DType, want.DType, kernels.Defines{"FRACTION_BITS": fractionBits, "SHARE": share})
		if err != nil {
			return nil, err
		}
		var table []int64
		for axis, count := range slices.Backward(w.starts()) {
			table = append(table, int64(count), int64(product(w.shape[axis+1:])))
		}
		for _, offset := range w.offsets() {
			table = append(table, int64(offset))
		}
		geometry, err := scope.Upload(array.Of(table))
		if err != nil {
			return nil, err
		}
		rank, count := len(w.shape), product(w.starts())
		sums, err := scope.NewArray(doubles(launch.CeilDiv(count, s.group*share)))
		if err != nil {
			return nil, err
		}
		return sums, scope.Launch(kernel, launch.Groups(sums.Len(), s.group), got, want, geometry, rank, len(table)-2*rank, int64(count), c.scale, c.c1, c.c2, sums)
	}
}
