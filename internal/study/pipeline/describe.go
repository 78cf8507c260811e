package pipeline

import (
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
)

// describe adds up the cost of the steps over the rounds in which they run.
func (p *Pipeline) describe(call algorithms.Call) (d algorithms.Description, err error) {
	prog, err := p.resolveSlab(call)
	if err != nil {
		return d, err
	}
	last := prog.last()
	d.Scratch = prog.scratch()
	if d.Outputs = last.signature.Arrays; last.signature.Attributes != nil {
		d.Attributes = last.signature.Attributes
	}
	for i := -1; i < min(prog.repeat, len(prog.rounds)); i++ {
		for _, c := range prog.round(i).calls {
			times := int64(1)
			if c.when == lastRound && prog.round(i) != last {
				continue
			} else if c.when == everyRound && i == len(prog.rounds)-1 {
				times = int64(prog.repeat - i)
			}
			d.Inexact = d.Inexact || c.description.Inexact
			d.Bytes += times * c.description.Bytes
			d.Operations += times * c.description.Operations
			for _, warning := range c.description.Warnings {
				if warning = fmt.Sprintf("in its step %s, %s", c.Name, warning); !slices.Contains(d.Warnings, warning) {
					d.Warnings = append(d.Warnings, warning)
				}
			}
		}
	}
	for i, m := range prog.maps() {
		if !d.Outputs[i].IsCounted() {
			d.Outputs[i].Map = m
		}
	}
	return d, nil
}

type affine = [2][3]float64

// maps leads from each output's coordinates to the input's, through every step that moves pixels.
func (p *program) maps() []*affine {
	if !slices.ContainsFunc(p.variables[len(p.input):], func(v variable) bool { return v.Map != nil }) {
		return make([]*affine, len(p.last().outputs))
	}
	l := newLoop[*affine](p)
	l.step = func(c *stepCall, _ uint64, _ bool) (maps []*affine, _ error) {
		for _, slot := range c.description.Outputs {
			if len(c.operands.Input) > 0 {
				slot.Map = compose(l.values[c.operands.Input[0]], slot.Map)
			}
			maps = append(maps, slot.Map)
		}
		return maps, nil
	}
	inPlace := algorithms.Operands[*affine]{Input: make([]*affine, len(p.input)), Params: map[string][]*affine{}}
	for name, variables := range p.params {
		inPlace.Params[name] = make([]*affine, len(variables))
	}
	maps, _ := l.run(inPlace) // no step fails
	return maps
}

// compose applies inner, and then outer. Nil leaves pixels in place.
func compose(outer, inner *affine) *affine {
	if outer == nil {
		return inner
	} else if inner == nil {
		return outer
	}
	var m affine
	for i, row := range outer {
		for j := range row {
			m[i][j] = float64(row[0]*inner[0][j]) + float64(row[1]*inner[1][j])
		}
		m[i][2] += row[2]
	}
	return &m
}
