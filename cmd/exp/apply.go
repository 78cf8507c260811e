package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/clexp/clexp/internal/study/apply"
)

func applyCommand() *cobra.Command {
	var request apply.Request
	command := &cobra.Command{
		Use:   "apply ALGORITHM [INPUT] --out DIR",
		Short: "Run one algorithm without a spec, and write DIR/OUTPUT.npy for each output",
		Long: "Run one algorithm without a spec, and write DIR/OUTPUT.npy for each output.\n\n" +
			"INPUT is a file, a folder that exp apply wrote, or the name of a sample.\n" +
			"--out NAME.tif writes a TIFF for Fiji instead, and NAME-OUTPUT.tif for each further output.",
		Example: "  exp apply gaussian photo.png --set sigma=2 --out blurred\n" +
			"  exp apply convolve volume.npy --set filter=psf.npy --variant fft --out seen\n" +
			"  exp apply random --set 'shape=[4, 4]' --seed 7 --out draws",
		Args: cobra.RangeArgs(1, 2),
	}
	flags := command.Flags()
	flags.StringVar(&request.Out, "out", "", "the `folder` to write to, or a .tif file")
	flags.StringArrayVar(&request.Settings, "set", nil, "a parameter as `KEY=VALUE`, or an option of the input as input.KEY=VALUE; repeatable")
	flags.StringVar(&request.Variant, "variant", "", "the variant's `name` (default: the algorithm's first)")
	flags.StringVar(&request.Device, "device", "auto", "auto, gpu, cpu, host, or part of a device's `name`")
	flags.Uint64Var(&request.Key, "seed", 0, "the key of a random algorithm")
	flags.DurationVar(&request.Timeout, "timeout", time.Hour, "give up after this `time`, such as 90s or 2h")
	memoryFlag(command, &request.Memory)
	cobra.CheckErr(command.MarkFlagRequired("out"))
	asJSON := jsonFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		request.Algorithm, request.Input = args[0], append(args, "")[1]
		if request.Timeout <= 0 {
			return fmt.Errorf("--timeout %v: give a time above 0", request.Timeout)
		}
		var slabs atomic.Value
		slabs.Store("")
		stop := showElapsed(command.ErrOrStderr(), request, &slabs)
		result, err := apply.Run(command.Context(), request, func(warning string) { warn(command, warning) },
			func(done, total int) { slabs.Store(fmt.Sprintf(", at slab %d of %d", done, total)) })
		if stop(); err != nil {
			return err
		}
		if *asJSON {
			return printJSON(command.OutOrStdout(), result)
		}
		table := newTable(command.OutOrStdout())
		for i, slot := range result.Arrays {
			fmt.Fprintf(table, "%s\t%v\n", cmp.Or(request.Path(result, i), slot.Name+" is empty, and has no file"), slot.Layout)
		}
		return table.Flush()
	}
	return command
}

// showElapsed says that a slow request is still at work, at ever longer intervals.
func showElapsed(out io.Writer, request apply.Request, slabs *atomic.Value) (stop func()) {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for start, pause := time.Now(), logInterval/2; ; pause = min(2*pause, time.Minute) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
				fmt.Fprintf(out, "%s is still running after %v%s; the timeout is %v\n", request.Algorithm, time.Since(start).Round(time.Second), slabs.Load(), request.Timeout)
			}
		}
	}()
	return stop
}

func applyWorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    apply.Command,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return apply.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout())
		},
	}
}
