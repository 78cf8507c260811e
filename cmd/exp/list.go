package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/catalog"
)

func listCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "list [NAME]",
		Short: "List the algorithms, metrics, generators and samples, or describe one",
		Args:  cobra.MaximumNArgs(1),
	}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		var listing interface{ WriteText(io.Writer) error } = catalog.New()
		if len(args) > 0 {
			if listing, err = catalog.New().Find(args[0]); err != nil {
				return err
			}
		}
		if *asJSON {
			return printJSON(command.OutOrStdout(), listing)
		}
		return listing.WriteText(command.OutOrStdout())
	}
	return command
}
