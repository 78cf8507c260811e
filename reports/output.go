package reports

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/clexp/clexp/internal/store"
)

const listFile = "report-files.json"

// fileList tells the report's own files from a user's, and whether they are up to date.
type fileList struct {
	Format int `json:"format"`
	// Results is a digest of what the files were made from.
	Results string `json:"results"`
	// Files has the SHA-256 of each file, by its path in the folder.
	Files map[string]string `json:"files"`
}

// output writes a report's files, from any goroutine, and keeps the first error.
type output struct {
	folder   store.Folder
	old, new fileList
	mutex    sync.Mutex
	err      error
}

func openOutput(results *store.Results) *output {
	out := &output{folder: results.Folder, new: fileList{store.Format, digest(results), map[string]string{}}}
	if store.ReadJSON(out.folder.Path(listFile), &out.old, &out.old.Format) != nil {
		out.old = fileList{} // then no file is known to be the report's
	}
	return out
}

// digest leaves out what no report shows, and may change from run to run.
func digest(results *store.Results) string {
	cases := make([]store.Record, len(results.Cases))
	for i, record := range results.Cases {
		cases[i] = *record
		cases[i].Cached = false
	}
	spec := results.Spec
	spec.Source.Dir = ""
	return store.Digest(results.Build, spec, results.Items, results.Devices, cases)
}

func (o *output) holds(name, sum string) bool {
	return o.folder.Intact(store.Output{Path: name, SHA256: sum})
}

func (o *output) isCurrent() bool {
	for name, sum := range o.old.Files {
		if !filepath.IsLocal(name) || !o.holds(name, sum) {
			return false
		}
	}
	return o.old.Results == o.new.Results
}

// write returns what it wrote. A file that would stay the same is not touched.
func (o *output) write(name string, produce func(io.Writer) error) []byte {
	var content bytes.Buffer
	err := produce(&content)
	sum := fmt.Sprintf("%x", sha256.Sum256(content.Bytes()))
	if err != nil {
		err = fmt.Errorf("making %s: %w", name, err)
	} else if !o.holds(name, sum) {
		err = store.WriteFile(o.folder.Path(name), func(w io.Writer) error { _, err := w.Write(content.Bytes()); return err })
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.new.Files[name], o.err = sum, cmp.Or(o.err, err)
	return content.Bytes()
}

// finish removes the figures and tables of an earlier report, unless someone has edited them.
func (o *output) finish() error {
	if o.err != nil {
		return o.err
	}
	for name, sum := range o.old.Files {
		if folder := path.Dir(name); o.new.Files[name] == "" && filepath.IsLocal(name) && (folder == "plots" || folder == "tables") && o.holds(name, sum) {
			if err := os.Remove(o.folder.Path(name)); err != nil {
				return err
			}
		}
	}
	return store.WriteJSON(o.folder.Path(listFile), o.new)
}
