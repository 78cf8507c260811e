//go:build unix

package report

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/store"
)

func TestAVastImageIsDrawnInLittleMemory(t *testing.T) {
	s := newStudy(t, "Card")
	s.step("blur")
	record := s.add("blur", "tiled", 0, nil, 1)
	// The file has a header and no blocks on the disk, so it reads as zeros.
	layout := array.Layout{DType: array.Uint8, Shape: []int{40_000, 40_000}}
	record.Outputs["out"] = store.Output{Layout: layout, Path: "vast.npy", SHA256: "unread"}
	s.check(os.WriteFile(s.Folder.Path("vast.npy"), layout.NPYHeader(), 0o666))
	s.check(os.Truncate(s.Folder.Path("vast.npy"), int64(len(layout.NPYHeader())+layout.Bytes())))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	s.write()
	runtime.ReadMemStats(&after)
	s.expect("report.html", "Output of blur", "drawn from every few rows and columns", `"height":512,"width":512`)
	if used := after.TotalAlloc - before.TotalAlloc; used > 200<<20 {
		t.Errorf("%d MiB were allocated", used>>20)
	}
}

func TestADamagedArrayIsNotDrawn(t *testing.T) {
	s := newStudy(t, "Card")
	s.step("blur")
	record := s.add("blur", "tiled", 0, nil, 1)
	s.save(record, ripples(1))
	expectRefusal := func(write func(*store.Results) ([]string, error)) {
		t.Helper()
		s.check(os.RemoveAll(s.Folder.Path(inventoryFile)))
		s.check(os.RemoveAll(s.Folder.Path("report.html")))
		_, err := write(s.Results)
		s.check(err)
		if page := s.read("report.html"); !strings.Contains(page, "is missing or damaged") || strings.Contains(page, "Output of blur") {
			t.Error("it is drawn")
		}
	}
	path := s.Folder.Path(record.Outputs["out"].Path)
	s.check(ripples(2).Save(path))
	expectRefusal(Rewrite)
	record.Cached = true
	expectRefusal(Write)
	record.Cached = false
	s.check(os.Truncate(path, 200))
	expectRefusal(Write)
}
