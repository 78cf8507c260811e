package run

import (
	"errors"
	"os"
	"slices"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/report"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
)

func (s *stamper) copyPath(n *plan.Node, files map[string]string) string {
	return "inputs/" + store.Digest(n.ID, files) + s.reading(n) + ".npy"
}

// planGalleryCopies has the folder keep each item that a gallery shows, whatever its size or place in its dataset.
func (j *Job) planGalleryCopies() {
	if len(j.Manifest.Spec.Galleries) == 0 {
		return
	}
	shown := report.GalleryItems(j.Manifest)
	for i, n := range j.Targets[0].Plan.Items {
		if item := &j.Manifest.Items[i]; slices.Contains(shown, item.ID) {
			item.Path = j.stamper.copyPath(n, item.Files)
			j.galleryItems = append(j.galleryItems, i)
		}
	}
}

// saveGalleryCopies writes those that no worker has, as when a gallery is added to a finished study.
func (j *Job) saveGalleryCopies() error {
	for _, i := range j.galleryItems {
		n, path := j.Targets[0].Plan.Items[i], j.Folder.Path(j.Manifest.Items[i].Path)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		var inputs []store.Input
		for _, file := range n.Source.Paths {
			inputs = append(inputs, j.stamper.files[file])
		}
		// The cases of an item that cannot be read have failed with the reason, and the gallery does without it.
		if budget := j.budget(store.Environment{}); !budget.IsSmall(n.Bytes()) && n.Source.HasParts() {
			err := budget.Save(n.Parts()[0], path, store.WatchInputs(n.Source.Paths, inputs), machine.Failure)
			if _, isOfDisk := errors.AsType[*machine.Error](err); isOfDisk {
				return err
			}
		} else if a, err := store.ReadInputs(n.Source.Paths, inputs, n.Load); err == nil {
			if err := store.WriteFile(path, a.WriteNPY); err != nil {
				return err
			}
		}
	}
	return nil
}
