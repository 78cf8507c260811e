package rearrange

import (
	"fmt"
	"maps"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/divide"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// Options are SliceOptions, PadOptions or TransposeOptions.
type Options interface {
	view(in array.Layout) (view, error)
}

// Plan slices, pads or transposes arrays of one layout. Its kernels move bits, so all types of one
// size share a program, whatever the shape.
type Plan struct {
	queue   *clrt.Queue
	in, out array.Layout
	kernel  *clrt.Kernel
	grid    clrt.Grid
	args    []any // after the two arrays
}

// sectorBytes is the least that a GPU writes to memory without reading it first.
const sectorBytes = 32

// elementTypes has the OpenCL type for each size.
var elementTypes = map[int]string{1: "uchar", 2: "ushort", 4: "uint", 8: "ulong", 16: "ulong2"}

// NewPlan prepares a slice, a padding or a permutation.
func NewPlan(scope *clrt.Scope, in array.Layout, options Options) (*Plan, error) {
	if in.Rank() == 0 || in.Len() == 0 {
		return nil, fmt.Errorf("the input needs at least one axis and one element, not %v", in)
	}
	v, err := options.view(in)
	if err != nil {
		return nil, err
	}
	p := &Plan{queue: scope.Queue, in: in, out: v.output()}
	axes, origin := v.merged()
	permuted := !slices.ContainsFunc(axes, func(a axis) bool { return !a.isWhole() }) && p.out.Len() == in.Len()
	if permuted && axes[0].stride != 1 {
		err = p.prepareTiles(scope, axes)
	} else {
		err = p.prepareGather(scope, v, axes, origin)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Output has the input's type.
func (p *Plan) Output() array.Layout { return p.out }

// Run enqueues the copy from in to out, which must not share its memory.
func (p *Plan) Run(in, out *clrt.Array) error {
	if err := launch.Check(in, p.in, out, p.out); err != nil {
		return err
	}
	return p.queue.Launch(p.kernel, p.grid, append([]any{in, out}, p.args...)...)
}

// build adds the common defines, and passes the table and the kernel's other arguments.
func (p *Plan) build(scope *clrt.Scope, file, entry string, defines kernels.Defines, table []int, args ...any) (err error) {
	index := divide.IndexType(max(p.in.Len(), p.out.Len()))
	maps.Copy(defines, kernels.Defines{"INDEX": index, "ELEMENT": elementTypes[p.in.DType.Size()], "GPU": scope.Device().GPU})
	if p.kernel, err = kernels.Kernel(scope.Queue, file, entry, defines); err != nil {
		return err
	}
	uploaded, err := scope.Upload(divide.Table(index, table))
	p.args = append([]any{uploaded}, args...)
	return err
}

// streams reports whether a CPU should write whole cache lines past its caches.
func (p *Plan) streams() bool {
	return !p.queue.Device().GPU && p.out.Bytes() >= launch.StreamingBytes && p.out.DType.Size() >= 4
}

// cpuLanes fill a cache line, as far as OpenCL has such vectors.
func (p *Plan) cpuLanes() int {
	if p.in.DType.Size() == 16 {
		return 1
	}
	return min(16, 64/p.in.DType.Size())
}

func (p *Plan) prepareGather(scope *clrt.Scope, v view, axes []axis, origin int) error {
	var table []int
	for _, a := range axes {
		table = append(append(table, divide.By(a.side)...), a.start, a.step, a.length, a.stride)
	}
	size := p.in.DType.Size()
	lanes, run, group := p.cpuLanes(), 1024, 1
	if device := scope.Device(); device.GPU {
		lanes, run, group = 16/size, 1, launch.GroupSize(device, 128)
	}
	p.grid = launch.Groups(launch.CeilDiv(p.out.Len(), lanes*run*group), group)
	defines := kernels.Defines{"LANES": lanes, "RUN": run, "STREAMING": p.streams(), "PADDED": slices.ContainsFunc(axes, axis.isPadded)}
	return p.build(scope, "rearrange/gather.cl", "gather", defines, table, len(axes), int64(origin), int64(p.out.Len()), int(v.mode), bitsOf(v.outside.Data))
}

// bitsOf gives an element as a kernel's argument.
func bitsOf(element []byte) any {
	switch len(element) {
	case 1:
		return [1]byte(element)
	case 2:
		return [2]byte(element)
	case 4:
		return [4]byte(element)
	case 8:
		return [8]byte(element)
	}
	return [16]byte(element)
}

// prepareTiles transposes the planes that the input's last axis and the output's span.
func (p *Plan) prepareTiles(scope *clrt.Scope, axes []axis) error {
	outStrides := []int{1}
	for i, a := range axes {
		outStrides = append(outStrides, outStrides[i]*a.side)
	}
	last := slices.IndexFunc(axes, func(a axis) bool { return a.stride == 1 })
	height, width, inPitch, outPitch := axes[0].side, axes[last].side, axes[0].stride, outStrides[last]

	file, group, high, wide, skew := "rearrange/transpose_cpu.cl", 1, 32, 512, 0
	defines := kernels.Defines{"LANES": p.cpuLanes(), "STREAMING": p.streams() && height%p.cpuLanes() == 0, "PREFETCHES": false}
	if device := scope.Device(); device.GPU {
		side := 32
		if p.in.DType.Size() <= 4 {
			side = scope.Tunable("transpose.tile", 64, 32)
		}
		file, group = "rearrange/transpose_gpu.cl", launch.GroupSize(device, scope.Tunable("transpose.group", 256, 512))
		high, wide = gpuTile(side, height, width)
		if size := p.in.DType.Size(); size >= 4 && outPitch*size%sectorBytes != 0 && high == wide && height > high {
			skew = max(sectorBytes/size, group/wide) // whole rounds of the work-group's loads
		}
		defines = kernels.Defines{"GROUP": group, "SKEW": skew}
	} else if joins := height < width; p.cpuLanes() == 16 && min(height, width) <= 8 && (joins && outPitch == height || !joins && inPitch == width) {
		file, high, wide = "rearrange/channels_cpu.cl", 4096, 4096
		defines["CHANNELS"], defines["JOINS"], defines["STREAMING"] = min(height, width), joins, p.streams() && max(height, width)%16 == 0
	} else if width <= 16 {
		high, wide = 512, 16
	} else if p.streams() && height%p.cpuLanes() != 0 && min(height, width) >= 128 {
		high, wide, defines["PREFETCHES"] = 128, 128, true
	}
	defines["HIGH"], defines["WIDE"] = high, wide

	down, along := launch.CeilDiv(height+skew, high), launch.CeilDiv(width, wide)
	table := slices.Concat(divide.By(down), []int{high * inPitch, high}, divide.By(along), []int{wide, wide * outPitch})
	for i, a := range axes {
		if i != 0 && i != last {
			table = append(append(table, divide.By(a.side)...), a.stride, outStrides[i])
		}
	}
	p.grid = launch.Groups(p.in.Len()/(height*width)*down*along, group)
	return p.build(scope, file, "transpose", defines, table, len(axes), int64(height), int64(width), int64(inPitch), int64(outPitch))
}

// gpuTile is a square, or a tile of the same area that is not mostly beyond a narrow plane.
func gpuTile(side, height, width int) (high, wide int) {
	short := side
	for short >= 4*min(height, width) && short >= 16 {
		short /= 4
	}
	if height < width {
		return short, side * side / short
	}
	return side * side / short, short
}
