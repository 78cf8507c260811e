// Package hdf5 reads HDF5 and NeXus files through the system's libhdf5, which it loads at run time.
package hdf5

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unsafe"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets/internal/stored"
)

// HasSignature looks for the start of an HDF5 file, which may follow a header such as MATLAB's.
func HasSignature(file *io.SectionReader) bool {
	var found [8]byte
	for at := int64(0); at < file.Size(); at = max(512, 2*at) {
		if stored.ReadFull(file, found[:], at) == nil && string(found[:]) == "\x89HDF\r\n\x1a\n" {
			return true
		}
	}
	return false
}

// The kinds of object.
const (
	kindGroup   = 2
	kindDataset = 5
)

// maxDepth bounds the links and sources that are followed, since they may form a loop.
const maxDepth = 8

func withFile(name string, work func(s *session, file id) error) error {
	return withLibrary(func(s *session) error {
		file, err := s.openFile(name)
		if err != nil {
			return err
		}
		return work(s, file)
	})
}

func (s *session) openFile(name string) (id, error) {
	const readOnly, whileWritten = 0, 0x40
	file := s.keep(h5.H5Fopen(name, readOnly, defaults))
	if file >= 0 {
		return file, nil
	}
	cause := failure()
	if file = s.keep(h5.H5Fopen(name, whileWritten, defaults)); file >= 0 && strings.Contains(cause.Error(), "open for write") {
		return file, nil // its writer allows readers, or ended without closing it
	}
	return -1, unreadable(cause)
}

// unreadable adds the remedy to one of libhdf5's causes.
func unreadable(cause error) error {
	says := func(word string) bool { return strings.Contains(cause.Error(), word) }
	switch {
	case says("open for write"):
		return errors.New("the HDF5 file is marked as being written; let its writer finish, or run h5clear -s on it if that has ended")
	case says("lock") && says("errno"):
		return fmt.Errorf("the HDF5 file cannot be locked (%w); close it in the program that writes it, or set HDF5_USE_FILE_LOCKING=FALSE on a file system without locks", cause)
	case says("version") || errors.Is(cause, errors.ErrUnsupported):
		return fmt.Errorf("libhdf5 %s cannot read it (%w); if it opens elsewhere, set CLEXP_HDF5 to a newer library, or save it again with h5repack", version(), cause)
	}
	return fmt.Errorf("the HDF5 file is damaged or cut short (%w); copy or save it again", cause)
}

// List gives every array of numbers in a file, less the scalars.
func List(name string) (entries []stored.Entry, err error) {
	err = withFile(name, func(s *session, file id) (err error) {
		entries, err = s.list(file, "/", true, 0)
		return err
	})
	return entries, err
}

// Open finds the array that a key names. If the key is empty or names a group, that is the
// group's default signal or its only array.
func Open(name, key string) (a stored.Array, err error) {
	var files sources
	err = withFile(name, func(s *session, file id) error {
		if a.Key, err = s.find(file, path.Clean("/"+key)); err != nil {
			return err
		}
		dataset, err := s.open(file, a.Key)
		if err != nil {
			return err
		}
		encoding, _, err := s.encodingOf(dataset)
		if err == nil {
			err = files.add(s, dataset, 0)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", a.Key, err)
		}
		a.Chunk = files.chunk // before the axes add their own datasets
		a.Layout, a.Axes = encoding.Layout, stored.Known(s.axes(file, a.Key, dataset, encoding.Shape, &files))
		return nil
	})
	a.Sources = func(stored.Part) ([]string, error) { return files.names, nil }
	a.Read = func(part stored.Part) (out *array.Array, err error) {
		err = withFile(name, func(s *session, file id) error {
			dataset, err := s.open(file, a.Key)
			if err == nil {
				out, err = s.read(dataset, part, files.chunkBytes)
			}
			return err
		})
		return out, err
	}
	return a, err
}

var errAbsent = errors.New("no such object")

// open follows a path through any links. If it fails, it says which link is at fault.
func (s *session) open(file id, key string) (id, error) {
	if object := h5.H5Oopen(file, key, defaults); object >= 0 {
		return s.besideItsFile(file, key, object), nil
	}
	cause, prefix := failure(), ""
	for name := range strings.SplitSeq(strings.Trim(key, "/"), "/") {
		if prefix += "/" + name; h5.H5Lexists(file, prefix, defaults) <= 0 {
			return -1, errAbsent
		} else if s.keep(h5.H5Oopen(file, prefix, defaults)) < 0 {
			break
		}
	}
	value := make([]byte, 4096)
	if h5.H5Lget_val(file, prefix, &value[0], uintptr(len(value)), defaults) < 0 {
		return -1, unreadable(cause)
	}
	target := strings.FieldsFunc(string(value), func(r rune) bool { return r == 0 })
	return -1, fmt.Errorf("%s links to %q, which is missing or cannot be read; put the files of a scan together as they were written", prefix, strings.Join(target, ":"))
}

// besideItsFile opens a dataset again if its elements may be in raw files, so that those are looked
// for beside its own file, and not in the working folder.
func (s *session) besideItsFile(file id, key string, object id) id {
	if h5.H5Iget_type(object) != kindDataset {
		return s.keep(object)
	}
	creation := h5.H5Dget_create_plist(object)
	defer h5.H5Idec_ref(creation)
	if h5.H5Pget_layout(creation) != virtual && h5.H5Pget_external_count(creation) <= 0 {
		return s.keep(object)
	}
	access := s.keep(h5.H5Dget_access_plist(object))
	h5.H5Idec_ref(object)
	h5.H5Pset_efile_prefix(access, "${ORIGIN}")
	return s.keep(h5.H5Dopen2(file, key, access))
}

func (s *session) find(file id, key string) (string, error) {
	defer s.closeFrom(len(s.handles))
	object, err := s.open(file, key)
	switch {
	case errors.Is(err, errAbsent):
		entries, err := s.list(file, "/", true, 0)
		if err == nil {
			_, err = stored.Choose(entries, key)
		}
		return key, err
	case err != nil || h5.H5Iget_type(object) == kindDataset:
		return key, err
	case h5.H5Iget_type(object) != kindGroup:
		return "", algorithms.ParamErrorf("key", "%s is a type; name an array", key)
	}
	if signals := s.signals(file, key, 0); len(signals) == 1 {
		return signals[0], nil
	}
	entries, err := s.list(file, key, false, 0)
	if err != nil {
		return "", err
	}
	if _, err := stored.Choose(entries, ""); err != nil {
		return "", err
	}
	return entries[0].Key, nil
}

// link is the start of H5L_info_t.
type link struct {
	kind    int32
	_       [20]byte
	address uint64
}

// The kinds of link.
const (
	hardLink = 0
	softLink = 1
)

// list gives the arrays below a group once each, and the links to other files that lead nowhere.
// It leaves out scalars and, unless scales is set, the coordinates of other arrays.
func (s *session) list(file id, group string, scales bool, depth int) (entries []stored.Entry, err error) {
	type member struct {
		key string
		link
	}
	var members []member
	handle := s.keep(h5.H5Oopen(file, group, defaults))
	visit = func(name, info unsafe.Pointer) {
		members = append(members, member{path.Join(group, goString((*byte)(name))), *(*link)(info)})
	}
	if h5.H5Lvisit(handle, 0, 0, visitCallback, 0) < 0 {
		return nil, unreadable(failure())
	}
	seen, kept := map[uint64]bool{}, len(s.handles)
	for _, m := range members {
		s.closeFrom(kept)
		if m.kind == softLink && group == "/" || m.kind == hardLink && seen[m.address] {
			continue // it has another name
		} else if m.kind == hardLink {
			seen[m.address] = true
		}
		switch object := s.keep(h5.H5Oopen(file, m.key, defaults)); {
		case object < 0:
			entries = append(entries, stored.Entry{Key: m.key})
		case h5.H5Iget_type(object) == kindDataset:
			encoding, _, err := s.encodingOf(object)
			if !errors.Is(err, errNotNumbers) && encoding.Rank() > 0 && (scales || s.text(object, "CLASS") != "DIMENSION_SCALE") {
				entries = append(entries, stored.Entry{Key: m.key, Layout: encoding.Layout})
			}
		case h5.H5Iget_type(object) == kindGroup && m.kind != hardLink && depth < 2:
			below, err := s.list(file, m.key, scales, depth+1)
			if err != nil {
				return nil, err
			}
			entries = slices.Concat(entries, below)
		}
	}
	return entries, nil
}
