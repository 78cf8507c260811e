package viewer

import (
	"io"
	"math"
	"os"
	"slices"
)

// window is a box in the middle of an array. The leading axes, but for one of colours, count as slices.
type window struct {
	Slice  int `json:"slice"`
	Top    int `json:"top"`
	Left   int `json:"left"`
	Slices int `json:"slices"`
	Height int `json:"height"`
	Width  int `json:"width"`
}

// part has the elements of a window, exactly. If that is the whole array, it has the whole .npy file.
type part struct {
	window
	Data []byte `json:"data"`
}

// extent bounds a window.
type extent struct{ side, slices int }

// extents are tried in turn, until the featured arrays fit.
var extents = []extent{{math.MaxInt, math.MaxInt}, {512, 64}, {384, 48}, {256, 32}, {192, 24}, {160, 20}, {128, 16}, {96, 12}, {64, 8}}

func (e *entry) channels() int {
	if e.IsColor {
		return 3
	}
	return 1
}

func (e *entry) whole() window {
	height, width := e.Shape[len(e.Shape)-2], e.Shape[len(e.Shape)-1]
	return window{Slices: e.output.Len() / (e.channels() * height * width), Height: height, Width: width}
}

func (e *entry) window(limit extent) window {
	all := e.whole()
	w := window{Slices: min(all.Slices, limit.slices), Height: min(all.Height, limit.side), Width: min(all.Width, limit.side)}
	w.Slice, w.Top, w.Left = (all.Slices-w.Slices)/2, (all.Height-w.Height)/2, (all.Width-w.Width)/2
	return w
}

// cost is the length of a window's data in base64.
func (e *entry) cost(w window) int {
	if w == e.whole() {
		return int(e.Bytes)*4/3 + 4
	}
	return w.Slices*e.channels()*w.Height*w.Width*e.output.DType.Size()*4/3 + 4
}

// windows chooses what the page holds. All windows have one extent, so that any two results can be compared.
// It is the largest at which the featured results of the first scenes fit, and other results fill the rest.
func (v *Viewer) windows(room int) map[*entry]window {
	const firstScenes = 8
	featured, others := v.byPriority()
	limit := extents[len(extents)-1]
	for _, tried := range extents {
		cost := 0
		for _, e := range featured {
			if e.scene < firstScenes {
				cost += e.cost(e.window(tried))
			}
		}
		if cost <= room {
			limit = tried
			break
		}
	}
	windows := map[*entry]window{}
	for _, e := range slices.Concat(featured, others) {
		if w := e.window(limit); e.cost(w) <= room {
			windows[e], room = w, room-e.cost(w)
		}
	}
	return windows
}

// open gives nil if the file is missing, or is not what was recorded.
func (v *Viewer) open(e *entry) *os.File {
	const mostHashed = 16 << 20 // the page holds parts of many arrays, and more would take too long
	if (e.Script != "" || e.output.Bytes() <= mostHashed) && !v.isIntact(e.output) {
		return nil
	}
	file, _ := os.Open(v.folder.Path(e.Path))
	return file
}

// cut is nil if the file cannot be read.
func (v *Viewer) cut(e *entry, w window) *part {
	file := v.open(e)
	if file == nil {
		return nil
	}
	defer file.Close()
	all, size := e.whole(), e.output.DType.Size()
	if w == all {
		data := make([]byte, e.Bytes)
		if _, err := io.ReadFull(file, data); err != nil {
			return nil
		}
		return &part{w, data}
	}
	header, data := e.Bytes-int64(e.output.Bytes()), make([]byte, w.Slices*e.channels()*w.Height*w.Width*size)
	for i := range w.Slices * e.channels() * w.Height {
		plane, y := w.Slice*e.channels()+i/w.Height, w.Top+i%w.Height
		if _, err := file.ReadAt(data[i*w.Width*size:][:w.Width*size], header+int64(((plane*all.Height+y)*all.Width+w.Left)*size)); err != nil {
			return nil
		}
	}
	return &part{w, data}
}
