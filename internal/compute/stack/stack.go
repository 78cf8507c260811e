// Package stack lays out and launches work on many images of up to three axes, for kernels that
// include stack.h.
package stack

import (
	"math"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// MaxSide keeps coordinates within the kernels' 32 bits, margins included.
const MaxSide = math.MaxInt32 / 8

// Sides are a depth, a height and a width.
type Sides [3]int

// SidesOf puts ones before a shape of up to three axes.
func SidesOf(shape []int) Sides {
	sides := Sides{1, 1, 1}
	copy(sides[3-len(shape):], shape)
	return sides
}

// Len is the number of samples.
func (s Sides) Len() int { return s[0] * s[1] * s[2] }

// Index is the offset of a sample.
func (s Sides) Index(at [3]int) int { return (at[0]*s[1]+at[1])*s[2] + at[2] }

// Position is the inverse of Index. Whole images before i do not count.
func (s Sides) Position(i int) [3]int {
	return [3]int{i / s[2] / s[1] % s[0], i / s[2] % s[1], i % s[2]}
}

// Box says how each image is stored: the sides with any margins, and where its first sample lies.
type Box struct {
	Sides
	Origin [3]int
}

// Argument is the kernels' Box.
func (b Box) Argument() (fields [6]int32) {
	for i := range 3 {
		fields[i], fields[3+i] = int32(b.Sides[i]), int32(b.Origin[i])
	}
	return fields
}

// Layout is that of count images.
func (b Box) Layout(dtype array.DType, count int) array.Layout {
	return array.Layout{DType: dtype, Shape: append([]int{count}, b.Sides[:]...)}
}

// Tiling gives each work-item Rows rows, of which it handles Lanes columns at a time.
type Tiling struct {
	Lanes, Rows int
	// Spread, if above 1, is the most columns that a GPU's work-item takes where there is work to spare.
	Spread         int
	columns, group int
}

// busyItems is enough work-items to keep a large GPU busy.
const busyItems = 1 << 19

// NewTiling suits the device, for work-items of the given number of rows.
func NewTiling(device clrt.Device, rows int) Tiling {
	if device.GPU {
		return Tiling{Lanes: 1, Rows: rows, columns: 1, group: launch.GroupSize(device, 128)}
	}
	return Tiling{Lanes: 16, Rows: rows, columns: 4096, group: 1}
}

// Defines are those that stack.h needs.
func (t Tiling) Defines(dtype array.DType) kernels.Defines {
	return kernels.Defines{"REAL": dtype, "LANES": t.Lanes, "ROWS": t.Rows, "SPREAD": t.Spread > 1}
}

// Launch enqueues a kernel over count images. Its first parameter is the Tiles, and args are the others.
func (t Tiling) Launch(chain *launch.Chain, name string, count int, sides Sides, args ...any) {
	across, down := launch.CeilDiv(sides[2], t.columns), launch.CeilDiv(sides[1], t.Rows)
	if spread := min(t.Spread, count*sides[0]*down*across/busyItems); spread > 1 {
		across = min(across, launch.RoundUp(launch.CeilDiv(across, spread), 32))
	}
	items := count * sides[0] * down * across
	if items > math.MaxInt32 {
		chain.Do(func() error {
			return clrt.Unsupported("%d images of %v are too many for one launch; take fewer at once", count, sides)
		})
		return
	}
	tiles := [6]int32{int32(items), int32(across), int32(down), int32(sides[0]), int32(t.columns), int32(sides[2])}
	chain.Launch(name, clrt.Grid{Global: []int{items}, Local: []int{t.group}}, append([]any{tiles}, args...)...)
}
