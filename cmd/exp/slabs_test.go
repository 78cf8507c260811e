package main

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/clexp/clexp/internal/store"
)

// slabStudies have the shape, two modes and whether parents are saved filled in at random.
var slabStudies = map[string]string{
	"a chain with metrics": `
step.noisy = { algorithm = "noise", sigma = 0.1, save = SAVE }
step.blur = { algorithm = "gaussian", input = "noisy", sigma = 0.5, mode = "MODE1", save = SAVE, metrics = ["psnr", "ssim", "rel_l2", "max_abs"] }
step.again = { algorithm = "gaussian", input = "blur", sigma = 0.5, mode = "MODE2", against = "noisy", save = SAVE, metrics = ["rmse"] }
step.gap = { algorithm = "expr", input = "again", formula = "x - a", a.step = "noisy", save = SAVE }
step.mean = { algorithm = "reduce", input = "gap", op = "mean", axes = [0, 1, 2] }`,
	"masks": `
step.truth = { algorithm = "threshold", value = 0.5, save = SAVE }
step.blur = { algorithm = "gaussian", sigma = 0.5, mode = "MODE1", against = "reference", save = SAVE, metrics = ["max_abs"] }
step.mask = { algorithm = "threshold", input = "blur", against = "truth", save = SAVE, metrics = ["dice", "iou"] }`,
	"a pipeline with an own kernel": `
step.run = { algorithm = "sharpen", save = SAVE, metrics = ["rmse"] }
step.alone = { algorithm = "rise", input = "run" }
step.wide = { algorithm = "blurs" }

[pipeline.blurs]
step.one = { algorithm = "gaussian", sigma = 0.5, mode = "MODE1" }
step.two = { algorithm = "gaussian", input = "one", sigma = 0.5, mode = "MODE1" }
step.gap = { algorithm = "expr", input = "two", formula = "x - a", a.step = "one" }

[pipeline.sharpen]
repeat = 2
state.u = "input"
next.u = "mixed"
step.blur = { algorithm = "gaussian", input = "u", sigma = 0.5, mode = "nearest" }
step.edge = { algorithm = "rise", input = "blur" }
step.noisy = { algorithm = "noise", input = "edge", sigma = 0.1 }
step.mixed = { algorithm = "expr", input = "noisy", formula = "x - a", a.step = "input" }

[kernel.rise]
source = """kernel void rise(global const float *in, global float *out, long plane, long size) {
    const long i = get_global_id(0);
    if (i < size) out[i] = in[i] - in[i < plane ? i : i - plane];
}"""
args = [{ input = "in" }, { output = "out" }, { long = "width * height" }, { long = "size" }]
global = ["size"]
halo = [1, 0, 0]`,
}

func TestStudiesInSlabsEqualTheWhole(t *testing.T) {
	for name, steps := range slabStudies {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(23, uint64(len(name))))
			mode := func() string { return []string{"wrap", "reflect", "wrap", "constant"}[random.IntN(4)] }
			for trial := range 4 {
				depth, height, width := 150+random.IntN(60), 40+random.IntN(30), 50+random.IntN(30)
				spec := fmt.Sprintf("timing.samples = 1\ndataset.v = { generate = \"uniform\", shape = [%d, %d, %d], axes = \"zyx\", data_range = 1 }", depth, height, width) +
					strings.NewReplacer("SAVE", fmt.Sprint(trial%2 == 0), "MODE1", mode(), "MODE2", mode()).Replace(steps)
				memory := fmt.Sprintf("%dB", 4*depth*height*width*(110+random.IntN(60))/100)
				w := newWorkspace(t, spec)
				var whole, cut store.Results
				w.decode(&whole, "run", "s.toml", "--out", "whole")
				w.decode(&cut, "run", "s.toml", "--out", "cut", "--memory", memory)
				for i, want := range whole.Cases {
					switch got := cut.Cases[i]; {
					case got.Status != store.OK:
						t.Errorf("%s is %s in %s: %s\n%s", got.Step, got.Status, memory, got.Reason, spec)
					case !reflect.DeepEqual(got.Outputs, want.Outputs) || !reflect.DeepEqual(got.Metrics, want.Metrics):
						t.Errorf("%s in %s gives\n%v %v, not\n%v %v\n%s", got.Step, memory, got.Outputs, got.Metrics, want.Outputs, want.Metrics, spec)
					case want.Timing.Slabs > 0 || got.Timing.Slabs < 2 && want.Algorithm != "threshold" && want.Algorithm != "reduce":
						t.Errorf("%s took %d slabs with no limit, and %d in %s", got.Step, want.Timing.Slabs, got.Timing.Slabs, memory)
					}
				}
				w.hashes("cut")
			}
		})
	}
}
