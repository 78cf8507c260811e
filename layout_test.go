package clexp

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// levels lists every package, from the top down. A package imports only from levels below its own.
var levels = []string{
	"cmd/exp .",
	"internal/cluster/slurm internal/cluster/merge internal/gate/replay internal/gate/ab internal/gate/history internal/gate/golden internal/study/serve",
	"internal/gate/compare internal/study/run internal/study/apply internal/study/watch internal/study/tune",
	"internal/study/worker",
	"internal/study/plan",
	"internal/study/spec internal/catalog experiments",
	"internal/report",
	"internal/report/outline internal/report/notebook",
	"internal/report/chart internal/report/pivot internal/report/render internal/report/viewer",
	"internal/report/figure internal/report/listing internal/report/frame",
	"internal/report/page internal/export",
	"internal/algotest internal/study/pipeline internal/study/userpython",
	"internal/schedule internal/metrics internal/study/userkernel",
	"internal/metrics/overlap internal/metrics/quality internal/slab",
	"internal/machine internal/tolerance internal/execute",
	"internal/store datasets algorithms/all",
	"algorithms/register algorithms/restore algorithms/sift algorithms/threshold algorithms/distance algorithms/rank",
	"algorithms/flood algorithms/objects",
	"algorithms/reduce algorithms/convolve algorithms/internal/planes",
	"algorithms/diffusion algorithms/dtcwt algorithms/expr algorithms/fft algorithms/harris algorithms/random algorithms/rearrange algorithms/regions algorithms/warp",
	"algorithms/internal/space",
	"internal/declare",
	"datasets/internal/hdf5 datasets/internal/tiff datasets/internal/zarr",
	"datasets/internal/codec datasets/internal/pixels",
	"datasets/internal/stored",
	"algorithms",
	"internal/compute/cast internal/compute/checksum internal/compute/primitives internal/compute/reduce internal/compute/stack",
	"internal/compute/launch internal/compute/divide internal/compute/border",
	"kernels",
	"clrt",
	"array",
	"internal/base/box internal/base/indexing internal/base/mapped internal/base/parallel internal/base/portable internal/base/suggest",
}

func levelOf(path string) int {
	return slices.IndexFunc(levels, func(level string) bool { return slices.Contains(strings.Fields(level), path) })
}

// packageLists gives a field of `go list`, such as Imports, for each of the module's packages.
// Paths inside the module count from its root.
func packageLists(t *testing.T, field string) (inside, outside map[string][]string) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	inside, outside = map[string][]string{}, map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		name := strings.TrimPrefix(strings.Replace(paths[0], module, ".", 1), "./")
		inside[name] = nil
		for _, path := range paths[1:] {
			if local, ok := strings.CutPrefix(path, module+"/"); ok {
				inside[name] = append(inside[name], local)
			} else {
				outside[name] = append(outside[name], path)
			}
		}
	}
	return inside, outside
}

func TestImportsPointDown(t *testing.T) {
	imports, _ := packageLists(t, "Imports")
	if len(imports["cmd/exp"]) == 0 {
		t.Fatal("no import was listed")
	}
	for importer, list := range imports {
		if levelOf(importer) < 0 {
			t.Errorf("%s has no level; add it to the list in this file", importer)
		}
		for _, imported := range list {
			if levelOf(imported) <= levelOf(importer) {
				t.Errorf("%s imports %s, which is not below it", importer, imported)
			}
		}
	}
}

func TestOnlyReportsNeedThePlottingStack(t *testing.T) {
	_, dependencies := packageLists(t, "Deps")
	for name, plots := range map[string]bool{"internal/report": true, "internal/study/spec": false, "internal/study/worker": false} {
		if slices.Contains(dependencies[name], "gonum.org/v1/plot") != plots {
			t.Errorf("%s depends on the plotting stack: %v, want %v", name, !plots, plots)
		}
	}
}
