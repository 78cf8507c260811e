// Package run finds which of a spec's cases are missing or out of date in a results folder, and runs
// them in a worker process for each device.
package run

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/report"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/spec"
	"github.com/clexp/clexp/internal/study/worker"
)

// Options say where and how a spec runs.
type Options struct {
	Folder store.Folder
	// Devices replaces the spec's own.
	Devices []string
	// NoFallBack makes it an error if auto finds no OpenCL device.
	NoFallBack bool
	// Force recomputes finished cases, and Untimed leaves out timing.
	Force, Untimed bool
	Saving         worker.Saving
	// Memory is the most bytes that a case's arrays may take, or 0 for all that there is. It changes no result.
	Memory int
	// FailFast stops at the first failed case.
	FailFast bool
	// Shard narrows the selected cases to a part, and Spread shares them among identical devices.
	Shard  Shard
	Spread bool
	// Remote leaves the choice of devices to the machines that run the job's Parts. It needs no OpenCL.
	Remote bool
	// OnlySwept leaves out the columns that have one value, for a job that is listed and never run.
	OnlySwept bool
	// HeadStart, if set, lets a worker start while the job is planned.
	HeadStart *HeadStart
	// Select narrows the cases to run; what they need is added. The others stay as they are.
	Select func(*plan.Plan) ([]*plan.Node, error)
}

// Job is a spec that has been checked and compared with its folder. Nothing has been written yet.
type Job struct {
	Options
	Manifest *store.Manifest
	Targets  []*Target
	Warnings []string
	Elapsed  Elapsed
	// Whole is what Execute has left in the folder: its own results, and those of other devices.
	Whole *store.Results

	stamper *stamper
	// galleryItems are the indices of the items that the spec's galleries show.
	galleryItems []int
}

// Target is a device's share of a job.
type Target struct {
	Device store.Environment
	// Units are the devices that share the tasks: Device and, under Spread, those identical to it.
	Units []string
	Plan  *plan.Plan
	// Tasks are in running order. A selected case without one is finished.
	Tasks []worker.Task
	// Selected are the cases that the job is to have finished on this device.
	Selected []*plan.Node

	// inputs and needed are as in worker.Order.
	inputs map[string][]store.Input
	needed map[string]store.Stamps
	// fits has the cases that do not fit in memory whole, by id.
	fits map[string]fit
	// unbuilt is unbuiltPrograms, for the first time that it is asked.
	unbuilt func() []string
}

// Prepare checks everything that can be known without running.
func Prepare(s *spec.Spec, options Options) (*Job, error) {
	j := &Job{Options: options}
	defer func(start time.Time) { j.Elapsed.Planning = time.Since(start) }(time.Now())
	// A driver's start and the hashes of exp and of the inputs each take about as long as expanding a spec.
	if !j.Remote && !slices.Equal(j.deviceNames(s), []string{store.HostDevice}) {
		j.HeadStart.begin(j.deviceNames(s)[0], s.Source)
		go j.HeadStart.devices()
	}
	go machine.Build()
	// The spec's own errors come first, so that they are the same on every machine.
	onDevice, err := plan.Expand(s, false)
	if err != nil {
		return nil, err
	}
	hashed := sync.OnceValues(func() (*stamper, error) { return newStamper(s, onDevice.Items) })
	go hashed()
	if err := j.chooseTargets(s, onDevice); err != nil {
		return nil, err
	}
	if !utf8.ValidString(string(j.Folder)) {
		return nil, fmt.Errorf("the name %q is not UTF-8, so workers cannot be told it; name another folder with --out", j.Folder)
	}
	if err := j.Folder.Claimable(); err != nil {
		return nil, err
	}
	stamper, err := hashed()
	if err != nil {
		return nil, err
	}
	j.stamper, stamper.onlySwept = stamper, j.OnlySwept && !s.NamesColumns()
	if j.Manifest, err = stamper.manifest(j.Targets[0].Plan); err != nil {
		return nil, err
	}
	if j.Manifest.Shard = j.Shard.String(); j.Remote || j.Shard.Count > 0 {
		j.Manifest.Request = store.Digest(j.deviceNames(s), s.Slurm.Gres)
	}
	for _, target := range j.Targets {
		planned, err := stamper.cases(target.Plan, target.Device)
		if err != nil {
			return nil, err
		}
		if err := j.findTasks(target, planned); err != nil {
			return nil, err
		}
		j.Warnings = append(j.Warnings, j.describeFits(target)...)
		j.Manifest.Planned = append(j.Manifest.Planned, planned...)
	}
	j.Manifest.SortPlanned()
	if err := report.Check(j.Manifest, s.Locate); err != nil {
		return nil, err
	}
	j.planGalleryCopies()
	return j, nil
}

// chooseTargets chooses the devices, and plans for the host if that is one.
func (j *Job) chooseTargets(s *spec.Spec, onDevice *plan.Plan) (err error) {
	j.Untimed = j.Untimed || s.Timing.IsOff()
	j.Warnings = slices.Clone(onDevice.Warnings)
	fallBack := func(warning string) { j.Warnings = append(j.Warnings, warning) }
	if j.NoFallBack {
		fallBack = nil
	}
	var devices []store.Environment
	listing := machine.Listing(j.HeadStart.devices)
	if j.Remote {
		devices = remoteDevices(j.deviceNames(s))
	} else {
		devices, err = listing.Select(j.deviceNames(s), fallBack)
	}
	if _, broken := errors.AsType[*machine.Error](err); err != nil && !broken && len(j.Devices) == 0 {
		return s.Locate(err, "devices")
	} else if err != nil {
		return err
	}
	for _, device := range devices {
		target := &Target{Device: device, Units: []string{device.Name}, Plan: onDevice}
		target.unbuilt = sync.OnceValue(target.unbuiltPrograms)
		if j.Spread && !j.Remote {
			if slices.ContainsFunc(j.Targets, func(t *Target) bool { return slices.Contains(t.Units, device.Name) }) {
				continue
			}
			target.Units = listing.IdenticalDevices(device)
		}
		if device.OpenCL == nil {
			if target.Plan, err = plan.Expand(s, true); err != nil {
				return err
			}
		} else if !device.OpenCL.Reproducible {
			j.Warnings = append(j.Warnings, device.Name+" lacks correct rounding or denormals, so its results are marked as not bit-reproducible")
		}
		j.Targets = append(j.Targets, target)
	}
	return nil
}

func (j *Job) deviceNames(s *spec.Spec) []string {
	if len(j.Devices) > 0 {
		return j.Devices
	}
	return s.Devices
}

// Progress receives a job's events, from several goroutines.
type Progress interface {
	// Finished is called for each task once its record has been written.
	Finished(task worker.Task, status store.Status, reason string)
	// Built counts the programs that are compiled ahead of a device's cases, from 0.
	Built(done, total int)
	// Advanced counts the slabs of a case that does not fit in memory.
	Advanced(worker.Slabs)
	// Printed passes on a line that a kernel printed.
	Printed(line string)
}

var errFailFast = errors.New("stopped at the first failure")

// Execute runs the tasks, all devices at once, and writes index.json. Failed cases are no error,
// but entries of the results. An interruption or a broken machine is one; what has finished by
// then stays in the folder, and in the results if they could be written.
func (j *Job) Execute(ctx context.Context, progress Progress) (*store.Results, error) {
	start := time.Now()
	for _, target := range j.Targets {
		go target.unbuilt() // while the manifest is written
	}
	if err := j.CheckDisk(); err != nil {
		return nil, err
	}
	leave, err := j.Enter()
	if err != nil {
		return nil, err
	}
	defer leave()
	j.Elapsed.Planning += time.Since(start)
	runErr := j.RunTasks(ctx, progress)
	defer func(start time.Time) { j.Elapsed.Report = time.Since(start) }(time.Now())
	runErr = cmp.Or(runErr, machine.Failure(j.saveGalleryCopies()))
	results, err := j.writeIndex()
	return results, cmp.Or(runErr, machine.Failure(err))
}

// RunTasks is the part of Execute that writes only the cases' own files.
func (j *Job) RunTasks(ctx context.Context, progress Progress) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err := j.savePlacement(); err != nil {
		return machine.Failure(err)
	}
	var supervisors []*supervisor
	start := time.Now()
	for _, target := range j.Targets {
		target.buildPrograms(running, progress)
		for i, tasks := range target.shares() {
			supervisors = append(supervisors, &supervisor{job: j, target: target, unit: target.Units[i], tasks: tasks, progress: progress, stop: stop})
		}
	}
	j.Elapsed.Building, start = time.Since(start), time.Now()
	if len(supervisors) > 0 {
		debug.FreeOSMemory() // planning leaves much garbage, and supervising too little to have it collected
	}
	runLock := ""
	if len(supervisors) > 1 {
		runLock = filepath.Join(os.TempDir(), "clexp-run-"+rand.Text()+".lock")
		defer os.Remove(runLock)
	}
	failures := make([]error, len(supervisors))
	var workers sync.WaitGroup
	for i, s := range supervisors {
		s.runLock = runLock
		workers.Go(func() { failures[i] = s.run(running) })
	}
	workers.Wait()
	j.removeStreams()
	if j.Elapsed.Cases = time.Since(start); len(supervisors) > 0 {
		j.Elapsed.Spent = slices.MaxFunc(supervisors, func(a, b *supervisor) int { return a.ended.Compare(b.ended) }).spent
	}
	return cmp.Or(ctx.Err(), machine.Failure(errors.Join(failures...)))
}

// TaskCount is the number of tasks on all devices.
func (j *Job) TaskCount() int {
	count := 0
	for _, target := range j.Targets {
		count += len(target.Tasks)
	}
	return count
}
