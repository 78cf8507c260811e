package datasets

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/clexp/clexp/array"
)

// colored applies the color option. An image file has said whether it holds colour; of any other
// array only the user can say so, by setting the option.
func (item Item) colored(source content) (Item, error) {
	isImage := source.isImage && item.Layout.Rank() >= 2 // index may have left a row
	item.NotLabels = item.whyNotLabels(source)
	switch choice := item.Options.Choice("color"); {
	case choice == "alpha" && !source.isAlpha:
		return Item{}, item.named(errNoAlpha)
	case choice == "index" && !source.isIndex && (source.color || !source.isImage):
		return Item{}, item.faultf("color", "the file has no palette; remove color")
	case choice == "alpha", choice == "index": // a grey mask holds its labels as they are
		return item, nil
	case choice == "none":
		item.color = false
		return item, nil
	case choice == "grey" && source.isImage && !isImage:
		return item, nil
	case choice == "" && !item.color:
		item = item.suspectingColor()
	}
	if !item.Options.Has("color") && !isImage {
		return item, nil
	}
	if !item.Options.Has("color") {
		item.Options = maps.Clone(item.Options)
		item.Options["color"] = "grey"
	}
	if !isImage && item.Layout.Rank() != 2 {
		var err error
		if item, err = item.takenAsColor(); err != nil {
			return Item{}, err
		}
	}
	item.wasColor = item.color || item.Options.Choice("color") == "rgb"
	rank := item.Layout.Rank()
	layout := array.Layout{DType: item.Layout.DType, Shape: slices.Clone(item.Layout.Shape)}
	switch wanted := item.Options.Choice("color") == "rgb"; {
	case wanted == item.color:
		return item, nil
	case layout.DType.IsComplex():
		return Item{}, item.faultf("color", "complex data has no colour; remove color")
	case wanted:
		item.color, layout.Shape = true, slices.Insert(layout.Shape, rank-2, 3)
		return item.recolored(layout, repeatPlanes, -1, rank-2), nil
	}
	item.color, layout.Shape = false, slices.Delete(layout.Shape, rank-3, rank-2)
	return item.recolored(layout, luma, rank-3, -1), nil
}

// whyNotLabels refuses colours, since several become one grey and the background need not be black.
func (item Item) whyNotLabels(source content) error {
	switch choice := item.Options.Choice("color"); {
	case source.hasPalette && !source.isIndex && !source.isAlpha:
		return errors.New(`has a palette, and is read as its colours or their grey; set color = "index" on its dataset`)
	case source.isImage && source.color && choice == "":
		return errors.New(`is a colour image that was turned to grey, which can join labels; save it with one channel or, if it is grey already, set color = "grey" on its dataset`)
	}
	return nil
}

// takenAsColor finds the channels of an array: last, as NumPy users keep them, or as planes.
func (item Item) takenAsColor() (Item, error) {
	shape, rank := item.Layout.Shape, item.Layout.Rank()
	item.color, item.Axes = true, nil
	hasPlanes := rank >= 3 && shape[rank-3] == 3
	switch {
	case hasPlanes && strings.HasSuffix(item.Options.Text("axes"), "cyx"):
		return item, nil
	case rank >= 3 && (shape[rank-1] == 3 || shape[rank-1] == 4):
		layout := array.Layout{DType: item.Layout.DType, Shape: slices.Insert(slices.Clone(shape[:rank-1]), rank-3, 3)}
		return item.recolored(layout, toPlanes, rank-1, rank-3), nil
	case hasPlanes:
		return item, nil
	}
	return Item{}, item.faultf("color", "%v is neither H×W×3, H×W×4 nor 3×H×W; remove color", item.Layout)
}

func planeLen(layout array.Layout) int {
	return layout.Shape[layout.Rank()-2] * layout.Shape[layout.Rank()-1]
}

// toPlanes turns the channels on the last axis into planes, as many as the layout has room for.
func toPlanes(a *array.Array, layout array.Layout) (*array.Array, error) {
	out, err := array.New(layout)
	if err != nil {
		return nil, err
	}
	size, pixels, channels := a.DType.Size(), planeLen(layout), a.Shape[a.Rank()-1]
	kept := out.Len() / (a.Len() / channels)
	for plane := range out.Len() / pixels {
		to, from := out.Flat(plane*pixels, (plane+1)*pixels).Data, a.Data[(plane/kept*pixels*channels+plane%kept)*size:]
		for b := range size {
			for i := b; i < len(to); i += size {
				to[i] = from[(i-b)*channels+b]
			}
		}
	}
	return out, nil
}

func repeatPlanes(a *array.Array, layout array.Layout) (*array.Array, error) {
	pixels := planeLen(layout)
	images := a.Len() / pixels
	return window(a, layout, []int{images, 3, pixels}, []int{images, 1, pixels}, make([]int, 3))
}

// luma weighs the planes as Rec. 601 does. Integers take the 16-bit weights of Pillow's convert("L").
func luma(a *array.Array, layout array.Layout) (*array.Array, error) {
	redWeight, blueWeight := 0.299, 0.114
	if !a.DType.IsFloat() {
		redWeight, blueWeight = 19595.0/65536, 7471.0/65536
	}
	pixels := planeLen(layout)
	return fill(layout, func(start, end int) []float64 {
		grey := make([]float64, 0, end-start)
		for start < end {
			n := min(end-start, pixels-start%pixels)
			first := start + start/pixels*2*pixels
			plane := func(c int) []float64 { return a.Flat(first+c*pixels, first+c*pixels+n).Float64s() }
			red, blue := plane(0), plane(2)
			for i, green := range plane(1) { // in this form, equal channels give exactly their value
				grey = append(grey, green+float64(redWeight*(red[i]-green))+float64(blueWeight*(blue[i]-green)))
			}
			start += n
		}
		return grey
	})
}
