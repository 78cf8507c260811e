package threshold

import (
	"cmp"
	"math"

	"github.com/clexp/clexp/algorithms/internal/planes"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

const (
	// smallSize is the most values of a plane that one work-group thresholds alone.
	smallSize = 8192
	// A launch takes at most largeBatch planes, whose histograms are all held, or smallBatch small ones.
	largeBatch, smallBatch = 1 << 12, 1 << 20
)

// Plan thresholds arrays of one layout.
type Plan struct {
	problem  problem
	chain    launch.Chain
	gatherer *planes.Gatherer
	// A work-group of group work-items takes one of a plane's parts.
	parts, group, batch            int
	small                          bool
	extents, scales, counts, found *clrt.Array
}

// NewPlan builds the kernels and allocates the histograms. Integers are compared as float32.
func NewPlan(scope *clrt.Scope, in array.Layout, options Options) (*Plan, error) {
	options, err := params.Check(options)
	if err != nil {
		return nil, err
	}
	p := &Plan{group: 1, batch: largeBatch, chain: launch.Chain{Queue: scope.Queue}}
	if p.problem, err = newProblem(in, options); err != nil {
		return nil, err
	}
	if p.problem.Size > math.MaxUint32 {
		return nil, clrt.Unsupported("threshold takes images of up to %d values at once, not %v", uint32(math.MaxUint32), in)
	}
	if p.small = p.problem.Size <= smallSize; p.small {
		p.batch = smallBatch
	}
	device, held, precision := scope.Device(), min(p.problem.Count, p.batch), in.DType.Real()
	lanes, groups := 16, 4*device.ComputeUnits
	if device.GPU && p.small {
		p.group, lanes = launch.GroupSize(device, 32), 16/max(2, in.DType.Size())
	} else if device.GPU {
		p.group, lanes = launch.GroupSize(device, 256), 16/in.DType.Size()
		groups = scope.Tunable("threshold.groups", 8, 16, 32) * device.ComputeUnits
	}
	p.parts = min(launch.CeilDiv(groups, held), launch.CeilDiv(p.problem.Size, smallSize))
	p.chain.Program, err = kernels.Build(scope.Queue, "threshold/threshold.cl", kernels.Defines{
		"IN": in.DType, "REAL": precision, "INTEGERS": !in.DType.IsFloat(), "GPU": device.GPU, "GROUP": p.group, "LANES": lanes, "STREAMING": false,
		"BINS": p.problem.bins(), "SMALL": p.small,
	})
	if err != nil {
		return nil, err
	}
	if options.Value == nil && !p.small {
		reals := func(shape ...int) array.Layout { return array.Layout{DType: precision, Shape: shape} }
		scratch, err := scope.NewArrays(reals(held, p.parts, 2), reals(held, 4), launch.Ints(held, p.problem.bins()), reals(held))
		if err != nil {
			return nil, err
		}
		p.extents, p.scales, p.counts, p.found = scratch[0], scratch[1], scratch[2], scratch[3]
	}
	if p.gatherer, err = p.problem.NewGatherer(scope, array.Bool); err != nil {
		return nil, err
	}
	return p, nil
}

// Output is the layout of the mask.
func (p *Plan) Output() array.Layout { return p.problem.In.As(array.Bool) }

// Levels is the layout of the levels: the axes that are not in Options.Axes, or [1].
func (p *Plan) Levels() array.Layout { return p.problem.levels() }

// Run enqueues the threshold of in. No two of the arrays may share memory.
func (p *Plan) Run(in, mask, levels *clrt.Array) error { return p.run(nil, in, mask, levels) }

// run takes the levels of a slab's planes from given, unless that is nil.
func (p *Plan) run(given, in, mask, levels *clrt.Array) error {
	err := cmp.Or(launch.Check(in, p.problem.In, mask, p.Output()), levels.Expect("levels", p.Levels()), launch.Disjoint(in, mask, levels))
	if err != nil {
		return err
	}
	return p.gatherer.Run(in, mask, func(in, mask *clrt.Array) error {
		chain, size := p.chain, int64(p.problem.Size)
		value := launch.Real(p.problem.In.DType, *cmp.Or(p.problem.Value, new(0.0)))
		for first := int64(0); first < int64(p.problem.Count); first += int64(p.batch) {
			count := min(p.batch, p.problem.Count-int(first))
			byPlane, byPart := launch.Groups(count, p.group), launch.Groups(count*p.parts, p.group)
			if p.small && p.problem.Value == nil && given == nil {
				chain.Launch("threshold_planes", byPlane, in, mask, levels, first, size, int(p.problem.Method))
				continue
			}
			if p.found != nil && given == nil {
				if p.problem.In.DType.Size() > 1 {
					chain.Launch("extents", byPart, in, p.extents, first, size, p.parts)
				}
				chain.Launch("place_bins", byPlane, p.extents, p.scales, p.counts, p.parts)
				chain.Launch("histogram", byPart, in, p.scales, p.counts, first, size, p.parts)
				chain.Launch("find_level", byPlane, p.counts, p.scales, p.found, int(p.problem.Method))
			}
			chain.Launch("mark", byPart, in, cmp.Or(given, p.found), value, mask, levels, first, size, p.parts)
		}
		return chain.Err
	})
}
