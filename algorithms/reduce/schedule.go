package reduce

import (
	"maps"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/divide"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// schedule places a pass on a device. A work-item has vectors of `lanes`, and a row has `strips` pieces.
type schedule struct {
	file          string
	lanes, strips int
	grid          clrt.Grid
	args          []any
}

func (p pass) prepare(scope *clrt.Scope, index array.DType, divisor int, defines kernels.Defines) (func(in, out *clrt.Array) error, error) {
	maps.Copy(defines, kernels.Defines{"INDEX": index, "FOLD": p.fold, "GPU": scope.Device().GPU, "STRIDED": false, "STREAMING": false})
	var s schedule
	if scope.Device().GPU {
		s = p.onGPU(scope, defines)
	} else {
		s = p.onCPU(defines)
	}
	defines["LANES"] = s.lanes
	kernel, err := kernels.Kernel(scope.Queue, s.file, "reduce", defines)
	if err != nil {
		return nil, err
	}
	sizes := []int{p.blocks, p.length, p.width, p.rows(), p.terms, p.blocks * p.length, p.blocks * p.outputs()}
	geometry, err := scope.Upload(divide.Table(index, slices.Concat(divide.By(s.strips), divide.By(p.chunks()), sizes)))
	return func(in, out *clrt.Array) error {
		return scope.Launch(kernel, s.grid, append([]any{in, out, geometry, int64(divisor)}, s.args...)...)
	}, err
}

func (p pass) onGPU(scope *clrt.Scope, defines kernels.Defines) schedule {
	// Merging spreads takes long, which shows where the columns are too few to fill the device.
	const fewColumns = 8192
	device, isSpread, lanes := scope.Device(), defines["METHOD"] == spread, 1
	if columns := p.blocks * p.chunks() * p.width; isSpread && p.terms == stateTerms && columns <= fewColumns && folded*p.terms <= device.MaxWorkGroup {
		defines["TERMS"], defines["COLUMNS"] = p.terms, folded
		return schedule{"reduce/pass_states_gpu.cl", 1, p.width, launch.Groups(launch.CeilDiv(columns, folded), folded*p.terms), nil}
	}
	// Aligned vectors pay where a work-item would otherwise have few bytes under way, and save most of a spread's folding.
	isNarrow, group := defines["IN"].(array.DType).Size() < 4, launch.GroupSize(device, 128)
	if isFoldedSpread := isSpread && p.fold; p.isAligned() && p.terms >= valueTerms && (isNarrow || p.rows() < 8 || p.joined > 1 || isFoldedSpread) {
		if lanes = scope.Tunable("reduce.lanes", 4, 1); isFoldedSpread {
			group = launch.GroupSize(device, 64)
		}
	}
	strips := p.width / lanes
	defines["BATCH"], defines["GROUP"], defines["JOINED"] = 8, group, p.joined
	return schedule{"reduce/pass_gpu.cl", lanes, strips, launch.Groups(launch.CeilDiv(p.blocks*p.runs()*strips*p.joined, group), group), nil}
}

func (p pass) onCPU(defines kernels.Defines) schedule {
	const span, elementsPerItem = 64, 1 << 15
	lanes := 16
	if p.width == 1 && p.chunks() == 1 && p.blocks >= lanes {
		defines["STRIDED"] = true
		run := elementsPerItem / (lanes * p.length)
		return schedule{"reduce/pass_short_cpu.cl", lanes, 1, launch.Groups(launch.CeilDiv(p.blocks/lanes, run), 1), []any{run}}
	}
	if p.width < lanes {
		lanes = 1
	}
	defines["SPAN"] = span
	strips, run := launch.CeilDiv(p.width/lanes, span), launch.CeilDiv(elementsPerItem, min(p.rows(), p.terms)*min(p.width, span*lanes))
	return schedule{"reduce/pass_cpu.cl", lanes, strips, launch.Groups(launch.CeilDiv(p.blocks*p.chunks()*strips, run), 1), []any{run}}
}
