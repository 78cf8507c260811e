package store

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	long := strings.Repeat("new", 100_000) // more than the writer buffers
	for want, failure := range map[string]error{long: nil, "old": errors.New("the disk is full")} {
		f := folderWith(t, map[string]string{"a": "old"})
		err := WriteFile(f.Path("a"), func(w io.Writer) error {
			_, err := io.WriteString(w, long)
			if contents(t, f)["a"] != "old" {
				t.Error("the file changed before the write had ended")
			}
			return errors.Join(err, failure)
		})
		if files := contents(t, f); !errors.Is(err, failure) || !maps.Equal(files, map[string]string{"a": want}) {
			t.Errorf("with the failure %v: got %v and %.20q", failure, err, files)
		}
	}
}

func TestWritersOfOneFileNeverMix(t *testing.T) {
	f := Folder(t.TempDir())
	var writers sync.WaitGroup
	for _, letter := range []string{"a", "b", "c", "d"} {
		writers.Go(func() {
			err := WriteFile(f.Path("new/file"), func(w io.Writer) error {
				_, err := io.WriteString(w, strings.Repeat(letter, 100_000))
				return err
			})
			text, _ := os.ReadFile(f.Path("new/file"))
			if err != nil || len(text) != 100_000 || strings.Trim(string(text), string(text[:1])) != "" {
				t.Errorf("read %d bytes after %v", len(text), err)
			}
		})
	}
	writers.Wait()
}

func TestOnlyOldPartialFilesAreRemoved(t *testing.T) {
	f := folderWith(t, map[string]string{partialPrefix + "dead": "", partialPrefix + "live": "", "notes": ""})
	for _, name := range []string{partialPrefix + "dead", "notes"} {
		must(t, os.Chtimes(f.Path(name), time.Time{}, time.Now().Add(-time.Hour)))
	}
	must(t, f.Begin(&Manifest{Format: Format}))
	files := contents(t, f)
	for name, want := range map[string]bool{partialPrefix + "dead": false, partialPrefix + "live": true, "notes": true} {
		if _, kept := files[name]; kept != want {
			t.Errorf("%s was kept: %v", name, kept)
		}
	}
}

func TestDamagedAndNewerManifestsAreToldApart(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 1, "added_later": true}`:    "",
		"":                                      "is damaged",
		`{"format": 1, "spec": {`:               "is damaged",
		`{"format": 1, "items": 3}`:             "is damaged",
		`{"name": "another program's"}`:         "exp did not write it",
		fmt.Sprintf(`{"format": %d}`, Format+1): "upgrade exp",
		fmt.Sprintf(`{"items": 3, "format": %d}`, Format+1): "upgrade exp",
	} {
		if _, err := folderWith(t, map[string]string{manifestFile: text}).Load(); !says(err, want) {
			t.Errorf("%s gave %v, want %q", text, err, want)
		}
	}
	if _, err := Folder(t.TempDir()).Load(); !says(err, "is no results folder") {
		t.Errorf("an empty folder gave %v", err)
	}
}

func TestOnlyANewRecordGoesUnsynced(t *testing.T) {
	folder, record := Folder(t.TempDir()), NewRecord(Case{ID: "a", Step: "s", Device: "d"}, OK, "")
	for _, isNew := range []bool{true, false} {
		var b Batch
		if err := errors.Join(folder.AddRecord(&b, record), b.Commit()); err != nil || (b.unsynced != "") != isNew || folder.Record(&record.Case) == nil {
			t.Errorf("new: %v; unsynced: %q; error: %v", isNew, b.unsynced, err)
		}
	}
}
