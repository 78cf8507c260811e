// Exp runs experiments with signal and image algorithms on OpenCL devices.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/machine"
)

// The exit codes.
const (
	exitCheckFailed = 1
	exitBadInput    = 2
	exitBroken      = 3
	exitInterrupted = 130
)

// checkFailure is a check or comparison that ran, and found a difference.
type checkFailure struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends exp at once
	command, err := rootCommand().ExecuteContextC(ctx)
	if interrupted := errors.Is(err, context.Canceled); interrupted && command.Name() == "run" {
		fmt.Fprintln(os.Stderr, "exp: interrupted; the same command carries on from here")
	} else if interrupted {
		fmt.Fprintln(os.Stderr, "exp: interrupted")
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "exp:", err)
	}
	os.Exit(exitCode(err))
}

func exitCode(err error) int {
	_, broken := errors.AsType[*machine.Error](err)
	_, differs := errors.AsType[checkFailure](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case broken:
		return exitBroken
	case differs:
		return exitCheckFailed
	}
	return exitBadInput
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "exp",
		Short:         "Run experiments with signal and image algorithms on OpenCL",
		Example:       "  exp init\n  exp run quickstart.toml",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(explainFlag)
	addGroup(root, "Studies", initCommand(), planCommand(), runCommand(), reportCommand(), applyCommand(), statusCommand(), mergeCommand(), tuneCommand())
	addGroup(root, "Checks", blessCommand(), checkCommand(), compareCommand(), reproduceCommand(), abCommand(), historyCommand())
	addGroup(root, "Information", listCommand(), infoCommand(), devicesCommand(), versionCommand())
	root.AddCommand(applyWorkerCommand(), buildProgramsCommand(), serveCommand(), slurmReportCommand(), slurmTaskCommand(), workerCommand())
	addCompletions(root)
	return root
}
