package dtcwt

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/kernels"
)

// ForwardOptions are the options of a forward transform.
type ForwardOptions struct {
	Options
	// IncludeScale adds the lowpass of every level to the outputs.
	IncludeScale bool
	// naive runs each filter as a pass of its own, which gives the same bytes more slowly.
	naive bool
}

// Plan is a prepared forward transform.
type Plan struct {
	queue     *clrt.Queue
	in        array.Layout
	input     *cast.Input
	slots     []algorithms.Slot
	levels    int
	analyses  []analysis
	lowpasses []*clrt.Array // between the levels, unless they are outputs
}

// An analysis enqueues one level.
type analysis func(fine, low, high *clrt.Array) error

// NewPlan prepares the transform of real arrays of one layout.
func NewPlan(scope *clrt.Scope, in array.Layout, options ForwardOptions) (*Plan, error) {
	b, err := newBuilder(scope, in, options.Options)
	if err != nil {
		return nil, err
	}
	p := &Plan{queue: scope.Queue, in: in, slots: b.slots(algorithms.Meaning{}, options.IncludeScale), levels: b.Levels}
	if p.input, err = cast.NewInput(scope, in, b.dtype); err != nil {
		return nil, err
	}
	prepare := b.fusedAnalysis
	if options.naive || b.Levels == 0 {
		prepare = b.naiveAnalysis
	}
	for _, l := range b.levels {
		analyse, err := prepare(l)
		if err != nil {
			return nil, err
		}
		p.analyses = append(p.analyses, analyse)
	}
	if !options.IncludeScale {
		p.lowpasses, err = b.innerLowpasses()
	}
	return p, err
}

// innerLowpasses allocates the arrays that pass from each level to the next.
func (b *builder) innerLowpasses() ([]*clrt.Array, error) {
	var inner []array.Layout
	for _, l := range b.levels[1:] {
		inner = append(inner, b.fine(l))
	}
	return b.scope.NewArrays(inner...)
}

// Outputs describes the lowpass, the highpasses from the finest on, and then any scales.
func (p *Plan) Outputs() []array.Layout { return layouts(p.slots) }

// Run enqueues the transform of in into arrays with the layouts of Outputs.
func (p *Plan) Run(in *clrt.Array, out []*clrt.Array) error {
	if err := in.Expect("input", p.in); err != nil {
		return err
	}
	if err := checkCoefficients(out, p.slots, in); err != nil {
		return err
	}
	fine, err := p.input.Run(in)
	if err != nil {
		return err
	}
	if p.levels == 0 {
		return p.analyses[0](fine, out[0], none)
	}
	highs, scales := out[1:1+p.levels], out[1+p.levels:]
	lows := scales
	if len(scales) == 0 {
		lows = append(slices.Clone(p.lowpasses), out[0])
	}
	for i, analyse := range p.analyses {
		if err := analyse(fine, lows[i], highs[i]); err != nil {
			return err
		}
		fine = lows[i]
	}
	if len(scales) > 0 {
		return p.queue.Copy(out[0], fine)
	}
	return nil
}

func (b *builder) fusedAnalysis(l level) (analysis, error) {
	if b.Rank == 1 {
		split, err := b.pass(l, 0, false)
		return func(fine, low, high *clrt.Array) error { return split(fine, low, high, none) }, err
	}
	planar, err := b.planarAnalysis(l)
	if err != nil {
		return nil, err
	}
	if b.Rank == 2 {
		return func(fine, low, high *clrt.Array) error { return planar(fine, none, low, high) }, nil
	}
	split, err := b.pass(l, 0, false)
	if err != nil {
		return nil, err
	}
	halves, err := b.scope.NewArrays(b.partlySplit(l, 1), b.partlySplit(l, 1))
	return func(fine, low, high *clrt.Array) error {
		if err := split(fine, halves[0], halves[1], none); err != nil {
			return err
		}
		return planar(halves[0], halves[1], low, high)
	}, err
}

// planarAnalysis prepares the fused kernel, whose launcher takes the arguments low_z, high_z, low and high.
func (b *builder) planarAnalysis(l level) (launcher, error) {
	bank := b.bank(l.number, false)
	if s, ok := b.narrowCPUSchedule(l, bank); ok {
		return b.launcher("analysis_narrow_cpu.cl", "analyse", s, bank.defines(b.dtype), b.subbandDefines())
	}
	s, err := b.analysisSchedule(l, bank)
	if err != nil {
		return nil, err
	}
	return b.launcher(b.sourceFor("analysis"), "analyse", s, bank.defines(b.dtype), b.subbandDefines())
}

// naiveAnalysis stores each real band in turn, and then makes its subbands.
func (b *builder) naiveAnalysis(l level) (analysis, error) {
	splits, stages := make([]launcher, b.Rank), make([]*clrt.Array, b.Rank)
	for i := range b.Rank {
		var err error
		if splits[i], err = b.pass(l, i, false); err != nil {
			return nil, err
		}
		if stages[i], err = b.scope.NewArray(b.partlySplit(l, i+1)); err != nil {
			return nil, err
		}
	}
	pack, err := b.packing(l)
	bands, last := b.realBands(l), b.Rank-1
	return func(fine, low, high *clrt.Array) error {
		arrays := append([]*clrt.Array{fine}, stages...)
		for n, band := range bands {
			arrays[last+1] = stages[last]
			if n == 0 {
				arrays[last+1] = low
			} else if b.Rank == 1 {
				arrays[last+1] = high
			}
			for i, filter := range band.filters {
				if n > 0 && slices.Equal(band.filters[:i+1], bands[n-1].filters[:i+1]) {
					continue // still there from the band before
				}
				args := []any{arrays[i], none, none, none}
				args[1+filter] = arrays[i+1]
				if err := splits[i](args...); err != nil {
					return err
				}
			}
			if n > 0 && b.Rank > 1 {
				if err := pack(band, stages[last], high); err != nil {
					return err
				}
			}
		}
		return nil
	}, err
}

// packing prepares the step from a stored real band to its subbands, where there is one.
func (b *builder) packing(l level) (func(band realBand, from, high *clrt.Array) error, error) {
	if b.Rank == 1 || l.number == 0 {
		return nil, nil
	}
	kernel, err := b.kernel("pack.cl", "pack", b.subbandDefines(), kernels.Defines{"LANES": 1})
	count, y, x := b.planes()*product(l.blocks()), b.Rank-2, b.Rank-1
	return func(band realBand, from, high *clrt.Array) error {
		highZ := band.high[0] * (b.Rank - 2)
		return b.scope.Launch(kernel, b.flat(count), from, high, highZ, band.high[y], band.high[x], l.axes[y].blocks, l.axes[x].blocks, count)
	}, err
}
