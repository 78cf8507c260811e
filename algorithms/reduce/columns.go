package reduce

import (
	"math"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// columnDeviations has one bracket in two million miss. A miss holds up a whole launch, which has thousands of them.
const columnDeviations = 5

// longColumns is the work-group of kernels/reduce/select_columns.cl. It reads whole cache lines, and its lists fill 48 KiB.
var longColumns = holder{teams: 32, group: 16, held: 22, lanes: 1, binBits: 6}

// suitsLongColumns reports whether columns are too long for a work-group to hold eight, and enough to fill a GPU. Integers
// are left out, since their ties overfill the lists.
func suitsLongColumns(device clrt.Device, p problem, width int) bool {
	h := longColumns
	return device.GPU && device.MaxWorkGroup >= h.teams*h.group && device.LocalMemory >= 48<<10 &&
		p.in.DType == array.Float32 && p.count > 2048 && width >= h.teams && 2*p.out.Len() >= h.teams*device.ComputeUnits
}

// windows gives two ranks for each batch, to which the brackets narrow before it, or two zeros. They narrow as seldom as the
// lists allow. It is nil if the lists are too short for the columns.
func (h holder) windows(p problem, deviations float64) []int32 {
	chunk, batches := float64(h.chunk()), launch.CeilDiv(p.count, h.chunk())
	// A margin is the deviations of a rank's place among the first batches.
	margin := func(seen int) float64 {
		return deviations * math.Sqrt(chunk*float64(seen)*float64(batches-seen)/float64(batches)) / 2
	}
	// A list begins a little beyond its margins, since bins are coarse, and grows with each batch.
	hasRoom := func(narrowed, until int) bool {
		listed, growth := 2.15*margin(narrowed), float64(until)/float64(narrowed)
		return listed*growth+deviations*math.Sqrt(listed*growth*(growth-1)) <= chunk
	}
	rank, _ := p.rank()
	windows := []int32{0, 0}
	for batch, narrowed := 1, 0; batch < batches; batch++ {
		if narrowed > 0 && hasRoom(narrowed, batch+1) {
			windows = append(windows, 0, 0)
			continue
		}
		if narrowed = batch; !hasRoom(batch, batch+1) {
			return nil
		}
		middle := float64(rank) * float64(batch) / float64(batches)
		windows = append(windows, int32(middle-margin(batch)), int32(middle+margin(batch)+2))
	}
	return windows
}

// prepareLongColumns takes lines whose values are width apart.
func prepareLongColumns(scope *clrt.Scope, p problem, h holder, width int, windows []int32) (func(in, out *clrt.Array) error, error) {
	kernel, err := kernels.Kernel(scope.Queue, "reduce/select_columns.cl", "select_columns", h.defines(p, scope))
	if err != nil {
		return nil, err
	}
	table, err := scope.Upload(array.Of(windows))
	rank, weight := p.rank()
	grid := launch.Groups(launch.CeilDiv(p.out.Len(), h.teams), h.teams*h.group)
	return func(in, out *clrt.Array) error {
		return scope.Launch(kernel, grid, in, out, int64(p.out.Len()), p.count, int64(width), uint32(rank), p.gap(rank), float32(weight), table, len(windows)/2)
	}, err
}
