package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/clexp/clexp/array"
)

// Folder is the path of a results folder.
type Folder string

const (
	manifestFile = "run.json"
	recordFile   = "record.json"
)

// Path turns a path inside the folder, with forward slashes, into one for the system.
func (f Folder) Path(inside string) string {
	return filepath.Join(string(f), filepath.FromSlash(inside))
}

// Claimable returns an error unless exp may write here: the folder is new, empty, or holds results.
func (f Folder) Claimable() error {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var header struct {
		Format int
		Build  *Build
	}
	if err := ReadJSON(f.Path(manifestFile), &header, &header.Format); header.Build != nil {
		return err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), partialPrefix) && entry.Name() != entryLock && !f.isGivenDir(entry.Name()) {
			return fmt.Errorf("%s holds %s and is no results folder; name a new or empty one with --out", f, entry.Name())
		}
	}
	return nil
}

// Begin writes the manifest and the frozen spec.
func (f Folder) Begin(manifest *Manifest) error {
	removePartials(string(f))
	if err := f.keepEditedSpec(manifest.Spec.Source.Text); err != nil {
		return err
	}
	if err := f.SaveManifest(manifest); err != nil {
		return err
	}
	return WriteFile(f.Path(FrozenSpec), func(w io.Writer) error {
		_, err := io.WriteString(w, manifest.Spec.Source.Text)
		return err
	})
}

// SaveManifest writes run.json.
func (f Folder) SaveManifest(manifest *Manifest) error {
	return WriteJSON(f.Path(manifestFile), manifest)
}

// keepEditedSpec renames a frozen spec that is neither the last run's nor the next one's.
func (f Folder) keepEditedSpec(next string) error {
	text, err := os.ReadFile(f.Path(FrozenSpec))
	if err != nil || string(text) == next {
		return nil
	}
	if last, err := f.Manifest(); err == nil && string(text) == last.Spec.Source.Text {
		return nil
	}
	return os.Rename(f.Path(FrozenSpec), f.Path("spec.edited-"+Digest(text)[:6]+".toml"))
}

// FrozenSpec is the copy of the spec inside a folder.
const FrozenSpec = "spec.toml"

// Manifest reads run.json.
func (f Folder) Manifest() (*Manifest, error) {
	manifest := new(Manifest)
	err := ReadJSON(f.Path(manifestFile), manifest, &manifest.Format)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s is no results folder: it has no %s", f, manifestFile)
	} else if errors.Is(err, syscall.ENOTDIR) {
		err = fmt.Errorf("%s is no results folder, but a file; `exp run NAME.toml` fills results/NAME", f)
	}
	manifest.upgrade()
	return manifest, err
}

// Source reads only the spec of run.json.
func (f Folder) Source() (Source, error) {
	var header struct {
		Format int
		Spec   struct{ Source Source }
	}
	err := ReadJSON(f.Path(manifestFile), &header, &header.Format)
	return header.Spec.Source, err
}

var notPortable = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// Slug makes a short file name that is safe on every system. Different names can share one.
func Slug(name string) string {
	slug := strings.Trim(notPortable.ReplaceAllString(name, "-"), "-")
	return strings.TrimRight(slug[:min(len(slug), 40)], "-")
}

// Digest is a short hash of some values, which are written as JSON with sorted keys.
func Digest(values ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(values); err != nil {
		panic(err) // callers pass only plain data
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

func deviceSlug(device string) string {
	slug := Slug(device)
	return strings.TrimRight(slug[:min(len(slug), 20)], "-") + "-" + Digest(device)[:6]
}

// Dir is the case's folder on its device, inside the results folder.
func (c *Case) Dir() string {
	return path.Join("cases", strings.TrimLeft(Slug(c.Step)+"-"+Slug(c.ID), "-"), deviceSlug(c.Device))
}

// SaveEnvironment records a device.
func (f Folder) SaveEnvironment(environment Environment) error {
	return WriteJSON(f.environmentPath(environment.Name), environmentOnDisk{Format, environment})
}

// Environment reads what SaveEnvironment wrote.
func (f Folder) Environment(name string) (Environment, bool) {
	var stored environmentOnDisk
	err := ReadJSON(f.environmentPath(name), &stored, &stored.Format)
	return stored.Environment, err == nil
}

// Environments lists the devices that have worked in the folder.
func (f Folder) Environments() (environments []Environment) {
	entries, _ := os.ReadDir(f.Path("devices")) // no folder, no devices
	for _, entry := range entries {
		var stored environmentOnDisk
		if path.Ext(entry.Name()) == ".json" && ReadJSON(f.Path("devices/"+entry.Name()), &stored, &stored.Format) == nil {
			environments = append(environments, stored.Environment)
		}
	}
	return environments
}

type environmentOnDisk struct {
	Format int `json:"format"`
	Environment
}

func (f Folder) environmentPath(name string) string {
	return f.Path("devices/" + deviceSlug(name) + ".json")
}

// SaveArray writes a .npy file inside the folder, and returns its SHA-256.
func (f Folder) SaveArray(inside string, a *array.Array) (string, error) {
	var b Batch
	sum, _, err := b.AddArray(f.Path(inside), a)
	return sum, cmp.Or(err, b.Commit())
}

// LoadArray reads a saved output, and refuses one that is not what was recorded.
func (f Folder) LoadArray(output Output) (*array.Array, error) {
	if output.Path == "" {
		return nil, errors.New("the array was not saved")
	}
	a, err := array.Load(f.Path(output.Path))
	if err == nil && a.SHA256() != output.SHA256 {
		return nil, fmt.Errorf("%s is not the array that was recorded; run the spec again", f.Path(output.Path))
	}
	return a, err
}

// OpenArray is LoadArray for a caller that reads the file in parts.
func (f Folder) OpenArray(output Output) (*os.File, error) {
	if output.Path == "" {
		return nil, errors.New("the array was not saved")
	}
	if sum, err := HashFile(f.Path(output.Path)); err != nil {
		return nil, err
	} else if sum != output.SHA256 {
		return nil, fmt.Errorf("%s is not the array that was recorded; run the spec again", f.Path(output.Path))
	}
	return os.Open(f.Path(output.Path))
}

// Intact reports whether an output's file is there with the recorded hash.
func (f Folder) Intact(output Output) bool {
	if output.Path == "" {
		return false
	}
	sum, err := HashFile(f.Path(output.Path))
	return err == nil && sum == output.SHA256
}

// HashFile is the SHA-256 of a file, in hexadecimal.
func HashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
