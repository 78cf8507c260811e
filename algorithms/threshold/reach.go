package threshold

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
)

// reach cuts between planes, or else anywhere once a survey has found their levels.
func reach(call algorithms.Call, options Options) []algorithms.Reach {
	p, _ := problemOf(call, options) // describe has accepted the call
	anywhere := algorithms.Batch(p.In.Rank())
	anywhere.Along = algorithms.Operands[[]int]{Outputs: [][]int{algorithms.LastAxes(p.In.Rank(), p.In.Rank()), p.Others}, Found: p.Others}
	if p.Value != nil {
		return []algorithms.Reach{anywhere}
	}
	between := anywhere
	between.Axes = slices.Clone(anywhere.Axes)
	for _, axis := range p.Split.Axes {
		between.Axes[axis] = algorithms.AxisReach{}
	}
	const shortestRun = 256 // each run takes a few launches
	if p.Count > largeBatch || p.Count > 1 && p.run() < shortestRun {
		return []algorithms.Reach{between}
	}
	anywhere.Survey = &algorithms.Survey{Found: p.levels(), Scratch: 8 * p.bins(), Piece: 1, Run: p.survey}
	if p.Count > 1 && p.run() == p.Size {
		return []algorithms.Reach{between, anywhere}
	}
	return []algorithms.Reach{anywhere, between}
}

// run is the number of consecutive values that belong to one plane.
func (p problem) run() int {
	if len(p.Others) == 0 {
		return p.Size
	}
	return array.Layout{Shape: p.In.Shape[slices.Max(p.Others)+1:]}.Len()
}

// eachPiece reads the whole input, in pieces that lie within one plane.
func (p problem) eachPiece(in algorithms.Scan, visit func(plane int, piece *clrt.Array) error) error {
	for start, run := 0, p.run(); start < p.In.Len(); {
		plane := 0
		for _, axis := range p.Others {
			plane = plane*p.In.Shape[axis] + start/array.Layout{Shape: p.In.Shape[axis+1:]}.Len()%p.In.Shape[axis]
		}
		piece, err := in.Next(min(in.Most(), run-start%run))
		if err == nil {
			err = visit(plane, piece)
		}
		if err != nil {
			return err
		}
		start += piece.Len()
	}
	return nil
}

// survey finds each plane's extent in one pass and its histogram in another, with the kernels that a whole plane takes.
func (p problem) survey(scope *clrt.Scope, in algorithms.Scan) (*array.Array, error) {
	plan, err := NewPlan(scope, array.Layout{DType: p.In.DType, Shape: []int{max(in.Most(), smallSize+1)}}, Options{Method: p.Method})
	if err != nil {
		return nil, err
	}
	chain, one, byPart := plan.chain, launch.Groups(1, plan.group), launch.Groups(plan.parts, plan.group)
	download := func(a *clrt.Array, use func(values []float64)) error {
		host, err := scope.Download(a)
		if chain.Err != nil || err != nil {
			return cmp.Or(chain.Err, err)
		}
		use(host.Float64s())
		return nil
	}
	extents := slices.Repeat([][2]float64{{math.Inf(1), math.Inf(-1)}}, p.Count)
	if p.In.DType.Size() > 1 {
		err = p.eachPiece(in, func(plane int, piece *clrt.Array) error {
			chain.Launch("extents", byPart, piece, plan.extents, int64(0), int64(piece.Len()), plan.parts)
			return download(plan.extents, func(values []float64) {
				for part := range slices.Chunk(values, 2) {
					extents[plane] = [2]float64{min(extents[plane][0], part[0]), max(extents[plane][1], part[1])}
				}
			})
		})
	}
	if err != nil {
		return nil, err
	}
	placeBins := func(plane int) {
		extent := array.Of(extents[plane][:]).Convert(plan.extents.DType)
		chain.Err = cmp.Or(chain.Err, scope.WriteAt(plan.extents, 0, extent.Data))
		chain.Launch("place_bins", one, plan.extents, plan.scales, plan.counts, 1)
	}
	counts := make([]uint64, p.Count*p.bins())
	err = p.eachPiece(in, func(plane int, piece *clrt.Array) error {
		placeBins(plane)
		chain.Launch("histogram", byPart, piece, plan.scales, plan.counts, int64(0), int64(piece.Len()), plan.parts)
		return download(plan.counts, func(values []float64) {
			for bin, count := range values {
				counts[plane*p.bins()+bin] += uint64(count)
			}
		})
	})
	var levels []float64
	for plane := 0; plane < p.Count && err == nil; plane++ {
		placeBins(plane)
		chain.Err = cmp.Or(chain.Err, scope.WriteAt(plan.counts, 0, array.Of(p.narrowed(counts[plane*p.bins():][:p.bins()])).Data))
		chain.Launch("find_level", one, plan.counts, plan.scales, plan.found, int(p.Method))
		err = download(plan.found, func(values []float64) { levels = append(levels, values[0]) })
	}
	if err != nil {
		return nil, err
	}
	return array.Of(levels, p.levels().Shape...).Convert(p.levels().DType), nil
}

// narrowed keeps a histogram's total within 32 bits. For a plane of 2³² values or more, which never runs whole, it
// divides the counts by a power of two and rounds them up.
func (p problem) narrowed(counts []uint64) []uint32 {
	shift, narrow := 0, make([]uint32, len(counts))
	if p.Size > math.MaxUint32 {
		shift = bits.Len(uint(p.Size)) - 31
	}
	for bin, count := range counts {
		narrow[bin] = uint32((count + 1<<shift - 1) >> shift)
	}
	return narrow
}
