// Package catalog describes all that a spec can name, from the declarations, for `exp list` and
// the manual's reference page.
package catalog

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/all"
	"github.com/clexp/clexp/datasets"
	"github.com/clexp/clexp/internal/base/suggest"
	"github.com/clexp/clexp/internal/metrics"
)

// Catalog has an entry for each name.
type Catalog struct {
	Algorithms []Entry `json:"algorithms"`
	Metrics    []Entry `json:"metrics"`
	Generators []Entry `json:"generators"`
	Samples    []Entry `json:"samples"`
}

// Entry describes one algorithm, metric, generator, sample, variant or output.
type Entry struct {
	Name     string  `json:"name"`
	Help     string  `json:"help"`
	Input    string  `json:"input,omitempty"`
	Params   []Param `json:"params,omitempty"`
	Variants []Entry `json:"variants,omitempty"`
	Outputs  []Entry `json:"outputs,omitempty"`
}

// Param describes a parameter.
type Param struct {
	Name     string          `json:"name"`
	Type     algorithms.Type `json:"type"`
	Default  any             `json:"default,omitempty"`
	Required bool            `json:"required,omitempty"`
	Range    string          `json:"range,omitempty"`
	Choices  []string        `json:"choices,omitempty"`
	Help     string          `json:"help"`
}

// New reads the declarations.
func New() (c Catalog) {
	for _, algorithm := range all.Algorithms() {
		c.Algorithms = append(c.Algorithms, describe(algorithm))
	}
	for _, metric := range metrics.All() {
		c.Metrics = append(c.Metrics, Entry{Name: metric.Name, Help: metric.Help})
	}
	for _, generator := range datasets.Generators() {
		c.Generators = append(c.Generators, Entry{Name: generator.Name, Help: generator.Help, Params: describeParams(generator.Params)})
	}
	for _, sample := range datasets.Samples() {
		c.Samples = append(c.Samples, Entry{Name: sample.Name, Help: sample.Help + " (" + sample.Credit + ")"})
	}
	return c
}

// Find looks up an algorithm, else a generator, else a metric or sample.
func (c Catalog) Find(name string) (Entry, error) {
	entries := slices.Concat(c.Algorithms, c.Generators, c.Metrics, c.Samples)
	names := namesOf(entries)
	name, err := suggest.Match("name", name, names)
	if err != nil {
		return Entry{}, err
	}
	return entries[slices.Index(names, name)], nil
}

func namesOf(entries []Entry) (names []string) {
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names
}

func describe(algorithm *algorithms.Algorithm) Entry {
	entry := Entry{Name: algorithm.Name, Help: capitalised(strings.TrimSuffix(algorithm.Summary, ".")), Input: "one array", Params: describeParams(algorithm.Params)}
	if algorithm.OtherParams != "" {
		entry.Params = append(entry.Params, Param{Name: "NAME", Type: "operand or number", Help: algorithm.OtherParams})
	}
	if algorithm.Input.None {
		entry.Input = "none"
	} else if algorithm.Input.ResultOf != "" {
		entry.Input = "the whole result of " + algorithm.Input.ResultOf
	}
	for _, name := range algorithm.VariantNames() {
		variant, _ := algorithm.Variant(name)
		entry.Variants = append(entry.Variants, Entry{Name: name, Help: variant.Help})
	}
	for _, output := range algorithm.Outputs {
		entry.Outputs = append(entry.Outputs, Entry{Name: output.Name, Help: output.Help})
	}
	return entry
}

func describeParams(declared []algorithms.Param) (params []Param) {
	for _, p := range declared {
		param := Param{Name: p.Name, Type: p.Type, Default: p.Default, Required: p.Required, Choices: p.Choices, Help: p.Help}
		if p.Range != nil {
			param.Range = p.Range.String()
		}
		params = append(params, param)
	}
	return params
}

// cells are a parameter's name, values, default and help.
func (p Param) cells() []string {
	values, byDefault := string(p.Type), ""
	if p.Choices != nil {
		values = strings.Join(p.Choices, ", ")
	} else if p.Range != "" {
		values += ", " + p.Range
	}
	if p.Required {
		byDefault = "required"
	} else if p.Default != nil {
		text, _ := json.Marshal(p.Default) // a default is plain data
		byDefault = string(text)
	}
	return []string{p.Name, values, byDefault, p.Help}
}
