package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/datasets/internal/hdf5"
	"github.com/clexp/clexp/datasets/internal/stored"
	"github.com/clexp/clexp/datasets/internal/zarr"
)

// maxDeflateRatio is the most that deflate can shrink data by. A header that claims more is damaged.
const maxDeflateRatio = 1032

// content is what a file's header describes. read may be called once, while the file is open.
type content struct {
	layout         array.Layout
	isImage, color bool
	// isAlpha says that the content is an image's alpha channel, as the color option has asked.
	isAlpha bool
	// isIndex says the same of a palette's indices.
	isIndex bool
	// hasPalette says that the colours are a palette's.
	hasPalette bool
	// axes are what the file records, or nil. They leave out the colour planes.
	axes []algorithms.Axis
	// revision is the Item's.
	revision int
	// bits is how many the integers have in the file, if that is fewer than their type's.
	bits int
	// key is that of the array, where a file has several.
	key string
	// set is the other files of an OME-TIFF set, each of which gives this same array.
	set []string
	// sources, if set, lists the files that a part depends on.
	sources func(stored.Part) ([]string, error)
	read    func(stored.Part) (*array.Array, error)
	// chunk is as in stored.Array.
	chunk []int
	// isAtOnce says that read decodes everything, whatever the part.
	isAtOnce bool
	// check, if set, makes a test that needs the pixels. It runs once, before the file is used.
	check func() error
}

// signatures are the first bytes of each format. They decide, since names are often wrong.
var signatures = map[string]string{
	"\x93NUMPY": ".npy", "PK\x03\x04": ".npz", "PK\x05\x06": ".npz", "\x89PNG": "PNG", "\xff\xd8\xff": "JPEG",
	"II*\x00": "TIFF", "MM\x00*": "TIFF", "II+\x00": "TIFF", "MM\x00+": "TIFF",
}

func formatOf(file *io.SectionReader) string {
	start := make([]byte, 8)
	n, _ := file.ReadAt(start, 0) // a short file has no signature
	for signature, format := range signatures {
		if strings.HasPrefix(string(start[:n]), signature) {
			return format
		}
	}
	if hdf5.HasSignature(file) {
		return "HDF5"
	}
	return ""
}

// IsStore reports whether a path is the folder of a Zarr store, which counts as one file.
func IsStore(path string) bool { return zarr.Marker(path) != "" }

// fileOf gives the file of a Zarr store's metadata for its folder, and any other path as it is.
func fileOf(path string) string { return cmp.Or(zarr.Marker(path), path) }

// storeOf is the inverse of fileOf.
func storeOf(path string) string {
	if zarr.Marker(filepath.Dir(path)) == filepath.Clean(path) {
		return filepath.Dir(path)
	}
	return path
}

// withContent opens a file or a Zarr store for the length of a call.
func withContent(path string, options algorithms.Params, use func(content) error) error {
	finish := func(c content, err error) error {
		if err != nil {
			return err
		}
		c.axes = stored.InOneUnit(c.axes)
		return use(c)
	}
	if path = storeOf(path); !IsStore(path) {
		return withFile(path, func(file *io.SectionReader) error { return finish(inspect(path, file, options)) })
	} else if isRaw(options) {
		return errHasHeader("Zarr")
	}
	return finish(contentOf(zarr.Open(path, options.Text("key"))))
}

func contentOf(a stored.Array, err error) (content, error) {
	return content{layout: a.Layout, axes: a.Axes, key: a.Key, chunk: a.Chunk, sources: a.Sources, read: a.Read}, err
}

func isRaw(options algorithms.Params) bool {
	return options.Has("shape") || options.Has("offset") || options.Has("byte_order")
}

func errHasHeader(format string) error {
	return algorithms.ParamErrorf("shape", "a %s file has a header, and shape, offset and byte_order are for raw binary; remove them (crop takes a part)", format)
}

var errOneArray = algorithms.ParamErrorf("key", "the file holds one array; remove key")

// chooseFrame picks one of the arrays that follow each other in a file that usually has one.
func chooseFrame(entries []stored.Entry, key string) (int, error) {
	if len(entries) == 1 && key != "" && key != entries[0].Key {
		return 0, errOneArray
	}
	return stored.Choose(entries, key)
}

func inspect(path string, file *io.SectionReader, options algorithms.Params) (content, error) {
	format := formatOf(file)
	if options.Has("key") && (format == "PNG" || format == "" && isRaw(options)) {
		return content{}, errOneArray
	}
	if isRaw(options) {
		return inspectRaw(file, options, format)
	}
	switch format {
	case "HDF5":
		return contentOf(hdf5.Open(path, options.Text("key")))
	case ".npy":
		return inspectNPY(file, options.Text("key"))
	case ".npz":
		return inspectNPZ(file, options)
	case "PNG":
		return inspectPNG(file, options)
	case "JPEG":
		return inspectJPEG(file, options)
	case "TIFF":
		return inspectTIFF(path, file, options)
	}
	if file.Size() == 0 {
		return content{}, errors.New("the file is empty; copy or save it again")
	}
	return content{}, errors.New("not a .npy, .npz, PNG, JPEG, TIFF or HDF5 file; convert it, or set shape and dtype if it is raw binary")
}

func inspectRaw(file *io.SectionReader, options algorithms.Params, format string) (content, error) {
	encoding := array.Encoding{
		Layout:    array.Layout{DType: dtypeOption(options, 0), Shape: options.Ints("shape")},
		BigEndian: options.Choice("byte_order") == "big",
	}
	offset := int64(options.Int("offset"))
	err := encoding.Check()
	switch {
	case encoding.DType != 0 && options.Has("shape") && stored.CheckShape(encoding.Shape) == nil && int64(encoding.Bytes()) == file.Size()-offset:
		return plain(file, offset, encoding), nil
	case format != "":
		return content{}, errHasHeader(format)
	case !options.Has("shape"):
		return content{}, algorithms.ParamErrorf("shape", "missing; raw binary needs shape and dtype")
	case !options.Has("dtype"):
		return content{}, algorithms.ParamErrorf("dtype", "missing; raw binary needs shape and dtype")
	case err != nil:
		return content{}, algorithms.ParamErrorf("shape", "%v", err)
	}
	return content{}, algorithms.ParamErrorf("shape", "%v takes %d bytes, but the file has %d after offset %d; correct shape, dtype or offset",
		encoding.Layout, encoding.Bytes(), max(file.Size()-offset, 0), offset)
}

func damaged(format string, cause error) error {
	return fmt.Errorf("the %s file is damaged or cut short (%w); copy or save it again", format, cause)
}
