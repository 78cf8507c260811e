package pipeline

import (
	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/compute/reduce"
)

// reference runs the reference of every step.
func (p *Pipeline) reference(call algorithms.Call, operands algorithms.Operands[*array.Array]) ([]*array.Array, error) {
	prog, err := p.resolveSlab(call)
	if err != nil {
		return nil, err
	}
	l := newLoop[*array.Array](prog)
	for i, v := range prog.variables {
		if l.values[i] = v.inline; v.zeros {
			if l.values[i], err = array.New(v.Layout); err != nil {
				return nil, err
			}
		}
	}
	checked := map[*Step]bool{}
	l.step = func(c *stepCall, key uint64, _ bool) ([]*array.Array, error) {
		own, _ := gather(c, func(v int, dtype array.DType) (*array.Array, error) {
			if dtype == 0 {
				return l.values[v], nil
			}
			return l.values[v].Convert(dtype), nil
		})
		if own.Key = key; !checked[c.Step] {
			if err := c.description.CheckValues(func(param string) (float64, float64, error) { return extentOnHost(own.First(param)) }); err != nil {
				return nil, err
			}
			checked[c.Step] = true
		}
		return c.Algorithm.Reference(c.call, own)
	}
	return l.run(operands)
}

func extentOnHost(a *array.Array) (least, greatest float64, err error) {
	least, greatest = reduce.Extent(a)
	return least, greatest, nil
}
