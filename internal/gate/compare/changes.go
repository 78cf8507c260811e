package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clexp/clexp/internal/store"
)

// Change is something outside the results that differs between the two sides.
type Change struct {
	What     string `json:"what"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// ChangedFiles lists the files, of a kind such as "input", whose hashes differ or that one side lacks.
func ChangedFiles(kind string, expected, actual map[string]string) (changes []Change) {
	for _, name := range changedKeys(expected, actual) {
		changes = append(changes, Change{kind + " " + name, short(expected[name]), short(actual[name])})
	}
	return changes
}

func short(hash string) string { return cmp.Or(hash[:min(len(hash), 12)], "none") }

func changes(first, second *store.Results) []Change {
	changes := []Change{}
	actual := facts(second)
	for i, fact := range facts(first) {
		if fact[1] != actual[i][1] {
			changes = append(changes, Change{fact[0], cmp.Or(fact[1], "none"), cmp.Or(actual[i][1], "none")})
		}
	}
	changes = append(changes, ChangedFiles("input", first.Files, second.Files)...)
	before, after := digests(first.Spec.Source.Files), digests(second.Spec.Source.Files)
	for _, name := range changedKeys(before, after) {
		changes = append(changes, Change{codeName("own kernel", name), short(before[name]), short(after[name])})
	}
	return append(changes, ChangedFiles("kernel", first.Build.Kernels, second.Build.Kernels)...)
}

// codeName names a file of the spec's own code, which is either Python or of the given kind.
func codeName(kind, file string) string {
	if strings.HasSuffix(file, ".py") {
		kind = "Python file"
	}
	return kind + " " + file
}

func digests(texts map[string]string) map[string]string {
	digests := map[string]string{}
	for name, text := range texts {
		digests[name] = store.Digest(text)
	}
	return digests
}

// facts are names and values, in a fixed order.
func facts(r *store.Results) [][2]string {
	each := func(fact func(store.Environment) string) string {
		var values []string
		for _, device := range r.Devices {
			values = append(values, fact(device))
		}
		return strings.Join(slices.Compact(values), "; ")
	}
	return [][2]string{
		{"device", each(func(d store.Environment) string { return d.Name })},
		{"driver", each(func(d store.Environment) string {
			if d.OpenCL == nil {
				return "none"
			}
			return d.OpenCL.Platform + " " + d.OpenCL.Driver
		})},
		{"system", each(func(d store.Environment) string { return fmt.Sprintf("%s/%s, %d cores", d.OS, d.Arch, d.Cores) })},
		{"exp version", r.Build.Version},
		{"exp build", short(r.Build.SHA256)},
		{"Go", r.Build.Go},
		{"spec text", store.Digest(r.Spec.Source.Text)},
		{"spec commit", r.Spec.GitCommit},
		{"--set", strings.Join(r.Spec.Source.Overrides, " ")},
		{"timing", fmt.Sprintf("samples %d, max_seconds %g, cold %t", r.Spec.Timing.Samples, r.Spec.Timing.MaxSeconds, r.Spec.Timing.Cold)},
	}
}
