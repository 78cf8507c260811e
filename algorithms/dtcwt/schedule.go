package dtcwt

import (
	"fmt"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

// A schedule places one kernel on the device.
type schedule struct {
	defines  kernels.Defines
	grid     clrt.Grid
	geometry []any // the kernel's last arguments
}

// knob names the knobs of level 1 apart from those above, whose filters have another shape.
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

// evenly is the size of the fewest equal parts of n that are no larger than most.
func evenly(n, most int) int { return ceilDiv(n, ceilDiv(n, most)) }

// streamed is 1 for an output that a CPU had better write past its caches.
func (b *builder) streamed(out array.Layout) int {
	if out.Bytes() >= b.scope.Tunable("dtcwt.streamed_mib", 8, 2, 32, 128)<<20 {
		return 1
	}
	return 0
}

// cpuTiles cuts a level into tiles of at most width × height blocks, a work-item each.
func (b *builder) cpuTiles(l level, width, height int, out array.Layout) schedule {
	planes, y, x := b.planar(l)
	tiles := ceilDiv(x.blocks, width)
	height = b.cpuHeight(y.blocks, height, planes*tiles)
	strips := planes * ceilDiv(y.blocks, height)
	return schedule{
		kernels.Defines{"WIDTH": width}, groups(strips*tiles, 1),
		[]any{y.packed(), x.packed(), roundUp(evenly(x.blocks, width), cpuLanes), tiles, strips, height, b.streamed(out)},
	}
}

// cpuHeight cuts so many columns of rows into enough strips to keep every core busy.
func (b *builder) cpuHeight(rows, tallest, columns int) int {
	const stripsPerCore, shortest = 4, 8
	return evenly(rows, min(tallest, max(shortest, rows*columns/(stripsPerCore*b.scope.Device().ComputeUnits))))
}

// A line is the strips of a level end to end, as in kernels/dtcwt/columns.h.
type line struct {
	span, advance int // the places of a strip with its halo, and those that a work-group takes
	group         int
}

// newLine is for strips so many places wide, where each place takes some work-items.
func (b *builder) newLine(width, halo, items int, knob string, group int) (line, error) {
	group = b.scope.Tunable(knob, group, 64, 128, 256, 512)
	for group < 2*halo*items {
		group *= 2
	}
	if group = min(group, b.scope.Device().MaxWorkGroup); group/items <= halo {
		return line{}, clrt.Unsupported("work-groups of %d are too small for these filters", group)
	}
	return line{width + halo, group/items - halo, group}, nil
}

// sectorBlocks of each output fill whole sectors of 32 bytes, in which GPUs write.
const sectorBlocks = 4

func (l line) grid(strips int) clrt.Grid { return groups(ceilDiv(strips*l.span, l.advance), l.group) }

func (b *builder) analysisSchedule(l level, bank bank) (schedule, error) {
	if !b.gpu {
		return b.cpuTiles(l, b.scope.Tunable(knob("dtcwt", l, "width"), 256/b.sources(), 32, 64, 128, 256, 512), 64, b.high(l)), nil
	}
	planes, y, x := b.planar(l)
	line, err := b.newLine(x.blocks, roundUp(2*bank.reach/bank.stepIn, sectorBlocks), bank.stepIn, knob("dtcwt", l, "group"), 128)
	if err != nil {
		return schedule{}, err
	}
	rows := bank.stepIn
	if b.Rank == 2 {
		rows = b.scope.Tunable(knob("dtcwt", l, "rows"), 4, 8, 2)
	}
	// Local memory, in reals for each work-item.
	lines, room := 2*len(bank.taps)*b.sources(), b.scope.Device().LocalMemory/(line.group*b.dtype.Size())
	for rows > 1 && rows*lines >= room {
		rows /= 2
	}
	stage := 2*b.subbands() + 1
	if rows != bank.stepIn {
		stage += rows * lines
	}
	staged := b.scope.Tunable(knob("dtcwt", l, "staged"), 1, 0) == 1 && rows%bank.stepIn == 0 && stage <= room
	strips := planes * ceilDiv(y.blocks, rows)
	return schedule{
		kernels.Defines{"GROUP": line.group, "ADVANCE": line.advance, "ROWS": rows, "STAGED": staged},
		line.grid(strips), []any{y.packed(), x.packed(), line.span, strips},
	}, nil
}

func (b *builder) synthesisSchedule(l level, bank bank) (schedule, error) {
	if !b.gpu {
		return b.cpuTiles(l, b.scope.Tunable(knob("idtcwt", l, "width"), 128/(b.Rank-1), 32, 64, 128, 256), 128, b.fine(l)), nil
	}
	planes, y, x := b.planar(l)
	line, err := b.newLine(x.blocks, roundUp(bank.reach, sectorBlocks), b.sources(), knob("idtcwt", l, "group"), []int{2: 256, 3: 128}[b.Rank])
	if err != nil {
		return schedule{}, err
	}
	// Tall strips repeat less of their halo, but there must be enough of them to fill the device.
	items := b.scope.Device().ComputeUnits * b.scope.Tunable(knob("idtcwt", l, "items"), 256, 512, 1024)
	height := evenly(y.blocks, min(ceilDiv(line.grid(planes * y.blocks).Global[0], items), 64))
	strips := planes * ceilDiv(y.blocks, height)
	return schedule{
		kernels.Defines{"GROUP": line.group, "ADVANCE": line.advance},
		line.grid(strips), []any{y.packed(), x.packed(), line.span, strips, height},
	}, nil
}

// passSchedule is for a bank along the middle axis of outer × a × inner.
func (b *builder) passSchedule(outer int, a axis, inner int, out array.Layout) schedule {
	if b.gpu {
		blocks := 1
		if inner > 1 {
			blocks = b.scope.Tunable("dtcwt.pass.blocks", 4, 1, 2, 8)
		}
		across := ceilDiv(a.blocks, blocks)
		items := outer * across * inner
		return schedule{kernels.Defines{"BLOCKS": blocks}, b.flat(items), []any{a.packed(), inner, across, items}}
	}
	width := b.scope.Tunable("dtcwt.pass.width", 512, 128, 2048)
	rows, across := outer*a.blocks, ceilDiv(inner, width)
	if inner == 1 {
		rows, across = outer, ceilDiv(a.blocks, width)
	}
	return schedule{kernels.Defines{"WIDTH": width}, groups(rows*across, 1), []any{a.packed(), inner, across, b.streamed(out)}}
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
		across := ceilDiv(columns, width)
		height := b.cpuHeight(rows, 128, b.planes()*layers*across)
		return schedule{
			kernels.Defines{"WIDTH": width}, groups(b.planes()*layers*ceilDiv(rows, height)*across, 1),
			[]any{b.planes(), layers, rows, columns, height, across, b.streamed(b.high(l))},
		}, nil
	}
	line, err := b.newLine(columns*b.subbands(), (windowSide-1)*b.subbands(), 1, "dtcwt_denoise.group", 256)
	if err != nil {
		return schedule{}, err
	}
	height := 1
	if b.Rank > 1 {
		height = b.scope.Tunable("dtcwt_denoise.rows", 8, 4, 16)
	}
	for height > 2 && (height+windowSide-1)*line.group*b.dtype.Size() > b.scope.Device().LocalMemory {
		height /= 2
	}
	strips := b.planes() * layers * ceilDiv(rows, height)
	return schedule{
		kernels.Defines{"GROUP": line.group, "ROWS": height},
		line.grid(strips), []any{strips, layers, rows, columns},
	}, nil
}

func (b *builder) depthSumSchedule(l level) schedule {
	layers, rows, columns := l.volume()
	size, depth, vectors := rows*columns*b.subbands(), evenly(layers, 64), 1
	if !b.gpu {
		vectors = 32
	}
	across := ceilDiv(size, vectors*b.lanes())
	items := b.planes() * ceilDiv(layers, depth) * across
	grid := groups(items, 1)
	if b.gpu {
		grid = b.flat(items)
	}
	return schedule{kernels.Defines{"VECTORS": vectors}, grid, []any{layers, int64(size), depth, across, int64(items)}}
}
