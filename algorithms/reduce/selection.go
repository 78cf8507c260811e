package reduce

import (
	"math"
	"math/bits"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

const (
	// maxSelected keeps the kernels' counts, with the values that fill a last chunk, within 32 bits.
	maxSelected = 4e9
	// maxBinBits lets three steps tell all 32-bit keys apart.
	maxBinBits = 11
	// bracketDeviations has one bracket in 16,000 miss, which costs only time.
	bracketDeviations = 4
)

// holder is a work-group of kernels/reduce/search.h, each of whose teams holds a chunk of keys.
type holder struct{ teams, group, held, lanes, binBits int }

func (h holder) chunk() int { return h.group * h.held * h.lanes }

// localBytes is the size of a team's workspace, and a little more.
func (h holder) localBytes(p problem) int {
	return 4<<h.binBits + h.group*(8+2*p.keyType().Size()) + 64
}

func (h holder) defines(p problem, scope *clrt.Scope) kernels.Defines {
	return p.withKeys(scope.Device(), kernels.Defines{"GROUP": h.group, "HELD": h.held, "LANES": h.lanes, "BIN_BITS": h.binBits, "TEAMS": h.teams})
}

// gap is 1 if there is a value after that of the rank.
func (p problem) gap(rank int) uint32 { return uint32(min(1, p.count-1-rank)) }

// holderFor fits a team to a line of p.count values, as far as a device allows.
func holderFor(device clrt.Device, p problem) holder {
	keySize := p.keyType().Size()
	if !device.GPU {
		if p.count < 2048 {
			return holder{1, 1, 8192 / keySize, 16, 8}
		}
		return holder{1, 1, 8192 / keySize, 16, maxBinBits}
	}
	// A work-item holds up to 128 bytes of keys and clears four bins. Small teams share a work-group.
	held, rounded := 128/keySize, 1<<bits.Len(uint(p.count-1))
	group := launch.GroupSize(device, min(max(rounded/held, 8), 512))
	teams := max(launch.GroupSize(device, 32)/group, 1)
	return holder{teams, group, min(held, rounded/group), 1, min(bits.Len(uint(group))+1, maxBinBits)}
}

// columnHolder has a team for each of some neighbouring columns. It fits if a work-group has enough of them to read memory well.
func columnHolder(device clrt.Device, p problem) (h holder, fits bool) {
	h, size := holderFor(device, p), p.in.DType.Size()
	h.teams = max(32/size, 128/h.group)
	for h.teams > 1 && (h.teams*h.group > device.MaxWorkGroup || h.teams*h.localBytes(p) > device.LocalMemory) {
		h.teams /= 2
	}
	return h, device.GPU && p.count <= h.chunk() && h.teams*size >= 16
}

// prepareSelection finds the percentile of each row of p.count values.
func prepareSelection(scope *clrt.Scope, p problem) (func(in, out *clrt.Array) error, error) {
	h := holderFor(scope.Device(), p)
	if p.count > h.chunk() {
		return prepareLongRows(scope, p, bracketDeviations)
	}
	if h.group >= 128 { // fewer work-items spend less on finding bins
		h.group, h.held = h.group/2, 2*h.held
	}
	return prepareHeld(scope, p, h, 1)
}

// prepareHeld takes lines whose values are width apart.
func prepareHeld(scope *clrt.Scope, p problem, h holder, width int) (func(in, out *clrt.Array) error, error) {
	defines := h.defines(p, scope)
	defines["FULL"] = scope.Device().GPU && p.count == h.chunk()
	kernel, err := kernels.Kernel(scope.Queue, "reduce/select_held.cl", "select_held", defines)
	rank, weight := p.rank()
	grid := launch.Groups(launch.CeilDiv(p.out.Len(), h.teams), h.teams*h.group)
	return func(in, out *clrt.Array) error {
		return scope.Launch(kernel, grid, in, out, int64(p.out.Len()), p.count, int64(width), uint32(rank), p.gap(rank), launch.Real(p.out.DType, weight))
	}, err
}

// prepareLongRows brackets the rank by some standard deviations of its place in a sample, on either side.
func prepareLongRows(scope *clrt.Scope, p problem, deviations float64) (func(in, out *clrt.Array) error, error) {
	device, keySize := scope.Device(), p.keyType().Size()
	h := holder{1, 1, 2048 / keySize, 16, maxBinBits}
	if device.GPU {
		h = holder{1, launch.GroupSize(device, 256), 128 / keySize, 1, maxBinBits}
	}
	rounds, defines := launch.CeilDiv(8*p.in.DType.Size(), h.binBits), h.defines(p, scope)
	defines["ROUNDS"] = rounds
	program, err := kernels.Build(scope.Queue, "reduce/select_long.cl", defines)
	if err != nil {
		return nil, err
	}
	rows, length, chunks := p.out.Len(), int64(p.count), launch.CeilDiv(p.count, h.chunk())
	rank, weight := p.rank()
	parts := min(chunks, launch.CeilDiv(2*device.ComputeUnits, rows))

	samples := min(launch.RoundUp(p.count/32, h.group), h.chunk())
	middle, margin := rank*samples/p.count, int(deviations*math.Sqrt(float64(samples))/2)
	capacity := 3 * margin * p.count / samples
	// One round tells all bytes apart, so they need no list.
	sifts := p.in.DType.Size() > 1
	if !sifts {
		capacity = 1
	}
	progressWords := (rounds+2)*8 + rounds<<h.binBits
	scratch, err := scope.NewArrays(
		array.Layout{DType: p.in.DType, Shape: []int{rows, capacity}},
		launch.Ints(rows, progressWords), array.Layout{DType: p.keyType(), Shape: []int{rows, parts, 2}})
	return func(in, out *clrt.Array) error {
		chain := launch.Chain{Queue: scope.Queue, Program: program}
		lists, progress, distances := scratch[0], scratch[1], scratch[2]
		chain.Launch("bracket", launch.Groups(rows, h.group), in, progress, length, samples, middle-margin, middle+margin)
		if sifts {
			chain.Launch("sift", launch.Groups(rows*chunks, h.group), in, lists, progress, length, chunks, uint32(capacity))
		}
		for round := range rounds {
			chain.Launch("tally", launch.Groups(rows*parts, h.group), in, lists, progress, distances, length, uint32(capacity), parts, round, uint32(rank), p.gap(rank))
		}
		chain.Launch("finish", launch.Groups(rows, h.group), progress, distances, out, parts, uint32(rank), p.gap(rank), launch.Real(p.out.DType, weight))
		return chain.Err
	}, err
}
