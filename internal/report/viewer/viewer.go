// Package viewer gives the page's viewer its arrays. A page that is opened from a disk may load scripts but
// no other files, so an array reaches it in one of three ways: all or part of it is in the page; it is
// in a script beside the page; or the reader opens the results folder in the viewer.
package viewer

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/base/parallel"
	"github.com/clexp/clexp/internal/store"
)

// Dir holds the scripts, inside the results folder.
const Dir = "viewer"

// Limits keep the page small and the report quick.
const (
	MostResults = 2000
	scriptBytes = 48 << 20
	mostScripts = 100
	// leastRoom is what the page always has for the viewer.
	leastRoom = 2_000_000
)

// Scene is the results of one item under one condition.
type Scene struct {
	Item, Condition string
	Results         []Result
}

// Result is a saved array. Label tells it from the others of its scene, and Name from all.
type Result struct {
	Label, Name string
	store.Output
	// IsFeatured gives it room before the others.
	IsFeatured bool
	// Place is its place in the ranking, from 1, or 0 if it has none. The first two are shown first.
	Place int
}

// Shows reports whether an array is an image, or a stack of them.
func Shows(slot algorithms.Slot) bool {
	return (slot.Kind == algorithms.Samples || slot.Kind == algorithms.Labels) && slot.Rank() >= 2 && slot.Len() > 0 &&
		min(slot.Shape[slot.Rank()-2], slot.Shape[slot.Rank()-1]) > 1
}

// Viewer is what the page's script reads; js/arrays.js has the same types.
type Viewer struct {
	Scenes []scene  `json:"scenes"`
	Arrays []*entry `json:"arrays"`
	// IsCut says that the study has more results than are listed.
	IsCut bool `json:"isCut"`

	folder store.Folder
	// isIntact is false for an array that is known not to be what was recorded.
	isIntact func(store.Output) bool
}

type scene struct {
	Item      string   `json:"item"`
	Condition string   `json:"condition"`
	Results   []option `json:"results"`
}

type option struct {
	Label string `json:"label"`
	Array int    `json:"array"`
	Place int    `json:"place,omitempty"`
}

type entry struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	DType    string `json:"dtype"`
	Shape    []int  `json:"shape"`
	IsColor  bool   `json:"isColor,omitempty"`
	IsLabels bool   `json:"isLabels,omitempty"`
	// Bytes is the size of the file.
	Bytes  int64  `json:"bytes"`
	Script string `json:"script,omitempty"`
	Part   *part  `json:"part,omitempty"`

	output     store.Output
	isFeatured bool
	// scene is the index of the first scene that has it.
	scene int
}

// New lists the results whose files are there. Earlier scenes get room before later ones.
func New(folder store.Folder, isIntact func(store.Output) bool, scenes []Scene, isCut bool) *Viewer {
	v := &Viewer{folder: folder, isIntact: isIntact, IsCut: isCut}
	indices := map[string]int{}
	for _, given := range scenes {
		made := scene{Item: given.Item, Condition: given.Condition}
		for _, result := range given.Results {
			index, known := indices[result.Path]
			if !known {
				info, err := os.Stat(folder.Path(result.Path))
				if err != nil || !filepath.IsLocal(result.Path) || info.Size() <= int64(result.Bytes()) {
					continue
				}
				slot := algorithms.Slot{Layout: result.Layout, Meaning: result.Meaning}
				index, indices[result.Path] = len(v.Arrays), len(v.Arrays)
				v.Arrays = append(v.Arrays, &entry{
					Name: result.Name, Path: result.Path, DType: result.DType.String(), Shape: result.Shape, Bytes: info.Size(),
					IsColor: slot.IsColor(), IsLabels: result.Kind == algorithms.Labels, output: result.Output, scene: len(v.Scenes),
				})
			}
			v.Arrays[index].isFeatured = v.Arrays[index].isFeatured || result.IsFeatured
			made.Results = append(made.Results, option{result.Label, index, result.Place})
		}
		if len(made.Results) > 0 {
			v.Scenes = append(v.Scenes, made)
		}
	}
	v.assignScripts()
	return v
}

// IsEmpty reports whether there is nothing to view.
func (v *Viewer) IsEmpty() bool { return len(v.Scenes) == 0 }

// byPriority has the featured arrays, and then the others.
func (v *Viewer) byPriority() (featured, others []*entry) {
	for _, e := range v.Arrays {
		if e.isFeatured {
			featured = append(featured, e)
		} else {
			others = append(others, e)
		}
	}
	return featured, others
}

func sizeOf(entries []*entry) (bytes int64) {
	for _, e := range entries {
		bytes += e.Bytes
	}
	return bytes
}

// assignScripts gives a script to the featured arrays, and to all if they are small. None is needed if the page is sure to hold them.
func (v *Viewer) assignScripts() {
	if sizeOf(v.Arrays)*4/3 < int64(leastRoom-v.listBytes()) {
		return
	}
	wanted, others := v.byPriority()
	if sizeOf(v.Arrays) < scriptBytes/2 {
		wanted = append(wanted, others...)
	}
	room := int64(scriptBytes)
	for _, e := range wanted[:min(len(wanted), mostScripts)] {
		if e.Bytes <= room {
			room, e.Script = room-e.Bytes, Dir+"/"+store.Digest(e.Path, e.output.SHA256)+".js"
		}
	}
}

// listBytes is a little more than the JSON takes without any elements.
func (v *Viewer) listBytes() int {
	text, _ := json.Marshal(v) // it is plain data
	return len(text) + 120*len(v.Arrays)
}

// Scripts yields the path of each script, and a function that writes it. That of a damaged array holds nothing.
func (v *Viewer) Scripts() iter.Seq2[string, func(io.Writer) error] {
	return func(yield func(string, func(io.Writer) error) bool) {
		for _, e := range v.Arrays {
			write := func(w io.Writer) error { return v.writeScript(w, e) }
			if e.Script != "" && !yield(e.Script, write) {
				return
			}
		}
	}
}

func (v *Viewer) writeScript(w io.Writer, e *entry) error {
	script := bufio.NewWriterSize(w, 64<<10) // it keeps its first error for Flush
	_, _ = script.WriteString(`document.currentScript.npy = "`)
	if file := v.open(e); file != nil {
		defer file.Close()
		encoder := base64.NewEncoder(base64.StdEncoding, script)
		if _, err := io.Copy(encoder, file); err != nil {
			return err
		}
		_ = encoder.Close()
	}
	_, _ = script.WriteString("\";\n")
	return script.Flush()
}

// Data gives the viewer as JSON, with as much of the arrays as fits in room bytes.
func (v *Viewer) Data(room int) []byte {
	windows := v.windows(max(room, leastRoom) - v.listBytes())
	// Scripts may be reading the entries, so the parts go into copies.
	filled := *v
	filled.Arrays = parallel.Map(len(v.Arrays), 1, func(i, _ int) *entry {
		e := *v.Arrays[i]
		if w, fits := windows[v.Arrays[i]]; fits {
			e.Part = v.cut(&e, w)
		}
		return &e
	})
	text, _ := json.Marshal(filled) // it is plain data
	return text
}
