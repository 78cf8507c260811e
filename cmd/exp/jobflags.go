package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/run"
	"github.com/clexp/clexp/internal/study/spec"
)

// jobFlags are the flags that say what a spec's job is.
type jobFlags struct {
	out       string
	devices   []string
	overrides []string
	cases     []string
	force     bool
	shard     run.Shard
	spread    bool
	memory    machine.Size
	// suffix sets the default folder apart from that of `exp run`.
	suffix string
	// load, if set, takes the place of spec.Load.
	load func(path string, overrides []string) (*spec.Spec, error)
}

// addSelection adds the flags that choose cases and devices.
func (f *jobFlags) addSelection(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.devices, "device", nil, "auto, gpu, cpu, host, all, or part of a device's `name`; repeatable")
	flags.StringArrayVar(&f.overrides, "set", nil, "change the spec with `KEY=VALUE`, as in blur.sigma=2; repeatable")
	flags.StringArrayVar(&f.cases, "case", nil, "only the case with this `id`, or every case of this step, and what it needs; repeatable")
}

func memoryFlag(command *cobra.Command, memory *machine.Size) {
	command.Flags().Var(memory, "memory", "the most that a case's arrays may take, such as 2GiB; a larger case runs in slabs (default: what the host and the device have)")
}

func (f *jobFlags) add(command *cobra.Command) {
	f.addSelection(command)
	memoryFlag(command, &f.memory)
	command.Flags().StringVar(&f.out, "out", "", "the results `folder` (default results/NAME); with several specs, their parent")
	command.Flags().BoolVar(&f.force, "force", false, "recompute finished cases too")
	command.Flags().Var(&f.shard, "shard", "only part I of N, from 1; exp merge joins the parts")
	command.Flags().BoolVar(&f.spread, "spread", false, "share each device's cases with the identical devices of this machine")
}

// prepare checks every spec before any of them runs.
func (f *jobFlags) prepare(command *cobra.Command, paths []string, options run.Options) (jobs []*run.Job, err error) {
	options.Devices, options.Force = f.devices, options.Force || f.force
	options.Shard, options.Spread, options.Memory = f.shard, f.spread, int(f.memory)
	if len(f.cases) > 0 {
		options.Select = f.selectCases
	}
	if f.load == nil {
		f.load = spec.Load
	}
	for _, path := range paths {
		s, err := f.load(path, f.overrides)
		if err != nil {
			return nil, err
		}
		options.Folder = f.folder(s, len(paths))
		if slices.ContainsFunc(jobs, func(j *run.Job) bool { return j.Folder == options.Folder }) {
			return nil, fmt.Errorf("two specs are named %s and would share %s; run them one at a time, each with its own --out", s.Name, options.Folder)
		}
		if f.out == "" && f.suffix == "" {
			if err := checkNamesake(s, options.Folder); err != nil {
				return nil, err
			}
		}
		job, err := run.Prepare(s, options)
		if err != nil {
			return nil, err
		}
		warn(command, job.Warnings...)
		jobs = append(jobs, job)
	}
	return jobs, nil
}

// checkNamesake refuses a default folder that holds the results of another spec of the same name below
// the working folder. One elsewhere is the original of a project that has been copied.
func checkNamesake(s *spec.Spec, folder store.Folder) error {
	earlier, err := folder.Source()
	if err != nil || earlier.Dir == s.Source.Dir {
		return nil
	}
	here, _ := os.Getwd() // without it, nothing is below it
	path, _ := filepath.Rel(here, filepath.Join(earlier.Dir, earlier.File))
	other, err := os.Stat(path)
	if own, _ := os.Stat(filepath.Join(s.Source.Dir, s.Source.File)); err != nil || !filepath.IsLocal(path) || os.SameFile(own, other) {
		return nil
	}
	return fmt.Errorf("%s holds the results of %s; name another folder with --out, or this one to replace them", folder, path)
}

func (f *jobFlags) folder(s *spec.Spec, specs int) store.Folder {
	name := s.Name
	if strings.Trim(name, ".") == "" {
		name = "spec"
	}
	switch {
	case f.out == "":
		return store.Folder(filepath.Join("results", name+f.suffix))
	case specs > 1:
		return store.Folder(filepath.Join(f.out, name))
	}
	return store.Folder(f.out)
}

func (f *jobFlags) selectCases(p *plan.Plan) (selected []*plan.Node, err error) {
	for _, wanted := range f.cases {
		before := len(selected)
		for _, n := range p.Cases {
			if n.ID == wanted || n.Name == wanted {
				selected = append(selected, n)
			}
		}
		if len(selected) == before {
			return nil, fmt.Errorf("--case %s: %s has no such case or step; `exp plan` lists them", wanted, p.Spec.Source.File)
		}
	}
	return selected, nil
}
