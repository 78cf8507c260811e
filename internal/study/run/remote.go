package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/spec"
	"github.com/clexp/clexp/internal/study/worker"
)

// remoteDevices stands in for devices that other machines will choose: one without a name for
// all the OpenCL ones, and the host, which has the same name everywhere.
func remoteDevices(names []string) (devices []store.Environment) {
	isHost := func(name string) bool { return strings.EqualFold(name, store.HostDevice) }
	if slices.ContainsFunc(names, func(name string) bool { return !isHost(name) }) {
		devices = append(devices, store.Environment{OpenCL: &clrt.Device{Reproducible: true}})
	}
	if slices.ContainsFunc(names, isHost) {
		devices = append(devices, machine.Host())
	}
	return devices
}

// placedTaskFor is taskFor on each device that has a record of the case. Drivers are not compared,
// since those devices are in other machines.
func (j *Job) placedTaskFor(records []*store.Record, n *plan.Node, c store.Case) (task worker.Task) {
	if len(records) == 0 {
		return j.recompute(c, "new")
	}
	for _, record := range records {
		c.Device = record.Device
		if task = j.taskFor(nil, n, c); task.Why != "" {
			break
		}
	}
	return task
}

// SelectedIDs has the cases that the job is to have finished on any device.
func (j *Job) SelectedIDs() map[string]bool {
	selected := map[string]bool{}
	for _, target := range j.Targets {
		for _, n := range target.Selected {
			selected[n.ID] = true
		}
	}
	return selected
}

// Parts packs a remote job's unfinished groups into lists of about size case ids. A group is listed
// whole, since it may land on a device that has none of it. A group is left out if all
// its unfinished cases are taken by tasks in the queue.
func (j *Job) Parts(size int, taken map[string]bool) [][]string {
	selected, unfinished := j.SelectedIDs(), map[string]bool{}
	for _, target := range j.Targets {
		for _, task := range target.Tasks {
			unfinished[task.Case.ID] = true
		}
	}
	cases := slices.DeleteFunc(slices.Clone(j.Manifest.Planned), func(c store.Case) bool { return !selected[c.ID] })
	groups := slices.DeleteFunc(store.Groups(cases), func(group []store.Case) bool {
		return !slices.ContainsFunc(group, func(c store.Case) bool { return unfinished[c.ID] && !taken[c.ID] })
	})
	cases = slices.Concat(groups...)
	partOf, used := partition(groups, (len(cases)+size-1)/size)
	parts := make([][]string, used)
	for _, c := range cases {
		parts[partOf[c.ID]] = append(parts[partOf[c.ID]], c.ID)
	}
	return parts
}

// PreparePart prepares one of a remote job's Parts on this machine's devices, for RunTasks.
// It hashes only the files that those cases read.
func PreparePart(manifest *store.Manifest, ids []string, options Options) (*Job, error) {
	s, err := spec.Parse(manifest.Spec.Source)
	if err != nil {
		return nil, err
	}
	options.NoFallBack = true // the host's cases have other ids
	j := &Job{Options: options, Manifest: manifest}
	onDevice, err := plan.Expand(s, false)
	if err != nil {
		return nil, err
	}
	if err := j.chooseTargets(s, onDevice); err != nil {
		return nil, err
	}
	if j.stamper, err = newStamper(s, nil); err != nil {
		return nil, err
	}
	found := map[string]bool{}
	for _, id := range ids {
		found[id] = false
	}
	for _, target := range j.Targets {
		target.Plan.Cases = slices.DeleteFunc(target.Plan.Cases, func(n *plan.Node) bool { _, wanted := found[n.ID]; return !wanted })
		planned, err := j.stamper.cases(target.Plan, target.Device)
		if err != nil {
			return nil, err
		}
		for _, c := range planned {
			found[c.ID] = true
		}
		if err := j.findTasks(target, planned); err != nil {
			return nil, err
		}
	}
	for name, sum := range j.stamper.named {
		if manifest.Files[name] != sum {
			return nil, fmt.Errorf("%s has changed since the spec was submitted; submit it again", name)
		}
	}
	if slices.ContainsFunc(ids, func(id string) bool { return !found[id] }) {
		return nil, errors.New("an input file has gone since the spec was submitted; submit it again")
	}
	return j, j.CheckDisk()
}

// unplaced is the manifest of a shard. It names no OpenCL device, since other shards may have others.
func (j *Job) unplaced() *store.Manifest {
	manifest, listed := *j.Manifest, map[string]bool{}
	manifest.Planned = nil
	for _, c := range j.Manifest.Planned {
		if c.Device != store.HostDevice {
			if listed[c.ID] {
				continue
			}
			c.Device, c.Stamps.Driver, listed[c.ID] = "", "", true
		}
		manifest.Planned = append(manifest.Planned, c)
	}
	return &manifest
}

// savePlacement tells readers of an unplaced manifest where to look for this machine's records.
func (j *Job) savePlacement() error {
	var devices []string
	for _, target := range j.Targets {
		if target.Device.OpenCL != nil {
			devices = append(devices, target.Device.Name)
		}
	}
	if j.Manifest.Request == "" || len(devices) == 0 {
		return nil
	}
	return j.Folder.SavePlacement(j.Manifest.Request, devices)
}
