package apply

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/report/listing"
	"github.com/clexp/clexp/internal/slab"
	"github.com/clexp/clexp/internal/store"
)

const resultFile = "result.json"

// Result is result.json, which lies beside the arrays.
type Result struct {
	Format    int    `json:"format"`
	Algorithm string `json:"algorithm"`
	Variant   string `json:"variant"`
	Device    string `json:"device"`
	algorithms.Signature
	// Color says that the first array holds red, green and blue planes.
	Color bool `json:"color,omitempty"`
	// Files has the SHA-256 of each file that exp wrote here, which a later apply may replace or remove.
	Files map[string]string `json:"files"`
}

type folder struct {
	store.Folder
	files map[string]string
}

func readResult(dir string) (*Result, error) {
	path, result := filepath.Join(dir, resultFile), new(Result)
	if err := store.ReadJSON(path, result, &result.Format); err != nil {
		return nil, err
	}
	if len(result.Arrays) == 0 || result.Files == nil {
		return nil, fmt.Errorf("exp apply did not write %s", path)
	}
	for i, slot := range result.Arrays {
		result.Arrays[i].Meaning = store.ColorMeaning(slot, result.Color)
	}
	return result, nil
}

// fileTypes are the extensions with which --out would seem to name a file.
var fileTypes = []string{".npy", ".npz", ".png", ".jpg", ".jpeg", ".raw", ".h5", ".hdf5", ".mat", ".csv"}

func openFolder(dir string) (folder, error) {
	info, err := os.Stat(dir)
	if extension := filepath.Ext(dir); err != nil && slices.Contains(fileTypes, strings.ToLower(extension)) {
		return folder{}, fmt.Errorf("--out %s: apply writes a TIFF or a folder of .npy files, not a %s file; name a folder, such as %s, or %[3]s.tif", dir, extension, strings.TrimSuffix(dir, extension))
	} else if err == nil && !info.IsDir() {
		return folder{}, fmt.Errorf("--out %s: this is a file, and apply writes a folder of .npy files; name a folder, or a .tif file", dir)
	}
	earlier, err := readResult(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return folder{store.Folder(dir), map[string]string{}}, nil
	} else if err != nil {
		return folder{}, fmt.Errorf("%w; name another folder with --out", err)
	}
	return folder{store.Folder(dir), earlier.Files}, nil
}

// changes has the hash of each file that is to be written, and nil for one that is to go.
type changes map[string]func() string

func (f folder) removals() changes {
	next := changes{}
	for name := range f.files {
		if name == filepath.Base(name) && slices.Contains([]string{".npy", ".csv"}, filepath.Ext(name)) {
			next[name] = nil
		}
	}
	return next
}

// check refuses to replace or remove any file but one that exp wrote, or that holds these very bytes.
func (f folder) check(next changes) error {
	for _, name := range slices.Sorted(maps.Keys(next)) {
		sum, err := store.HashFile(f.Path(name))
		if !errors.Is(err, fs.ErrNotExist) && (err != nil || sum != f.files[name] && (next[name] == nil || sum != next[name]())) {
			return fmt.Errorf("%s is there already, and is not as exp wrote it; move it, or name another folder with --out", f.Path(name))
		}
	}
	return nil
}

// stream is write for a result that is made in slabs. It writes no CSV.
func (f folder) stream(result *Result, produce func(slab.Sink) error) error {
	next := f.removals()
	var paths []string
	for _, slot := range result.Arrays {
		next[slot.Name+".npy"], paths = nil, append(paths, f.Path(slot.Name+".npy"))
	}
	if err := f.check(next); err != nil {
		return err
	}
	return streamFiles(string(f.Folder), result, 1, paths, produce, func(files *slab.Files) error {
		for i, slot := range result.Arrays {
			next[slot.Name+".npy"] = func() string { sum, _ := files.Streams[i].Sum(); return sum }
		}
		return f.commit(result, &files.Batch, next)
	})
}

// streamFiles writes a result under temporary names in a folder, whose disk must hold that many copies of it, and then calls finish.
func streamFiles(dir string, result *Result, copies int, paths []string, produce func(slab.Sink) error, finish func(*slab.Files) error) error {
	bytes := 0
	for _, slot := range result.Arrays {
		bytes += copies * slot.Bytes()
	}
	store.RemoveStreams(dir)
	if err := machine.CheckDisk(dir, bytes, "name another place with --out"); err != nil {
		return err
	}
	release, err := store.HoldStreams(dir)
	if err != nil {
		return machine.Failure(err)
	}
	defer release()
	files := &slab.Files{Failed: machine.Failure}
	defer files.Discard()
	if err := files.Open(result.Arrays, paths); err != nil {
		return err
	} else if err := produce(files); err != nil {
		return err
	}
	return finish(files)
}

// write leaves only this result's arrays, and its tables as CSV.
func (f folder) write(result *Result, outputs []*array.Array) error {
	next, tables := f.removals(), map[string][]byte{}
	for i, output := range outputs {
		slot := result.Arrays[i]
		if next[slot.Name+".npy"] = sync.OnceValue(output.SHA256); listing.Takes(slot) {
			text := listing.CSV(slot.Meaning, output)
			tables[slot.Name+".csv"], next[slot.Name+".csv"] = text, func() string { return fmt.Sprintf("%x", sha256.Sum256(text)) }
		}
	}
	if err := f.check(next); err != nil {
		return err
	}
	var files store.Batch
	defer files.Discard()
	for i, output := range outputs {
		name := result.Arrays[i].Name + ".npy"
		go next[name]() // the hash is taken while the file is written and synced
		if err := files.Add(f.Path(name), output.WriteNPY); err != nil {
			return machine.Failure(err)
		}
		result.Arrays[i].Layout = output.Layout
	}
	for name, text := range tables {
		if err := files.Add(f.Path(name), func(w io.Writer) error { _, err := w.Write(text); return err }); err != nil {
			return machine.Failure(err)
		}
	}
	return f.commit(result, &files, next)
}

// commit gives the new files their names, removes the old ones, and writes result.json last.
func (f folder) commit(result *Result, files *store.Batch, next changes) error {
	result.Files = map[string]string{}
	if err := files.Commit(); err != nil {
		return machine.Failure(err)
	}
	for name, hash := range next {
		if hash != nil {
			result.Files[name] = hash()
		} else if err := os.Remove(f.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return machine.Failure(err)
		}
	}
	return machine.Failure(store.WriteJSON(f.Path(resultFile), result))
}

// readFolder opens the first array of a folder, or the whole result. Its values may have been
// edited, as when a user thresholds wavelet coefficients in NumPy.
func readFolder(dir string, whole bool) (operand, error) {
	result, err := readResult(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return operand{}, fmt.Errorf("the folder %s has no %s; name a file, or a folder that exp apply wrote", dir, resultFile)
	} else if err != nil {
		return operand{}, err
	}
	if !whole {
		result.Arrays = result.Arrays[:1]
	}
	loaded := operand{algorithm: result.Algorithm, signature: result.Signature}
	for _, slot := range result.Arrays {
		path := filepath.Join(dir, store.Slug(slot.Name)+".npy")
		load := sync.OnceValues(func() (*array.Array, error) {
			a, err := array.Load(path)
			if err == nil && !a.Equal(slot.Layout) {
				err = fmt.Errorf("%s is %v, but %s wrote it as %v; keep its type and shape", path, a.Layout, result.Algorithm, slot.Layout)
			}
			return a, err
		})
		loaded.arrays = append(loaded.arrays, lazyArray{slot.Layout, load, slab.FromFile(path, slot.Layout)})
	}
	return loaded, nil
}
