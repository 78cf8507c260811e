// Package zarr reads Zarr 2 and 3 stores in folders, and the images of OME-Zarr.
package zarr

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/datasets/internal/stored"
)

// Marker is the file that makes a folder a Zarr array or group. It is empty for any other folder.
func Marker(folder string) string {
	for _, name := range []string{"zarr.json", ".zarray", ".zgroup"} {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.Mode().IsRegular() {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// node is an array or a group.
type node struct {
	folder string
	// files are those that hold its metadata.
	files []string
	metadata
}

func openNode(folder string) (*node, error) {
	n := &node{folder: folder}
	marker := Marker(folder)
	if marker == "" {
		return nil, fs.ErrNotExist
	}
	if err := n.readJSON(marker, &n.metadata); err != nil || n.Format == 3 {
		return n, err
	}
	if filepath.Base(marker) == ".zarray" {
		n.NodeType = "array"
	}
	err := n.readJSON(filepath.Join(folder, ".zattrs"), &n.Attributes)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return n, err
}

// bareNumber is what Python's json writes for a number that JSON lacks.
var bareNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

func (n *node) readJSON(file string, into any) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	n.files = append(n.files, file)
	text = bareNumber.ReplaceAllFunc(text, func(word []byte) []byte {
		if word[0] == '"' {
			return word
		}
		return fmt.Appendf(nil, "%q", word)
	})
	if err := json.Unmarshal(text, into); err != nil {
		return damaged(fmt.Errorf("%s: %w", file, err))
	}
	return nil
}

// List gives the arrays below a key, which may be empty. Of an OME-Zarr image it gives the full
// resolution, and with all also the other levels and the labels.
func List(root, key string, all bool) ([]stored.Entry, error) {
	const deepest = 32 // links may form a loop
	n, err := openNode(filepath.Join(root, filepath.FromSlash(key)))
	if errors.Is(err, fs.ErrNotExist) || strings.Count(key, "/") > deepest {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if n.NodeType == "array" {
		entry := stored.Entry{Key: key}
		if a, err := n.array(); err == nil {
			entry.Layout = a.encoding.Layout
		}
		return []stored.Entry{entry}, nil
	}
	var members []string
	for _, image := range n.images() {
		if len(image.Datasets) > 0 && !all && filepath.IsLocal(image.Datasets[0].Path) && path.Clean(image.Datasets[0].Path) != "." {
			members = append(members, image.Datasets[0].Path)
		}
	}
	if members == nil {
		children, err := os.ReadDir(n.folder)
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			members = append(members, child.Name())
		}
	}
	var entries []stored.Entry
	for _, member := range slices.Compact(members) {
		below, err := List(root, path.Join(key, member), all)
		if err != nil {
			return nil, err
		}
		entries = append(entries, below...)
	}
	return entries, nil
}

// Open finds the array that a key names, or the only one below it.
func Open(root, key string) (stored.Array, error) {
	key = strings.Trim(path.Clean("/"+key), "/")
	entries, err := List(root, key, false)
	if err == nil && entries == nil && key != "" {
		if entries, err = List(root, "", true); err == nil && len(entries) == 1 && entries[0].Key == "" {
			err = algorithms.ParamErrorf("key", "the store is one array; remove key")
		} else if err == nil {
			_, err = stored.Choose(entries, key)
		}
	}
	if err == nil {
		_, err = stored.Choose(entries, "")
	}
	if err != nil {
		return stored.Array{}, err
	}
	n, err := openNode(filepath.Join(root, filepath.FromSlash(entries[0].Key)))
	if err != nil {
		return stored.Array{}, err
	}
	a, err := n.array()
	if err != nil {
		return stored.Array{}, err
	}
	axes, described := n.axes()
	sources := func(part stored.Part) ([]string, error) {
		chunks, err := a.chunkFiles(part)
		return slices.Concat(n.files, described, chunks), err
	}
	return stored.Array{Key: entries[0].Key, Layout: a.encoding.Layout, Axes: stored.Known(axes), Chunk: a.decoded, Sources: sources, Read: a.read}, nil
}

func damaged(cause error) error {
	return fmt.Errorf("the Zarr store is damaged or cut short (%w); copy or save it again", cause)
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("cannot read a Zarr array with %s; save it with zarr-python's default settings", fmt.Sprintf(format, args...))
}
