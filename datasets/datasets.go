// Package datasets turns files, built-in samples and generators into arrays. Open checks a dataset
// and describes its items from headers alone; the elements are read or made by Item.Load.
package datasets

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/suggest"
)

// Item is one array of a dataset.
type Item struct {
	// File is the path relative to the spec's folder, with forward slashes. It is empty for a
	// sample, a generator and a stack.
	File string
	// Wildcards are the {NAME}s of the pattern that matched. Label is their values, else the file's stem;
	// it is empty for an item that has neither.
	Wildcards []Wildcard
	Label     string
	// Paths are all the files that Load reads.
	Paths  []string
	Layout array.Layout
	// Meaning has the axes and the range, as far as they are known.
	algorithms.Meaning
	// DataRange is the option of that name.
	DataRange DataRange
	// Seeded says that what Load gives depends on its key.
	Seeded bool
	// Revision starts at 0, and rises with each change to the values that such a file or generator
	// gives. Results that were computed from another revision are out of date.
	Revision int
	// Options are the dataset's options in canonical form, with defaults.
	Options algorithms.Params
	// NotLabels says why the values cannot be taken for labels, in words that follow the item's name. It is nil if they can.
	NotLabels error

	// color says that the third axis from the end holds the red, green and blue planes.
	// wasColor says so of this array or of the one that its grey values come from.
	color, wasColor bool
	// bits and set are those of the file's content.
	bits int
	set  []string
	load func(key uint64) (*array.Array, error)
	// part is nil where a part costs as much as the whole.
	part partReader
	// chunk is for the last axes; see Chunk.
	chunk []int
}

// Slot describes the item as the one output of a result.
func (item Item) Slot() algorithms.Slot {
	return algorithms.Slot{Name: "out", Layout: item.Layout, Meaning: item.Meaning}
}

// Load reads or makes the array.
func (item Item) Load(key uint64) (*array.Array, error) { return item.load(key) }

// Open checks the options of a dataset, as TOML decodes them, and lists its items. Paths are relative
// to dir. A fault that belongs to one key is an *algorithms.ParamError.
func Open(options map[string]any, dir string) ([]Item, error) { return OpenAmong(options, dir, nil) }

// OpenAmong is Open with patterns that match only the files that known accepts, unless it is nil or accepts none.
func OpenAmong(options map[string]any, dir string, known func(path string) bool) ([]Item, error) {
	source, err := sourceKey(options)
	if err != nil {
		return nil, err
	}
	options, dataRange, err := commonOptions(options)
	if err != nil {
		return nil, err
	}
	items := make([]Item, 1)
	switch source {
	case "path":
		items, err = openPath(options, dir, known)
	case "sample":
		items[0], err = openSample(options)
	default:
		items[0], err = openGenerator(options)
	}
	if err != nil {
		return nil, err
	}
	for i, item := range items {
		item.DataRange = dataRange
		if items[i], err = item.finished(); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// commonOptions takes data_range out of the options, and spells axes in lower case.
func commonOptions(options map[string]any) (map[string]any, DataRange, error) {
	dataRange, err := ParseDataRange(options["data_range"])
	options = maps.Clone(options)
	delete(options, "data_range")
	if letters, ok := options["axes"].(string); ok {
		options["axes"] = strings.ToLower(letters)
	}
	return options, dataRange, err
}

// sourceKey finds the one key that says where the data comes from.
func sourceKey(options map[string]any) (string, error) {
	sources := []string{"sample", "path", "generate"}
	given := slices.DeleteFunc(slices.Clone(sources), func(key string) bool { return options[key] == nil })
	if len(given) == 1 {
		return given[0], nil
	}
	if len(given) > 1 {
		return "", algorithms.ParamErrorf(given[1], "%s is set too; keep exactly one of sample, path and generate", given[0])
	}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		if !isOption(key) {
			return "", algorithms.ParamErrorf(key, "unknown key, and nothing says where the data comes from; %s", suggest.Remedy(key, sources))
		}
	}
	return "", errors.New("nothing says where the data comes from; set one of sample, path and generate")
}

// TakesText reports whether an option's value is text, even where it looks like a number.
func TakesText(key string) bool {
	return key == "path" || slices.ContainsFunc(fileParams(), func(p algorithms.Param) bool { return p.Name == key && p.Type == algorithms.Text })
}

// isOption reports whether any kind of dataset takes the key.
func isOption(key string) bool {
	params := fileParams()
	for _, generator := range Generators() {
		params = append(params, generator.Params...)
	}
	return slices.ContainsFunc(params, func(p algorithms.Param) bool { return p.Name == key })
}

// then gives the item that a further step makes of this one. Part does the same for a part, given this one's reader.
func (item Item) then(layout array.Layout, step func(*array.Array) (*array.Array, error), part func(partReader) partReader) Item {
	load := item.load
	if item.Layout = layout; item.part != nil {
		item.part = part(item.part)
	}
	item.load = func(key uint64) (*array.Array, error) {
		a, err := load(key)
		if err != nil {
			return nil, err
		}
		return step(a)
	}
	return item
}

// named makes an error a fault of this item: of its own key, or else of path.
func (item Item) named(err error) error {
	if fault, ok := errors.AsType[*algorithms.ParamError](err); ok {
		return item.faultf(fault.Param, "%s", fault.Problem)
	} else if err != nil {
		return item.faultf("path", "%v", err)
	}
	return nil
}

// faultf is a fault of the key for this item, which it names if the dataset may have others.
func (item Item) faultf(key, format string, args ...any) error {
	problem := fmt.Sprintf(format, args...)
	if item.File != "" {
		problem = item.File + ": " + problem
	}
	return &algorithms.ParamError{Param: key, Problem: problem}
}
