package datasets

import (
	"slices"

	"github.com/clexp/clexp/array"
)

// windowed applies tile and then crop, as one window onto the endlessly repeated array.
func (item Item) windowed() (Item, error) {
	tile, crop, at := item.Options.Ints("tile"), item.Options.Ints("crop"), item.Options.Ints("crop_at")
	if at != nil && len(at) != len(crop) {
		return Item{}, item.faultf("crop_at", "it has %d numbers and crop has %d; give one for each side in crop", len(at), len(crop))
	}
	if len(tile) == 0 && len(crop) == 0 {
		return item, nil
	}
	for _, key := range []string{"tile", "crop"} {
		if n := len(item.Options.Ints(key)); item.color && n > 2 {
			return Item{}, item.faultf(key, "it would change the colour axis; give [height, width] only")
		}
	}
	rank := max(item.Layout.Rank(), len(tile))
	source := slices.Concat(slices.Repeat([]int{1}, rank-item.Layout.Rank()), item.Layout.Shape)
	layout := array.Layout{DType: item.Layout.DType, Shape: slices.Clone(source)}
	for i, repeats := range tile {
		axis := rank - len(tile) + i
		layout.Shape[axis] = int(min(float64(source[axis])*float64(repeats), 1<<62))
	}
	if err := layout.Check(); err != nil {
		return Item{}, item.faultf("tile", "%v", err)
	}
	origin, err := item.cropOrigin(layout, crop, at)
	if err != nil {
		return Item{}, err
	}
	copy(layout.Shape[rank-len(crop):], crop)
	if layout.Len() > item.Layout.Len() {
		item.part = item.anyPart()
	}
	return item.then(layout, func(a *array.Array) (*array.Array, error) { return window(a, layout, layout.Shape, source, origin) },
		windowParts(item.Layout, source, origin)), nil
}

// cropOrigin is the first index kept on each axis of whole.
func (item Item) cropOrigin(whole array.Layout, crop, at []int) ([]int, error) {
	if len(crop) > whole.Rank() {
		return nil, item.faultf("crop", "%v names more axes than %v has; give the sides to keep, and their start in crop_at", crop, whole)
	}
	origin := make([]int, whole.Rank())
	for i, side := range crop {
		axis := whole.Rank() - len(crop) + i
		spare := whole.Shape[axis] - side
		if spare < 0 {
			return nil, item.faultf("crop", "%v does not fit in %v; crop to less, or enlarge it with tile", crop, whole)
		}
		if origin[axis] = spare / 2; at != nil {
			origin[axis] = at[i]
		}
		if origin[axis] > spare {
			return nil, item.faultf("crop_at", "a crop of %v at %v runs past the edge of %v; move it or crop to less", crop, at, whole)
		}
	}
	return origin, nil
}

// window copies out the elements from origin onwards, wrapping round on every axis. It views the
// result as toShape and a as fromShape.
func window(a *array.Array, layout array.Layout, toShape, fromShape, origin []int) (*array.Array, error) {
	out, err := array.New(layout)
	if err != nil {
		return nil, err
	}
	copyWindow(out.Data, a.Data, toShape, fromShape, origin)
	return out, nil
}

func copyWindow(to, from []byte, toShape, fromShape, origin []int) {
	toStride, fromStride := len(to)/toShape[0], len(from)/fromShape[0]
	if len(toShape) == 1 {
		for n := copy(to, from[origin[0]%fromShape[0]*fromStride:]); n < len(to); {
			n += copy(to[n:], from)
		}
		return
	}
	for i := range toShape[0] {
		j := (origin[0] + i) % fromShape[0]
		copyWindow(to[i*toStride:][:toStride], from[j*fromStride:][:fromStride], toShape[1:], fromShape[1:], origin[1:])
	}
}
