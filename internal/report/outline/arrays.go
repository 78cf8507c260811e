package outline

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/report/render"
	"github.com/clexp/clexp/internal/store"
)

// Check says which arrays are hashed before they are shown. Of the others, and of any above largeBytes,
// only the header and the size are checked.
type Check int

const (
	CheckAll Check = iota
	// CheckReused leaves out those that the last run computed.
	CheckReused
)

// largeBytes is the most that is read whole of one array, to hash it or to count its objects.
const largeBytes = 256 << 20

// savedArrays opens the arrays of a results folder, for several goroutines.
type savedArrays struct {
	folder store.Folder
	// trusted has the paths that need no hash.
	trusted map[string]bool
	// intact has a func() bool for each path, which hashes the file once.
	intact sync.Map

	mutex sync.Mutex
	files []*os.File
	// failure is the first error in reading a file that had been opened.
	failure error
}

func newSavedArrays(results *store.Results, check Check) *savedArrays {
	s := &savedArrays{folder: results.Folder, trusted: map[string]bool{}}
	for _, record := range results.Cases {
		if check == CheckReused && !record.Cached && record.Stale == "" {
			for _, output := range record.Outputs {
				s.trusted[output.Path] = true
			}
		}
	}
	return s
}

// isIntact is false if an array is hashed, and is not what was recorded. The copy of an item has no hash.
func (s *savedArrays) isIntact(output store.Output) bool {
	if s.trusted[output.Path] || output.SHA256 == "" || output.Bytes() > largeBytes {
		return true
	}
	check, _ := s.intact.LoadOrStore(output.Path, sync.OnceValue(func() bool { return s.folder.Intact(output) }))
	return check.(func() bool)()
}

// open gives nil if the file is missing or damaged.
func (s *savedArrays) open(output store.Output) *render.Source {
	if !filepath.IsLocal(output.Path) || !s.isIntact(output) {
		return nil
	}
	file, err := os.Open(s.folder.Path(output.Path))
	if err != nil {
		return nil
	}
	s.mutex.Lock()
	s.files = append(s.files, file)
	s.mutex.Unlock()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	encoding, err := array.ReadNPYHeader(file, info.Size())
	if err != nil || !encoding.Equal(output.Layout) || encoding.Fortran || encoding.BigEndian || encoding.Half {
		return nil
	}
	start, _ := file.Seek(0, io.SeekCurrent) // the header has just been read
	return render.NewSource(output.Layout, elements{s, file, start})
}

// close closes the files, and says if one could not be read.
func (s *savedArrays) close() error {
	for _, file := range s.files {
		_ = file.Close() // it was only read
	}
	return s.failure
}

// elements is the part of a .npy file after its header.
type elements struct {
	of    *savedArrays
	file  *os.File
	start int64
}

func (e elements) ReadAt(data []byte, offset int64) (int, error) {
	n, err := e.file.ReadAt(data, e.start+offset)
	if n < len(data) {
		e.of.mutex.Lock()
		defer e.of.mutex.Unlock()
		e.of.failure = cmp.Or(e.of.failure, fmt.Errorf("reading %s: %w", e.file.Name(), err))
	}
	return n, err
}
