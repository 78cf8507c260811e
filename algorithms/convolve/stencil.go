package convolve

import (
	"maps"
	"math"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

// stencil is a geometry with real taps as the direct kernels see it: a batch of volumes of real
// numbers, whose rows are contiguous. kernels/convolve/stencil.h is its other half.
type stencil struct {
	z, y, x span
	// step is the count of numbers at each x: the axes after the last convolved one, and the two
	// parts of complex data.
	step int
	// batch holds the remaining axes, the fastest first.
	batch []span
	// taps holds each filter reversed, in the order in which sums take them: y fastest, then x, then z.
	taps []float64
	// separable says that taps is instead a filter for y, then one for x.
	separable bool
	// inputs counts the numbers in the data, and imageRows is the side of the axis before its rows.
	inputs, imageRows int

	real    array.DType
	complex bool
	mode    Mode
	cval    float64
}

// span is one axis of a stencil. Output n reads the samples from n + first on.
type span struct {
	in, out, taps, first           int
	inStride, outStride, tapStride int
}

var unitSpan = span{in: 1, out: 1, taps: 1}

// maxStep is the most numbers at each x for which rows are better filtered along than across.
const maxStep = 8

func newStencil(g geometry, filter []float64) stencil {
	st := layOut(g)
	st.taps = st.ordered(filter)
	return st
}

// layOut makes all of a stencil but its taps.
func layOut(g geometry) stencil {
	st := stencil{z: unitSpan, y: unitSpan, x: unitSpan, step: 1, imageRows: 1,
		real: g.data.Real(), complex: g.data.IsComplex(), mode: g.mode, cval: g.cval}
	st.inputs = g.input().Bytes() / st.real.Size()
	spans := spansOf(g)
	if n := len(spans) - 1; n >= 0 && spans[n].isPlain() {
		st.step, spans = spans[n].in, spans[:n]
	}
	var filtered []span
	for _, s := range slices.Backward(spans) {
		if s.taps > 1 {
			filtered = append(filtered, s)
		} else {
			st.batch = append(st.batch, s)
		}
	}
	if len(filtered) == 0 || st.step > maxStep && len(filtered) < maxDenseAxes {
		filtered = slices.Insert(filtered, 0, span{in: st.step, out: st.step, taps: 1, inStride: 1, outStride: 1})
		st.step = 1
	}
	for i, s := range filtered {
		*[]*span{&st.x, &st.y, &st.z}[i] = s
	}
	if len(filtered) == 1 && len(st.batch) > 0 && st.batch[0].isPlain() {
		st.y, st.batch = st.batch[0], st.batch[1:]
	}
	for _, s := range spans {
		if s.in > 1 && s.inStride == st.x.in*st.step {
			st.imageRows = s.in
		}
	}
	return st
}

// isPlain reports whether the axis is a batch of data under one filter.
func (s span) isPlain() bool { return s.taps == 1 && s.tapStride == 0 }

// spansOf drops axes of one element and merges plain neighbours. A filter of one tap along an
// axis leaves that axis plain.
func spansOf(g geometry) []span {
	axes := g.axes
	if g.data.IsComplex() {
		axes = append(slices.Clone(axes), axis{in: 2, filter: 1, out: 2})
	}
	var spans []span
	inStride, outStride, tapStride := 1, 1, 1
	for _, a := range slices.Backward(axes) {
		s := span{in: a.in, out: a.out, taps: 1, inStride: inStride, outStride: outStride, tapStride: tapStride}
		inStride, outStride, tapStride = inStride*a.in, outStride*a.out, tapStride*a.filter
		if a.convolved {
			s.taps, s.first = a.filter, a.offset-(a.filter-1)
		} else if a.in == 1 {
			s.inStride = 0
		}
		if a.filter == 1 {
			s.tapStride = 0
		}
		switch n := len(spans) - 1; {
		case s.isPlain() && s.out == 1:
		case s.isPlain() && n >= 0 && spans[n].isPlain():
			spans[n].in, spans[n].out = spans[n].in*s.in, spans[n].out*s.out
		default:
			spans = append(spans, s)
		}
	}
	slices.Reverse(spans)
	return spans
}

func (st stencil) ordered(filter []float64) []float64 {
	taps := make([]float64, 0, len(filter))
	for one := range slices.Chunk(filter, st.z.taps*st.y.taps*st.x.taps) {
		for z := range st.z.taps {
			for x := range st.x.taps {
				for y := range st.y.taps {
					taps = append(taps, one[len(one)-1-z*st.z.tapStride-y*st.y.tapStride-x*st.x.tapStride])
				}
			}
		}
	}
	return taps
}

// volumes is the size of the batch.
func (st stencil) volumes() int {
	count := 1
	for _, s := range st.batch {
		count *= s.out
	}
	return count
}

// width counts the numbers in a row of the result.
func (st stencil) width() int { return st.x.out * st.step }

func (st stencil) outputs() int { return st.volumes() * st.z.out * st.y.out * st.width() }

// maxIndex leaves room in a 32-bit integer for a tile that overhangs the data.
const maxIndex = math.MaxInt32 - 1<<24

// indexType is the narrowest type in which kernels can address every array.
func (st stencil) indexType() array.DType {
	if max(st.inputs, st.outputs(), len(st.taps)) > maxIndex {
		return array.Int64
	}
	return array.Int32
}

func (s span) fields() []float64 {
	fields := []int{s.in, s.out, s.taps, s.first, s.inStride, s.outStride, s.tapStride}
	floats := make([]float64, len(fields))
	for i, field := range fields {
		floats[i] = float64(field)
	}
	return floats
}

// stencilKernel is a kernel with the arguments of STENCIL_ARGUMENTS.
type stencilKernel struct {
	queue  *clrt.Queue
	kernel *clrt.Kernel
	args   []any
}

// build compiles the kernel name of convolve/name.cl, and uploads the taps.
func (st stencil) build(s *clrt.Scope, name string, own kernels.Defines) (*stencilKernel, error) {
	if longest := max((st.x.in+2*st.x.taps)*st.step, st.y.in+2*st.y.taps, st.z.in+2*st.z.taps); longest > maxIndex {
		return nil, clrt.Unsupported("an axis of %d numbers with its borders is beyond the kernels' limit of %d; split it", longest, maxIndex)
	}
	defines := kernels.Defines{"REAL": st.real, "INDEX": st.indexType(), "COMPLEX": st.complex}
	maps.Copy(defines, own)
	kernel, err := kernels.Kernel(s.Queue, "convolve/"+name+".cl", name, defines)
	if err != nil {
		return nil, err
	}
	taps, err := s.Upload(array.Of(st.taps).Convert(st.real))
	if err != nil {
		return nil, err
	}
	// The slowest batch axis travels by value, so that the usual single one costs no load.
	batch := st.batch
	if len(batch) == 0 {
		batch = []span{unitSpan}
	}
	var fields []float64
	for _, axis := range batch[:len(batch)-1] {
		fields = append(fields, axis.fields()...)
	}
	var inner *clrt.Array
	if fields != nil {
		if inner, err = s.Upload(array.Of(fields).Convert(st.indexType())); err != nil {
			return nil, err
		}
	}
	fields = slices.Concat(st.z.fields(), st.y.fields(), st.x.fields(), batch[len(batch)-1].fields(),
		[]float64{float64(len(batch) - 1), float64(st.volumes()), float64(st.step), float64(st.mode)})
	var shape, cval any = [32]int32{}, st.cval
	if packed := array.Of(fields).Convert(st.indexType()); packed.DType == array.Int32 {
		shape = [32]int32(array.Values[int32](packed))
	} else {
		shape = [32]int64(array.Values[int64](packed))
	}
	if st.real == array.Float32 {
		cval = float32(st.cval)
	}
	return &stencilKernel{s.Queue, kernel, []any{taps, shape, inner, cval}}, nil
}

func (k *stencilKernel) launch(grid clrt.Grid, in any, out *clrt.Array, own ...any) error {
	return k.queue.Launch(k.kernel, grid, slices.Concat([]any{in, out}, k.args, own)...)
}
