package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/clexp/clexp/array"
)

// Stream hashes an array that comes in consecutive parts, and may write it too.
type Stream struct {
	hash      hash.Hash
	nonFinite int
	file      *os.File
	path      string
}

// AddStream begins a .npy file. With an empty path, the array is only hashed.
func (b *Batch) AddStream(path string, layout array.Layout) (*Stream, error) {
	s := &Stream{hash: sha256.New(), path: path}
	if s.hash.Write(layout.NPYHeader()); path == "" {
		return s, nil
	}
	if err := b.Add(path, func(w io.Writer) error { _, err := w.Write(layout.NPYHeader()); return err }); err != nil {
		return nil, err
	}
	s.file = b.files[len(b.files)-1]
	return s, nil
}

// Write hashes a part while it writes it.
func (s *Stream) Write(part *array.Array) (err error) {
	var writing sync.WaitGroup
	if s.file != nil {
		writing.Go(func() {
			if _, err = s.file.Write(part.Data); err != nil {
				err = fmt.Errorf("writing %s: %w", s.path, err)
			}
			startWriteback(s.file)
		})
	}
	const block = 4096 // elements, which are counted while the hash has them in the cache
	for start := 0; start < part.Len(); start += block {
		elements := part.Flat(start, min(start+block, part.Len()))
		s.hash.Write(elements.Data)
		s.nonFinite += countNonFinite(elements)
	}
	writing.Wait()
	return err
}

// TemporaryPath is where the file lies until its batch is committed.
func (s *Stream) TemporaryPath() string { return s.file.Name() }

// Sum is the Checksum of what has been written.
func (s *Stream) Sum() (sum string, nonFinite int) {
	return hex.EncodeToString(s.hash.Sum(nil)), s.nonFinite
}

// streamLock is held by whoever streams into a folder. Its name is that of a partial file, so that it counts for nothing.
const streamLock = partialPrefix + "lock"

// HoldStreams tells RemoveStreams that a folder's partial files are being written, until release is called or the process ends.
func HoldStreams(dir string) (release func(), err error) {
	RemoveStreams(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, streamLock))
	_, _ = lock.TryRLock() // some file systems have no locks
	return func() {
		_ = lock.Unlock()
		RemoveStreams(dir)
	}, nil
}

// RemoveStreams frees the disk of what a killed stream has left in a folder, however recent that is.
func RemoveStreams(dir string) {
	lock := flock.New(filepath.Join(dir, streamLock), flock.SetFlag(os.O_RDWR))
	if locked, _ := lock.TryLock(); !locked {
		return
	}
	entries, _ := os.ReadDir(dir) // tidying is no reason to fail
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), partialPrefix) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	_, _ = lock.Unlock(), os.Remove(lock.Path()) // Windows removes no file that is open
}
