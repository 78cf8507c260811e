package run

import (
	"errors"
	"fmt"
	"os"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/slab"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
)

// fit is how a case fits in memory. Both fields are empty if it does so whole.
type fit struct {
	slabs *slab.Summary
	// unsupported says why it does not fit at all.
	unsupported string
}

func (j *Job) budget(device store.Environment) slab.Budget {
	return slab.NewBudget(j.Memory, device.OpenCL)
}

// isSaved is false for an array that is saved only because it turns out to be inexact.
func (j *Job) isSaved(n *plan.Node) bool { return j.Saving.Saves(n, true) }

// findFits notes the cases that do not fit whole, as the worker will find them. A cluster's machines do so themselves.
func (j *Job) findFits(target *Target) {
	if target.fits = map[string]fit{}; j.Remote {
		return
	}
	cutter := plan.Cutter{Budget: j.budget(target.Device), Files: plan.PlannedFiles(j.isSaved)}
	for _, n := range target.Selected {
		if cut, err := cutter.Scored(n, j.isSaved(n)); cut != nil {
			target.fits[n.ID] = fit{slabs: &cut.Summary}
		} else if errors.Is(err, errors.ErrUnsupported) {
			target.fits[n.ID] = fit{unsupported: err.Error()}
		}
	}
}

// bytesToWrite is the most by which the arrays of the tasks will grow the folder. A file that is replaced goes only once the new one is whole.
func (j *Job) bytesToWrite() (bytes int) {
	largestReplaced := 0
	for _, target := range j.Targets {
		nodes, lacking := map[string]*plan.Node{}, map[*plan.Node]bool{}
		for _, n := range target.Selected {
			nodes[n.ID], lacking[n] = n, target.fits[n.ID].unsupported != ""
			for _, need := range n.Needs() {
				lacking[n] = lacking[n] || lacking[need]
			}
		}
		for _, task := range target.Tasks {
			n := nodes[task.Case.ID]
			if !task.Compute && !task.Restore || !j.isSaved(n) || lacking[n] {
				continue
			}
			replaced := 0
			if n.Bytes() >= 1<<20 { // looking is not worth it for less
				replaced = min(n.Bytes(), bytesIn(j.Folder.Path(task.Case.Dir())))
			}
			bytes, largestReplaced = bytes+(1+len(n.Step.Export))*(n.Bytes()-replaced), max(largestReplaced, replaced)
		}
	}
	for _, item := range j.Manifest.Items {
		if _, err := os.Stat(j.Folder.Path(item.Path)); item.Path != "" && err != nil {
			bytes += item.Bytes()
		}
	}
	return bytes + largestReplaced
}

func bytesIn(dir string) (bytes int) {
	entries, _ := os.ReadDir(dir) // no folder, no files
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			bytes += int(info.Size())
		}
	}
	return bytes
}

// removeStreams frees the disk of what killed workers have left of the cases that run in slabs.
func (j *Job) removeStreams() {
	for _, target := range j.Targets {
		for _, task := range target.Tasks {
			if target.fits[task.Case.ID].slabs != nil {
				store.RemoveStreams(j.Folder.Path(task.Case.Dir()))
			}
		}
	}
}

// CheckDisk refuses to begin what the disk cannot hold.
func (j *Job) CheckDisk() error {
	j.removeStreams()
	return machine.CheckDisk(string(j.Folder), j.bytesToWrite(), "set save = false on the steps whose arrays you do not need, or name another folder with --out")
}

// describeFits warns of the first case that cannot run, ahead of the cases that come before it.
func (j *Job) describeFits(target *Target) (warnings []string) {
	for _, task := range target.Tasks {
		if reason := target.fits[task.Case.ID].unsupported; reason != "" {
			return []string{fmt.Sprintf("step %s has cases that will be unsupported: %s", task.Case.Step, reason)}
		}
	}
	return nil
}
