package random

import (
	"fmt"
	"maps"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// Plan fills arrays of one layout from one place in a stream.
type Plan struct {
	queue  *clrt.Queue
	output array.Layout
	offset uint64
	kernel *clrt.Kernel
	grid   clrt.Grid
	// A work-group of a counter-based engine has group work-items, and draws groupWords.
	group, groupWords int
	key               uint64
	// generators has MTGP's parameters, and its first states for key.
	generators *clrt.Array
	// If the engine cannot feed the kernel directly, first draws the words into stored.
	first  *Plan
	stored *clrt.Array
}

// NewPlan prepares to draw arrays of the layout out.
func NewPlan(scope *clrt.Scope, out array.Layout, options Options) (*Plan, error) {
	return newPlan(scope, out, options, nil)
}

// newPlan makes a plan that adds its values to an input, if noise has the defines for that.
func newPlan(scope *clrt.Scope, out array.Layout, options Options, noise kernels.Defines) (*Plan, error) {
	if err := out.Check(); err != nil {
		return nil, err
	}
	options, err := options.resolve(out.DType)
	if err != nil {
		return nil, err
	}
	defines := kernels.Defines{
		"REAL": out.DType.Real(), "DOUBLE": out.DType.Real() == array.Float64,
		"VALUES": valuesFunction(out.DType, options.Distribution),
	}
	maps.Copy(defines, noise)
	p := &Plan{queue: scope.Queue, output: out, offset: options.Offset, key: options.Key}
	switch start, _, _ := options.window(out); {
	case start%4 != 0:
		err = p.prepareStored(scope, options, defines)
	case options.Engine == MTGP:
		err = p.prepareMTGP(scope, defines)
	default:
		defines["ENGINE"] = "draw_" + options.Engine
		defines["PHILOX_ROUNDS"], defines["THREEFRY_ROUNDS"] = options.Rounds, options.Rounds
		err = p.prepareCounter(scope, defines)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

func valuesFunction(dtype array.DType, distribution Distribution) string {
	switch {
	case dtype == array.Bool:
		return "make_bool"
	case dtype.IsInteger():
		return "make_bits"
	}
	return fmt.Sprintf("make_%s_%v", distribution, dtype.Real())
}

// cpuLanes is the width of the CPU schedules' vectors.
const cpuLanes = 16

func (p *Plan) prepareCounter(scope *clrt.Scope, defines kernels.Defines) (err error) {
	var lanes, group, chunks int
	if device := scope.Device(); device.GPU {
		lanes = 1
		group = min(scope.Tunable("random.group", 256, 128, 512), device.MaxWorkGroup)
		chunks = scope.Tunable("random.chunks", p.gpuChunks(device), 1, 4, 16)
	} else {
		lanes, group = cpuLanes, 1
		chunks = scope.Tunable("random.chunks", 256, 64, 1024)
	}
	defines["LANES"], defines["CHUNKS"] = lanes, chunks
	p.group, p.groupWords = group, 4*lanes*chunks*group
	p.moveTo(p.offset)
	p.kernel, err = kernels.Kernel(scope.Queue, "random/counter.cl", "draw", defines)
	return err
}

// moveTo chooses the word at which later runs of a counter-based engine begin. For doubles it must be even.
func (p *Plan) moveTo(offset uint64) {
	p.offset, p.grid = offset, launch.Groups(launch.CeilDiv(int(offset%4)+wordsIn(p.output), p.groupWords), p.group)
}

// gpuChunks is the number of chunks for each work-item. More spread its set-up cost, but leave a small
// array too few work-items to fill the device. Unaligned stores are faster with fewer.
func (p *Plan) gpuChunks(device clrt.Device) int {
	const many, itemsPerUnit = 16, 1024
	switch {
	case wordsIn(p.output) < 4*many*itemsPerUnit*device.ComputeUnits:
		return 1
	case p.offset%4 != 0:
		return 4
	}
	return many
}

// prepareStored serves doubles at an odd offset, which straddle the engines' groups of words.
func (p *Plan) prepareStored(scope *clrt.Scope, options Options, defines kernels.Defines) (err error) {
	start, lead, words := options.window(p.output)
	if p.stored, err = scope.NewArray(array.Layout{DType: array.Uint32, Shape: []int{words}}); err != nil {
		return err
	}
	options.Offset, options.Distribution = start, Bits
	if p.first, err = NewPlan(scope, p.stored.Layout, options); err != nil {
		return err
	}
	defines["ENGINE"] = "draw_stored"
	p.offset = uint64(lead)
	return p.prepareCounter(scope, defines)
}

func (p *Plan) prepareMTGP(scope *clrt.Scope, defines kernels.Defines) (err error) {
	if p.generators, err = scope.Upload(seededGenerators(p.key)); err != nil {
		return err
	}
	lanes, group := cpuLanes, 1
	if device := scope.Device(); device.GPU && device.MaxWorkGroup >= mtgpBlock {
		lanes, group = 1, mtgpBlock
	}
	defines["LANES"] = lanes
	p.grid = launch.Groups(mtgpGenerators, group)
	p.kernel, err = kernels.Kernel(scope.Queue, "random/mtgp.cl", "draw", defines)
	return err
}

// setKey chooses the stream of later runs. For MTGP a new key waits for the device, to upload the states.
func (p *Plan) setKey(key uint64) (err error) {
	switch {
	case key == p.key:
	case p.first != nil:
		err = p.first.setKey(key)
	case p.generators != nil:
		err = p.queue.Write(p.generators, seededGenerators(key))
	}
	if err == nil {
		p.key = key
	}
	return err
}

// Output is the layout of the draws.
func (p *Plan) Output() array.Layout { return p.output }

// Run enqueues the filling of out. Every run gives the same numbers.
func (p *Plan) Run(out *clrt.Array) error { return p.run(out, nil, 0, nil) }

func (p *Plan) run(out, in *clrt.Array, strength float64, levels *clrt.Array) error {
	if err := out.Expect("output", p.output); err != nil {
		return err
	}
	if p.first != nil {
		if err := p.first.Run(p.stored); err != nil {
			return err
		}
	}
	sink := []any{out, int64(out.Bytes()), p.offset, in, launch.Real(out.DType, strength), levels}
	return p.queue.Launch(p.kernel, p.grid, append(sink, p.engineArguments()...)...)
}

// engineArguments follow those of sink.h.
func (p *Plan) engineArguments() []any {
	switch {
	case p.generators != nil:
		return []any{p.generators, launch.CeilDiv(int(p.offset)+wordsIn(p.output), mtgpGenerators*mtgpBlock)}
	case p.stored != nil:
		return []any{p.key, p.stored, int64(p.stored.Bytes())}
	}
	return []any{p.key, (*clrt.Array)(nil), int64(0)}
}
