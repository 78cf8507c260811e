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

// maxSorted is the most values that are sorted in registers.
const maxSorted = 64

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
		if len(stages) == 1 && suitsLongColumns(scope.Device(), p, stages[0].width) {
			if windows := longColumns.windows(p, columnDeviations); windows != nil {
				return prepareLongColumns(scope, p, longColumns, stages[0].width, windows)
			}
		}
		if h, fits := columnHolder(scope.Device(), p); fits && len(stages) == 1 && stages[0].width > 1 {
			return prepareHeld(scope, p, h, stages[0].width)
		}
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
	strided := !device.GPU && s.width == 1 && s.blocks >= 16
	if strided {
		s.blocks, s.width = 1, s.blocks
	}
	if device.GPU {
		run, group = 1, launch.GroupSize(device, 128)
	} else if s.width >= 16 {
		lanes = 16
	}
	defines := kernels.Defines{"INDEX": index, "STAGES": stages, "SIZE": 1 << stages, "LANES": lanes, "RUN": run, "STRIDED": strided}
	defines["ROWS"], defines["FULL"] = device.GPU && s.width == 1, device.GPU && s.count == 1<<stages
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
