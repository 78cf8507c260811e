package apply

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/export"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/slab"
	"github.com/clexp/clexp/internal/store"
)

// destination is where --out says that a result goes.
type destination interface {
	write(*Result, []*array.Array) error
	// stream calls produce with a sink for the result's slabs.
	stream(result *Result, produce func(slab.Sink) error) error
}

func openDestination(out string) (destination, error) {
	if !isTIFF(out) {
		return openFolder(out)
	}
	_, err := export.Paths(out, make([]algorithms.Slot, 1))
	return tiffFile(out), err
}

// isTIFF is false for a folder that only has a TIFF's name.
func isTIFF(out string) bool {
	info, err := os.Stat(out)
	return export.IsTIFF(out) && (err != nil || !info.IsDir())
}

// tiffFile is the path of the first output's TIFF. The others lie beside it.
type tiffFile string

func (f tiffFile) write(result *Result, outputs []*array.Array) error {
	paths, err := export.Paths(string(f), result.Arrays)
	if err != nil {
		return err
	}
	elements := make([]io.ReaderAt, len(outputs))
	for i, output := range outputs {
		result.Arrays[i].Layout, elements[i] = output.Layout, bytes.NewReader(output.Data)
	}
	return saveTIFFs(result, paths, elements)
}

// stream goes by way of .npy files that never get their names, since a TIFF may have another order or type.
func (f tiffFile) stream(result *Result, produce func(slab.Sink) error) error {
	paths, err := export.Paths(string(f), result.Arrays)
	if err != nil {
		return err
	}
	return streamFiles(filepath.Dir(string(f)), result, 2, paths, produce, func(files *slab.Files) error {
		var elements []io.ReaderAt
		for i, stream := range files.Streams {
			file, err := os.Open(stream.TemporaryPath())
			if err != nil {
				return machine.Failure(err)
			}
			defer file.Close()
			elements = append(elements, export.InNPY(file, result.Arrays[i].Layout))
		}
		return saveTIFFs(result, paths, elements)
	})
}

func saveTIFFs(result *Result, paths []string, elements []io.ReaderAt) (err error) {
	if err := export.Save(paths, result.Arrays, elements); err != nil {
		return machine.Failure(err)
	}
	result.Files = map[string]string{}
	for i, path := range paths {
		if result.Arrays[i].Len() == 0 {
			continue
		}
		if result.Files[filepath.Base(path)], err = store.HashFile(path); err != nil {
			return machine.Failure(err)
		}
	}
	return nil
}

// dir is the folder that the result's files go to.
func (r Request) dir() string {
	if isTIFF(r.Out) {
		return filepath.Dir(r.Out)
	}
	return r.Out
}

// Path gives the file of a result's output i. It is empty for one that has no elements, and so no TIFF.
func (r Request) Path(result *Result, i int) string {
	switch slot := result.Arrays[i]; {
	case !isTIFF(r.Out):
		return filepath.Join(r.Out, slot.Name+".npy")
	case slot.Len() == 0:
		return ""
	}
	return export.Path(r.Out, result.Arrays, i)
}
