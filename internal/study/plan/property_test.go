package plan

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/clexp/clexp/internal/study/spec"
)

func list[T any](values []T) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }

func TestExpansionProperties(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		numbers := func(label string) []int {
			return rapid.SliceOfNDistinct(rapid.IntRange(1, 9), 1, 4, rapid.ID[int]).Draw(t, label)
		}
		seeds, shared, widths := numbers("seeds"), numbers("shared"), numbers("widths")
		expand := func(seeds, shared, widths []int, extra string) *Plan {
			p, err := expandText("", fmt.Sprintf("seeds = %s\nsweep.s = %s\n", list(seeds), list(shared))+flat+extra+
				"[step.noisy]\nalgorithm = 'noise'\nsigma = { var = 's' }\n"+
				blur+"input = 'noisy'\ntruncate = { var = 's' }\nsweep.sigma = "+list(widths))
			if err != nil {
				t.Fatal(err)
			}
			return p
		}
		p := expand(seeds, shared, widths, "")
		if got, want := len(casesOf(p, "last")), len(seeds)*len(shared)*len(widths); got != want {
			t.Fatalf("%d cases, want %d", got, want)
		}
		for _, n := range casesOf(p, "last") {
			if parent := n.Input.Node; *n.Seed != *parent.Seed || n.Params["truncate"] != parent.Params["sigma"] {
				t.Fatalf("%v disagrees with its input", n)
			}
		}

		// More of everything, in another order, keeps each case with its id and its key.
		grown := func(values []int) []int { return rapid.Permutation(append(slices.Clone(values), 10)).Draw(t, "order") }
		keys := map[string]*uint64{}
		for _, n := range expand(grown(seeds), grown(shared), grown(widths), "[step.extra]\nalgorithm = 'noise'\nsigma = 1\n").Cases {
			keys[n.ID] = n.Key
		}
		for _, n := range p.Cases {
			if key, kept := keys[n.ID]; !kept || n.Key != nil && *key != *n.Key {
				t.Fatalf("%v changed", n)
			}
		}
	})
}

const ownKernel = `
[kernel.k]
source = "#include \"random.h\""
params = { tile = 4, gain = 0.5, on = true }
defines = { T = "tile", G = "-gain" }
args = [{ input = "in" }, { output = "out", shape = ["shape[-1] % 3 + 1", "in.shape"] }, { ulong = "key" }, { local = "4 * tile" }]
global = ["ceil_div(width, tile) * tile", "min(height, 2) / 1"]
[step.own]
algorithm = "k"
`

// FuzzSpec covers the spec, its overrides, and the formulas and includes of its kernels.
func FuzzSpec(f *testing.F) {
	f.Add(flat+noisy+blur+"input = 'noisy'\nzip.sigma = [1]\nexclude = [{ noisy.sigma = 10 }]\nmetrics = ['rmse']", "noisy.sigma=2")
	f.Add("sweep.n = [3]\n"+flat+last+"algorithm = 'convolve'\nfilter = { generate = 'box', rank = 1, length = { var = 'n' } }\n[plot.p]\nx = 'n'\ny = 'kernel_ms'", "seeds=[1]")
	f.Add(flat+ownKernel, "own.sweep.tile=[1, 2]")
	f.Fuzz(func(t *testing.T, text, override string) {
		if strings.Contains(text+override, "path") {
			t.Skip("it would read files")
		}
		p, err := expandText("", text, override)
		if _, located := errors.AsType[*spec.Error](err); err != nil && !located && !strings.HasPrefix(err.Error(), "--set") {
			t.Errorf("an error without a place: %v", err)
		}
		if err == nil && len(ids(p)) != len(p.Cases) {
			t.Error("two cases share an id")
		}
	})
}

func TestLimits(t *testing.T) {
	var keys strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&keys, "k%d = 1\n", i)
	}
	for says, text := range map[string]string{
		"nests deeper":       "a = " + strings.Repeat("[", 500_000),
		"s.toml:2: this":     "\n" + strings.Repeat("a.", 400_000) + "a = 1",
		"at most 20000 keys": keys.String(),
		"limit is 16 TiB":    last + "algorithm = 'random'\nshape = [10000000, 1000000]",
		"out of range":       "seeds = { count = 1000000000000 }\n" + camera + noisy,
	} {
		if _, err := expandText("", text); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %.200v, want %q", err, says)
		}
	}
	mustExpand(t, "notes = '''"+strings.Repeat("[. ", 1000)+"'''\n"+flat+ownKernel)
}
