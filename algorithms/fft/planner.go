package fft

import (
	"fmt"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Direction is the sign of a transform's exponent.
type Direction int

// The directions.
const (
	Forward Direction = -1
	Inverse Direction = +1
)

// Planner transforms arrays in place. It keeps every plan and table that it has made until its
// scope is released, and must not be used after that.
type Planner struct {
	scope  *clrt.Scope
	plans  map[string]*sequence
	tables map[string]*clrt.Array
	tiles  *clrt.Array // the scratch of the CPU schedule, shared by all passes
}

// NewPlanner starts an empty cache of plans.
func NewPlanner(scope *clrt.Scope) *Planner {
	return &Planner{scope: scope, plans: map[string]*sequence{}, tables: map[string]*clrt.Array{}}
}

// Transform enqueues the transform of complex data along the axes, or along all without any.
// Neither direction is normalised: there and back multiplies by the product of the lengths.
func (p *Planner) Transform(data *clrt.Array, direction Direction, axes ...int) error {
	key := fmt.Sprint(data.Layout, direction, axes)
	if p.plans[key] == nil {
		if !data.DType.IsComplex() {
			return fmt.Errorf("a transform in place needs complex data, not %v; use NewPlan", data.Layout)
		}
		if direction != Forward && direction != Inverse {
			return algorithms.ParamErrorf("direction", "%d is neither Forward nor Inverse", direction)
		}
		problem, err := newProblem(data.Layout, Options{Axes: axes, Inverse: direction == Inverse, Norm: NormNone})
		if err != nil {
			return err
		}
		if p.plans[key], err = p.plan(problem); err != nil {
			return err
		}
	}
	return p.plans[key].run(data, data)
}

// table uploads constants once for each name and type.
func (p *Planner) table(name string, dtype array.DType, values func() []complex128) (*clrt.Array, error) {
	key := fmt.Sprint(name, dtype)
	if p.tables[key] == nil {
		table, err := p.scope.Upload(array.Of(values()).Convert(dtype))
		if err != nil {
			return nil, err
		}
		p.tables[key] = table
	}
	return p.tables[key], nil
}
