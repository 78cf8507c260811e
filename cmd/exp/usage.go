package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func init() { cobra.EnableCommandSorting = false } // the help lists them in the order in which they are used

// addGroup adds commands under a heading of the help. One that gets the wrong number of arguments shows its usage.
func addGroup(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading + ":"})
	for _, command := range commands {
		validate := command.Args
		command.GroupID, command.Args = heading, func(command *cobra.Command, args []string) error {
			if validate != nil && validate(command, args) != nil {
				given := map[bool]string{false: fmt.Sprint(len(args), " arguments"), true: "1 argument"}[len(args) == 1]
				return fmt.Errorf("%s got %s; use `exp %s`", command.Name(), given, command.Use)
			}
			return nil
		}
		root.AddCommand(command)
	}
}

// explainFlag adds a remedy to the error of a flag.
func explainFlag(command *cobra.Command, err error) error {
	if name, isUnknown := strings.CutPrefix(err.Error(), "unknown flag: --"); isUnknown && command.Name() == "apply" {
		return fmt.Errorf("%w; for a parameter write --set %s=VALUE, or see `exp apply --help`", err, name)
	}
	return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
}
