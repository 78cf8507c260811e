package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/run"
	"github.com/clexp/clexp/internal/study/spec"
)

// script is the same for every job. All else reaches it as arguments, so no shell ever reads a user's text.
const (
	scriptFile = "job.sh"
	script     = "#!/bin/sh\nexec \"$@\"\n"
)

// Submit queues what a remote job lacks and no queued task is to supply, and after it a job that
// writes the report. If Slurm refuses a job, those that it has accepted are returned with the error.
func Submit(ctx context.Context, job *run.Job) (*Jobs, error) {
	absolute, err := filepath.Abs(string(job.Folder))
	if err != nil {
		return nil, err
	} else if strings.Contains(absolute, `\`) {
		return nil, fmt.Errorf("%s has a backslash, which Slurm cannot take in the path of a log; name another folder with --out", absolute)
	}
	earlier, err := Query(ctx, job.Folder)
	if err != nil {
		return nil, err
	}
	if err := earlier.admit(job); err != nil {
		return nil, err
	} else if err := job.CheckDisk(); err != nil {
		return nil, err
	}
	s := &submitter{Slurm: job.Targets[0].Plan.Spec.Slurm, jobs: &Jobs{Format: store.Format, Arrays: []Array{}}, folder: store.Folder(absolute), arrays: earlier.arrays}
	taken := map[string]bool{}
	for id := range earlier.Cases {
		taken[id] = true
	}
	tasks := job.Parts(s.CasesPerTask, taken)
	leave, err := job.Enter()
	if err != nil {
		return nil, err
	}
	if leave(); len(tasks) == 0 {
		return s.jobs, nil
	}
	s.jobs.Cluster = earlier.cluster
	size, err := arraySize(ctx, cmp.Or(s.jobs.Cluster, namedCluster(s.ExtraArgs)))
	if err != nil {
		return nil, err
	}
	if err := s.freeze(job, tasks); err != nil {
		return nil, machine.Failure(err)
	}
	if err := s.queueArrays(ctx, len(tasks), size); err != nil {
		return s.jobs, err
	}
	return s.jobs, s.queueReport(ctx)
}

var clusterOption = regexp.MustCompile(`^(?:--clusters?=|-M)([^,]+)$`)

func namedCluster(arguments []string) (cluster string) {
	for _, argument := range arguments {
		if match := clusterOption.FindStringSubmatch(argument); match != nil {
			cluster = match[1]
		}
	}
	return cluster
}

type submitter struct {
	spec.Slurm
	jobs       *Jobs
	folder     store.Folder // absolute
	executable string
	// arrays has the ids of the folder's arrays in the queue, those of earlier submissions first.
	arrays []string
}

// freeze writes all that the tasks need, exp itself included, since it holds the built-in kernels.
func (s *submitter) freeze(job *run.Job, tasks [][]string) (err error) {
	s.jobs.Name = "exp-" + store.Slug(job.Manifest.Spec.Name) + "-" + store.Digest(s.folder)[:6]
	if err := s.copyExecutable(job.Manifest.Build); err != nil {
		return err
	}
	for number := slices.Max(append(submissionNumbers(s.folder), 0)) + 1; ; number++ {
		s.jobs.Dir = submissionDir(s.folder, number)
		if err = os.Mkdir(s.jobs.Dir, 0o777); !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	frozen := submission{store.Format, *job.Manifest, job.Devices, job.Force, job.FailFast, job.Spread, job.Memory, tasks}
	frozen.Manifest.Planned = nil
	return cmp.Or(err, store.WriteJSON(filepath.Join(s.jobs.Dir, submissionFile), frozen),
		os.WriteFile(filepath.Join(s.jobs.Dir, scriptFile), []byte(script), 0o666))
}

func (s *submitter) copyExecutable(build store.Build) error {
	copied := store.Output{Path: slurmDir + "/build-" + build.SHA256[:16] + "/exp", SHA256: build.SHA256}
	if s.executable = s.folder.Path(copied.Path); !s.folder.Intact(copied) {
		path, err := os.Executable()
		if err != nil {
			return err
		}
		running, err := os.Open(path)
		if err != nil {
			return err
		}
		defer running.Close()
		if err := store.WriteFile(s.executable, func(w io.Writer) error { _, err := io.Copy(w, running); return err }); err != nil {
			return err
		}
	}
	return os.Chmod(s.executable, 0o755)
}

// queueArrays splits the tasks into arrays. Slurm limits the tasks at once only within an array,
// so under a limit each array waits for an earlier one, and only as many run at once as the limit allows.
func (s *submitter) queueArrays(ctx context.Context, tasks, size int) error {
	for first := 0; first < tasks; first += size {
		count := min(size, tasks-first)
		indices := fmt.Sprintf("--array=0-%d", count-1)
		var after []string
		if s.TasksAtOnce > 0 {
			indices += "%" + strconv.Itoa(min(s.TasksAtOnce, count))
			if ahead := len(s.arrays) - max(1, s.TasksAtOnce/size); ahead >= 0 {
				after = s.arrays[ahead : ahead+1]
			}
		}
		options := slices.Concat(option("gres", s.Gres), s.options(after), []string{indices, s.logTo("%A_%a.log")})
		id, err := s.queue(ctx, options, TaskCommand, s.jobs.Dir, strconv.Itoa(first))
		if err != nil {
			return fmt.Errorf("%d of %d tasks are queued: %w", first, tasks, err)
		}
		s.arrays, s.jobs.Arrays = append(s.arrays, id), append(s.jobs.Arrays, Array{id, first, count})
		if err := s.saveJobs(); err != nil {
			return err
		}
	}
	return nil
}

// ErrNoReport marks the refusal of the last job, which costs no result.
var ErrNoReport = errors.New("no job will write the report; `exp report` does")

// gpuOption matches sbatch's options that ask for GPUs, or mean nothing without them.
var gpuOption = regexp.MustCompile(`^(?:-G|--gpu|--gres|--tres-|--[a-z]+-per-gpu\b)`)

// queueReport asks for no GPU, unless the site refuses a job without one.
func (s *submitter) queueReport(ctx context.Context) (err error) {
	options := append(s.options(s.arrays), s.logTo("report.log"))
	plain := slices.DeleteFunc(slices.Clone(options), gpuOption.MatchString)
	s.jobs.Report, err = s.queue(ctx, plain, ReportCommand, string(s.folder))
	if options = slices.Concat(option("gres", s.Gres), options); err != nil && len(options) > len(plain) {
		s.jobs.Report, err = s.queue(ctx, options, ReportCommand, string(s.folder))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoReport, err)
	}
	return s.saveJobs()
}

// options are those that all jobs share. Of two that clash sbatch takes the later.
func (s *submitter) options(after []string) []string {
	options := slices.Concat(option("partition", s.Partition), option("time", s.Time), option("mem", s.Memory), option("account", s.Account),
		s.ExtraArgs, option("clusters", s.jobs.Cluster), option("job-name", s.jobs.Name), option("chdir", s.jobs.Dir), option("open-mode", "append"))
	if len(after) > 0 {
		options = append(options, "--dependency=afterany:"+strings.Join(after, ":"))
	}
	return options
}

// logTo names the whole path, since Slurm reads a percent sign as a pattern even in the working folder.
func (s *submitter) logTo(pattern string) string {
	return "--output=" + filepath.Join(strings.ReplaceAll(s.jobs.Dir, "%", "%%"), pattern)
}

func option(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{"--" + name + "=" + value}
}

// queue keeps later jobs on the cluster that took the first, since dependencies reach no further.
func (s *submitter) queue(ctx context.Context, options []string, arguments ...string) (string, error) {
	id, cluster, err := sbatch(ctx, slices.Concat(options, []string{filepath.Join(s.jobs.Dir, scriptFile), s.executable}, arguments)...)
	s.jobs.Cluster = cmp.Or(cluster, s.jobs.Cluster)
	return id, err
}

func (s *submitter) saveJobs() error {
	return machine.Failure(store.WriteJSON(filepath.Join(s.jobs.Dir, jobsFile), s.jobs))
}
