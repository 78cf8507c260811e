// Package space is what the algorithms of objects share: an array seen as independent images of one to
// three axes, and the rules for labels.
package space

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// MaxPixels bounds an input. Kernels count pixels in 32 bits, and read a little past the last.
const MaxPixels = math.MaxInt32 - 64

// Grid is an array as independent images, each of which spans its last Rank axes.
type Grid struct {
	Rank, Images int
	// The sides of an image. Those of axes that it lacks are 1.
	Depth, Height, Width int
}

// New checks a real or boolean array whose images span rank axes, or all of them if rank is 0.
func New(in array.Layout, rank int) (Grid, error) {
	if err := in.Check(); err != nil {
		return Grid{}, err
	}
	if rank == 0 || rank > in.Rank() {
		rank = in.Rank()
	}
	switch {
	case in.Rank() == 0 || in.Len() == 0 || in.DType.IsComplex():
		return Grid{}, fmt.Errorf("the input must be a real or boolean image, not %v", in)
	case rank < 1 || rank > 3:
		return Grid{}, fmt.Errorf("an image spans one to three axes, not %d", rank)
	}
	sides := [3]int{1, 1, 1}
	copy(sides[3-rank:], in.Shape[in.Rank()-rank:])
	g := Grid{Rank: rank, Depth: sides[0], Height: sides[1], Width: sides[2]}
	if g.Images = in.Len() / g.Size(); g.Size() > MaxPixels {
		return Grid{}, fmt.Errorf("an image may have at most %d pixels; split this one of %v", MaxPixels, in)
	} else if in.Len() > MaxPixels {
		return g, clrt.Unsupported("at most %d pixels are taken at once, not %v", MaxPixels, in)
	}
	return g, nil
}

// AxesParam declares the parameter that Of reads.
func AxesParam(axes *[]int) declare.Param {
	return declare.Param{Name: "axes", Var: axes,
		Help: "the last one, two or three axes, which an image spans; by default all that are not known to be channels or frames"}
}

// Of is the grid of a call's input, by its parameter "axes" or else its space axes.
func Of(call algorithms.Call) (Grid, error) {
	in := call.Slot()
	axes, err := call.Axes()
	if err == nil && !call.Params.Has("axes") {
		err = in.CheckMixing(axes)
	}
	if err != nil {
		return Grid{}, err
	}
	rank := in.Rank() - slices.Min(axes)
	if len(axes) > 3 {
		return Grid{}, algorithms.ParamErrorf("axes", `an image spans at most three axes, and %v has %d; name them, as in [-2, -1], or set the dataset's axes, such as "tzyx"`, in.Layout, len(axes))
	}
	if len(axes) != rank {
		return Grid{}, algorithms.ParamErrorf("axes", "an image must span the last axes of %v, not %v; transpose the input first", in.Layout, axes)
	}
	grid, err := New(in.Layout, rank)
	return grid, declare.AllowLarge(err)
}

// Size is the number of pixels in an image.
func (g Grid) Size() int { return g.Depth * g.Height * g.Width }

// Sides lists the depth, the height and the width.
func (g Grid) Sides() [3]int { return [3]int{g.Depth, g.Height, g.Width} }

// Position is the z, y and x within its image of the array's pixel i.
func (g Grid) Position(i int) [3]int {
	return [3]int{i / g.Width / g.Height % g.Depth, i / g.Width % g.Height, i % g.Width}
}

// OnBorder reports whether pixel i is the first or the last along any of its image's axes.
func (g Grid) OnBorder(i int) bool {
	position, sides := g.Position(i), g.Sides()
	for axis := 3 - g.Rank; axis < 3; axis++ {
		if position[axis] == 0 || position[axis] == sides[axis]-1 {
			return true
		}
	}
	return false
}

// Neighbours visits, in C order, the pixels that are one step from pixel i along at most reach axes.
func (g Grid) Neighbours(i, reach int, visit func(int)) {
	p := g.Position(i)
	for z := max(-1, -p[0]); z <= min(1, g.Depth-1-p[0]); z++ {
		for y := max(-1, -p[1]); y <= min(1, g.Height-1-p[1]); y++ {
			for x := max(-1, -p[2]); x <= min(1, g.Width-1-p[2]); x++ {
				if steps := z*z + y*y + x*x; steps > 0 && steps <= reach {
					visit(i + (z*g.Height+y)*g.Width + x)
				}
			}
		}
	}
}

// Labels describes labels of the input's shape. Since each image has its own numbers, the other axes
// become frames, which later steps keep apart.
func (g Grid) Labels(in algorithms.Slot) algorithms.Slot {
	axes := slices.Clone(in.Axes)
	for _, i := range in.SpaceAxes() {
		if i < in.Rank()-g.Rank {
			if axes == nil {
				axes = make([]algorithms.Axis, in.Rank())
			}
			axes[i].Role, axes[i].MayBeColor = algorithms.Time, false
		}
	}
	return algorithms.Slot{Name: "labels", Layout: in.As(array.Int32), Meaning: algorithms.Meaning{Kind: algorithms.Labels, Axes: axes}}
}
