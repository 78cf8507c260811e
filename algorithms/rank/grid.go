package rank

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/planes"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/divide"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// grid is an array as the kernels see it once its planes are gathered: volumes of depth, height and width.
type grid struct {
	planes.Split
	sides [3]int
	mode  Mode
}

// newGrid also gives a parameter's value for each of the three sides. Along an axis whose value is
// none, the neighbourhood is one element long.
func newGrid[T comparable](in array.Layout, axes []int, mode Mode, param string, values []T, none T) (g grid, perSide [3]T, err error) {
	named, err := planes.New(in, axes)
	if err == nil {
		values, err = planes.PerAxis(named, param, values)
	}
	if err != nil {
		return g, perSide, err
	}
	perAxis, last := slices.Repeat([]T{none}, in.Rank()), in.Rank()-1
	for i, axis := range named.Axes {
		perAxis[axis] = values[i]
	}
	axes = slices.DeleteFunc(named.Axes, func(axis int) bool { return perAxis[axis] == none })
	switch {
	case len(axes) > 3:
		return g, perSide, algorithms.ParamErrorf("axes", `a neighbourhood spans at most three axes, not %d; name them, as in [-2, -1], or set the dataset's axes, such as "tzyx"`, len(axes))
	case len(axes) == 0:
		axes = []int{last}
	case last-axes[0] < 3 && in.Shape[last] >= 16: // taking in the axes between saves a transposition
		axes = algorithms.LastAxes(in.Rank()-axes[0], in.Rank())
	}
	g.Split, _ = planes.New(in, axes) // they are among the input's
	g.mode, g.sides, perSide = mode, [3]int{1, 1, 1}, [3]T{none, none, none}
	for i, axis := range axes {
		g.sides[3-len(axes)+i], perSide[3-len(axes)+i] = in.Shape[axis], perAxis[axis]
	}
	if len(axes) == 1 && g.Count <= planes.MaxSide { // independent rows fill a tile
		g.sides[1] = g.Count
	}
	return g, perSide, nil
}

func product(sides [3]int) int { return sides[0] * sides[1] * sides[2] }

func (g grid) volumes() int { return g.In.Len() / product(g.sides) }

// vector gives sides as a kernel's int4, with the mode last.
func (g grid) vector(sides [3]int) [4]int32 {
	return [4]int32{int32(sides[2]), int32(sides[1]), int32(sides[0]), int32(g.mode)}
}

func (g grid) isSigned() bool {
	lowest, _ := g.In.DType.Limits()
	return g.In.DType.IsInteger() && lowest < 0
}

var keyTypes = map[int]array.DType{1: array.Uint8, 2: array.Uint16, 4: array.Uint32, 8: array.Uint64}

// flip is the mask of kernels/rank/keys.h, as a kernel's argument.
func (g grid) flip(reversed bool) any {
	size, mask := g.In.DType.Size(), uint64(0)
	if g.isSigned() || g.In.DType.IsFloat() && reversed {
		mask = 1 << (8*size - 1)
	}
	if !g.In.DType.IsFloat() && reversed {
		mask = ^mask
	}
	return map[int]any{1: uint8(mask), 2: uint16(mask), 4: uint32(mask), 8: mask}[size]
}

// defines are those of kernels/rank/keys.h, for indices up to count.
func (g grid) defines(device clrt.Device, count int) kernels.Defines {
	dtype := g.In.DType
	defines := kernels.Defines{
		"KEY": keyTypes[dtype.Size()], "FLOATS": dtype.IsFloat(), "INDEX": divide.IndexType(count),
		"GPU": device.GPU, "LANES": g.lanes(device), "STREAMING": false,
	}
	if dtype.IsFloat() {
		defines["REAL"] = dtype
	}
	return defines
}

func (g grid) lanes(device clrt.Device) int {
	if device.GPU {
		return 1
	}
	return min(16, 32/g.In.DType.Size())
}

// tile is the geometry of kernels/rank/tile.h. Its halo is the keys beyond the results along each side.
type tile struct {
	high, wide, group int
	halo              [3]int
}

// manySlices is the number from which small slices repay a program of their own.
const manySlices = 64

// fitted shrinks a tile to many small slices, and a GPU's work-group so that a work-item has about that many results.
func (t tile) fitted(g grid, device clrt.Device, results int) tile {
	if g.volumes()*g.sides[0] < manySlices {
		return t
	}
	for t.wide/2 >= max(g.sides[2], 16) {
		t.wide /= 2
	}
	for device.GPU && t.high/2 >= max(g.sides[1], 16) {
		t.high /= 2
	}
	t.group = min(t.group, max(32, t.wide, t.high*t.wide/results))
	return t
}

func (t tile) rows() int  { return t.high + t.halo[1] }
func (t tile) pitch() int { return t.wide + t.halo[2] }

// bytes is the local memory of the keys and of their rows' starts.
func (t tile) bytes(dtype array.DType) int {
	return (t.halo[0]+1)*t.rows()*(t.pitch()*dtype.Size()+8) + 256
}

func (t tile) kernel(q *clrt.Queue, g grid, file, entry string, defines kernels.Defines) (*clrt.Kernel, clrt.Grid, error) {
	defines["GROUP"], defines["HIGH"], defines["WIDE"] = t.group, t.high, t.wide
	defines["BYTES"] = g.In.DType.Size() == 1
	defines["DEEP"], defines["ROWS"], defines["PITCH"] = t.halo[0]+1, t.rows(), t.pitch()
	kernel, err := kernels.Kernel(q, file, entry, defines)
	tiles := g.volumes() * g.sides[0] * launch.CeilDiv(g.sides[1], t.high) * launch.CeilDiv(g.sides[2], t.wide)
	return kernel, launch.Groups(tiles, t.group), err
}

// Plan filters arrays of one layout.
type Plan struct {
	layout   array.Layout
	gatherer *planes.Gatherer
	run      func(in, out *clrt.Array) error
}

func newPlan(scope *clrt.Scope, g grid, run func(in, out *clrt.Array) error) (*Plan, error) {
	gatherer, err := g.NewGatherer(scope, g.In.DType)
	if err != nil {
		return nil, err
	}
	return &Plan{g.In, gatherer, run}, nil
}

// Output is the input's layout.
func (p *Plan) Output() array.Layout { return p.layout }

// Run enqueues the filter of in into out, which must not share its memory.
func (p *Plan) Run(in, out *clrt.Array) error {
	if err := launch.Check(in, p.layout, out, p.layout); err != nil {
		return err
	}
	return p.gatherer.Run(in, out, p.run)
}
