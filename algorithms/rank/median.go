package rank

import (
	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/declare"
	"github.com/clexp/clexp/kernels"
)

const (
	// maxWindow bounds the values in a window.
	maxWindow = 1 << 20
	// A network serves windows of up to networkValues, with sides of up to networkSide. Larger ones take too long to build.
	networkValues, networkSide = 225, 33
)

type median struct {
	grid
	window [3]int
	// rank counts from 0 for the window's least value.
	rank int
}

func newMedian(in array.Layout, o MedianOptions) (m median, err error) {
	if m.grid, m.window, err = newGrid(in, o.Axes, o.Mode, "size", o.Size, 1); err != nil {
		return m, err
	}
	count := product(m.window)
	if count > maxWindow {
		return m, algorithms.ParamErrorf("size", "the window has %d values, and may have at most %d", count, maxWindow)
	}
	m.rank = min(int(float64(count)**o.Percentile/100), count-1)
	return m, nil
}

func medianOf(call algorithms.Call, o MedianOptions) (_ median, err error) {
	if o.Axes, err = call.AxesFor(len(o.Size)); err != nil {
		return median{}, err
	}
	return newMedian(call.Layout(), o)
}

func describeMedian(call algorithms.Call, o MedianOptions) (algorithms.Description, error) {
	m, err := medianOf(call, o)
	return selected(call, int64(call.Layout().Len())*int64(product(m.window))), err
}

func prepareMedian(scope *clrt.Scope, call algorithms.Call, o MedianOptions) (declare.Run, error) {
	m, _ := medianOf(call, o) // describe has accepted the call
	plan, err := m.plan(scope)
	return declare.OneToOne(plan.Run), err
}

// NewMedianPlan prepares a percentile filter.
func NewMedianPlan(scope *clrt.Scope, in array.Layout, options MedianOptions) (*Plan, error) {
	options, err := medianParams.Check(options)
	if err != nil {
		return nil, err
	}
	m, err := newMedian(in, options)
	if err != nil {
		return nil, err
	}
	return m.plan(scope)
}

func (m median) plan(scope *clrt.Scope) (*Plan, error) {
	if product(m.window) > networkValues || max(m.window[0], m.window[1], m.window[2]) > networkSide {
		return m.planHalving(scope)
	}
	device := scope.Device()
	t, stack := tile{high: 16, wide: 512, group: 1, halo: [3]int{m.window[0] - 1, m.window[1] - 1, m.window[2] - 1}}, 4
	if product(m.window) > 125 {
		stack = 2
	}
	if device.GPU {
		if product(m.window) <= 81 {
			stack = scope.Tunable("median.stack", 8, 4)
		}
		t.group = launch.GroupSize(device, 128)
		if t.wide = min(64, t.group); m.window[0] == 1 {
			t.high = scope.Tunable("median.rows", 32, 16)
		}
	}
	t = t.fitted(m.grid, device, stack)
	for t.bytes(m.In.DType) > device.LocalMemory {
		switch {
		case t.wide > 64:
			t.wide /= 2
		case t.high > stack:
			t.high /= 2
		default:
			return m.planHalving(scope)
		}
	}
	defines := m.defines(device, m.In.Len())
	defines["STACK"], defines["NETWORK"] = stack, networkSource(m.window, m.rank, stack)
	kernel, launchGrid, err := t.kernel(scope.Queue, m.grid, "rank/network.cl", "select_by_network", defines)
	if err != nil {
		return nil, err
	}
	return newPlan(scope, m.grid, func(in, out *clrt.Array) error {
		return scope.Launch(kernel, launchGrid, in, out, m.vector(m.sides), m.flip(false))
	})
}

func (m median) planHalving(scope *clrt.Scope) (*Plan, error) {
	device, count, run, group := scope.Device(), keyTypes[max(4, m.In.DType.Size())], 16, 1
	lanes := min(8, m.lanes(device))
	if device.GPU {
		run, group = 1, launch.GroupSize(device, 128)
	}
	padded := [3]int{m.sides[0] + m.window[0] - 1, m.sides[1] + m.window[1] - 1, m.sides[2] + m.window[2] - 1 + lanes - 1}
	keys, err := scope.NewArray(array.Layout{DType: count, Shape: append([]int{m.volumes()}, padded[:]...)})
	if err != nil {
		return nil, err
	}
	defines := m.defines(device, keys.Len())
	defines["COUNT"], defines["RUN"], defines["LANES"] = count, run, lanes
	program, err := kernels.Build(scope.Queue, "rank/bisect.cl", defines)
	if err != nil {
		return nil, err
	}
	cover := func(sides [3]int) clrt.Grid {
		return launch.Groups(launch.CeilDiv(m.volumes()*sides[0]*sides[1]*launch.CeilDiv(sides[2], run*lanes), group), group)
	}
	return newPlan(scope, m.grid, func(in, out *clrt.Array) error {
		chain, volumes := launch.Chain{Queue: scope.Queue, Program: program}, int64(m.volumes())
		chain.Launch("pad_keys", cover(padded), in, keys, volumes, m.vector(m.sides), m.vector(padded), m.vector(m.window), m.flip(false))
		chain.Launch("select_by_halving", cover(m.sides), keys, out, volumes, m.vector(m.sides), m.vector(padded), m.vector(m.window), m.rank, m.flip(false))
		return chain.Err
	})
}
