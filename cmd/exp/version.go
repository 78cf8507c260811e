package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
)

func versionCommand() *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Print which build of exp this is", Args: cobra.NoArgs}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		build, err := machine.Build()
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command.OutOrStdout(), build)
		}
		_, err = fmt.Fprintf(command.OutOrStdout(), "exp %s (build %.16s, %s, %s/%s, results format %d)\n",
			build.Version, build.SHA256, build.Go, runtime.GOOS, runtime.GOARCH, store.Format)
		return err
	}
	return command
}
