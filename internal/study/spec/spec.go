// Package spec reads a TOML spec and refuses errors that show without any data, citing the line.
// What depends on the data is checked when package plan expands it.
package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/BurntSushi/toml"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/userpython"
)

// Spec is an experiment.
type Spec struct {
	Source    store.Source
	Name      string
	Title     string
	Notes     string
	Seeds     []uint64
	Devices   []string
	Variables []Variable
	Datasets  []*Dataset
	Steps     []*Step
	Timing    store.Sampling
	Plots     []store.Plot
	Tables    []store.Table
	Galleries []store.Gallery
	Slurm     Slurm
	// Python serves the spec's functions, and is nil if it has none.
	Python *userpython.Interpreter

	doc     *document
	own     map[string]ownAlgorithm
	metrics map[string]ownMetric
	// frozen says that kernels come from Source.Files alone.
	frozen bool
}

// Dataset is a [dataset.NAME] table.
type Dataset struct {
	store.Section
	Settings
}

var datasetKeys = []string{"notes", "sweep", "zip", "exclude"}

// Load reads the spec at path, with the KEY=VALUE arguments of --set applied.
func Load(path string, overrides []string) (*Spec, error) {
	source, err := ReadSource(path)
	if err != nil {
		return nil, err
	}
	source.Overrides = overrides
	return Open(path, source)
}

// ReadSource reads the text of the spec at path.
func ReadSource(path string) (store.Source, error) {
	text, err := readText(path)
	if err != nil {
		return store.Source{}, unreadable(path, err)
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return store.Source{}, err
	}
	if whole := filepath.Join(dir, filepath.Base(path)); !utf8.ValidString(whole) {
		return store.Source{}, fmt.Errorf("the name %q is not UTF-8, so records cannot hold it; rename it, as convmv does", whole)
	}
	return store.Source{File: filepath.Base(path), Dir: dir, Text: text}, nil
}

// unreadable gives the remedy for a path that is no spec.
func unreadable(path string, err error) error {
	if _, missing := os.Stat(path + ".toml"); missing == nil {
		return fmt.Errorf("%w; did you mean %s.toml?", err, path)
	} else if info, missing := os.Stat(path); missing != nil {
		return fmt.Errorf("%w; name a spec, or write one with `exp init`", err)
	} else if info.IsDir() {
		return fmt.Errorf("%s is a folder; name a spec, which is a .toml file", path)
	}
	return err
}

// Open is Load for a spec whose text is at hand. Messages call it shownPath.
func Open(shownPath string, source store.Source) (*Spec, error) {
	source.Files = map[string]string{}
	return parse(shownPath, source, false)
}

// Parse reads a spec again from the Source that Load gave it.
func Parse(source store.Source) (*Spec, error) { return parse(source.File, source, true) }

func parse(shownPath string, source store.Source, frozen bool) (*Spec, error) {
	doc, err := parseDocument(shownPath, source.Text)
	if err != nil {
		return nil, err
	}
	doc.addGiven(source.Given)
	for _, argument := range source.Overrides {
		if err := doc.override(argument); err != nil {
			return nil, err
		}
	}
	s := &Spec{Source: source, Name: strings.TrimSuffix(source.File, filepath.Ext(source.File)), doc: doc, frozen: frozen, own: map[string]ownAlgorithm{}, metrics: map[string]ownMetric{}}
	s.read(table{doc, nil, doc.values, &err})
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Spec) read(root table) {
	root.allow("title", "notes", "seeds", "devices", "sweep", "dataset", "kernel", "pipeline", "python", "metric", "step", "timing", "plot", "table", "gallery", "slurm")
	if s.Title = root.text("title"); s.Title == "" {
		s.Title = s.Name
	}
	s.Notes = root.text("notes")
	s.Seeds = readSeeds(root)
	if s.Devices = root.texts("devices"); s.Devices == nil {
		s.Devices = []string{"auto"}
	}
	s.Variables = readVariables(root.table("sweep"))
	s.Timing = readTiming(root.table("timing"))
	s.Slurm = readSlurm(root.table("slurm"))

	excerpts := s.doc.excerpts()
	section := func(parent table, name string) (table, store.Section) {
		t := parent.table(name)
		if name == "" || strings.Contains(name, ".") || strings.EqualFold(name, algorithms.ReferenceVariant) {
			t.failf("", "a name has no dot and is not \"reference\"; rename it")
		}
		return t, store.Section{Name: name, Notes: t.text("notes"), TOML: excerpts[t.key.String()]}
	}
	datasets, steps := root.table("dataset"), root.table("step")
	for _, name := range datasets.names() {
		t, section := section(datasets, name)
		s.Datasets = append(s.Datasets, &Dataset{section, readSettings(t, datasetKeys, s.Variables)})
	}
	s.readOwn(root)
	for _, name := range steps.names() {
		if datasets.has(name) {
			steps.failf(name, "a dataset has this name too; rename one of them")
		}
		step := s.readStep(section(steps, name))
		for _, shown := range slices.Backward(step.tables) {
			step.TOML = excerpts[shown] + "\n\n" + step.TOML
		}
		s.Steps = append(s.Steps, step)
	}
	if len(s.Steps) == 0 {
		root.failf("", "the spec has no step; add a [step.NAME] table with an algorithm")
	}
	s.readReport(root)
}

func readSeeds(root table) (seeds []uint64) {
	if _, ok := root.values["seeds"].(map[string]any); ok {
		t := root.table("seeds")
		t.allow("first", "count")
		if !t.has("count") {
			t.failf("", "say how many, as in { first = 1, count = 100 }")
		}
		first := t.integer("first", algorithms.AtLeast(0), 0)
		for i := range t.integer("count", algorithms.Between(1, MaxCases), 0) {
			seeds = append(seeds, uint64(first)+uint64(i))
		}
		return seeds
	}
	for _, seed := range setting(root, algorithms.Param{Name: "seeds", Type: algorithms.Ints, Range: algorithms.AtLeast(0)}, []int{0}) {
		seeds = append(seeds, uint64(seed))
	}
	if len(seeds) == 0 {
		root.failf("seeds", "the list is empty; give a seed or remove the key")
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(seeds))); len(distinct) < len(seeds) {
		root.failf("seeds", "a seed is listed twice; keep each once")
	}
	return seeds
}

func readTiming(t table) store.Sampling {
	t.allow("samples", "max_seconds", "cold")
	return store.Sampling{
		Samples:    t.integer("samples", algorithms.Between(0, maxSamples), 7),
		MaxSeconds: t.number("max_seconds", algorithms.Above(0), 2),
		Cold:       t.flag("cold", false),
	}
}

// Locate gives err the line of a table such as ("plot", NAME), or of the key in it that err names.
func (s *Spec) Locate(err error, key ...string) error {
	return (&Settings{doc: s.doc, key: toml.Key(key)}).Locate("", err)
}

// Summary is the spec as a results folder keeps it.
func (s *Spec) Summary() store.Spec {
	summary := store.Spec{Name: s.Name, Title: s.Title, Notes: s.Notes, Source: s.Source, Plots: s.Plots, Timing: s.Timing, Shapes: s.shapeColumns()}
	summary.Tables, summary.Galleries = s.Tables, s.Galleries
	for _, dataset := range s.Datasets {
		summary.Datasets = append(summary.Datasets, dataset.Section)
	}
	for _, step := range s.Steps {
		summary.Steps = append(summary.Steps, step.summary())
	}
	return summary
}
