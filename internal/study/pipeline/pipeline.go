// Package pipeline makes one algorithm of several steps, which may be repeated with state. Nothing
// between the steps leaves the device.
package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/study/userkernel"
)

// Pipeline is a [pipeline.NAME] table.
type Pipeline struct {
	Name string
	// Params have the types of their defaults. Each gets that of the parameters which it is passed to.
	Params []algorithms.Param
	States []State
	// Repeat is the number of rounds; nil is one.
	Repeat *userkernel.Formula
	Steps  []*Step
	// Outputs are states and steps.
	Outputs []Source
}

// Source stands for an array inside a pipeline: Input, a state, a step, or "STEP.OUTPUT".
type Source string

// Input is the input of the step that calls the pipeline.
const Input Source = "input"

// split gives the name, and the output after its dot.
func (s Source) split() (name, output string) {
	name, output, _ = strings.Cut(string(s), ".")
	return name, output
}

// Param stands for the value of one of the pipeline's parameters.
type Param string

// State is an array that passes from round to round.
type State struct {
	Name string
	// Start is a Source, a Param or Zeros.
	Start any
	// Next is empty for a state that never changes.
	Next Source
}

// Zeros is an array of zeros.
type Zeros struct {
	Shape []userkernel.Formula
	DType array.DType
}

// Step is a [pipeline.NAME.step.NAME] table.
type Step struct {
	Name      string
	Algorithm *algorithms.Algorithm
	// Variant runs on the device.
	Variant algorithms.Variant
	// Input is a Source or a Param, and nil for an algorithm that takes none.
	Input any
	// Params are as TOML gives them, with a Source or a Param where the spec has a table for one.
	Params map[string]any

	when when
}

// Error is a fault of the pipeline's table.
type Error struct {
	// Key leads from the top of the spec to the key at fault.
	Key     []string
	Problem string
}

func (e *Error) Error() string { return strings.Join(e.Key, ".") + ": " + e.Problem }

// errorf makes an *Error at a key such as "step.blur.input", whose names have no dots of their own.
func (p *Pipeline) errorf(key, format string, args ...any) error {
	return &Error{append([]string{"pipeline", p.Name}, strings.Split(key, ".")...), fmt.Sprintf(format, args...)}
}

// Algorithm checks all that needs no data, and declares the pipeline. It has a reference if every
// step has one. Its revisions are the sums of theirs, so that they rise when any of those does.
func (p *Pipeline) Algorithm() (*algorithms.Algorithm, error) {
	if err := p.checkSources(); err != nil {
		return nil, err
	}
	if err := p.typeParams(); err != nil {
		return nil, err
	}
	if err := p.schedule(); err != nil {
		return nil, err
	}
	a := &algorithms.Algorithm{Name: p.Name, Input: p.declaredInput(), Params: p.Params, Describe: p.describe, Reference: p.reference}
	device := algorithms.Variant{Name: "device", Prepare: p.prepare, Reach: func(call algorithms.Call) []algorithms.Reach { return p.reach(call, false) }}
	a.ReferenceReach = func(call algorithms.Call) []algorithms.Reach { return p.reach(call, true) }
	for _, step := range p.Steps {
		a.Seeded = a.Seeded || step.Algorithm.Seeded
		a.ReferenceRevision += step.Algorithm.ReferenceRevision
		device.Revision += step.Variant.Revision
		device.SingleUse = device.SingleUse || step.Variant.SingleUse
		if step.Algorithm.Reference == nil {
			a.Reference = nil
		}
	}
	a.Variants = []algorithms.Variant{device}
	return a, nil
}

// declaredInput is none unless the data or the shape of one is used, and a whole result if a step takes that.
func (p *Pipeline) declaredInput() algorithms.Input {
	sources := slices.Clone(p.Outputs)
	for _, step := range p.Steps {
		if step.Input == any(Input) && step.Algorithm.Input.ResultOf != "" {
			return algorithms.Input{ResultOf: step.Algorithm.Input.ResultOf}
		}
		sources = append(sources, step.sources()...)
	}
	for _, state := range p.States {
		sources = append(append(sources, state.Next), find[Source](state.Start)...)
	}
	usesData := slices.ContainsFunc(sources, func(s Source) bool { name, _ := s.split(); return name == string(Input) })
	usesShape := slices.ContainsFunc(p.namesInFormulas(), func(name string) bool { return userkernel.IsSizeOfInput(name) && p.param(name) == nil })
	return algorithms.Input{None: !usesData && !usesShape}
}

func (p *Pipeline) namesInFormulas() (names []string) {
	if p.Repeat != nil {
		names = p.Repeat.Names()
	}
	for _, state := range p.States {
		zeros, _ := state.Start.(Zeros)
		for _, formula := range zeros.Shape {
			names = append(names, formula.Names()...)
		}
	}
	return names
}

// replace copies a value with each T in it, or in its lists, replaced.
func replace[T any](value any, with func(T) any) any {
	switch value := value.(type) {
	case T:
		return with(value)
	case []any:
		replaced := make([]any, len(value))
		for i, member := range value {
			replaced[i] = replace(member, with)
		}
		return replaced
	}
	return value
}

// find lists each T in a value or in its lists.
func find[T any](value any) (found []T) {
	replace(value, func(t T) any {
		found = append(found, t)
		return nil
	})
	return found
}
