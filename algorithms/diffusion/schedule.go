package diffusion

import (
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// fusedCell is the block of pixels whose squared gradients the fused variant adds up first. It fixes
// the order of the additions, so no schedule changes it.
var fusedCell = tile{rows: 16, columns: 4}

// schedule places an iteration's two kernels on a device.
type schedule struct {
	source          string
	defines         kernels.Defines
	group           int
	squares, update tile
	// cell is the pixels behind each term that the kernel squares leaves to be summed.
	cell tile
}

func chooseSchedule(scope *clrt.Scope, p planes, naive bool) schedule {
	device := scope.Device()
	if naive {
		pixel := tile{1, 1}
		return schedule{"diffusion/naive.cl", kernels.Defines{"LANES": 1}, launch.GroupSize(device, 256), pixel, pixel, pixel}
	}
	s := schedule{cell: fusedCell, squares: fusedCell}
	if device.GPU {
		s.source, s.group = "diffusion/fused_gpu.cl", min(scope.Tunable("diffusion.group", 128, 64, 256), device.MaxWorkGroup)
		s.update = tile{scope.Tunable("diffusion.rows", gpuRows(device, p), 4, 8, 16, 32), scope.Tunable("diffusion.columns", 4, 1, 2)}
		s.defines = kernels.Defines{"LANES": 1, "ALIGNED": p.width%4 == 0, "ROWS_UNROLLED": scope.Tunable("diffusion.unroll", 4, 1, 2)}
	} else if launch.IsNarrow(p.count*p.height, p.width) {
		s.source, s.group = "diffusion/narrow_cpu.cl", 1
		s.update = tile{scope.Tunable("diffusion.rows", 128, 16, 32), p.width}
		s.squares = s.update
		s.defines = kernels.Defines{"LANES": 16}
	} else {
		s.source, s.group = "diffusion/fused_cpu.cl", 1
		s.update = tile{scope.Tunable("diffusion.rows", 32, 16, 128), scope.Tunable("diffusion.columns", 4096, 512, 1024)}
		s.squares.columns = s.update.columns
		s.defines = kernels.Defines{"LANES": 16}
	}
	s.defines["CELL_ROWS"], s.defines["COLUMNS"], s.defines["ROWS"] = fusedCell.rows, s.update.columns, s.update.rows
	return s
}

// gpuRows is the height of a tile. Tall tiles repeat less work, but too few of them leave the device idle,
// and in a narrow image they set neighbouring work-items far apart in memory.
func gpuRows(device clrt.Device, p planes) int {
	const tall, short, itemsPerUnit, narrow = 16, 4, 1024, 8
	if p.width <= narrow || p.count*p.tilesInOne(tile{tall, 4}) < itemsPerUnit*device.ComputeUnits {
		return short
	}
	return tall
}
