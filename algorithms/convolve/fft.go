package convolve

import (
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms/fft"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

var fftVariant = variant{"fft", "products of spectra in overlapping tiles, at a cost that hardly grows with the filter", prepareFFT, false}

func prepareFFT(s *clrt.Scope, p problem) (step, error) {
	g := p.passes[0]
	t := newTiling(g)
	dtype := p.fftPrecision()
	// The kernels count in 32 bits. The count is a float here, so that it cannot wrap round.
	if t.elements() > math.MaxInt32/2 {
		return nil, clrt.Unsupported("the fft variant needs %.0f numbers of tiles, and its limit is 2³⁰; convolve less at once", t.elements())
	}
	tiles, err := s.NewArray(array.Layout{DType: dtype.Complex(), Shape: t.shape()})
	if err != nil {
		return nil, err
	}
	circular, err := fft.NewCircular(s, tiles.Layout, t.wrapped(g.filter))
	if err != nil {
		return nil, err
	}
	tile, untile, err := t.steps(s, g, dtype)
	if err != nil {
		return nil, err
	}
	run := func(in, out *clrt.Array) error {
		if err := tile(in, tiles); err != nil {
			return err
		}
		if err := circular.Run(tiles); err != nil {
			return err
		}
		return untile(tiles, out)
	}
	if !t.paired {
		dtype = dtype.Complex()
	}
	return p.chain(s, p.data(), stage{run, g.sums().As(dtype)})
}

// fftPrecision is that of the data, unless whole taps and an integer output call for exact sums
// that single precision cannot promise.
func (p problem) fftPrecision() array.DType {
	g := p.passes[0]
	if !p.out.DType.IsInteger() || !g.hasWholeTaps() {
		return g.data.Real()
	}
	// Errors stay near 2⁻²⁰ of the largest possible sum, far from the half that would round wrongly.
	const largestSingleSum = 1 << 16
	if g.data.Size() == 1 && max(math.MaxUint8, math.Abs(g.cval))*g.gain() <= largestSingleSum {
		return array.Float32
	}
	return array.Float64
}

// steps builds the two kernels of convolve/fft.cl.
func (t tiling) steps(s *clrt.Scope, g geometry, dtype array.DType) (tile, untile step, err error) {
	items, group := 1, 16
	if s.Device().GPU {
		items, group = 16, 128
		for items < group && items*s.Tunable("convolve.fft.columns_per_item", 8, 2, 4, 16) < t.width() {
			items *= 2
		}
	}
	source, parts := g.data, 1
	if source.IsComplex() {
		source, parts = source.Real(), 2
	}
	program, err := kernels.Build(s.Queue, "convolve/fft.cl", kernels.Defines{
		"REAL": dtype, "SOURCE": source, "SOURCE_PARTS": parts, "PAIRED": t.paired, "ITEMS": items, "ONE_CHANNEL": t.channels == 1,
	})
	if err != nil {
		return nil, nil, err
	}
	var table []int64
	for _, b := range slices.Backward(t.batch) {
		table = append(table, int64(b.out), int64(b.inStride), int64(b.outStride))
	}
	batch, err := s.Upload(array.Of(table))
	if err != nil {
		return nil, nil, err
	}
	fields, units := t.fields(s.Tunable("convolve.fft.segment", 1024, 256, 4096), g.mode)
	grid := clrt.Grid{Global: []int{units * items}, Local: []int{launch.GroupSize(s.Device(), group)}}
	launcher := func(name string, more ...any) (step, error) {
		kernel, err := program.Kernel(name)
		return func(in, out *clrt.Array) error {
			return s.Launch(kernel, grid, append([]any{in, out, fields, batch}, more...)...)
		}, err
	}
	if tile, err = launcher("fft_tile", launch.Real(dtype, g.cval)); err != nil {
		return nil, nil, err
	}
	untile, err = launcher("fft_untile")
	return tile, untile, err
}

// fields gives the kernels' struct tiling, and the number of segments in all.
func (t tiling) fields(segment int, mode Mode) (fields [31]int64, units int) {
	var values []int
	single := tiledAxis{stridedAxis{axis: axis{in: 1, filter: 1, out: 1}}, 1}
	for _, a := range append(slices.Repeat([]tiledAxis{single}, maxDenseAxes-len(t.axes)), t.axes...) {
		values = append(values, a.in, a.out, a.inStride, a.outStride, a.offset-(a.filter-1), a.side, a.count(), a.kept())
	}
	width := t.width()
	segments := launch.CeilDiv(width, segment)
	units = int(t.elements()) / width * segments
	for i, value := range append(values, t.channels, t.slots(), segment, segments, units, len(t.batch), int(mode)) {
		fields[i] = int64(value)
	}
	return fields, units
}
