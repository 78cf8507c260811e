package export

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/store"
)

// Each file ends with a line that TIFF readers never reach. By it exp knows a file that it wrote
// under that name, what it holds, and that nobody has changed it.
const (
	markFormat = "\nclexp %16s %16s %08x\n"
	markLength = 7 + 17 + 17 + 9
)

// group is the files in a folder that are written, and replaced, together.
type group struct{ dir, name string }

type mark struct {
	// stamp identifies the array and its meaning.
	stamp    string
	checksum uint32
}

func (g group) path(name string) string { return filepath.Join(g.dir, name) }

func (g group) owner(name string) string { return store.Digest(g.name, name) }

func (g group) write(name, stamp string, slot algorithms.Slot, elements io.ReaderAt) error {
	return store.WriteFile(g.path(name), func(w io.Writer) error {
		sum := crc32.NewIEEE()
		if err := writeTIFF(io.MultiWriter(w, sum), slot, elements); err != nil {
			return err
		}
		_, err := fmt.Fprintf(w, markFormat, g.owner(name), stamp, sum.Sum32())
		return err
	})
}

// mark reads the last line of one of the group's files. It is the zero value for any other file.
func (g group) mark(name string) (m mark) {
	info, err := os.Lstat(g.path(name))
	if err != nil || !info.Mode().IsRegular() {
		return mark{}
	}
	file, err := os.Open(g.path(name))
	if err != nil {
		return mark{}
	}
	defer file.Close()
	var owner string
	if _, err := fmt.Fscanf(io.NewSectionReader(file, max(info.Size()-markLength, 0), markLength), markFormat, &owner, &m.stamp, &m.checksum); err != nil || owner != g.owner(name) {
		return mark{}
	}
	return m
}

// mayReplace reports whether a file is absent, or just as it was written.
func (g group) mayReplace(name string) bool {
	info, err := os.Lstat(g.path(name))
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	m := g.mark(name)
	if m.stamp == "" {
		return false
	}
	file, err := os.Open(g.path(name))
	if err != nil {
		return false
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.CopyN(sum, file, info.Size()-markLength)
	return err == nil && sum.Sum32() == m.checksum
}

// removeOthers removes the group's earlier files whose names begin with a prefix, unless they
// are kept or a user has changed them.
func (g group) removeOthers(prefix string, kept map[string]bool) error {
	entries, _ := os.ReadDir(g.dir) // no folder, no files
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && !kept[name] && g.mayReplace(name) {
			if err := os.Remove(g.path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}
