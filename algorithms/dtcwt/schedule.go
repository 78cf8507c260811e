package dtcwt

import (
	"fmt"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

// A tiling places one fused level on the device.
type tiling struct {
	file    string
	defines kernels.Defines
	group   int // work-items
	width   int // blocks across a tile
	height  int // blocks down a tile
	tiles   int // in a strip
	slots   int // strips that a group takes side by side
}

// launch gives the grid for a number of planes, and the arguments that describe it to the kernel.
func (t tiling) launch(planes int, y, x axis) (clrt.Grid, []any) {
	strips := planes * ceilDiv(y.blocks, t.height)
	return groups(t.tiles*ceilDiv(strips, t.slots), t.group), []any{y.packed(), x.packed(), t.width, t.tiles, strips}
}

// knob names the knobs of level 1 apart from those above, whose filters have another shape.
func knob(direction string, l level, name string) string {
	filters := "biort"
	if l.number > 1 {
		filters = "qshift"
	}
	return fmt.Sprintf("%s.%s.%s", direction, filters, name)
}

func (b *builder) analysisTiling(l level, bank bank) (tiling, error) {
	x := l.axes[b.Rank-1]
	if !b.gpu {
		return cpuTiling("analysis_cpu.cl", b.scope.Tunable(knob("dtcwt", l, "width"), 512>>b.Rank, 32, 64, 128, 256), 1, x), nil
	}
	t := tiling{file: "analysis_gpu.cl", group: b.gpuGroup("dtcwt", l), height: 2}
	staged := false
	if b.Rank == 2 {
		t.height = b.scope.Tunable(knob("dtcwt", l, "rows"), 4, 8, 2)
		staged = b.scope.Tunable(knob("dtcwt", l, "staged"), 1, 0) == 1
	}
	lines, room := 2*len(bank.taps)*(b.Rank-1)*(b.Rank-1), b.scope.Device().LocalMemory/(t.group*b.dtype.Size())
	for t.height > 1 && t.height*lines > room {
		t.height /= 2
	}
	staged = staged && t.height%bank.stepIn == 0 && t.height*lines+2*b.subbands()+1 <= room
	t.defines = kernels.Defines{"GROUP": t.group, "ROWS": t.height, "STAGED": staged}
	return t.across(x.blocks, bank.stepIn, 2*bank.reach)
}

func (b *builder) synthesisTiling(l level, bank bank, planes int) (tiling, error) {
	y, x := l.axes[b.Rank-2], l.axes[b.Rank-1]
	if !b.gpu {
		return cpuTiling("synthesis.cl", b.scope.Tunable(knob("idtcwt", l, "width"), 64, 32, 128, 256), evenly(y.blocks, 64), x), nil
	}
	t := tiling{file: "synthesis.cl", group: b.gpuGroup("idtcwt", l)}
	t.defines = kernels.Defines{"GROUP": t.group}
	t, err := t.across(x.blocks, 1, bank.reach)
	if err != nil {
		return t, err
	}
	// Tall tiles repeat less of their halo, but there must be enough of them to fill the device.
	rows := planes * y.blocks * t.tiles / t.slots
	wanted := b.scope.Device().ComputeUnits * b.scope.Tunable(knob("idtcwt", l, "groups"), 8, 4, 16, 32)
	t.height = evenly(y.blocks, min(max(ceilDiv(rows, wanted), 2), 64))
	return t, nil
}

// evenly is the size of the fewest equal parts of n that are no larger than most.
func evenly(n, most int) int { return ceilDiv(n, ceilDiv(n, most)) }

func cpuTiling(file string, width, height int, x axis) tiling {
	return tiling{
		file: file, defines: kernels.Defines{"WIDTH": width}, group: 1, slots: 1,
		width: roundUp(evenly(x.blocks, width), cpuLanes), height: height, tiles: ceilDiv(x.blocks, width),
	}
}

func (b *builder) gpuGroup(direction string, l level) int {
	return min(b.scope.Tunable(knob(direction, l, "group"), 128, 256, 64), b.scope.Device().MaxWorkGroup)
}

// across cuts a row of blocks into the tiles that need the fewest work-groups, where a tile takes
// step work-items for each block and halo more.
func (t tiling) across(blocks, step, halo int) (tiling, error) {
	// Tiles of four blocks begin on the 32-byte sectors in which GPUs write.
	const alignment = 4
	widest := (t.group - halo) / step / alignment * alignment
	if widest < alignment {
		return t, clrt.Unsupported("work-groups of %d are too small for these filters", t.group)
	}
	fewest := ceilDiv(blocks, widest)
	for count := fewest; count < fewest+4; count++ {
		width := min(blocks, roundUp(ceilDiv(blocks, count), alignment))
		tiles, slots := ceilDiv(blocks, width), t.group/(step*width+halo)
		if count == fewest || tiles*t.slots < t.tiles*slots {
			t.width, t.tiles, t.slots = width, tiles, slots
		}
	}
	return t, nil
}
