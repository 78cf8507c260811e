package pipeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/base/suggest"
	"github.com/clexp/clexp/internal/study/userkernel"
)

const maxRounds = 10_000_000

// result is the variables of the input, a state or a step.
type result struct {
	variables  []int
	attributes json.RawMessage
}

// resolver makes a program. results has what each name stands for in the round at hand.
type resolver struct {
	*Pipeline
	program
	call    algorithms.Call
	results map[string]result
}

// resolve checks every step's call, as each round will make it.
func (p *Pipeline) resolve(call algorithms.Call) (*program, error) {
	r := &resolver{Pipeline: p, call: call, results: map[string]result{}}
	r.input, r.params = r.add(call.Input.Arrays, false), map[string][]int{}
	r.results[string(Input)] = result{r.input, call.Input.Attributes}
	for name, value := range call.Params {
		switch value := value.(type) {
		case algorithms.Slot:
			r.params[name] = r.add([]algorithms.Slot{value}, false)
		case algorithms.Signature:
			r.params[name] = r.add(value.Arrays, false)
		}
	}
	if err := r.resolveRepeat(); err != nil {
		return nil, err
	}
	if err := r.resolveSetup(); err != nil {
		return nil, err
	}
	if err := r.resolveRounds(); err != nil {
		return nil, err
	}
	r.findSpent()
	return &r.program, nil
}

func (r *resolver) add(slots []algorithms.Slot, varies bool) (added []int) {
	for _, slot := range slots {
		added, r.variables = append(added, len(r.variables)), append(r.variables, variable{Slot: slot, varies: varies})
	}
	return added
}

func (r *resolver) addConstant(v variable) []int {
	r.variables = append(r.variables, v)
	return []int{len(r.variables) - 1}
}

func (r *resolver) addInline(a *array.Array) []int {
	return r.addConstant(variable{Slot: algorithms.Slot{Name: "out", Layout: a.Layout}, inline: a})
}

func (r *resolver) signature(from result) algorithms.Signature {
	signature := algorithms.Signature{Attributes: from.attributes}
	for _, v := range from.variables {
		signature.Arrays = append(signature.Arrays, r.variables[v].Slot)
	}
	return signature
}

func (r *resolver) resolveRepeat() error {
	if r.repeat = 1; r.Repeat == nil {
		return nil
	}
	least := 0
	for _, output := range r.Outputs {
		if step := r.step(output); step != nil && step.when != beforeRounds {
			least = 1
		}
	}
	sizes, err := userkernel.Sizes([]userkernel.Formula{*r.Repeat}, r.call, 0)
	if err == nil && (len(sizes) != 1 || sizes[0] < least || sizes[0] > maxRounds) {
		err = fmt.Errorf("this asks for %s rounds; give one number from %d to %d", strings.Trim(fmt.Sprint(sizes), "[]"), least, maxRounds)
	}
	if names := r.Repeat.Names(); err != nil && len(names) == 1 && r.param(names[0]) != nil {
		return algorithms.ParamErrorf(names[0], "%v", err)
	} else if err != nil {
		return r.errorf("repeat", "%v", err)
	}
	r.repeat = sizes[0]
	return nil
}

func (r *resolver) resolveSetup() (err error) {
	r.setup = &round{}
	if r.setup.calls, err = r.resolveSteps(false); err != nil {
		return err
	}
	for _, state := range r.States {
		start, err := r.operand(state.Start, false)
		if err != nil {
			return r.errorf("state."+state.Name, "%v", err)
		}
		r.setup.next = append(r.setup.next, start.variables[0])
	}
	if r.repeat > 0 {
		return nil
	}
	return r.resolveOutputs(r.setup)
}

// resolveRounds adds rounds until one leaves every state as it found it, in type and meaning.
func (r *resolver) resolveRounds() error {
	var states []algorithms.Slot
	for _, v := range r.setup.next {
		states = append(states, r.variables[v].Slot)
	}
	// A change reaches each state within this many rounds, even where each is handed on to the next.
	settled := len(states) + 1
	for {
		for i := range states {
			states[i].Name, states[i].Map = "out", nil
		}
		round, err := r.resolveRound(states)
		if err != nil {
			return err
		}
		r.rounds = append(r.rounds, round)
		changed := -1
		for i, old := range states {
			next := r.variables[round.next[i]].Slot
			if !slices.Equal(next.Shape, old.Shape) {
				return r.errorf("next."+r.States[i].Name, "the state would change from %v to %v; its shape must stay the same", old.Layout, next.Layout)
			}
			if next.Name, next.Map = old.Name, nil; len(r.rounds) >= settled {
				next.Meaning = common(next.Meaning, old.Meaning)
			}
			if states[i] = next; !reflect.DeepEqual(next, old) {
				changed = i
			}
		}
		if changed < 0 {
			return nil
		} else if len(r.rounds) > 4*settled {
			return r.errorf("next."+r.States[changed].Name, "the state has another type in every round; give it one")
		}
	}
}

// common keeps only what two meanings agree on. A range that doubles in each round becomes unknown.
func common(a, b algorithms.Meaning) (m algorithms.Meaning) {
	if a.Kind == b.Kind && slices.Equal(a.Columns, b.Columns) {
		m.Kind, m.Columns = b.Kind, b.Columns
	}
	if a.Range == b.Range {
		m.Range = b.Range
	}
	m.Axes = slices.Clone(b.Axes)
	for i, axis := range m.Axes {
		if !reflect.DeepEqual(axis, a.Axis(i)) {
			if m.Axes[i] = (algorithms.Axis{}); axis.Role == a.Axis(i).Role {
				m.Axes[i].Role = axis.Role
			}
		}
	}
	return m
}

func (r *resolver) resolveRound(states []algorithms.Slot) (_ *round, err error) {
	round := &round{states: r.add(states, true)}
	for i, state := range r.States {
		r.results[state.Name] = result{variables: round.states[i : i+1]}
	}
	if round.calls, err = r.resolveSteps(true); err != nil {
		return nil, err
	}
	round.next = slices.Clone(round.states)
	for i, state := range r.States {
		if state.Next != "" {
			next, err := r.operand(state.Next, false)
			if err != nil {
				return nil, r.errorf("next."+state.Name, "%v", err)
			}
			round.next[i] = next.variables[0]
		}
	}
	return round, r.resolveOutputs(round)
}

// resolveOutputs names one array "out", and several after their sources. A lone step keeps all its own.
func (r *resolver) resolveOutputs(round *round) error {
	for i, state := range r.States {
		r.results[state.Name] = result{variables: round.next[i : i+1]}
	}
	for _, source := range r.Outputs {
		_, output := source.split()
		whole := len(r.Outputs) == 1 && output == "" && r.step(source) != nil
		found, err := r.lookUp(source, whole)
		if err != nil {
			return r.errorf("output", "%v", err)
		}
		signature := r.signature(found)
		if whole {
			round.signature.Attributes = signature.Attributes
		} else if signature.Arrays[0].Name = "out"; len(r.Outputs) > 1 {
			signature.Arrays[0].Name = strings.Replace(string(source), ".", "_", 1)
		}
		round.outputs, round.signature.Arrays = append(round.outputs, found.variables...), append(round.signature.Arrays, signature.Arrays...)
	}
	return nil
}

// lookUp gives the output that a source names, else all of them if whole, else the first.
func (r *resolver) lookUp(source Source, whole bool) (result, error) {
	name, output := source.split()
	found, i := r.results[name], 0
	if output != "" {
		var names []string
		for _, v := range found.variables {
			names = append(names, r.variables[v].Name)
		}
		output, err := suggest.Match("output of "+name, output, names)
		if err != nil {
			return result{}, err
		}
		i = slices.Index(names, output)
	} else if whole {
		return found, nil
	}
	found.variables = found.variables[i : i+1]
	return found, nil
}

// operand gives the variables of a Source, a Param or Zeros, for a step or a state to read.
func (r *resolver) operand(value any, whole bool) (found result, err error) {
	switch value := value.(type) {
	case Source:
		found, err = r.lookUp(value, whole)
		if slices.ContainsFunc(r.signature(found).Arrays, algorithms.Slot.IsCounted) && r.step(value) != nil {
			err = fmt.Errorf("only running tells the length of %s, so it can be the pipeline's output but feed nothing inside; use it in a step outside", value)
		}
	case Param:
		if found.variables = r.params[string(value)]; found.variables == nil {
			inline, err := algorithms.Param{Name: string(value), Type: algorithms.Array}.Parse(r.call.Params[string(value)])
			if err != nil {
				return found, err
			}
			found.variables = r.addInline(r.inPrecision(inline.(*array.Array)))
		}
	case Zeros:
		layout := array.Layout{DType: value.DType}
		if layout.Shape, err = userkernel.Sizes(value.Shape, r.call, 1); err == nil {
			err = layout.Check()
		}
		slot := algorithms.Slot{Name: "out", Layout: layout}
		if len(r.input) > 0 && slices.Equal(layout.Shape, r.call.Layout().Shape) {
			slot = r.call.Slot().Like("out", layout)
		}
		follows := slices.ContainsFunc(value.Shape, func(f userkernel.Formula) bool { return slices.ContainsFunc(f.Names(), r.isSize(r.call)) })
		found.variables = r.addConstant(variable{Slot: slot, zeros: true, followsInput: follows})
	}
	return found, err
}

// inPrecision keeps an inline list, which is float64, from doubling the precision of all that follows it.
func (r *resolver) inPrecision(a *array.Array) *array.Array {
	if a.DType == array.Float64 && (len(r.input) == 0 || r.call.Layout().DType.Real() != array.Float64) {
		return a.Convert(array.Float32)
	}
	return a
}

func (r *resolver) resolveSteps(inRound bool) (calls []*stepCall, err error) {
	for _, step := range r.Steps {
		if (step.when != beforeRounds) != inRound {
			continue
		}
		c, err := r.bind(step)
		var signature algorithms.Signature
		if err == nil {
			c.description, signature, err = step.Algorithm.Check(c.call)
		}
		if err != nil {
			return nil, r.locate(step, err)
		}
		c.operands.Outputs = r.add(signature.Arrays, inRound)
		r.results[step.Name], calls = result{c.operands.Outputs, signature.Attributes}, append(calls, c)
	}
	return calls, nil
}

// bind makes a step's call from the results so far.
func (r *resolver) bind(step *Step) (c *stepCall, err error) {
	c = &stepCall{Step: step, operands: algorithms.Operands[int]{Params: map[string][]int{}}}
	input, err := r.operand(step.Input, step.Algorithm.Input.ResultOf != "")
	if err != nil {
		return nil, algorithms.ParamErrorf("input", "%v", err)
	}
	c.operands.Input, c.call.Input = input.variables, r.signature(input)
	values := map[string]any{}
	for name, value := range step.Params {
		if values[name] = replace(value, func(p Param) any { return r.call.Params[string(p)] }); values[name] == nil {
			delete(values, name)
		} else if param, ok := value.(Param); ok && r.params[string(param)] != nil {
			c.operands.Params[name] = r.params[string(param)]
		}
	}
	declared := step.Algorithm.ParamsFor(values)
	for _, param := range declared {
		if source, ok := values[param.Name].(Source); ok {
			found, err := r.operand(source, param.Type == algorithms.Result)
			if err != nil {
				return nil, algorithms.ParamErrorf(param.Name, "%v", err)
			}
			c.operands.Params[param.Name], values[param.Name] = found.variables, r.signature(found)
			if param.Type == algorithms.Operand {
				values[param.Name] = r.variables[found.variables[0]].Slot
			}
		}
	}
	if c.call.Params, err = algorithms.Bind(declared, values); err != nil {
		return nil, err
	}
	for _, param := range declared {
		if inline, ok := c.call.Params[param.Name].(*array.Array); ok && param.Type == algorithms.Operand {
			c.operands.Params[param.Name] = r.addInline(inline)
		}
	}
	return c, nil
}

// locate puts a step's fault where it can be mended: at the caller's parameter, or in the step's table.
func (r *resolver) locate(step *Step, err error) error {
	_, ofKernel := errors.AsType[*userkernel.DeclarationError](err)
	if _, ofPipeline := errors.AsType[*Error](err); ofKernel || ofPipeline {
		return err
	}
	fault, ok := errors.AsType[*algorithms.ParamError](err)
	if !ok {
		return r.errorf("step."+step.Name, "%v", err)
	}
	if param, ok := step.Params[fault.Param].(Param); ok {
		return algorithms.ParamErrorf(string(param), "%s (as %s in pipeline.%s.step.%s)", fault.Problem, fault.Param, r.Name, step.Name)
	}
	return r.errorf("step."+step.Name+"."+fault.Param, "%s", fault.Problem)
}
