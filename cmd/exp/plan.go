package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/study/run"
)

func planCommand() *cobra.Command {
	var flags jobFlags
	command := &cobra.Command{
		Use:   "plan SPEC",
		Short: "Check a spec, and list its cases, the space they need and why each would run",
		Args:  cobra.ExactArgs(1),
	}
	flags.add(command)
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		jobs, err := flags.prepare(command, paths, run.Options{OnlySwept: !*asJSON})
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command.OutOrStdout(), jobs[0].Forecast())
		}
		return printForecast(command.OutOrStdout(), jobs[0].Forecast())
	}
	return command
}

// describeFit is empty for a case that fits in memory whole.
func describeFit(c run.ForecastCase) string {
	switch {
	case c.Why == "":
	case c.Unsupported != "":
		return ", but unsupported: " + c.Unsupported
	case c.Slabs != nil:
		sides := strings.ReplaceAll(strings.Trim(fmt.Sprint(c.Slabs.Shape), "[]"), " ", "×")
		return fmt.Sprintf(", in %d slabs of %s with %s", c.Slabs.Slabs, sides, machine.ByteSize(c.Slabs.Memory))
	}
	return ""
}

func printForecast(w io.Writer, forecast run.Forecast) error {
	table, device := newTable(w), ""
	for _, c := range forecast.Cases {
		if c.Device != device {
			device = c.Device
			fmt.Fprintf(table, "On %s:\nid\tstep\tvariant\tdataset\tseed\tsettings\twould run\n", device)
		}
		seed := ""
		if c.Seed != nil {
			seed = fmt.Sprint(*c.Seed)
		}
		var settings []string
		for _, name := range slices.Sorted(maps.Keys(c.Columns)) {
			if slices.Contains(forecast.Swept, name) {
				settings = append(settings, fmt.Sprintf("%s=%v", name, c.Columns[name]))
			}
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", c.ID, c.Step, c.Variant, c.Dataset, seed, strings.Join(settings, " "), cmp.Or(c.Why, "no: finished")+describeFit(c))
	}
	fmt.Fprintf(table, "\n%d cases, %d to run. Saved arrays take %s on disk; the largest case's arrays take %s of memory.\n",
		len(forecast.Cases), forecast.ToRun, machine.ByteSize(forecast.DiskBytes), machine.ByteSize(forecast.MemoryBytes))
	return table.Flush()
}
