// Package stored is what the readers of files share: the description of an array in a file, the
// choice of one among several, and the copying of a part of it out of chunks.
package stored

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/suggest"
)

// Array is an array in a file that is open. It may be too large to read whole.
type Array struct {
	Key    string
	Layout array.Layout
	// Axes is nil where the file says nothing of them.
	Axes []algorithms.Axis
	// Chunk is about the shape of the pieces that are decoded whole, or nil.
	Chunk []int
	// Sources lists the other files that reading a part depends on. It may be nil.
	Sources func(Part) ([]string, error)
	Read    func(Part) (*array.Array, error)
}

// Entry is one line in the list of a file's arrays.
type Entry struct {
	Key string
	// Name is another key for the same array, or empty.
	Name string
	// Layout has no type if the array cannot be read.
	Layout array.Layout
}

func (e Entry) String() string {
	var notes []string
	if e.Name != "" {
		notes = append(notes, fmt.Sprintf("%q", e.Name))
	}
	if e.Layout.DType != 0 {
		notes = append(notes, e.Layout.String())
	}
	if notes == nil {
		return e.Key
	}
	return fmt.Sprintf("%s (%s)", e.Key, strings.Join(notes, ", "))
}

// Choose finds the entry that a key names, or the only one if the key is empty.
func Choose(entries []Entry, key string) (int, error) {
	const listed = 12
	var keys, lines []string
	for _, entry := range entries {
		keys, lines = append(keys, entry.Key), append(lines, entry.String())
	}
	if len(lines) > listed {
		lines = append(lines[:listed], fmt.Sprintf("and %d more, which exp info lists", len(lines)-listed))
	}
	named := func(e Entry) bool { return e.Name == key }
	switch i := slices.IndexFunc(entries, named); {
	case len(entries) == 0:
		return 0, errors.New("it holds no array of numbers")
	case key == "" && len(entries) == 1:
		return 0, nil
	case key == "":
		return 0, fmt.Errorf("it holds %d arrays; set key to one of %s", len(entries), strings.Join(lines, ", "))
	case slices.Contains(keys, key):
		return slices.Index(keys, key), nil
	case i >= 0 && !slices.ContainsFunc(entries[i+1:], named):
		return i, nil
	}
	remedy := suggest.Remedy(key, keys)
	if strings.HasPrefix(remedy, "use one of") {
		remedy = "use one of " + strings.Join(lines, ", ")
	}
	return 0, algorithms.ParamErrorf("key", "it holds no array %q; %s", key, remedy)
}

// CheckShape refuses a shape whose offsets in bytes could overflow.
func CheckShape(shape []int) error {
	elements := 1.0
	for _, side := range shape {
		elements *= float64(max(side, 1))
	}
	if len(shape) > array.MaxRank || elements > 1<<56 || slices.ContainsFunc(shape, func(side int) bool { return side < 0 }) {
		return fmt.Errorf("its shape %v is past the limit of %d axes and 2^56 elements", shape, array.MaxRank)
	}
	return nil
}
