package pipeline

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/study/userkernel"
)

// trace says how a variable depends on the pipeline's input, whose axes are the ones that may be cut.
type trace struct {
	// along has the input's axis for each of the variable's, or Uncut.
	along []int
	// halos is for each of the input's axes.
	halos []int
}

// tracer adds up the reach of the steps.
type tracer struct {
	*loop[trace]
	in algorithms.Slot
	// Reach has an axis for each of the input's, with no halos yet.
	algorithms.Reach
	// ends says that a step with a halo along an axis has met the array's ends there, and did not wrap.
	ends []bool
	// checked has the steps whose checks are in the reach.
	checked []*Step
}

// reach follows the input, and the arrays that broadcast against it, through every round.
func (p *Pipeline) reach(call algorithms.Call, onHost bool) []algorithms.Reach {
	prog, err := p.resolve(call)
	if err != nil || len(prog.input) != 1 || p.Repeat != nil && slices.ContainsFunc(p.Repeat.Names(), p.isSize(call)) {
		return nil
	}
	in := call.Slot()
	t := &tracer{newLoop[trace](prog), in, algorithms.Batch(in.Rank()), make([]bool, in.Rank()), nil}
	t.step = func(c *stepCall, _ uint64, _ bool) ([]trace, error) { return t.follow(c, onHost), nil }
	operands := algorithms.Operands[trace]{Input: []trace{t.beside(in)}, Params: map[string][]trace{}}
	for name, variables := range prog.params {
		for _, v := range variables {
			operands.Params[name] = append(operands.Params[name], t.beside(prog.variables[v].Slot))
		}
	}
	for i, v := range prog.variables {
		if v.zeros && v.followsInput {
			t.values[i] = t.beside(v.Slot)
		}
	}
	outputs, _ := t.run(operands) // no step fails
	return []algorithms.Reach{t.total(operands, outputs)}
}

// isSize tells the names in a formula that a slab would give another value.
func (p *Pipeline) isSize(call algorithms.Call) func(name string) bool {
	return func(name string) bool {
		_, isArray := call.Params[name].(algorithms.Slot)
		return isArray || userkernel.IsSizeOfInput(name) && p.param(name) == nil
	}
}

// beside takes an array to run along the input's last axes wherever their sides agree. If a step uses it otherwise, those are not cut.
func (t *tracer) beside(slot algorithms.Slot) trace {
	along := algorithms.LastAxes(slot.Rank(), t.in.Rank())
	for i, axis := range along {
		if axis < 0 || slot.Shape[i] == 1 || slot.Shape[i] != t.in.Shape[axis] {
			along[i] = algorithms.Uncut
		}
	}
	return trace{along: along}
}

func (t *tracer) giveUp(axis int) {
	if axis != algorithms.Uncut {
		t.Axes[axis].Bounded = false
	}
}

func at(along []int, i int) int {
	if i < len(along) {
		return along[i]
	}
	return algorithms.Uncut
}

// wayOf is a step's first way that needs no survey.
func wayOf(c *stepCall, onHost bool) algorithms.Reach {
	reach := c.Variant.Reach
	if onHost {
		reach = c.Algorithm.ReferenceReach
	}
	if reach != nil && len(c.description.OperandChecks) == 0 {
		for _, r := range reach(c.call) {
			if r.Survey == nil && !r.Lists {
				return r
			}
		}
	}
	return algorithms.Reach{}
}

// follow gives the traces of a step's outputs.
func (t *tracer) follow(c *stepCall, onHost bool) (outputs []trace) {
	r := wayOf(c, onHost)
	inOrder := algorithms.LastAxes(len(r.Axes), len(r.Axes))
	if checks := slices.Concat(c.description.InputChecks, r.InputChecks); len(checks) > 0 && c.operands.Input[0] != t.input[0] {
		r = algorithms.Reach{} // they need all of an array that is never whole
	} else if len(checks) > 0 && !slices.Contains(t.checked, c.Step) {
		t.InputChecks, t.checked = append(t.InputChecks, checks...), append(t.checked, c.Step)
	}
	if r.ByOrigin {
		if t.ByOrigin = true; !slices.Equal(t.values[c.operands.Input[0]].along, t.beside(t.in).along) || !slices.Equal(c.call.Layout().Shape, t.in.Shape) {
			t.ByOrigin, t.Axes = false, make([]algorithms.AxisReach, len(t.Axes))
		}
	}
	// of has the input's axis for each of the step's, and sides the operands' side along it.
	of, sides, halos := map[int]int{}, map[int]int{}, make([]int, len(t.Axes))
	read := func(v int, lists [][]int, i int, along []int) {
		if i < len(lists) {
			along = lists[i]
		}
		for axis, halo := range t.values[v].halos {
			halos[axis] = max(halos[axis], halo)
		}
		for j, side := range t.variables[v].Shape {
			own, axis := at(along, j), at(t.values[v].along, j)
			if side == 1 {
				continue
			} else if own == algorithms.Uncut || own >= len(r.Axes) || !r.Axes[own].Bounded {
				t.giveUp(axis)
			} else if earlier, seen := of[own]; seen && earlier != axis {
				t.giveUp(axis)
				t.giveUp(earlier)
			} else {
				of[own], sides[own] = axis, side
			}
		}
	}
	for i, v := range c.operands.Input {
		read(v, r.Along.Input, i, inOrder)
	}
	for name, variables := range c.operands.Params {
		for i, v := range variables {
			read(v, r.Along.Params[name], i, nil)
		}
	}
	for own, axis := range of {
		if reach := r.Axes[own]; axis != algorithms.Uncut && reach.Halo > 0 {
			halos[axis] += reach.Halo
			t.Axes[axis].Wraps, t.ends[axis] = t.Axes[axis].Wraps || reach.Wraps, t.ends[axis] || !reach.Wraps
		}
	}
	for i, slot := range c.description.Outputs {
		along, out := inOrder, trace{halos: halos}
		if i < len(r.Along.Outputs) {
			along = r.Along.Outputs[i]
		}
		for j, side := range slot.Shape {
			axis, isCut := of[at(along, j)]
			if isCut && (side != sides[at(along, j)] || slices.Contains(out.along, axis)) {
				t.giveUp(axis)
			}
			out.along = append(out.along, map[bool]int{true: axis, false: algorithms.Uncut}[isCut])
		}
		outputs = append(outputs, out)
	}
	return outputs
}

// total restates the traces by the axes of the first output.
func (t *tracer) total(operands algorithms.Operands[trace], outputs []trace) algorithms.Reach {
	for _, output := range outputs {
		for axis, halo := range output.halos {
			t.Axes[axis].Halo = max(t.Axes[axis].Halo, halo)
		}
	}
	first, hasHalo := outputs[0].along, false
	for axis, reach := range t.Axes {
		if reach.Wraps && (t.ends[axis] || t.ByOrigin) || hasHalo && t.ByOrigin {
			t.giveUp(axis)
		}
		hasHalo = hasHalo || reach.Halo > 0 || !t.Axes[axis].Bounded
	}
	if t.ByOrigin && (!slices.Equal(first, operands.Input[0].along) || !slices.Equal(t.last().signature.Arrays[0].Shape, t.in.Shape)) {
		return algorithms.Reach{}
	}
	r := algorithms.Reach{Axes: make([]algorithms.AxisReach, len(first)), ByOrigin: t.ByOrigin, InputChecks: t.InputChecks}
	for i, axis := range first {
		if axis != algorithms.Uncut && t.Axes[axis].Bounded {
			r.Axes[i] = t.Axes[axis]
		}
	}
	restate := func(traces []trace) (lists [][]int) {
		for _, trace := range traces {
			along := slices.Clone(trace.along)
			for i, axis := range along {
				if axis != algorithms.Uncut {
					along[i] = slices.Index(first, axis)
				}
			}
			lists = append(lists, along)
		}
		return lists
	}
	r.Along = algorithms.Operands[[]int]{Input: restate(operands.Input), Outputs: restate(outputs), Params: map[string][][]int{}}
	for name, traces := range operands.Params {
		r.Along.Params[name] = restate(traces)
	}
	return r
}

// resolveSlab is resolve for a call that may be a slab. Each step's call then names that of the whole.
func (p *Pipeline) resolveSlab(call algorithms.Call) (*program, error) {
	prog, err := p.resolve(call)
	if err != nil || call.Whole == nil {
		return prog, err
	}
	whole, err := p.resolve(*call.Whole)
	if err != nil {
		return nil, err
	}
	for i := -1; i < len(prog.rounds); i++ {
		for j, c := range prog.round(i).calls {
			c.call.Whole = &whole.round(i).calls[j].call
			if len(c.operands.Input) > 0 && c.operands.Input[0] == prog.input[0] {
				c.description.InputChecks = nil // the reach has them
			}
		}
	}
	return prog, nil
}

// scratch is the most memory that the variables take at once, beyond the operands and the outputs.
func (p *program) scratch() (most int) {
	live := map[int]bool{}
	for _, r := range []*round{p.setup, p.last()} {
		for _, v := range r.states {
			live[v] = p.repeat > 1
		}
		for _, c := range r.calls {
			for _, v := range c.operands.Outputs {
				live[v] = p.repeat > 1 || !slices.Contains(r.outputs, v)
			}
			bytes := 0
			for v, isLive := range live {
				if isLive {
					bytes += max(p.variables[v].Bytes(), 0)
				}
			}
			most = max(most, bytes)
			for _, v := range c.spent {
				live[v] = false
			}
		}
		if p.repeat == 0 {
			break
		}
	}
	return most
}
