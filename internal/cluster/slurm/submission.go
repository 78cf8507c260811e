// Package slurm runs a spec as job arrays on a Slurm cluster that shares the results folder.
// The records in that folder say what is done, and the queue only what is still to run.
package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/run"
)

// The hidden exp commands that jobs run.
const (
	TaskCommand   = "slurm-task"
	ReportCommand = "slurm-report"
)

const (
	slurmDir       = "slurm"
	submissionFile = "submission.json"
	jobsFile       = "jobs.json"
)

// submission is all that tasks need, frozen in slurm/N/ before any is queued.
type submission struct {
	Format int `json:"format"`
	// Manifest has no cases.
	Manifest store.Manifest `json:"manifest"`
	Devices  []string       `json:"devices,omitempty"`
	Force    bool           `json:"force,omitempty"`
	FailFast bool           `json:"fail_fast,omitempty"`
	Spread   bool           `json:"spread,omitempty"`
	Memory   int            `json:"memory,omitempty"`
	// Tasks has the case ids of each task.
	Tasks [][]string `json:"tasks"`
}

// Jobs is what Slurm has accepted of a submission.
type Jobs struct {
	Format  int     `json:"format"`
	Name    string  `json:"name"`
	Cluster string  `json:"cluster,omitempty"`
	Arrays  []Array `json:"arrays"`
	// Report is the id of the last job.
	Report string `json:"report,omitempty"`
	// Dir holds the submission and the jobs' logs.
	Dir string `json:"-"`
}

// Cancel is the shell command that ends the folder's jobs.
func (j *Jobs) Cancel() string {
	return "scancel " + strings.Join(onCluster(j.Cluster, "--name="+j.Name), " ")
}

// Array is a job array whose index 0 is the submission's task First.
type Array struct {
	ID    string `json:"id"`
	First int    `json:"first"`
	Tasks int    `json:"tasks"`
}

func readSubmission(dir string) (*submission, error) {
	s := new(submission)
	return s, store.ReadJSON(filepath.Join(dir, submissionFile), s, &s.Format)
}

// submissionNumbers lists a folder's submissions, the oldest first.
func submissionNumbers(folder store.Folder) (numbers []int) {
	entries, _ := os.ReadDir(folder.Path(slurmDir)) // no folder, no submissions
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func submissionDir(folder store.Folder, number int) string {
	return folder.Path(slurmDir + "/" + strconv.Itoa(number))
}

// PrepareTask prepares the task of the array job in which it is called. Index 0 is task first.
func PrepareTask(dir string, first int) (*run.Job, error) {
	s, err := readSubmission(dir)
	if err != nil {
		return nil, err
	}
	index, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil || first+index < 0 || first+index >= len(s.Tasks) {
		return nil, fmt.Errorf("SLURM_ARRAY_TASK_ID names no task of %s; `exp run --slurm` starts tasks", dir)
	}
	return run.PreparePart(&s.Manifest, s.Tasks[first+index], run.Options{
		Folder: store.Folder(filepath.Dir(filepath.Dir(dir))), Devices: s.Devices, Force: s.Force, FailFast: s.FailFast, Spread: s.Spread, Memory: s.Memory,
	})
}
