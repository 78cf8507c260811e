package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/gate/compare"
	"github.com/clexp/clexp/internal/gate/golden"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/run"
	"github.com/clexp/clexp/internal/study/worker"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check SPEC...",
		Short: "Recompute a spec, and fail if it differs from the goldens beside it",
		Args:  cobra.MinimumNArgs(1),
	}
	flags, asJSON := gateFlags(command), jsonFlag(command)
	var junit, markdown export
	command.Flags().StringVar((*string)(&junit), "junit", "", "write a JUnit report to this `file`")
	command.Flags().StringVar((*string)(&markdown), "markdown", "", "write a summary for a pull request to this `file`")
	command.RunE = func(command *cobra.Command, paths []string) error {
		if err := errors.Join(junit.claim(), markdown.claim()); err != nil {
			return err
		}
		gates, err := prepareGates(command, flags, paths)
		if err != nil {
			return err
		}
		var reports []*compare.Report
		for _, g := range gates {
			report, err := g.check(command, flags)
			if err == nil && !*asJSON {
				err = report.WriteText(command.OutOrStdout(), false)
			}
			if err != nil {
				return err
			}
			reports = append(reports, report)
		}
		if *asJSON {
			err = printJSON(command.OutOrStdout(), reports)
		}
		return cmp.Or(err,
			junit.write(markupMark, func(w io.Writer) error { return compare.WriteJUnit(w, reports) }),
			markdown.write(markupMark, func(w io.Writer) error { return compare.WriteMarkdown(w, reports) }),
			outcome(reports...))
	}
	return command
}

// gateFlags are those of check and bless, which share a folder.
func gateFlags(command *cobra.Command) *jobFlags {
	flags := &jobFlags{suffix: "-check"}
	flags.addSelection(command)
	memoryFlag(command, &flags.memory)
	command.Flags().StringVar(&flags.out, "out", "", "the `folder` to compute in (default results/NAME-check); with several specs, their parent")
	return flags
}

// gate is a spec with its goldens.
type gate struct {
	path    string
	job     *run.Job
	goldens *golden.Goldens
}

func prepareGates(command *cobra.Command, flags *jobFlags, paths []string) (gates []gate, err error) {
	jobs, err := flags.prepare(command, paths, run.Options{Force: true, Untimed: true, NoFallBack: true, Saving: worker.SaveInexact})
	if err != nil {
		return nil, err
	}
	for i, path := range paths {
		goldens, err := golden.Open(path)
		if err != nil {
			return nil, err
		}
		gates = append(gates, gate{path, jobs[i], goldens})
	}
	return gates, nil
}

// selection is what a job was narrowed to.
func selection(job *run.Job) compare.Selection {
	if job.Select == nil {
		return nil
	}
	ids := compare.Selection{}
	for _, target := range job.Targets {
		for _, n := range target.Selected {
			ids[n.ID] = true
		}
	}
	return ids
}

func (g gate) check(command *cobra.Command, flags *jobFlags) (*compare.Report, error) {
	results, err := execute(command, g.job)
	if err != nil {
		return nil, err
	}
	warn(command, g.goldens.Warnings(results)...)
	report := g.goldens.Check(results, selection(g.job))
	var rest []string
	for _, override := range flags.overrides {
		rest = append(rest, "--set", override)
	}
	if flags.memory > 0 {
		rest = append(rest, "--memory", flags.memory.String())
	}
	if flags.out != "" {
		rest = append(rest, "--out", string(results.Folder))
	}
	addReruns(report, []string{"exp", "check", g.path}, rest, len(flags.devices) > 0 || len(g.job.Targets) > 1)
	report.Page = results.Folder.Path("check.html")
	return report, machine.Failure(store.WriteFile(report.Page, report.WriteHTML))
}

// addReruns gives each failure the command that runs it alone.
func addReruns(report *compare.Report, command, flags []string, nameDevice bool) {
	for _, c := range report.Failures() {
		words := slices.Concat(command, []string{"--case", c.ID}, flags)
		if nameDevice {
			words = append(words, "--device", c.Device)
		}
		if c.Verdict != compare.Removed {
			c.Rerun = shellLine(words)
		}
	}
}

// outcome is the error of a command that ran cases and graded them.
func outcome(reports ...*compare.Report) error {
	broken := 0
	for _, report := range reports {
		broken += report.Counts[compare.Failed]
	}
	if broken > 0 {
		return machine.Failure(fmt.Errorf("%d of the cases did not run to the end", broken))
	}
	return differences(reports...)
}

func differences(reports ...*compare.Report) error {
	failures, cases := 0, 0
	for _, report := range reports {
		if !report.Passed() && len(report.Failures()) == 0 {
			return checkFailure{fmt.Errorf("no case of %s could be compared", report.Name)}
		}
		failures, cases = failures+len(report.Failures()), cases+len(report.Cases)
	}
	if failures > 0 {
		return checkFailure{fmt.Errorf("%d of %d cases do not match", failures, cases)}
	}
	return nil
}
