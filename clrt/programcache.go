package clrt

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
)

// A cache file is the SHA-256 of a program's binary, then the binary: drivers crash on a
// damaged one rather than refuse it.

func loadBinary(dir, key string) []byte {
	if dir == "" {
		return nil
	}
	data, err := os.ReadFile(filepath.Join(dir, key))
	if err != nil || len(data) < sha256.Size {
		return nil
	}
	if sum := sha256.Sum256(data[sha256.Size:]); !bytes.Equal(sum[:], data[:sha256.Size]) {
		return nil
	}
	return data[sha256.Size:]
}

// saveBinary gives up quietly: a cache that cannot be written only costs a later build.
func saveBinary(dir, key string, binary []byte) {
	if len(binary) == 0 || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(dir, "partial-")
	if err != nil {
		return
	}
	sum := sha256.Sum256(binary)
	_, err = file.Write(append(sum[:], binary...))
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), filepath.Join(dir, key)) != nil {
		_ = os.Remove(file.Name())
	}
}
