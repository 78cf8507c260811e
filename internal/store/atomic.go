package store

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/clexp/clexp/array"
)

// partialPrefix begins the name of a file that is still being written.
const partialPrefix = ".clexp-partial-"

// Batch is files that have been written under temporary names, and wait to be made durable.
type Batch struct {
	// Uncached says that nobody will read the files soon. The system then uses their memory again for the next ones, which
	// costs less than new memory and pushes nothing else out of its cache.
	Uncached bool

	files []*os.File
	paths []string
	// unsynced is the path of a file that counts as absent if a power cut leaves it damaged, and so need not wait for the disk.
	unsynced string
}

// Add writes a file's content, and makes its folder if need be.
func (b *Batch) Add(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), partialPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	b.files, b.paths = append(b.files, file), append(b.paths, path)
	buffered := bufio.NewWriterSize(file, 32<<10)
	if err := cmp.Or(write(buffered), buffered.Flush()); err != nil {
		b.Discard()
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// AddArray writes a .npy file, and returns its Checksum.
func (b *Batch) AddArray(path string, a *array.Array) (sum string, nonFinite int, err error) {
	var hashing sync.WaitGroup
	hashing.Go(func() { sum, nonFinite = Checksum(a) })
	err = b.Add(path, a.WriteNPY)
	hashing.Wait()
	return sum, nonFinite, err
}

// Sync does the slow part of Commit ahead of it.
func (b *Batch) Sync() error {
	for i, file := range b.files {
		if err := file.Sync(); err != nil {
			return fmt.Errorf("writing %s: %w", b.paths[i], err)
		}
	}
	return nil
}

// Commit syncs and renames the files in order, so that each path is always whole.
func (b *Batch) Commit() error {
	defer b.Discard()
	for ; len(b.files) > 0; b.files, b.paths = b.files[1:], b.paths[1:] {
		var err error
		if b.paths[0] == b.unsynced {
			startWriteback(b.files[0])
		} else {
			err = b.files[0].Sync()
		}
		if b.Uncached {
			uncache(b.files[0])
		}
		if err = cmp.Or(err, b.files[0].Close()); err == nil {
			err = os.Rename(b.files[0].Name(), b.paths[0])
		}
		if err != nil {
			return fmt.Errorf("writing %s: %w", b.paths[0], err)
		}
	}
	return nil
}

// Discard removes the files that have not been committed.
func (b *Batch) Discard() {
	for _, file := range b.files {
		_, _ = file.Close(), os.Remove(file.Name()) // the error that led here is the one to tell
	}
	b.files, b.paths = nil, nil
}

// WriteFile is a Batch of one file.
func WriteFile(path string, write func(io.Writer) error) error {
	var b Batch
	return cmp.Or(b.Add(path, write), b.Commit())
}

// removePartials clears a folder of what killed writers left. A recent file may be a live writer's.
func removePartials(dir string) {
	entries, _ := os.ReadDir(dir) // tidying is no reason to fail
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), partialPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 10*time.Minute {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// WriteJSON is WriteFile for indented JSON.
func WriteJSON(path string, value any) error { return WriteFile(path, asJSON(value)) }

func asJSON(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", " ")
		return encoder.Encode(value)
	}
}

// ReadJSON reads a file whose "format" must be one that this build knows.
func ReadJSON(path string, value any, format *int) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, value)
	switch {
	case *format > Format:
		return fmt.Errorf("%s has format %d, and this exp reads up to %d; upgrade exp", path, *format, Format)
	case err != nil:
		return fmt.Errorf("%s is damaged: %w", path, err)
	case *format < 1:
		return fmt.Errorf("%s has no format version, so exp did not write it", path)
	}
	return nil
}
