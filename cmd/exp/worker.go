package main

import (
	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/study/worker"
)

func workerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    worker.Command + " DEVICE",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return worker.Serve(args[0], command.InOrStdin(), command.OutOrStdout())
		},
	}
}

func buildProgramsCommand() *cobra.Command {
	return &cobra.Command{
		Use:    worker.BuildCommand + " DEVICE",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, arguments []string) error {
			return worker.Build(arguments[0], command.InOrStdin(), command.OutOrStdout())
		},
	}
}
