package reduce

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/clexp/clexp/algorithms/rearrange"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/divide"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

const (
	// maxSorted is the most values that are sorted in registers.
	maxSorted = 64
	// leastPart is the fewest values that are worth a work-group of their own.
	leastPart = 1 << 14
)

// preparePercentile first transposes the input, unless the kernel can read it as it lies.
func preparePercentile(scope *clrt.Scope, p problem) (func(in, out *clrt.Array) error, error) {
	var kept []int
	for axis, reduced := range p.reduced {
		if !reduced {
			kept = append(kept, axis)
		}
	}
	stages, reduced := p.stages(), slices.Sorted(slices.Values(p.Axes))
	var order []int
	var run func(in, out *clrt.Array) error
	var err error
	if p.count > maxSorted {
		if len(stages) > 1 || stages[0].width > 1 {
			order = slices.Concat(kept, reduced)
		}
		run, err = prepareSelection(scope, p)
	} else {
		if len(stages) > 1 {
			order, stages[0] = slices.Concat(reduced, kept), stage{blocks: 1, count: p.count, width: p.out.Len()}
		}
		run, err = prepareNetwork(scope, p, stages[0])
	}
	if err != nil || order == nil {
		return run, err
	}
	transposition, err := rearrange.NewPlan(scope, p.in, rearrange.TransposeOptions{Axes: order})
	if err != nil {
		return nil, err
	}
	transposed, err := scope.NewArray(transposition.Output())
	return func(in, out *clrt.Array) error {
		if err := transposition.Run(in, transposed); err != nil {
			return err
		}
		return run(transposed, out)
	}, err
}

func (p problem) keyType() array.DType {
	if p.in.DType.Size() == 8 {
		return array.Uint64
	}
	return array.Uint32
}

// withKeys adds the defines of keys.h.
func (p problem) withKeys(device clrt.Device, defines kernels.Defines) kernels.Defines {
	maps.Copy(defines, kernels.Defines{
		"IN": p.in.DType, "KEY": p.keyType(), "REAL": p.out.DType, "INTEGERS": isExact(p.in.DType), "GPU": device.GPU, "STREAMING": false,
	})
	return defines
}

func prepareNetwork(scope *clrt.Scope, p problem, s stage) (func(in, out *clrt.Array) error, error) {
	device, index := scope.Device(), divide.IndexType(p.in.Len())
	stages, lanes, run, group := max(bits.Len(uint(s.count-1)), 2), 1, 256, 1
	if device.GPU {
		run, group = 1, launch.GroupSize(device, 128)
	} else if s.width >= 16 {
		lanes = 16
	}
	defines := kernels.Defines{"INDEX": index, "STAGES": stages, "SIZE": 1 << stages, "LANES": lanes, "RUN": run}
	kernel, err := kernels.Kernel(scope.Queue, "reduce/network.cl", "sort_columns", p.withKeys(device, defines))
	if err != nil {
		return nil, err
	}
	vectors := launch.CeilDiv(s.width, lanes)
	table, err := scope.Upload(divide.Table(index, divide.By(vectors)))
	rank, weight := p.rank()
	grid := launch.Groups(launch.CeilDiv(s.blocks*vectors, run*group), group)
	return func(in, out *clrt.Array) error {
		return scope.Launch(kernel, grid, in, out, table, int64(s.blocks), s.count, int64(s.width), rank, launch.Real(p.out.DType, weight))
	}, err
}

func prepareSelection(scope *clrt.Scope, p problem) (func(in, out *clrt.Array) error, error) {
	device, group := scope.Device(), 1
	if device.GPU {
		if group = launch.GroupSize(device, 256); p.count < 2048 {
			group = launch.GroupSize(device, 32)
		}
	}
	program, err := kernels.Build(scope.Queue, "reduce/select.cl", p.withKeys(device, kernels.Defines{"LANES": 1, "GROUP": group}))
	if err != nil {
		return nil, err
	}
	rows, count := p.out.Len(), int64(p.count)
	rank, fraction := p.rank()
	weight := launch.Real(p.out.DType, fraction)
	parts := min(p.count/leastPart, 4*device.ComputeUnits/rows)
	if parts < 2 {
		kernel, err := program.Kernel("select_rows")
		return func(in, out *clrt.Array) error {
			return scope.Launch(kernel, launch.Groups(rows, group), in, out, count, uint32(rank), weight)
		}, err
	}
	scratch, err := scope.NewArrays(array.Layout{DType: p.keyType(), Shape: []int{rows, parts, 257}}, array.Layout{DType: p.keyType(), Shape: []int{rows, 2}})
	return func(in, out *clrt.Array) error {
		chain, tallies, progress := launch.Chain{Queue: scope.Queue, Program: program}, scratch[0], scratch[1]
		for shift := 8*p.in.DType.Size() - 8; shift >= 0; shift -= 8 {
			chain.Launch("tally", launch.Groups(rows*parts, group), in, tallies, progress, count, parts, shift)
			chain.Launch("narrow", launch.Groups(rows, group), tallies, progress, out, parts, shift, uint32(rank), weight)
		}
		return chain.Err
	}, err
}
