package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/cluster/slurm"
	"github.com/clexp/clexp/internal/gate/ab"
	"github.com/clexp/clexp/internal/gate/compare"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/report"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/run"
	"github.com/clexp/clexp/internal/study/userkernel"
	"github.com/clexp/clexp/internal/study/worker"
)

func runCommand() *cobra.Command {
	var flags jobFlags
	var options run.Options
	command := &cobra.Command{
		Use:   "run SPEC...",
		Short: "Run what is missing of a spec, then write tables, plots and the report",
		Args:  cobra.MinimumNArgs(1),
	}
	flags.add(command)
	command.Flags().BoolVar(&options.FailFast, "fail-fast", false, "stop at the first failed case")
	sanitize := command.Flags().Bool("sanitize", false, "run untimed under Oclgrind, which fails a case for a data race or a stray access")
	watching := command.Flags().Bool("watch", false, "keep going, and run again whenever a spec, kernel or input changes")
	onSlurm := command.Flags().Bool("slurm", false, "submit what is missing to Slurm as job arrays, as the spec's [slurm] table says")
	wait := command.Flags().Bool("wait", false, "with --slurm, wait for the jobs and print the results")
	command.MarkFlagsMutuallyExclusive("slurm", "sanitize")
	command.MarkFlagsMutuallyExclusive("slurm", "watch")
	timesOnly := command.Flags().Bool(ab.TimesOnly, false, "keep no arrays, write no report, and print JSON")
	command.Flags().Lookup(ab.TimesOnly).Hidden = true
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if *onSlurm {
			return submitSpecs(command, &flags, paths, options, *wait, *asJSON)
		} else if *wait {
			return errors.New("--wait goes with --slurm")
		}
		if *timesOnly {
			options.Saving, options.NoFallBack = worker.SaveNothing, true
		}
		if *sanitize {
			cleanUp, err := machine.Sanitize()
			if err != nil {
				return err
			}
			defer cleanUp()
			flags.devices, flags.suffix, options.Untimed = []string{"all"}, "-sanitize", true
		}
		once := func() ([]*run.Job, error) { return runSpecs(command, &flags, paths, options, *asJSON) }
		if *watching {
			return watchSpecs(command, &flags, paths, once)
		}
		_, err := once()
		return err
	}
	return command
}

func runSpecs(command *cobra.Command, flags *jobFlags, paths []string, options run.Options, asJSON bool) ([]*run.Job, error) {
	options.HeadStart = new(run.HeadStart)
	defer options.HeadStart.Close()
	jobs, err := flags.prepare(command, paths, options)
	if err != nil {
		return nil, err
	}
	for _, job := range jobs {
		if err := slurm.CheckQueue(command.Context(), job); err != nil {
			return nil, err
		}
	}
	var failures []error
	for _, job := range jobs {
		failures = append(failures, runJob(command, job, asJSON))
		if command.Context().Err() != nil || options.FailFast && errors.Join(failures...) != nil {
			break
		}
	}
	return jobs, errors.Join(failures...)
}

func runJob(command *cobra.Command, job *run.Job, asJSON bool) error {
	results, err := execute(command, job)
	if results == nil || command.Context().Err() != nil {
		return err
	}
	if job.Saving == worker.SaveNothing {
		return errors.Join(err, printJSON(command.OutOrStdout(), results))
	}
	start := time.Now()
	err = errors.Join(err, cmp.Or(show(command, job.Whole, asJSON), failedCases(results)))
	job.Elapsed.Report += time.Since(start)
	fmt.Fprintln(command.ErrOrStderr(), job.Elapsed)
	return err
}

// execute runs a job behind a progress bar.
func execute(command *cobra.Command, job *run.Job) (*store.Results, error) {
	progress := startProgress(command.ErrOrStderr(), job)
	results, err := job.Execute(command.Context(), progress)
	if progress.stop(); results != nil {
		warn(command, compilerWarnings(results)...)
	}
	return results, err
}

func compilerWarnings(results *store.Results) (warnings []string) {
	for _, record := range results.Cases {
		for _, warning := range record.Warnings {
			if strings.HasPrefix(warning, userkernel.WarningPrefix) && !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

// present writes a folder's report and prints its table. Failed cases are an error.
func present(command *cobra.Command, results *store.Results, asJSON bool) error {
	return cmp.Or(show(command, results, asJSON), failedCases(results))
}

func show(command *cobra.Command, results *store.Results, asJSON bool) error {
	shown := results.WithStale()
	warnings, err := writeReport(shown, report.Write)
	if err != nil {
		return machine.Failure(err)
	}
	warn(command, warnings...)
	out := command.OutOrStdout()
	if asJSON {
		err = printJSON(out, shown)
	} else if err = errors.Join(report.WriteTimings(out, shown), compare.WriteAgreement(out, results)); err == nil {
		_, err = fmt.Fprintf(out, "\nReport: %s\n", results.Folder.Path("report.html"))
	}
	return machine.Failure(err)
}

// failedCases blames the input only if that explains every failure.
func failedCases(results *store.Results) (err error) {
	troubled := slices.DeleteFunc(slices.Clone(results.Cases), func(r *store.Record) bool {
		return r.Status != store.Failed && (r.Status != store.OK || r.Reason == "")
	})
	if failed := results.Count(store.Failed); failed > 0 {
		err = fmt.Errorf("%d of %d cases failed, and %d were skipped; %s says why",
			failed, len(results.Cases), results.Count(store.Skipped), results.Folder.Path("report.html"))
	} else if len(troubled) > 0 {
		err = fmt.Errorf("%d of %d cases could not be timed or scored again, and keep their earlier results; the first, of step %s: %s",
			len(troubled), len(results.Cases), troubled[0].Step, troubled[0].Reason)
	}
	if slices.ContainsFunc(troubled, func(r *store.Record) bool { return !r.BadInput }) {
		return machine.Failure(err)
	}
	return err
}
