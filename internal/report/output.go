package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/store"
)

const inventoryFile = "report-files.json"

// inventory tells the report's own files from a user's, and whether they are up to date.
type inventory struct {
	Format int `json:"format"`
	// Results is a digest of what the files were made from. It is empty until all are written.
	Results string `json:"results"`
	// Files has the SHA-256 of each file, by its path in the folder.
	Files map[string]string `json:"files"`
	// Outgoing has those of the report before, until they are replaced, so that a crash disowns none.
	Outgoing map[string]string `json:"outgoing,omitempty"`
	// Displaced gives the path that a file has because a user's stands in its place.
	Displaced map[string]string `json:"displaced,omitempty"`
}

// readInventory knows no file as the report's if the inventory is missing or damaged.
func readInventory(folder store.Folder) (l inventory) {
	if store.ReadJSON(folder.Path(inventoryFile), &l, &l.Format) != nil {
		return inventory{}
	}
	return l
}

// untouched gives the listed files that are still as they were written.
func (l inventory) untouched(folder store.Folder) map[string]string {
	found := map[string]string{}
	for _, files := range []map[string]string{l.Files, l.Outgoing} {
		for name, sum := range files {
			if filepath.IsLocal(name) && folder.Intact(store.Output{Path: name, SHA256: sum}) {
				found[name] = sum
			}
		}
	}
	return found
}

func (l inventory) warnings(folder store.Folder) []string {
	var warnings []string
	for _, name := range slices.Sorted(maps.Keys(l.Displaced)) {
		warnings = append(warnings, fmt.Sprintf("%s is not as exp wrote it, so it is kept; the new one is %s", folder.Path(name), folder.Path(l.Displaced[name])))
	}
	return warnings
}

func exists(folder store.Folder, name string) bool {
	_, err := os.Lstat(folder.Path(name))
	return err == nil
}

// digest leaves out what no report shows, and may change from run to run.
func digest(results *store.Results) string {
	blocks := parallel.Map(len(results.Cases), 256, func(start, end int) string {
		var cases []store.Record
		for _, record := range results.Cases[start:end] {
			cases = append(cases, *record)
			cases[len(cases)-1].Cached = false
		}
		return store.Digest(cases)
	})
	spec := results.Spec
	spec.Source.Dir = ""
	return store.Digest(results.Build, spec, results.Items, results.Devices, blocks)
}

// output makes a report's files, several at a time, and then replaces those in the folder.
type output struct {
	folder store.Folder
	before inventory
	// digest is that of the results.
	digest func() string
	names  []string
	files  map[string]func() (file, error)
	// large has the files whose content is not kept.
	large map[string]func(io.Writer) error
	// staged has those of them that are written under a temporary name while they are hashed.
	staged map[string]*stagedFile
}

type stagedFile struct {
	store.Batch
	// synced waits for the disk, which works while the other files are made.
	synced func() error
}

// file is made the first time that it is asked for.
type file struct {
	content []byte
	sha256  string
}

func newOutput(results *store.Results) *output {
	o := &output{
		folder: results.Folder, before: readInventory(results.Folder),
		files: map[string]func() (file, error){}, large: map[string]func(io.Writer) error{}, staged: map[string]*stagedFile{},
	}
	o.digest = sync.OnceValue(func() string { return digest(results) })
	go o.digest()
	return o
}

// isCurrent reports whether the report in the folder is whole, and of these results.
func (o *output) isCurrent() bool {
	for name := range o.before.Displaced {
		if !exists(o.folder, name) {
			return false
		}
	}
	return o.before.Results != "" && o.before.Results == o.digest() && maps.Equal(o.before.untouched(o.folder), o.before.Files)
}

// add says how a file is made.
func (o *output) add(name string, produce func(io.Writer) error) {
	o.names = append(o.names, name)
	o.files[name] = sync.OnceValues(func() (file, error) {
		var content bytes.Buffer
		if err := produce(&content); err != nil {
			return file{}, fmt.Errorf("making %s: %w", name, err)
		}
		return file{content.Bytes(), fmt.Sprintf("%x", sha256.Sum256(content.Bytes()))}, nil
	})
}

// addLarge is add for a file that may not fit in memory. One that is new goes to the disk at once. Another is
// made once for its hash and, if that has changed, again for the disk.
func (o *output) addLarge(name string, produce func(io.Writer) error) {
	const mostStaged = 128 // each is an open file
	o.names, o.large[name] = append(o.names, name), produce
	if len(o.staged) < mostStaged && !exists(o.folder, name) {
		o.staged[name] = &stagedFile{synced: func() error { return nil }}
	}
	staged := o.staged[name]
	o.files[name] = sync.OnceValues(func() (file, error) {
		hash := sha256.New()
		if staged != nil {
			if err := staged.Add(o.folder.Path(name), func(w io.Writer) error { return produce(io.MultiWriter(hash, w)) }); err != nil {
				return file{}, err
			}
			staged.synced = sync.OnceValue(staged.Sync)
			go staged.synced()
		} else if err := produce(hash); err != nil {
			return file{}, fmt.Errorf("making %s: %w", name, err)
		}
		return file{sha256: fmt.Sprintf("%x", hash.Sum(nil))}, nil
	})
}

// replace puts a file that has been made at a path in the folder.
func (o *output) replace(name, path string) error {
	if staged := o.staged[name]; staged != nil && path == name {
		if err := staged.synced(); err != nil {
			return err
		}
		return staged.Commit()
	}
	write := o.large[name]
	if write == nil {
		write = func(w io.Writer) error { _, err := w.Write(o.content(name)); return err }
	}
	return store.WriteFile(o.folder.Path(path), write)
}

// content is that of a file which has been added. It is empty after an error, which commit returns.
func (o *output) content(name string) []byte {
	made, _ := o.files[name]()
	return made.content
}

// commit replaces the report in the folder. A file that would stay the same is not touched,
// and neither is one that a user has edited or added.
func (o *output) commit() (inventory, error) {
	defer func() {
		for _, staged := range o.staged {
			_ = staged.synced() // it has been told, if the file was needed
			staged.Discard()
		}
	}()
	if err := cmp.Or(parallel.Map(len(o.names), 1, func(i, _ int) error { _, err := o.files[o.names[i]](); return err })...); err != nil {
		return inventory{}, err
	}
	folder := o.folder
	l := inventory{Format: store.Format, Files: map[string]string{}, Outgoing: o.before.untouched(folder), Displaced: map[string]string{}}
	var changed []string
	for _, name := range o.names {
		made, _ := o.files[name]()
		file := store.Output{Path: name, SHA256: made.sha256}
		for try := 1; l.Outgoing[file.Path] == "" && exists(folder, file.Path) && !folder.Intact(file); try++ {
			file.Path = beside(name, try)
			l.Displaced[name] = file.Path
		}
		if l.Files[file.Path] = file.SHA256; l.Outgoing[file.Path] != file.SHA256 {
			changed = append(changed, name)
		}
	}
	if err := store.WriteJSON(folder.Path(inventoryFile), l); err != nil {
		return inventory{}, err
	}
	var writing errgroup.Group
	writing.SetLimit(16) // they wait for the disk, which syncs several files as fast as one
	for _, name := range changed {
		writing.Go(func() error { return o.replace(name, cmp.Or(l.Displaced[name], name)) })
	}
	if err := writing.Wait(); err != nil {
		return inventory{}, err
	}
	for name := range l.Outgoing {
		if l.Files[name] == "" {
			if err := os.Remove(folder.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return inventory{}, err
			}
		}
	}
	l.Results, l.Outgoing = o.digest(), nil
	return l, store.WriteJSON(folder.Path(inventoryFile), l)
}

// beside turns report.ipynb into report.new.ipynb, then report.new.new.ipynb.
func beside(name string, try int) string {
	extension := path.Ext(name)
	return strings.TrimSuffix(name, extension) + strings.Repeat(".new", try) + extension
}
