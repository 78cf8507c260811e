package main

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
)

func devicesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "devices",
		Short: "List the devices; exit with 3 if there is no OpenCL device",
		Args:  cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		devices, missing := machine.Devices()
		warn(command, machine.Advice(devices, os.DirFS("/"))...)
		devices = append(devices, machine.Host())
		if *asJSON {
			return cmp.Or(printJSON(command.OutOrStdout(), devices), missing)
		}
		return cmp.Or(printDevices(command.OutOrStdout(), devices), missing)
	}
	return command
}

func printDevices(w io.Writer, devices []store.Environment) error {
	yesNo := map[bool]string{true: "yes", false: "no"}
	table := newTable(w)
	fmt.Fprintln(table, "name\tkind\tunits\tmemory\tfloat64\timages\tsame bytes\tdriver")
	for _, device := range devices {
		d := device.OpenCL
		if d == nil {
			fmt.Fprintf(table, "%s\thost\t%d\t\tyes\tno\tno\tnone: reference variants in Go\n", device.Name, device.Cores)
			continue
		}
		kind := "cpu"
		if d.GPU {
			kind = "gpu"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s\t%s\t%s %s\n", device.Name, kind, d.ComputeUnits, machine.ByteSize(d.Memory),
			yesNo[d.Float64], yesNo[d.MaxImage2D[0] > 0], yesNo[d.Reproducible], d.Platform, d.Driver)
	}
	return table.Flush()
}
