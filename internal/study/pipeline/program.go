package pipeline

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
)

// program is a pipeline worked out for one call. Its arrays are variables, which go by their index.
type program struct {
	variables []variable
	// input has the variables of the call's input, and params those of its operands.
	input  []int
	params map[string][]int
	// setup runs once, and its next starts the states. Each of rounds runs in its turn, and the last
	// for all that remain. There are several where a state changes its type, as an 8-bit input does.
	setup  *round
	rounds []*round
	repeat int
}

type variable struct {
	algorithms.Slot
	// inline has the values of an array that is known while preparing.
	inline *array.Array
	// followsInput says that the shape of the zeros is worked out from that of an array.
	zeros, followsInput bool
	// varies says that it has another value in each round.
	varies bool
}

type round struct {
	states []int
	calls  []*stepCall
	next   []int
	// outputs are the pipeline's, should this round be the last. signature describes them.
	outputs   []int
	signature algorithms.Signature
}

// stepCall is a step with its call in one round.
type stepCall struct {
	*Step
	call        algorithms.Call
	description algorithms.Description
	operands    algorithms.Operands[int]
	// spent are the variables that nothing reads after this step.
	spent []int
}

func (c *stepCall) reads() []int {
	variables := slices.Clone(c.operands.Input)
	for _, param := range c.operands.Params {
		variables = append(variables, param...)
	}
	return variables
}

// round gives round i, counting from 0, and the setup for -1.
func (p *program) round(i int) *round {
	if i < 0 {
		return p.setup
	}
	return p.rounds[min(i, len(p.rounds)-1)]
}

func (p *program) last() *round { return p.round(p.repeat - 1) }

// findSpent notes where each variable is read for the last time, so that its memory can serve another.
func (p *program) findSpent() {
	needed := map[int]bool{}
	for _, r := range append(slices.Clone(p.rounds), p.setup) {
		for _, v := range slices.Concat(r.next, r.outputs) {
			needed[v] = true
		}
		for _, c := range slices.Backward(r.calls) {
			for _, v := range append(c.reads(), c.operands.Outputs...) {
				if !needed[v] && (r == p.setup || p.variables[v].varies) {
					c.spent = append(c.spent, v)
				}
				needed[v] = true
			}
		}
	}
}

// stepKey is the key of a random step in a round, counted from 0.
func stepKey(key uint64, round int, step string) uint64 {
	message := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, key), uint64(round))
	sum := sha256.Sum256(append(message, step...))
	return binary.LittleEndian.Uint64(sum[:])
}

// loop takes a program through its rounds, with values of type A: arrays on the device or on the host.
type loop[A any] struct {
	*program
	values []A
	// step gives a step's outputs, from values. Final says that it will not run again.
	step func(c *stepCall, key uint64, final bool) ([]A, error)
	// middle, if set, runs the rounds between the first and the last.
	middle func(func() error) error
}

func newLoop[A any](p *program) *loop[A] {
	return &loop[A]{program: p, values: make([]A, len(p.variables))}
}

// run gives the pipeline's outputs. The caller has set the variables that are zeros or inline.
func (l *loop[A]) run(operands algorithms.Operands[A]) (outputs []A, err error) {
	l.set(l.input, operands.Input)
	for name, variables := range l.params {
		l.set(variables, operands.Params[name])
	}
	var states []A
	rounds := func(from, to int) (err error) {
		for i := from; i < to && err == nil; i++ {
			states, outputs, err = l.runRound(i, states, operands.Key)
		}
		return err
	}
	if l.middle == nil || l.repeat < 3 {
		err = rounds(-1, l.repeat)
	} else if err = rounds(-1, 1); err == nil {
		if err = l.middle(func() error { return rounds(1, l.repeat-1) }); err == nil {
			err = rounds(l.repeat-1, l.repeat)
		}
	}
	return outputs, err
}

func (l *loop[A]) runRound(i int, states []A, key uint64) (next, outputs []A, err error) {
	r, final := l.round(i), i < 0 || i == l.repeat-1
	l.set(r.states, states)
	for _, c := range r.calls {
		if final || c.when != lastRound {
			var own uint64
			if c.Algorithm.Seeded {
				own = stepKey(key, max(i, 0), c.Name)
			}
			results, err := l.step(c, own, final)
			if err != nil {
				return nil, nil, fmt.Errorf("step %s: %w", c.Name, err)
			}
			l.set(c.operands.Outputs, results)
		}
		l.forget(c.spent)
	}
	next, outputs = l.get(r.next), l.get(r.outputs)
	for v := range l.values {
		if l.variables[v].varies {
			l.values[v] = *new(A)
		}
	}
	return next, outputs, nil
}

func (l *loop[A]) get(variables []int) []A {
	values := make([]A, len(variables))
	for i, v := range variables {
		values[i] = l.values[v]
	}
	return values
}

func (l *loop[A]) set(variables []int, values []A) {
	for i, v := range variables {
		l.values[v] = values[i]
	}
}

func (l *loop[A]) forget(variables []int) {
	for _, v := range variables {
		l.values[v] = *new(A)
	}
}

// gather gives a step's operands. Fetch gives a variable in the type that the step declares, which may be none.
func gather[A any](c *stepCall, fetch func(variable int, dtype array.DType) (A, error)) (operands algorithms.Operands[A], err error) {
	fetchAll := func(variables []int, dtype array.DType) []A {
		values := make([]A, len(variables))
		for i := 0; i < len(values) && err == nil; i++ {
			values[i], err = fetch(variables[i], dtype)
		}
		return values
	}
	operands.Input, operands.Params = fetchAll(c.operands.Input, c.Algorithm.Input.DType), map[string][]A{}
	for name, variables := range c.operands.Params {
		var dtype array.DType
		if i := slices.IndexFunc(c.Algorithm.Params, func(p algorithms.Param) bool { return p.Name == name }); i >= 0 {
			dtype = c.Algorithm.Params[i].DType
		}
		operands.Params[name] = fetchAll(variables, dtype)
	}
	return operands, err
}
