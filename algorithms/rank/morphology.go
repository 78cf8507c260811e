package rank

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/internal/planes"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/declare"
)

const (
	maxRadius = 1 << 16
	// maxDisc bounds the box around a disc, whose cost grows with that area.
	maxDisc = 1 << 24
)

type morphology struct {
	grid
	op        Op
	footprint footprint
}

func newMorphology(in array.Layout, o MorphologyOptions) (m morphology, err error) {
	if len(o.Radius) == 0 {
		return m, algorithms.ParamErrorf("radius", "missing; give one, or one for each axis")
	}
	m.op, m.footprint.shape = o.Op, o.Footprint
	if m.grid, m.footprint.radius, err = newGrid(in, o.Axes, o.Mode, "radius", o.Radius, 0); err != nil {
		return m, err
	}
	// In every mode, an offset beyond an axis's length finds what a shorter one does.
	for i, radius := range m.footprint.radius {
		m.footprint.reach[i] = min(int(radius), m.sides[i])
	}
	if r := m.footprint.radius; o.Footprint == Disc && product([3]int{2*int(r[0]) + 1, 2*int(r[1]) + 1, 2*int(r[2]) + 1}) > maxDisc {
		return m, algorithms.ParamErrorf("radius", `%v is too large for a disc, which may have a radius of 2047 in 2-D and 127 in 3-D; use a smaller one, or footprint = "box"`, o.Radius)
	}
	return m, nil
}

func morphologyOf(call algorithms.Call, o MorphologyOptions) (_ morphology, err error) {
	if o.Axes, err = call.AxesFor(len(o.Radius)); err != nil {
		return morphology{}, err
	}
	return newMorphology(call.Layout(), o)
}

// dilations has an entry for each filter in turn: true for a dilation, and false for an erosion.
func (op Op) dilations() []bool {
	return [][]bool{{false}, {true}, {false, true}, {true, false}, {false, true}, {true, false}}[op]
}

func describeMorphology(call algorithms.Call, o MorphologyOptions) (algorithms.Description, error) {
	m, err := morphologyOf(call, o)
	if err != nil {
		return algorithms.Description{}, err
	}
	reach := m.footprint.reach
	description := selected(call, int64(m.In.Len())*int64(len(o.Op.dilations())*2*(2*reach[0]+1)*(2*reach[1]+1)))
	if slices.Max(o.Radius) < 1 {
		description.Warnings = []string{"radius is in pixels, and below 1 the footprint is a single pixel"}
	}
	if o.Op >= WhiteTophat {
		description.Outputs[0].Kind = algorithms.Samples
	}
	if _, highest := m.In.DType.Limits(); o.Op >= WhiteTophat && m.isSigned() {
		description.InputChecks = append(description.InputChecks, func(least, greatest float64) error {
			if o.Mode == Constant {
				least, greatest = min(least, 0), max(greatest, 0)
			}
			if greatest-least > math.Min(highest, 0x1p63-0x1p12) {
				return fmt.Errorf(`the input runs from %.0f to %.0f, and %v cannot hold a top-hat of that height; set dtype = "float32" on the data`, least, greatest, m.In.DType)
			}
			return nil
		})
	}
	return description, nil
}

func prepareMorphology(scope *clrt.Scope, call algorithms.Call, o MorphologyOptions) (declare.Run, error) {
	m, _ := morphologyOf(call, o) // describe has accepted the call
	plan, err := m.plan(scope)
	return declare.OneToOne(plan.Run), err
}

// NewMorphologyPlan prepares a morphological filter. A top-hat of signed integers wraps if it does not fit their type.
func NewMorphologyPlan(scope *clrt.Scope, in array.Layout, options MorphologyOptions) (*Plan, error) {
	options, err := morphologyParams.Check(options)
	if err != nil {
		return nil, err
	}
	m, err := newMorphology(in, options)
	if err != nil {
		return nil, err
	}
	return m.plan(scope)
}

// A pass is one launch of kernels/rank/erode.cl.
type pass struct {
	grid
	footprint footprint
	kernel    *clrt.Kernel
	launch    clrt.Grid
	steps     *clrt.Array
	pieces    int
}

// passes erode one after another. A box that is too large for one tile is taken an axis at a time.
func (m morphology) passes() (passes []pass) {
	if m.footprint.shape == Disc {
		return []pass{{grid: m.grid, footprint: m.footprint}}
	}
	add := func(g grid, reach ...int) {
		if slices.Max(reach) > 0 {
			passes = append(passes, pass{grid: g, footprint: footprint{shape: Box, reach: [3]int(reach)}})
		}
	}
	z, y, x := m.footprint.reach[0], m.footprint.reach[1], m.footprint.reach[2]
	if 2*max(y, x) <= largeHalo {
		add(m.grid, 0, y, x)
	} else {
		add(m.grid, 0, 0, x)
		add(m.grid, 0, y, 0)
	}
	if slice := m.sides[1] * m.sides[2]; slice <= planes.MaxSide {
		add(grid{m.Split, [3]int{1, m.sides[0], slice}, m.mode}, 0, z, 0)
	} else {
		add(m.grid, z, 0, 0)
	}
	if passes == nil {
		return []pass{{grid: m.grid, footprint: m.footprint}}
	}
	return passes
}

// The two sizes of halo. Each takes a program.
const smallHalo, largeHalo = 8, 32

func (p *pass) prepare(scope *clrt.Scope) (err error) {
	device, dtype, t := scope.Device(), p.In.DType, tile{high: 64, wide: 256, group: 1}
	results := func() int { return t.high * t.wide * dtype.Size() }
	if device.GPU {
		t.group, results = launch.GroupSize(device, scope.Tunable("morphology.group", 256, 512)), func() int { return 0 }
		t.wide = min(64, t.group)
	}
	halo, needed := largeHalo, 2*max(p.footprint.reach[1], p.footprint.reach[2])
	if fitted := t.fitted(p.grid, device, 16); fitted != t { // most of a small tile is halo
		t, halo = fitted, min(1<<bits.Len(uint(max(needed, 2)-1)), largeHalo)
	} else if needed <= smallHalo {
		halo = smallHalo
	}
	t.halo = [3]int{0, halo, halo}
	for t.bytes(dtype)+results() > device.LocalMemory && t.high > 8 {
		if t.wide > 64 {
			t.wide /= 2
		} else {
			t.high -= 8
		}
	}
	var steps []int32
	steps, p.pieces = p.footprint.steps(halo, t.pitch())
	if p.steps, err = scope.Upload(array.Of(steps)); err != nil {
		return err
	}
	defines := p.defines(device, p.In.Len())
	defines["STREAMING"] = !device.GPU && p.In.Bytes() >= launch.StreamingBytes && p.sides[2]*dtype.Size()%64 == 0
	p.kernel, p.launch, err = t.kernel(scope.Queue, p.grid, "rank/erode.cl", "erode", defines)
	return err
}

func (m morphology) plan(scope *clrt.Scope) (*Plan, error) {
	passes := m.passes()
	for i := range passes {
		if err := passes[i].prepare(scope); err != nil {
			return nil, err
		}
	}
	dilations := m.op.dilations()
	launches := len(dilations) * len(passes)
	scratch, err := scope.NewArrays(slices.Repeat([]array.Layout{m.In}, min(1, launches-1))...)
	if err != nil {
		return nil, err
	}
	difference := [2]int32{map[Op]int32{WhiteTophat: 1, BlackTophat: 2}[m.op], 1}
	if m.isSigned() {
		difference[1] = 0
	}
	return newPlan(scope, m.grid, func(in, out *clrt.Array) error {
		from := in
		for i := range launches {
			p, to, subtract := passes[i%len(passes)], out, [2]int32{}
			if (launches-i)%2 == 0 {
				to = scratch[0]
			}
			if i == launches-1 {
				subtract = difference
			}
			if err := scope.Launch(p.kernel, p.launch, from, to, in, p.steps, p.pieces, p.vector(p.sides), m.flip(dilations[i/len(passes)]), subtract); err != nil {
				return err
			}
			from = to
		}
		return nil
	})
}
