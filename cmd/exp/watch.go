package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/study/run"
	"github.com/clexp/clexp/internal/study/watch"
)

// watchSpecs runs, and runs again after each edit, until it is interrupted. An error is only printed,
// since the next edit may mend it.
func watchSpecs(command *cobra.Command, flags *jobFlags, paths []string, once func() ([]*run.Job, error)) error {
	watcher := watch.Start(paths, flags.overrides)
	for {
		jobs, err := once()
		if interrupted := command.Context().Err(); interrupted != nil {
			return interrupted
		}
		if err != nil {
			fmt.Fprintln(command.ErrOrStderr(), "exp:", err)
		}
		for _, job := range jobs {
			if job.Whole != nil {
				watcher.Follow(job.Whole)
			}
		}
		flags.force = false
		fmt.Fprintln(command.ErrOrStderr(), "Watching for edits; Ctrl-C stops.")
		if err := watcher.Await(command.Context()); err != nil {
			return err
		}
	}
}
