package algorithms

import (
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Reach is one way to cut a call into slabs, each of which is a call of its own on a part of the
// operands. Away from their halos, the slabs give the bytes of the whole. The zero value cuts nothing.
type Reach struct {
	// Axes follow those of the first output. Any that are left out reach everything.
	Axes []AxisReach
	// Along gives, for each axis of an array, the entry of Axes that it runs along, or Uncut. An input or output that is
	// not listed runs along them in order; a parameter that is not listed is never cut, and nor is a side of 1.
	Along Operands[[]int]
	// ByOrigin says that the result depends on Operands.Origin, so each run gets consecutive elements of the input.
	// Axes after one with a halo must then reach everything, and none may wrap.
	ByOrigin bool
	// Lists says that the outputs are lists, whose rows go image by image. Axes are then the input's, and all Independent.
	// A column named "plane" counts the images in C order.
	Lists bool
	// Survey, if set, reads the whole input before any slab is computed.
	Survey *Survey
	// InputChecks are made on the whole input, beside those of the Description.
	InputChecks []func(least, greatest float64) error
}

// Uncut stands in Reach.Along for an axis that every slab has whole.
const Uncut = -1

// AxisReach says how far along an axis an output element reads. The zero value is everything.
type AxisReach struct {
	// Bounded says that it reads at most Halo samples to either side of its own index. A slab's
	// outputs begin at the index at which its input does.
	Bounded bool
	Halo    int
	// Wraps says that beyond one end of the axis lies the other.
	Wraps bool
}

// Independent is the reach along an axis whose samples do not affect each other.
var Independent = AxisReach{Bounded: true}

// Halo is the reach of a neighbourhood.
func Halo(samples int, wraps bool) AxisReach { return AxisReach{true, samples, wraps && samples > 0} }

// Batch is the reach of a call whose input and outputs begin with count independent axes.
func Batch(count int) Reach {
	return Reach{Axes: slices.Repeat([]AxisReach{Independent}, max(count, 0))}
}

// BatchOfLists is Batch for a call whose outputs are Lists.
func BatchOfLists(count int) Reach { return Reach{Axes: Batch(count).Axes, Lists: true} }

// Survey finds what a slab cannot know of the whole input, such as a threshold's level.
type Survey struct {
	// Found is the layout of what Run gives. Each run then gets its part of that as Operands.Found.
	Found array.Layout
	// Final says that it is the call's only output instead, which leaves nothing to run.
	Final bool
	// Scratch is the device memory that Run allocates, and Piece the elements that it must be able to read at once.
	Scratch, Piece int
	Run            func(*clrt.Scope, Scan) (*array.Array, error)
}

// Scan reads an array of any size in C order.
type Scan interface {
	// Next gives the next count elements, at most Most, until it is called again. After the last come the first again.
	Next(count int) (*clrt.Array, error)
	Most() int
	// Each visits the whole array in parts, on the host.
	Each(visit func(*array.Array)) error
	// Extent gives the least and the greatest finite value, or zeros if there is none.
	Extent() (least, greatest float64, err error)
}
