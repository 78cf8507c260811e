package render

import (
	"fmt"
	"math"
)

// view is a way to cut a plane from an array.
type view struct {
	name string
	// at has an index for each axis; those of down and across are where the plane begins.
	at           []int
	down, across int
	color        bool
}

// viewsOf shows an image as it is, a few stacked images each in turn, and a volume by its middle
// slices. Further leading axes stay at their first index.
func viewsOf(shape []int, color bool) []view {
	rank := len(shape)
	front := func(name string, index int) view {
		v := view{name: name, at: make([]int, rank), down: rank - 2, across: rank - 1}
		if rank > 2 {
			v.at[rank-3] = index
		}
		return v
	}
	switch {
	case rank == 2 || shape[rank-3] == 1:
		return []view{front("", 0)}
	case color && shape[rank-3] == 3:
		v := front("", 0)
		v.color = true
		return []view{v}
	case shape[rank-3] <= 3:
		var views []view
		for i := range shape[rank-3] {
			views = append(views, front(fmt.Sprint("plane ", i), i))
		}
		return views
	}
	var views []view
	for i, free := range [][2]int{{2, 1}, {3, 1}, {3, 2}} {
		axis := rank - 3 + i
		v := view{name: fmt.Sprintf("middle of axis %d", axis), at: make([]int, rank), down: rank - free[0], across: rank - free[1]}
		v.at[axis] = shape[axis] / 2
		views = append(views, v)
	}
	return views
}

// plane has the real elements of a view as they are, and the magnitudes of complex ones.
// Each axis is first rolled by its entry in roll, which may be nil.
func (v view) plane(a *Source, roll []int) plane { return v.cut(a, roll, magnitude) }

func (v view) cut(a *Source, roll []int, which part) plane {
	rolled := func(axis, index int) int {
		if roll != nil {
			return (index + roll[axis]) % a.Shape[axis]
		}
		return index
	}
	origin, channels := a.origin, 1
	for axis, index := range v.at {
		if axis != v.down && axis != v.across {
			origin += rolled(axis, index) * a.strides[axis]
		}
	}
	if v.color {
		channels = 3
	}
	width, pitch := a.Shape[v.across], a.strides[v.across]
	return plane{width: width, height: a.Shape[v.down], channels: channels, pitch: pitch, read: func(values []float64, channel, y, x, step int) {
		row := origin + rolled(v.down, y)*a.strides[v.down]
		if v.color {
			row += channel * a.strides[a.Rank()-3]
		}
		a.read(values, row+x*pitch, step*pitch, which)
	}}.rolled(rolled(v.across, 0))
}

// minus gives the differences of real elements, and their magnitudes if either array is complex.
func minus(a, b *Source, cut func(*Source, part) plane) plane {
	subtract := func(which part) plane {
		return cut(a, which).combined(cut(b, which), func(values, others []float64) {
			for i, other := range others {
				values[i] -= other
			}
		})
	}
	if !a.DType.IsComplex() && !b.DType.IsComplex() {
		return subtract(realPart)
	}
	return subtract(realPart).combined(subtract(imaginaryPart), func(values, others []float64) {
		for i, other := range others {
			values[i] = math.Hypot(values[i], other)
		}
	})
}

// difference has one channel, with the largest of each pixel's differences.
func (v view) difference(a, b *Source) plane {
	return minus(a, b, func(s *Source, which part) plane { return v.cut(s, nil, which) }).largestChannel()
}

// front is the first plane of an array of any rank.
func front(a Titled) plane {
	if a.Rank() < 2 {
		return firstSignal(a.Source, magnitude)
	}
	v := viewsOf(a.Shape, a.Color)[0]
	clear(v.at)
	return v.plane(a.Source, nil)
}

// firstSignal is the first row of a batch of signals, or the first column if the rows have one element.
func firstSignal(a *Source, which part) plane {
	length, pitch := 1, 1
	for axis, side := range a.Shape {
		if side > 1 {
			length, pitch = side, a.strides[axis]
		}
	}
	return plane{width: length, height: 1, channels: 1, pitch: pitch, read: func(values []float64, _, _, x, step int) {
		a.read(values, a.origin+x*pitch, step*pitch, which)
	}}.bounded()
}
