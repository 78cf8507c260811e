package all

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/algotest"
)

// conformanceDir holds ArrayFire's published test data, which is not part of this project.
const conformanceDir = "../../../shared/conformance"

type conformanceCase struct {
	Name, Algorithm, Input string
	Params                 map[string]any
	Expect                 map[string]string
	Compare                struct {
		Kind      string
		Tolerance float64
	}
}

// conformanceKinds compares outputs in their declared order. Families add their own kinds.
var conformanceKinds = map[string]func(got, want []*array.Array, tolerance float64) error{
	"max_abs": func(got, want []*array.Array, tolerance float64) error {
		return algotest.MaxAbs(got[0], want[0], tolerance)
	},
}

func TestConformance(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(conformanceDir, "cases.json"))
	if err != nil {
		if os.Getenv("CLEXP_REQUIRE_CONFORMANCE") != "" {
			t.Fatal(err)
		}
		t.Skipf("the conformance data is not beside the checkout: %v", err)
	}
	var cases []conformanceCase
	if err := json.Unmarshal(text, &cases); err != nil {
		t.Fatal(err)
	}
	for _, algorithm := range Algorithms() {
		ofAlgorithm := slices.DeleteFunc(slices.Clone(cases), func(c conformanceCase) bool { return c.Algorithm != algorithm.Name })
		for _, variant := range algorithm.VariantNames() {
			for _, c := range ofAlgorithm {
				t.Run(algorithm.Name+"/"+variant+"/"+c.Name, func(t *testing.T) { c.check(t, algorithm, variant) })
			}
		}
	}
}

func (c conformanceCase) check(t *testing.T, algorithm *algorithms.Algorithm, variant string) {
	load := func(name string) *array.Array {
		a, err := array.Load(filepath.Join(conformanceDir, name))
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	params := algotest.Params{}
	for name, value := range c.Params {
		if table, ok := value.(map[string]any); ok {
			value = load(table["path"].(string))
		}
		params[name] = value
	}
	var want []*array.Array
	for _, output := range algorithm.Outputs {
		if file, ok := c.Expect[output.Name]; ok {
			want = append(want, load(file))
		}
	}
	compare := conformanceKinds[c.Compare.Kind]
	if compare == nil || len(want) != len(c.Expect) {
		t.Fatalf("cannot compare %v as %s", c.Expect, c.Compare.Kind)
	}
	got := algotest.Case{Algorithm: algorithm, Input: load(c.Input), Params: params}.Run(t, variant)
	if err := compare(got, want, c.Compare.Tolerance); err != nil {
		t.Error(err)
	}
}
