package dtcwt

import (
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/compute/border"
)

// A grid is real data on the host.
type grid struct {
	shape  []int
	values []float64
}

func gridOf(a *array.Array) grid { return grid{a.Shape, a.Float64s()} }

func zeroGrid(shape []int) grid { return grid{shape, make([]float64, product(shape))} }

func (g grid) array(dtype array.DType) *array.Array {
	return array.Of(g.values, g.shape...).Convert(dtype)
}

// along applies an operation to every line of one axis, which may change its length.
func (g grid) along(axis int, operation func(line []float64) []float64) grid {
	n, inner := g.shape[axis], product(g.shape[axis+1:])
	shape := slices.Clone(g.shape)
	shape[axis] = len(operation(make([]float64, n)))
	out := zeroGrid(shape)
	parallel.Blocks(len(g.values)/n, 64, func(start, end int) {
		line := make([]float64, n)
		for i := start; i < end; i++ {
			from, to := g.values[i/inner*n*inner+i%inner:], out.values[i/inner*shape[axis]*inner+i%inner:]
			for k := range line {
				line[k] = from[k*inner]
			}
			for k, v := range operation(line) {
				to[k*inner] = v
			}
		}
	})
	return out
}

// weighted is the sum of filter[k] times x at position(k). A zero tap ignores even a NaN.
func weighted(filter, x []float64, position func(k int) (index int, used bool)) (sum float64) {
	for k, tap := range filter {
		if i, used := position(k); used && tap != 0 {
			if i < 0 || i >= len(x) {
				i = border.Reflect.Index(i, len(x))
			}
			sum += tap * x[i]
		}
	}
	return sum
}

func filterLine(h, x []float64) []float64 {
	y := make([]float64, len(x))
	for n := range y {
		y[n] = weighted(h, x, func(k int) (int, bool) { return n + len(h)/2 - k, true })
	}
	return y
}

// trees gives the filters for the even and the odd samples, and 1 if their correlation is negative,
// in which case the two trees are swapped.
func trees(a []float64) (filters [2][]float64, swap int) {
	if convolved(a, a)[len(a)-1] < 0 {
		swap = 1
	}
	return [2][]float64{reversed(a), a}, swap
}

func decimator(a []float64) func(x []float64) []float64 {
	filters, swap := trees(a)
	return func(x []float64) []float64 {
		y := make([]float64, len(x)/2)
		for n := range y {
			tree := n%2 ^ swap
			y[n] = weighted(filters[tree], x, func(k int) (int, bool) { return n/2*4 + len(a) + tree - 2*k, true })
		}
		return y
	}
}

func interpolator(a []float64) func(x []float64) []float64 {
	filters, swap := trees(a)
	return func(x []float64) []float64 {
		y := make([]float64, 2*len(x))
		for n := range y {
			y[n] = weighted(filters[n%2], x, func(k int) (int, bool) {
				i := n/2 + len(a)/2 - 1 - k
				return i + (n%2 ^ swap), i%2 == 0
			})
		}
		return y
	}
}

// lineFilter is a level's analysis or synthesis of one band along one line.
func (p *pyramid) lineFilter(l level, band int, inverse bool) func(x []float64) []float64 {
	if l.number == 0 {
		return slices.Clone
	}
	filter := p.filters(l.number, inverse)[band]
	switch {
	case l.number == 1:
		return func(x []float64) []float64 { return filterLine(filter, x) }
	case inverse:
		return interpolator(filter)
	}
	return decimator(filter)
}

// padded repeats the edge samples of a line until it fills whole blocks.
func (a axis) padded(x []float64) []float64 {
	return slices.Concat(x[:a.lead], x, x[len(x)-a.lead-len(x)%2:])
}

// eachTerm visits the orthogonal map between a real band and its subbands. Sample (a, b, c) of a
// block adds to a subband with the weight (±i)ᵃ(±i)ᵇiᶜ, and the subbands are all choices of signs.
// The highpass is indexed by part: twice a coefficient's index, plus 1 for the imaginary part.
func (p *pyramid) eachTerm(l level, band realBand, visit func(sample, part int, weight float64)) {
	sides := p.coarse(l).Shape[len(p.batch):]
	subbands, scale := p.subbands(), p.bandScale()
	for sample := range p.coarse(l).Len() {
		for choice, subband := range band.subbands {
			rest, block, stride, quarterTurns := sample, 0, 1, 0
			for i := range p.Rank {
				side := sides[p.Rank-1-i]
				position := rest % side
				turns := 1 + 2*(choice<<1>>i&1)
				rest, block, stride, quarterTurns = rest/side, block+position/2*stride, stride*side/2, quarterTurns+position%2*turns
			}
			coefficient := (rest*stride+block)*subbands + subband
			visit(sample, 2*coefficient+quarterTurns%2, scale*float64(1-quarterTurns&2))
		}
	}
}

// analyse gives the lowpass of each level, and the parts of its highpass.
func (p *pyramid) analyse(fine grid) (lows []grid, highs [][]float64) {
	for _, l := range p.levels {
		high := make([]float64, 2*p.high(l).Len())
		for n, band := range p.realBands(l) {
			filtered := fine
			for i, a := range l.axes {
				filtered = filtered.along(len(p.batch)+i, a.padded).along(len(p.batch)+i, p.lineFilter(l, band.filters[i], false))
			}
			if n == 0 {
				lows = append(lows, filtered)
			}
			p.eachTerm(l, band, func(sample, part int, weight float64) { high[part] += weight * filtered.values[sample] })
		}
		fine, highs = lows[len(lows)-1], append(highs, high)
	}
	return lows, highs[:p.Levels]
}

func (p *pyramid) synthesise(low grid, highs [][]float64) grid {
	for index, l := range slices.Backward(p.levels) {
		fine := zeroGrid(p.fine(l).Shape)
		for n, band := range p.realBands(l) {
			filtered := low
			if n > 0 {
				filtered = zeroGrid(low.shape)
				p.eachTerm(l, band, func(sample, part int, weight float64) { filtered.values[sample] += weight * highs[index][part] })
			}
			for i, a := range l.axes {
				filter := p.lineFilter(l, band.filters[i], true)
				filtered = filtered.along(len(p.batch)+i, func(x []float64) []float64 { return filter(x)[a.lead:][:a.samples] })
			}
			for i, v := range filtered.values {
				fine.values[i] += v
			}
		}
		low = fine
	}
	return low
}

func (p *pyramid) referenceForward(in *array.Array, scales bool) []*array.Array {
	lows, highs := p.analyse(gridOf(in))
	outputs := []*array.Array{lows[len(lows)-1].array(p.dtype)}
	for i, parts := range highs {
		outputs = append(outputs, &array.Array{Layout: p.high(p.levels[i]), Data: array.Of(parts).Convert(p.dtype).Data})
	}
	if scales {
		for _, low := range lows[:p.Levels] {
			outputs = append(outputs, low.array(p.dtype))
		}
	}
	return outputs
}

func (p *pyramid) referenceInverse(coefficients []*array.Array, gains [][]float64) *array.Array {
	highs := make([][]float64, p.Levels)
	for i, high := range coefficients[1:] {
		for j, z := range high.Complex128s() {
			gain := gains[i][j%p.subbands()]
			highs[i] = append(highs[i], gain*real(z), gain*imag(z))
		}
	}
	return p.synthesise(gridOf(coefficients[0]), highs).array(p.dtype)
}
