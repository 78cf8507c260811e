package pipeline

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/reduce"
	"github.com/clexp/clexp/internal/declare"
)

// runner enqueues a program's steps. A state passes to the next round by its array, never by a copy.
type runner struct {
	*loop[*clrt.Array]
	scope   *clrt.Scope
	runners map[*stepCall]algorithms.Runner
	// conversions are by variable and type.
	conversions map[conversionKey]*conversion
	// scratch has the arrays that steps write, and pools says which of them may hold each variable.
	scratch map[string][]*clrt.Array
	pools   []string
	// outputs are the arrays that the caller wants the results in.
	outputs []*clrt.Array
	// checked has the steps whose checks of values have passed for the operands given.
	checked map[*Step]bool
	given   declare.Device
}

type conversionKey struct {
	variable int
	dtype    array.DType
}

// conversion brings a variable to the type that a step declares.
type conversion struct {
	run func(*clrt.Array) (*clrt.Array, error)
	// kept is the result for a variable that is the same in every round.
	kept *clrt.Array
}

func (p *Pipeline) prepare(scope *clrt.Scope, call algorithms.Call) (algorithms.Runner, error) {
	prog, err := p.resolveSlab(call)
	if err != nil {
		return nil, err
	}
	r := &runner{
		loop: newLoop[*clrt.Array](prog), scope: scope, runners: map[*stepCall]algorithms.Runner{},
		conversions: map[conversionKey]*conversion{}, scratch: map[string][]*clrt.Array{}, pools: make([]string, len(prog.variables)),
	}
	r.step, r.middle = r.runStep, scope.Bulk
	for i := -1; i < min(prog.repeat, len(prog.rounds)); i++ {
		for _, c := range prog.round(i).calls {
			if err := r.prepareStep(c); err != nil {
				return nil, fmt.Errorf("step %s: %w", c.Name, err)
			}
		}
	}
	starts := make([]*clrt.Array, len(prog.variables))
	for _, i := range prog.setup.next {
		if v := prog.variables[i]; v.inline != nil {
			starts[i], err = scope.Upload(v.inline)
		} else if v.zeros {
			if starts[i], err = scope.NewArray(v.Layout); err == nil {
				err = scope.Fill(starts[i], 0)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return declare.Runner(scope, prog.last().signature.Arrays, func(operands declare.Device) error {
		copy(r.values, starts)
		return r.enqueue(operands)
	}), nil
}

func (r *runner) prepareStep(c *stepCall) error {
	for _, v := range c.operands.Outputs {
		// A user's kernel may skip elements, which must not then show what another step wrote.
		if r.pools[v] = r.variables[v].Layout.String(); c.Variant.SingleUse {
			r.pools[v] += " " + c.Name + "." + r.variables[v].Name
		}
	}
	if _, err := gather(c, r.prepareConversion); err != nil {
		return err
	}
	for earlier, run := range r.runners {
		if earlier.Step == c.Step && reflect.DeepEqual(earlier.call, c.call) {
			r.runners[c] = run
			return nil
		}
	}
	run, err := c.Variant.Prepare(r.scope, c.call)
	r.runners[c] = run
	return err
}

// prepareConversion converts as package execute does for a step outside a pipeline, and uploads inline arrays.
func (r *runner) prepareConversion(i int, dtype array.DType) (*conversion, error) {
	v, key := r.variables[i], conversionKey{i, dtype}
	if dtype == 0 {
		dtype = v.DType
	}
	if r.conversions[key] != nil || dtype == v.DType && v.inline == nil {
		return nil, nil
	}
	c := &conversion{}
	r.conversions[key] = c
	switch {
	case v.inline != nil:
		uploaded, err := r.scope.Upload(v.inline.Convert(dtype))
		c.run = func(*clrt.Array) (*clrt.Array, error) { return uploaded, nil }
		return c, err
	case dtype == array.Bool || v.DType == array.Int64 || v.DType == array.Uint64:
		converted, err := r.scope.NewArray(v.As(dtype))
		c.run = func(in *clrt.Array) (*clrt.Array, error) {
			host, err := r.scope.Download(in)
			if err != nil {
				return nil, err
			}
			return converted, r.scope.Write(converted, host.Convert(dtype))
		}
		return c, err
	}
	plan, err := cast.NewInput(r.scope, v.Layout, dtype)
	c.run = plan.Run
	return c, err
}

func (r *runner) enqueue(operands declare.Device) error {
	for _, c := range r.conversions {
		c.kept = nil
	}
	if r.outputs = operands.Outputs; r.checked == nil || !sameData(r.given, operands) {
		r.checked, r.given = map[*Step]bool{}, operands
	}
	results, err := r.run(operands)
	if err != nil {
		return err
	}
	for i, result := range results {
		if operands.Outputs[i] == nil {
			operands.Outputs[i] = result
		} else if operands.Outputs[i] != result {
			if err := r.scope.Copy(operands.Outputs[i], result); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *runner) runStep(c *stepCall, key uint64, final bool) ([]*clrt.Array, error) {
	operands, err := gather(c, r.fetch)
	if err != nil {
		return nil, err
	}
	if !r.checked[c.Step] {
		if err := c.description.CheckValues(func(param string) (float64, float64, error) { return r.extent(operands.First(param)) }); err != nil {
			return nil, err
		}
		r.checked[c.Step] = true
	}
	operands.Key, operands.Origin, operands.Outputs = key, r.given.Origin, make([]*clrt.Array, len(c.operands.Outputs))
	for i, v := range c.operands.Outputs {
		if at := slices.Index(r.last().outputs, v); final && at >= 0 {
			r.values[v] = r.outputs[at]
		} else if !r.variables[v].IsCounted() {
			if r.values[v], err = r.freeArray(v); err != nil {
				return nil, err
			}
		}
		operands.Outputs[i] = r.values[v]
	}
	return r.runners[c](operands)
}

func sameData(a, b declare.Device) bool {
	return a.Key == b.Key && a.Origin == b.Origin && slices.Equal(a.Input, b.Input) && maps.EqualFunc(a.Params, b.Params, slices.Equal)
}

// extent waits for the device, but only in the first run on some data, which is never timed.
func (r *runner) extent(a *clrt.Array) (least, greatest float64, err error) {
	if a.DType.IsFloat() {
		return reduce.ExtentOnDevice(r.scope.Queue, a)
	}
	host, err := r.scope.Download(a)
	if err != nil {
		return 0, 0, err
	}
	return extentOnHost(host)
}

func (r *runner) fetch(v int, dtype array.DType) (_ *clrt.Array, err error) {
	c := r.conversions[conversionKey{v, dtype}]
	if c == nil {
		return r.values[v], nil
	}
	if c.kept == nil || r.variables[v].varies {
		c.kept, err = c.run(r.values[v])
	}
	return c.kept, err
}

// freeArray finds an array that no variable holds. Only the first few rounds of the first run allocate one.
func (r *runner) freeArray(v int) (*clrt.Array, error) {
	pool := r.pools[v]
	for _, a := range r.scratch[pool] {
		if !slices.Contains(r.values, a) {
			return a, nil
		}
	}
	a, err := r.scope.NewArray(r.variables[v].Layout)
	if err == nil {
		r.scratch[pool] = append(r.scratch[pool], a)
	}
	return a, err
}
