package sift

import (
	"fmt"
	"math"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
)

// size is the shape of an image.
type size struct{ height, width int }

func (s size) area() int { return s.height * s.width }

// level is an octave's size, and its offset in the one array that holds every layer.
type level struct {
	size
	start, stride int
}

// space lays out the Gaussian scale space of a stack of images.
type space struct {
	input  size
	planes int
	// blurs are the filters that make each layer of an octave from the one before.
	blurs []*array.Array
	// levels are the octaves that have pixels inside their margin.
	levels   []level
	elements int
}

// Layers start at multiples of layerAlignment elements, so that each can be a sub-buffer in either precision.
const layerAlignment = clrt.SliceAlignment / 4

// maxBand is the most rows that the search reads at once. As many rows of padding follow the last layer.
const maxBand = 8

func (o Options) spaceOf(in array.Layout) (s space, err error) {
	if in.Rank() < 2 || in.Len() == 0 || in.DType.IsComplex() {
		return s, fmt.Errorf("sift needs a real image with two or more axes, not %v", in)
	}
	s.input = size{in.Shape[in.Rank()-2], in.Shape[in.Rank()-1]}
	s.planes = in.Len() / s.input.area()
	if s.blurs, err = o.blurs(); err != nil {
		return s, err
	}
	next := s.input
	if o.Double {
		next = size{2 * next.height, 2 * next.width}
	}
	for ; min(next.height, next.width) > 2*margin; next = (size{next.height / 2, next.width / 2}) {
		stride := launch.RoundUp(s.planes*next.area(), layerAlignment)
		s.levels = append(s.levels, level{next, s.elements, stride})
		s.elements += len(s.blurs) * stride
	}
	if n := len(s.levels); n > 0 {
		s.elements += launch.RoundUp(maxBand*s.levels[n-1].width, layerAlignment)
	}
	if s.elements > math.MaxUint32 && s.planes > 1 {
		return s, clrt.Unsupported("the pyramids of %v have %d samples, and at most 2³² fit at once", in, s.elements)
	} else if s.elements > math.MaxUint32 {
		return s, fmt.Errorf("the pyramid of %v has %d samples, and at most 2³² fit; %s", in, s.elements, smallerPyramid)
	}
	return s, nil
}

const smallerPyramid = "split the input, or use fewer layers or double = false"
