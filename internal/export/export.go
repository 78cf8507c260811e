// Package export writes arrays as TIFF files that Fiji opens with their axes and spacing. It
// replaces and removes only files that are as it wrote them.
package export

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/store"
)

// Write brings exports/ in a results folder up to date with the steps that ask for it. Each warning
// names a file that was not written.
func Write(results *store.Results) (warnings []string, err error) {
	g := group{dir: results.Folder.Path("exports")}
	kept := map[string]bool{}
	for _, f := range list(results) {
		stamp := store.Digest(f.output.SHA256, f.output.Meaning)
		kept[f.name] = true
		if g.mark(f.name).stamp == stamp {
			continue
		} else if !g.mayReplace(f.name) {
			warnings = append(warnings, fmt.Sprintf("%s is not as exp wrote it, so it was kept; remove it to have the new result", g.path(f.name)))
			continue
		}
		file, err := results.Folder.OpenArray(f.output)
		if err != nil {
			kept[f.name] = false
			warnings = append(warnings, fmt.Sprintf("%s was not written: %v", g.path(f.name), err))
			continue
		}
		err = g.write(f.name, stamp, algorithms.Slot{Layout: f.output.Layout, Meaning: f.output.Meaning}, InNPY(file, f.output.Layout))
		if file.Close(); err != nil {
			return warnings, err
		}
	}
	return warnings, g.removeOthers("", kept)
}

// InNPY gives the elements of a .npy file that exp wrote.
func InNPY(file io.ReaderAt, layout array.Layout) io.ReaderAt {
	return io.NewSectionReader(file, int64(len(layout.NPYHeader())), int64(layout.Bytes()))
}

// IsTIFF reports whether a path is named as a TIFF file is.
func IsTIFF(path string) bool {
	return slices.Contains([]string{".tif", ".tiff"}, strings.ToLower(filepath.Ext(path)))
}

// Path gives the file of one result's output i: path for the first, and NAME-OUTPUT.tif for the others.
func Path(path string, outputs []algorithms.Slot, i int) string {
	if extension := filepath.Ext(path); i > 0 {
		return strings.TrimSuffix(path, extension) + "-" + readable(outputs[i].Name) + extension
	}
	return path
}

// Paths gives the Path of each output. It refuses to go on if one holds what exp did not write.
func Paths(path string, outputs []algorithms.Slot) (paths []string, err error) {
	for i := range outputs {
		if paths = append(paths, Path(path, outputs, i)); !groupOf(path).mayReplace(filepath.Base(paths[i])) {
			return nil, fmt.Errorf("%s is there already, and is not as exp wrote it; move it, or name another file with --out", paths[i])
		}
	}
	return paths, nil
}

func groupOf(path string) group { return group{filepath.Dir(path), filepath.Base(path)} }

// Save writes the outputs of one result to their Paths, and removes the other files of an earlier
// result there. A TIFF cannot be empty, so an array with no elements has no file.
func Save(paths []string, outputs []algorithms.Slot, elements []io.ReaderAt) error {
	g, kept := groupOf(paths[0]), map[string]bool{}
	for i, slot := range outputs {
		if name := filepath.Base(paths[i]); slot.Len() > 0 {
			if err := g.write(name, store.Digest(slot), slot, elements[i]); err != nil {
				return err
			}
			kept[name] = true
		}
	}
	return g.removeOthers(strings.TrimSuffix(g.name, filepath.Ext(g.name)), kept)
}
