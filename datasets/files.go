package datasets

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets/internal/stored"
	"github.com/clexp/clexp/internal/base/parallel"
)

func openPath(options map[string]any, dir string, known func(string) bool) ([]Item, error) {
	others := maps.Clone(options)
	delete(others, "path")
	delete(others, "skip")
	params, err := bindImage(fileParams(), others)
	if err != nil {
		return nil, err
	}
	files, err := listFiles(options, dir, known)
	if err != nil {
		return nil, err
	}
	covered := map[string]bool{}
	for i, items := range files.kept {
		if files.kept[i], err = openAll(items, params, covered); err != nil {
			return nil, err
		}
	}
	items := slices.Concat(files.kept...)
	if params.Has("sha256") {
		if err := verify(pathsOf(items), params.Text("sha256")); err != nil {
			return nil, err
		}
	}
	if params.Bool("stack") {
		return files.stacks()
	}
	label(items)
	return items, nil
}

func pathsOf(items []Item) (paths []string) {
	for _, item := range items {
		paths = append(paths, item.Paths...)
	}
	return paths
}

// openAll opens listed files, several at a time. The first file of an OME-TIFF set stands for the
// others, which it adds to covered.
func openAll(items []Item, options algorithms.Params, covered map[string]bool) (opened []Item, err error) {
	const batch = 64 // each file of a set opens them all, so few are opened in vain
	isCovered := func(item Item) bool { return covered[filepath.Clean(item.Paths[0])] }
	for size := 1; len(items) > 0; size = min(2*size, batch) {
		some := slices.DeleteFunc(items[:min(size, len(items))], isCovered)
		items = items[min(size, len(items)):]
		faults := parallel.Map(len(some), 1, func(i, _ int) (err error) {
			some[i], err = some[i].opened(options)
			return err
		})
		if err := cmp.Or(faults...); err != nil {
			return nil, err
		}
		for _, item := range some {
			if isCovered(item) {
				continue
			}
			for _, path := range item.set {
				covered[path], size = true, 1
			}
			opened = append(opened, item)
		}
	}
	return opened, nil
}

// opened describes a listed file. No file stays open: loading inspects it again.
func (item Item) opened(options algorithms.Params) (Item, error) {
	path := item.Paths[0]
	var found content
	var chosen selection
	err := withContent(path, options, func(c content) (err error) {
		if chosen, err = c.selected(options); err != nil {
			return err
		}
		if item.Paths, err = c.paths(path, chosen.part); err == nil && c.check != nil {
			err = c.check()
		}
		found = c
		return err
	})
	if err != nil {
		return Item{}, item.named(err)
	}
	whole := found.layout
	read := func(s selection, checkPaths bool) (a *array.Array, err error) {
		err = withContent(path, options, func(c content) error {
			if !c.layout.Equal(whole) {
				return fmt.Errorf("it changed from %v to %v while in use; run again", whole, c.layout)
			}
			if checkPaths {
				if paths, err := c.paths(path, chosen.part); err != nil || !slices.Equal(paths, item.Paths) {
					return cmp.Or(err, errors.New("the files that hold it changed while in use; run again"))
				}
			}
			a, err = s.read(c)
			return err
		})
		return a, item.named(err)
	}
	item.Options, item.load = options, func(uint64) (*array.Array, error) { return read(chosen, true) }
	if !found.isAtOnce {
		// Listing a store's files takes long, so only the last part has them checked.
		item.part, item.chunk = chosen.parts(found.color, read), chosen.chunkOf(found.chunk)
	}
	return item.holding(found, chosen)
}

// paths lists a file, and then the others that a part of its content depends on.
func (c content) paths(path string, part stored.Part) ([]string, error) {
	if c.sources == nil {
		return []string{path}, nil
	}
	sources, err := c.sources(part)
	return slices.Insert(slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return source == filepath.Clean(path) }), 0, path), err
}

// holding describes an item as what is selected of some content, and applies the color option.
func (item Item) holding(c content, chosen selection) (Item, error) {
	item.Layout, item.Axes, item.color, item.Revision = chosen.layout, chosen.axes, c.color, c.revision
	item.bits, item.set = c.bits, c.set
	return item.colored(c)
}

func withFile(path string, use func(*io.SectionReader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(file, 0, info.Size()))
}

func verify(paths []string, want string) error {
	hash := sha256.New()
	for _, path := range paths {
		if err := withFile(path, func(file *io.SectionReader) error { _, err := io.Copy(hash, file); return err }); err != nil {
			return algorithms.ParamErrorf("path", "%v", err)
		}
	}
	if got := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(got, want) {
		return algorithms.ParamErrorf("sha256", "the data has changed: its hash is now %q; restore the data, or set that hash if the change is meant", got)
	}
	return nil
}

// stack joins items along a new first axis.
func stack(items []Item) (Item, error) {
	first := items[0]
	if len(items) == 1 && first.set != nil { // its own description has joined the files
		return first, nil
	}
	revision := 0
	for _, item := range items {
		revision = max(revision, item.Revision)
		if !item.Layout.Equal(first.Layout) || item.color != first.color {
			return Item{}, item.faultf("stack", "it is %v, but %s is %v; stack files of one type and shape", item.Layout, first.File, first.Layout)
		}
	}
	layout := array.Layout{DType: first.Layout.DType, Shape: slices.Concat([]int{len(items)}, first.Layout.Shape)}
	if err := layout.Check(); err != nil {
		return Item{}, algorithms.ParamErrorf("stack", "%v", err)
	}
	load := func(key uint64) (*array.Array, error) {
		volume, err := array.New(layout)
		if err != nil {
			return nil, err
		}
		for i, item := range items {
			slice, err := item.Load(key)
			if err != nil {
				return nil, err
			}
			copy(volume.Data[i*len(slice.Data):], slice.Data)
		}
		return volume, nil
	}
	volume := first
	if volume.part = stackParts(items); !first.HasParts() {
		volume.chunk = first.Layout.Shape
	}
	volume.Label = joinValues(first.Wildcards)
	volume.File, volume.Paths, volume.Layout, volume.Revision, volume.load = "", pathsOf(items), layout, revision, load
	return volume, nil
}
