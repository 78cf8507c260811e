// Package overlap counts the pixels that the objects of two label images share, and pairs the objects.
package overlap

import (
	"cmp"
	"errors"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/parallel"
)

// Object is a label in one of an array's independent images. Label 0 is the background.
type Object struct {
	Image int
	Label uint64
}

// Pair is the pixels of one image that have the label Found in one array, and True in the other.
type Pair struct {
	Image       int
	Found, True uint64
	Pixels      int
}

// blockSize is how many pixels a core takes at a time.
const blockSize = 1 << 17

var errNegative error = &algorithms.InputError{Cause: errors.New("a label is negative; use 0 for the background and 1, 2, … for objects")}

// A run is equal labels, up to the index end.
type run struct {
	end   int
	label uint64
}

func runsOf[T comparable](labels []T, widen func(T) uint64) (runs []run) {
	last := labels[0]
	for i, label := range labels {
		if label != last {
			runs, last = append(runs, run{i, widen(last)}), label
		}
	}
	return append(runs, run{len(labels), widen(last)})
}

func integerRuns[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64](a *array.Array) ([]run, error) {
	var err error
	runs := runsOf(array.Values[T](a), func(label T) uint64 {
		if label < 0 {
			err = errNegative
		}
		return uint64(label)
	})
	return runs, err
}

func runsIn(a *array.Array) ([]run, error) {
	switch a.DType {
	case array.Bool, array.Uint8:
		return runsOf(a.Data, func(label byte) uint64 { return uint64(label) }), nil
	case array.Uint16:
		return integerRuns[uint16](a)
	case array.Uint32:
		return integerRuns[uint32](a)
	case array.Uint64:
		return integerRuns[uint64](a)
	case array.Int8:
		return integerRuns[int8](a)
	case array.Int16:
		return integerRuns[int16](a)
	case array.Int32:
		return integerRuns[int32](a)
	case array.Int64:
		return integerRuns[int64](a)
	}
	return nil, errors.New("labels are integers, not " + a.DType.String())
}

// Count lists the pairs in order, less those of two backgrounds. The arrays have one shape, and each size
// pixels in a row are an image. A nil truth is all background, which gives the size of each object.
func Count(found, truth *array.Array, size int) ([]Pair, error) {
	blocks := make([][]Pair, (found.Len()+blockSize-1)/blockSize)
	failures := parallel.Map(found.Len(), blockSize, func(start, end int) error {
		ours, err := runsIn(found.Flat(start, end))
		theirs := []run{{end: end - start}}
		if truth != nil && err == nil {
			theirs, err = runsIn(truth.Flat(start, end))
		}
		if err == nil {
			blocks[start/blockSize] = pairRuns(ours, theirs, start, size)
		}
		return err
	})
	all := slices.Concat(blocks...)
	slices.SortFunc(all, compareLabels)
	pairs := all[:0]
	for _, p := range all {
		if last := len(pairs) - 1; last >= 0 && compareLabels(pairs[last], p) == 0 {
			pairs[last].Pixels += p.Pixels
		} else {
			pairs = append(pairs, p)
		}
	}
	return pairs, cmp.Or(failures...)
}

func compareLabels(a, b Pair) int {
	return cmp.Or(cmp.Compare(a.Image, b.Image), cmp.Compare(a.Found, b.Found), cmp.Compare(a.True, b.True))
}

// pairRuns sums the stretches in which neither label nor the image changes. The runs count from the pixel origin.
func pairRuns(found, truth []run, origin, size int) (pairs []Pair) {
	places := map[Pair]int{}
	image := origin / size
	for at := 0; len(found) > 0; {
		imageEnd := (image+1)*size - origin
		end := min(found[0].end, truth[0].end, imageEnd)
		if key := (Pair{Image: image, Found: found[0].label, True: truth[0].label}); key.Found != 0 || key.True != 0 {
			place, known := places[key]
			if !known {
				place, places[key], pairs = len(pairs), len(pairs), append(pairs, key)
			}
			pairs[place].Pixels += end - at
		}
		if at = end; found[0].end == end {
			found = found[1:]
		}
		if truth[0].end == end {
			truth = truth[1:]
		}
		if imageEnd == end {
			image++
		}
	}
	return pairs
}
