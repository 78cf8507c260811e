package register

import (
	"cmp"

	"github.com/clexp/clexp/algorithms/fft"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/compute/stack"
	"github.com/clexp/clexp/kernels"
)

// Plan registers arrays of one layout.
type Plan struct {
	problem      problem
	queue        *clrt.Queue
	input, to    *cast.Input
	frames, peak *clrt.Program
	tiling       stack.Tiling
	// batch is the number of frames that are correlated at once.
	batch        int
	coarse, fine transforms
	// ofFixed transforms the one binned image that serves every frame, into sharedFixed.
	ofFixed     *fft.Plan
	sharedFixed *clrt.Array
	// These size the launches of register/peak.cl.
	perItem, scan, group, climbers int

	// The rounds share these. surfaces holds windowed frames, and later their correlations.
	binned, surfaces, moving, fixed *clrt.Array
	heights, places, estimates      *clrt.Array
}

// transforms are a round's, for a batch.
type transforms struct {
	round
	forward, inverse *fft.Plan
	weights          *clrt.Array
}

// NewPlan prepares for inputs of the layout in.
func NewPlan(scope *clrt.Scope, in array.Layout, options Options) (*Plan, error) {
	problem, err := newProblem(in, options)
	if err != nil {
		return nil, err
	}
	p := &Plan{problem: problem, queue: scope.Queue}
	for _, prepare := range []func(*clrt.Scope) error{p.build, p.planTransforms, p.allocate} {
		if err := prepare(scope); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Plan) build(scope *clrt.Scope) (err error) {
	device, dtype := scope.Device(), p.problem.dtype()
	// A CPU's batch stays in its caches, and a GPU's makes few launches.
	rows, samples := 0, 0
	if device.GPU {
		rows, samples = scope.Tunable("register.rows", 8, 16), scope.Tunable("register.batch_samples", 1<<28, 1<<10)
		samples = min(samples, device.Memory/32/dtype.Size())
		p.perItem, p.scan, p.group, p.climbers = 4, 256, launch.GroupSize(device, 256), launch.GroupSize(device, 128)
	} else {
		rows, samples = 4, scope.Tunable("register.batch_samples", 1<<20, 1<<10, 1<<22)
		p.perItem, p.scan, p.group, p.climbers = 1<<12, 1<<14, 1, 1
	}
	count := p.problem.moving.count
	p.batch = launch.CeilDiv(count, launch.CeilDiv(count, max(1, samples/p.problem.fine.box.Len())))
	p.tiling = stack.NewTiling(device, rows)
	if device.GPU {
		p.tiling.Spread = scope.Tunable("register.columns", 8, 1)
	}
	defines := p.tiling.Defines(dtype)
	defines["VOLUME"] = p.problem.Rank == 3
	if p.frames, err = kernels.Build(p.queue, "register/frames.cl", defines); err != nil {
		return err
	}
	p.peak, err = kernels.Build(p.queue, "register/peak.cl", kernels.Defines{"REAL": dtype, "RUN": p.perItem, "SCAN": p.scan, "STRIDED": device.GPU, "GROUP": p.climbers})
	return err
}

func (r round) plan(scope *clrt.Scope, dtype array.DType, batch int) (t transforms, err error) {
	t.round = r
	if t.forward, t.inverse, err = fft.NewRealPair(scope, r.box.Layout(dtype, batch), r.rank); err != nil {
		return t, err
	}
	t.weights, err = scope.Upload(array.Of(r.weights(t.forward.Output().Shape[3])).Convert(dtype))
	return t, err
}

func (p *Plan) planTransforms(scope *clrt.Scope) (err error) {
	dtype := p.problem.dtype()
	if p.coarse, err = p.problem.coarse.plan(scope, dtype, p.batch); err != nil {
		return err
	}
	if p.fine, err = p.problem.fine.plan(scope, dtype, p.batch); err != nil {
		return err
	}
	p.ofFixed, _, err = fft.NewRealPair(scope, p.coarse.box.Layout(dtype, 1), p.coarse.rank)
	return err
}

func (p *Plan) allocate(scope *clrt.Scope) error {
	dtype, spectra, candidates := p.problem.dtype(), p.fine.forward.Output(), launch.Ints(p.batch, launch.CeilDiv(p.fine.box.Len(), p.scan))
	var err error
	for target, layout := range map[**clrt.Array]array.Layout{
		&p.binned: p.coarse.image.Layout(dtype, p.batch), &p.surfaces: p.fine.inverse.Output(),
		&p.moving: spectra, &p.fixed: spectra, &p.sharedFixed: p.ofFixed.Output(),
		&p.heights: candidates.As(dtype), &p.places: candidates, &p.estimates: launch.Ints(p.batch, 3).As(dtype),
	} {
		if *target, err = scope.NewArray(layout); err != nil {
			return err
		}
	}
	if p.problem.hasTo() {
		if p.to, err = cast.NewInput(scope, p.problem.To.Layout, dtype); err != nil {
			return err
		}
	}
	p.input, err = cast.NewInput(scope, p.problem.in, dtype)
	return err
}

// Output is the input's layout, in float64 for float64 and otherwise in float32.
func (p *Plan) Output() array.Layout { return p.problem.out() }

// Shifts has a row for each frame, and a column for each axis of an image.
func (p *Plan) Shifts() array.Layout { return p.problem.shifts() }

// Run enqueues the registration of in onto to, which is not read unless Options.To was set. Neither
// out nor shifts may share memory with another array.
func (p *Plan) Run(in, to, out, shifts *clrt.Array) error {
	if err := cmp.Or(launch.Check(in, p.problem.in, out, p.Output()), shifts.Expect("shifts", p.Shifts()), launch.Disjoint(in, out, shifts)); err != nil {
		return err
	}
	in, err := p.input.Run(in)
	if !p.problem.hasTo() {
		to = in
	} else if err = cmp.Or(err, to.Expect("to", p.problem.To.Layout)); err == nil {
		if err = launch.Disjoint(to, out, shifts); err == nil {
			to, err = p.to.Run(to)
		}
	}
	r := run{p, launch.Chain{Queue: p.queue, Err: err}}
	r.register(in, to, out, shifts)
	return r.chain.Err
}
