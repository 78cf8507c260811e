package hdf5

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clexp/clexp/array"
)

// sources are the files that hold a dataset. libhdf5 reads one that is missing or short as zeros,
// with no error, so each is checked here.
type sources struct {
	names []string
	// chunkBytes is the size of the largest chunk in them.
	chunkBytes int
	// chunk is the shape of the last one seen.
	chunk []int
	// checked has the shape of each source of a virtual dataset, by its file and key.
	checked map[[2]string][]int
}

// How a dataset is stored.
const (
	contiguous = 1
	chunked    = 2
	virtual    = 3
)

func fileOf(object id) string {
	return textOf(func(buffer *byte, size uintptr) { h5.H5Fget_name(object, buffer, size) })
}

func (f *sources) addFile(name string) {
	if name = filepath.Clean(name); !slices.Contains(f.names, name) {
		f.names = append(f.names, name)
	}
}

func (f *sources) add(s *session, dataset id, depth int) error {
	file, creation := fileOf(dataset), s.keep(h5.H5Dget_create_plist(dataset))
	f.addFile(file)
	size := int(h5.H5Tget_size(s.keep(h5.H5Dget_type(dataset))))
	switch h5.H5Pget_layout(creation) {
	case chunked:
		chunk := make([]int, array.MaxRank)
		rank := max(h5.H5Pget_chunk(creation, array.MaxRank, &chunk[0]), 0)
		f.chunk, f.chunkBytes = chunk[:rank], max(f.chunkBytes, array.Layout{Shape: chunk[:rank]}.Len()*size)
		return checkFilters(creation)
	case virtual:
		var count uintptr
		h5.H5Pget_virtual_count(creation, &count)
		for i := range count {
			if err := f.addMapping(s, file, creation, i, depth); err != nil {
				return err
			}
		}
		return nil
	}
	return f.addRawFiles(file, creation, int64(size*h5.H5Sget_simple_extent_npoints(s.keep(h5.H5Dget_space(dataset)))))
}

// addRawFiles checks the raw files, if any, that hold a dataset's bytes end to end. They must be
// within the file's folder, or else a file from elsewhere could have any other read.
func (f *sources) addRawFiles(file string, creation id, bytes int64) error {
	folder, _ := filepath.Abs(filepath.Dir(file))
	for i := int32(0); i < h5.H5Pget_external_count(creation) && bytes > 0; i++ {
		var offset, length int64
		name := textOf(func(buffer *byte, size uintptr) {
			h5.H5Pget_external(creation, uint32(i), size, buffer, &offset, &length)
		})
		if length < 0 || length > bytes {
			length = bytes
		}
		local := name
		if filepath.IsAbs(name) {
			local, _ = filepath.Rel(folder, name)
		}
		if !filepath.IsLocal(local) {
			return fmt.Errorf("its elements are in the raw file %q, outside its own folder; read that file with shape and dtype", name)
		}
		local = filepath.Join(filepath.Dir(file), local)
		if info, err := os.Stat(local); err != nil || !info.Mode().IsRegular() || info.Size()-length < offset {
			return fmt.Errorf("its elements are in the raw file %q, which is missing or cut short; copy that again", name)
		}
		f.addFile(local)
		bytes -= length
	}
	return nil
}

// addMapping checks the source of one part of a virtual dataset. A name with %b stands for a
// numbered series of sources, which libhdf5 ends at the first that is missing.
func (f *sources) addMapping(s *session, file string, creation id, i uintptr, depth int) error {
	defer s.closeFrom(len(s.handles))
	name := textOf(func(buffer *byte, size uintptr) { h5.H5Pget_virtual_filename(creation, i, buffer, size) })
	key := textOf(func(buffer *byte, size uintptr) { h5.H5Pget_virtual_dsetname(creation, i, buffer, size) })
	numbered := func(text string, n int) string {
		return strings.NewReplacer("%%", "%", "%b", strconv.Itoa(n)).Replace(text)
	}
	fault := func(n int, problem error) error {
		return fmt.Errorf("its source %s in %q: %w", numbered(key, n), numbered(name, n), problem)
	}
	if numbered(name+key, 0) == numbered(name+key, 1) {
		shape, err := f.addSource(s, file, numbered(name, 0), numbered(key, 0), depth)
		if err == nil && !covers(shape, s.keep(h5.H5Pget_virtual_srcspace(creation, i)), s.keep(h5.H5Pget_virtual_vspace(creation, i))) {
			err = fmt.Errorf("it is only %v, so a part would read as the fill value; copy it again, or read the sources themselves", shape)
		}
		if err != nil {
			return fault(0, err)
		}
		return nil
	}
	const longestGap = 16
	for n, present := 0, 0; n <= present+longestGap; n++ {
		switch _, err := f.addSource(s, file, numbered(name, n), numbered(key, n), depth); {
		case err == nil && n == present:
			present++
		case err == nil:
			return fault(present, errMissing)
		case n == 0 || !errors.Is(err, errMissing):
			return fault(n, err)
		}
	}
	return nil
}

var errMissing = errors.New("it is missing; put the files of a scan together as they were written")

func (f *sources) addSource(s *session, virtualFile, name, key string, depth int) ([]int, error) {
	defer s.closeFrom(len(s.handles))
	if depth > maxDepth {
		return nil, errors.New("the sources form a loop; save the file again")
	}
	if name = locate(virtualFile, name); name == "" {
		return nil, errMissing
	} else if shape, ok := f.checked[[2]string{name, key}]; ok {
		return shape, nil
	}
	file, err := s.openFile(name)
	if err != nil {
		return nil, err
	}
	dataset, err := s.open(file, key)
	if errors.Is(err, errAbsent) || err == nil && h5.H5Iget_type(dataset) != kindDataset {
		return nil, errMissing
	} else if err != nil {
		return nil, err
	}
	f.addFile(name)
	if err := f.add(s, dataset, depth+1); err != nil {
		return nil, err
	}
	if f.checked == nil {
		f.checked = map[[2]string][]int{}
	}
	shape := shapeOf(s.keep(h5.H5Dget_space(dataset)))
	f.checked[[2]string{name, key}] = shape
	return shape, nil
}

// locate looks for a source file where libhdf5 does, in the same order.
func locate(virtualFile, name string) string {
	if name == "." {
		return virtualFile
	}
	var places []string
	if filepath.IsAbs(name) {
		places, name = []string{name}, filepath.Base(name)
	}
	folder := filepath.Dir(virtualFile)
	for _, prefix := range filepath.SplitList(os.Getenv("HDF5_VDS_PREFIX")) {
		places = append(places, filepath.Join(strings.Replace(prefix, "${ORIGIN}", folder+"/", 1), name))
	}
	places = append(places, filepath.Join(folder, name), name)
	if target, err := filepath.EvalSymlinks(virtualFile); err == nil {
		places = append(places, filepath.Join(filepath.Dir(target), name))
	}
	for _, place := range places {
		if info, err := os.Stat(place); err == nil && info.Mode().IsRegular() {
			return place
		}
	}
	return ""
}

// covers reports whether a source of the given shape has the elements that are selected from it.
func covers(shape []int, from, to id) bool {
	const all = 3
	if h5.H5Sget_select_type(from) == all {
		return array.Layout{Shape: shape}.Len() >= h5.H5Sget_select_npoints(to)
	}
	first, last := make([]int, array.MaxRank), make([]int, array.MaxRank)
	if h5.H5Sget_select_bounds(from, &first[0], &last[0]) < 0 {
		return true // the selection has no end, and grows with the source
	}
	for i, side := range shape {
		if last[i] >= side {
			return false
		}
	}
	return true
}
