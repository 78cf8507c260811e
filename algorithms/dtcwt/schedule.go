package dtcwt

import (
	"fmt"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// A schedule places one kernel on the device.
type schedule struct {
	defines  kernels.Defines
	grid     clrt.Grid
	geometry []any // the kernel's last arguments
}

// knob names a level's knob. Level 1 has its own, since its filters differ in length and step from the rest.
func knob(direction string, l level, name string) string {
	filters := "biort"
	if l.number > 1 {
		filters = "qshift"
	}
	return fmt.Sprintf("%s.%s.%s", direction, filters, name)
}

// planar gives the number of a level's planes of blocks, and their two axes.
func (p *pyramid) planar(l level) (planes int, y, x axis) {
	return p.planes() * product(l.blocks()[:p.Rank-2]), l.axes[p.Rank-2], l.axes[p.Rank-1]
}

// sources is the number of planes of samples behind a plane of blocks.
func (p *pyramid) sources() int { return (p.Rank - 1) * (p.Rank - 1) }

// partSize cuts n into the fewest near-equal parts that are no larger than most, and gives their size.
func partSize(n, most int) int { return launch.CeilDiv(n, launch.CeilDiv(n, most)) }

// streamed is 1 for an output so large that a CPU should write it with non-temporal stores.
func (b *builder) streamed(out array.Layout) int {
	if out.Bytes() >= b.scope.Tunable("dtcwt.streamed_mib", 8, 2, 32, 128)<<20 {
		return 1
	}
	return 0
}

// cpuTiles cuts a level into tiles of at most width × height blocks, a work-item each.
func (b *builder) cpuTiles(l level, width, height int, out array.Layout) schedule {
	planes, y, x := b.planar(l)
	tiles := launch.CeilDiv(x.blocks, width)
	height = b.cpuHeight(y.blocks, height, planes*tiles)
	strips := planes * launch.CeilDiv(y.blocks, height)
	return schedule{
		kernels.Defines{"WIDTH": width}, launch.Groups(strips*tiles, 1),
		[]any{y.packed(), x.packed(), launch.RoundUp(partSize(x.blocks, width), cpuLanes), tiles, strips, height, b.streamed(out)},
	}
}

// cpuHeight is the height of a strip, low enough that the given columns of tiles keep every core busy.
func (b *builder) cpuHeight(rows, tallest, columns int) int {
	const stripsPerCore, shortest = 4, 8
	return partSize(rows, min(tallest, max(shortest, rows*columns/(stripsPerCore*b.scope.Device().ComputeUnits))))
}

// A stripRow is a level's strips laid side by side, as in kernels/dtcwt/columns.h.
type stripRow struct {
	span    int // the columns of a strip, with its halo
	advance int // the columns that a work-group finishes
	group   int // its work-items
}

// newStripRow is for strips that are width columns wide, where a column takes items work-items.
func (b *builder) newStripRow(width, halo, items int, knob string, group int) (stripRow, error) {
	group = b.scope.Tunable(knob, group, 64, 128, 256, 512)
	for group < 2*halo*items {
		group *= 2
	}
	if group = min(group, b.scope.Device().MaxWorkGroup); group/items <= halo {
		return stripRow{}, clrt.Unsupported("work-groups of %d are too small for these filters", group)
	}
	return stripRow{width + halo, group/items - halo, group}, nil
}

// A GPU writes memory in sectors of 32 bytes. A multiple of sectorBlocks blocks fills whole sectors of each output.
const sectorBlocks = 4

func (r stripRow) grid(strips int) clrt.Grid {
	return launch.Groups(launch.CeilDiv(strips*r.span, r.advance), r.group)
}

// narrowCPUSchedule suits a CPU where there are many images, whose rows would fill half a vector at most.
func (b *builder) narrowCPUSchedule(l level, bank bank) (schedule, bool) {
	const widest, fewest, samples = cpuLanes / 2, 4 * cpuLanes, 1024
	planes, y, x := b.planar(l)
	band := y.blocks
	if y.samples*x.samples > samples {
		band = (samples/x.samples - 2*bank.reach) / bank.stepIn
	}
	if b.gpu || b.Rank != 2 || planes < fewest || x.blocks > widest || band < 1 {
		return schedule{}, false
	}
	items := launch.CeilDiv(planes, cpuLanes) * launch.CeilDiv(y.blocks, band)
	return schedule{kernels.Defines{"WIDTH": widest, "SAMPLES": samples}, launch.Groups(items, 1), []any{y.packed(), x.packed(), planes, band}}, true
}

func (b *builder) analysisSchedule(l level, bank bank) (schedule, error) {
	if !b.gpu {
		return b.cpuTiles(l, b.scope.Tunable(knob("dtcwt", l, "width"), 256/b.sources(), 32, 64, 128, 256, 512), 64, b.high(l)), nil
	}
	planes, y, x := b.planar(l)
	halo := launch.RoundUp(2*bank.reach/bank.stepIn, sectorBlocks)
	row, err := b.newStripRow(x.blocks, halo, bank.stepIn, knob("dtcwt", l, "group"), 128)
	if err != nil {
		return schedule{}, err
	}
	// A narrow strip is better off without its halo.
	narrow := x.blocks <= min(2*halo, row.group/bank.stepIn) && launch.IsNarrow(planes*y.blocks, x.blocks)
	if narrow {
		row.span, row.advance = x.blocks, row.group/bank.stepIn/x.blocks*x.blocks
	}
	rows := bank.stepIn
	if b.Rank == 2 {
		rows = b.scope.Tunable(knob("dtcwt", l, "rows"), 4, 8, 2)
	}
	// Local memory, in reals for each work-item.
	lines, room := 2*len(bank.taps)*b.sources(), b.scope.Device().LocalMemory/(row.group*b.dtype.Size())
	for rows > 1 && rows*lines >= room {
		rows /= 2
	}
	stage := 2*b.subbands() + 1
	if rows != bank.stepIn {
		stage += rows * lines
	}
	staged := b.scope.Tunable(knob("dtcwt", l, "staged"), 1, 0) == 1 && rows%bank.stepIn == 0 && stage <= room
	strips := planes * launch.CeilDiv(y.blocks, rows)
	return schedule{
		kernels.Defines{"GROUP": row.group, "ADVANCE": row.advance, "ROWS": rows, "STAGED": staged, "NARROW": narrow},
		row.grid(strips), []any{y.packed(), x.packed(), row.span, strips},
	}, nil
}

func (b *builder) synthesisSchedule(l level, bank bank) (schedule, error) {
	if !b.gpu {
		return b.cpuTiles(l, b.scope.Tunable(knob("idtcwt", l, "width"), 128/(b.Rank-1), 32, 64, 128, 256), 128, b.fine(l)), nil
	}
	planes, y, x := b.planar(l)
	row, err := b.newStripRow(x.blocks, launch.RoundUp(bank.reach, sectorBlocks), b.sources(), knob("idtcwt", l, "group"), []int{2: 256, 3: 128}[b.Rank])
	if err != nil {
		return schedule{}, err
	}
	// Tall strips repeat less of their halo, but there must be enough of them to fill the device.
	items := b.scope.Device().ComputeUnits * b.scope.Tunable(knob("idtcwt", l, "items"), 256, 512, 1024)
	height := partSize(y.blocks, min(launch.CeilDiv(row.grid(planes * y.blocks).Global[0], items), 64))
	strips := planes * launch.CeilDiv(y.blocks, height)
	return schedule{
		kernels.Defines{"GROUP": row.group, "ADVANCE": row.advance},
		row.grid(strips), []any{y.packed(), x.packed(), row.span, strips, height},
	}, nil
}

// passSchedule is for a bank along the middle axis of outer × a × inner.
func (b *builder) passSchedule(outer int, a axis, inner int, out array.Layout) schedule {
	if b.gpu {
		blocks := 1
		if inner > 1 {
			blocks = b.scope.Tunable("dtcwt.pass.blocks", 4, 1, 2, 8)
		}
		across := launch.CeilDiv(a.blocks, blocks)
		items := outer * across * inner
		return schedule{kernels.Defines{"BLOCKS": blocks}, b.flat(items), []any{a.packed(), inner, across, items}}
	}
	width := b.scope.Tunable("dtcwt.pass.width", 512, 128, 2048)
	rows, across := outer*a.blocks, launch.CeilDiv(inner, width)
	if inner == 1 {
		rows, across = outer, launch.CeilDiv(a.blocks, width)
	}
	return schedule{kernels.Defines{"WIDTH": width}, launch.Groups(rows*across, 1), []any{a.packed(), inner, across, b.streamed(out)}}
}

// volume gives a level's blocks in depth, height and width, whatever its rank.
func (l level) volume() (layers, rows, columns int) {
	sides := append([]int{1, 1}, l.blocks()...)[len(l.axes)-1:]
	return sides[0], sides[1], sides[2]
}

func (b *builder) shrinkSchedule(l level) (schedule, error) {
	layers, rows, columns := l.volume()
	if !b.gpu {
		width := []int{1: 1024, 2: 128, 3: 32}[b.Rank]
		across := launch.CeilDiv(columns, width)
		height := b.cpuHeight(rows, 128, b.planes()*layers*across)
		return schedule{
			kernels.Defines{"WIDTH": width}, launch.Groups(b.planes()*layers*launch.CeilDiv(rows, height)*across, 1),
			[]any{b.planes(), layers, rows, columns, height, across, b.streamed(b.high(l))},
		}, nil
	}
	row, err := b.newStripRow(columns*b.subbands(), (windowSide-1)*b.subbands(), 1, "dtcwt_denoise.group", 256)
	if err != nil {
		return schedule{}, err
	}
	height := 1
	if b.Rank > 1 {
		height = b.scope.Tunable("dtcwt_denoise.rows", 8, 4, 16)
	}
	for height > 2 && (height+windowSide-1)*row.group*b.dtype.Size() > b.scope.Device().LocalMemory {
		height /= 2
	}
	strips := b.planes() * layers * launch.CeilDiv(rows, height)
	return schedule{
		kernels.Defines{"GROUP": row.group, "ROWS": height},
		row.grid(strips), []any{strips, layers, rows, columns},
	}, nil
}

func (b *builder) depthSumSchedule(l level) schedule {
	layers, rows, columns := l.volume()
	size, depth, vectors := rows*columns*b.subbands(), partSize(layers, 64), 1
	if !b.gpu {
		vectors = 32
	}
	across := launch.CeilDiv(size, vectors*b.lanes())
	items := b.planes() * launch.CeilDiv(layers, depth) * across
	grid := launch.Groups(items, 1)
	if b.gpu {
		grid = b.flat(items)
	}
	return schedule{kernels.Defines{"VECTORS": vectors}, grid, []any{layers, int64(size), depth, across, int64(items)}}
}
