package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/experiments"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
)

// examples has a line for each, with its title.
func examples() (text string) {
	for _, name := range experiments.Names() {
		text += fmt.Sprintf("\n  %-22s %s", name, experiments.Title(name))
	}
	return text
}

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "init [EXAMPLE]",
		Short:     "Write an example spec into this folder",
		Long:      "Write an example spec into this folder, by default quickstart.\n" + examples(),
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: experiments.Names(),
		RunE: func(command *cobra.Command, args []string) error {
			files, err := experiments.Files(append(args, "quickstart")[0])
			if err != nil {
				return err
			}
			for _, file := range files {
				if present, err := os.ReadFile(file.Path); !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(present, file.Content) {
					return fmt.Errorf("%s is there already; move it, or run this in another folder", file.Path)
				}
			}
			for _, file := range files {
				err := store.WriteFile(file.Path, func(w io.Writer) error {
					_, err := w.Write(file.Content)
					return err
				})
				if err != nil {
					return machine.Failure(err)
				}
				fmt.Fprintln(command.OutOrStdout(), "Wrote", file.Path)
			}
			fmt.Fprintln(command.OutOrStdout(), "Next: exp run", files[0].Path)
			return nil
		},
	}
}
