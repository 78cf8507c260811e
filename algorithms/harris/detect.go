package harris

import (
	"math"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// A detector enqueues the kernels that list the corners of an image, tile by tile.
type detector func(image *clrt.Array) error

type detectorMaker func(*clrt.Scope, problem, *lists) (detector, error)

// lists holds the corners of each tile, as tiles.h lays them out.
type lists struct {
	// span is the width of a tile with its halo, group its work-items, and pack the tiles in a work-group.
	span, group, pack int
	tiles, perPlane   int
	capacity          int
	tiling            [8]int32
	scores, positions *clrt.Array
	counts            *clrt.Array
}

func newLists(s *clrt.Scope, p problem) (*lists, error) {
	device := s.Device()
	width, height, halo := p.width-2*p.margin(), p.height-2*p.margin(), len(p.window)+1
	l := &lists{group: 1, pack: 1}
	var rows int
	if device.GPU {
		columns := s.Tunable("harris.columns", 2, 4)
		l.group = launch.GroupSize(device, s.Tunable("harris.span", defaultSpan(width, halo), 64, 128, 256)/columns)
		l.span, rows = l.group*columns, s.Tunable("harris.band", 128, 32, 64, 256)
	} else {
		l.span, rows = s.Tunable("harris.span", 512, 256, 1024), s.Tunable("harris.band", 128, 64, 256)
	}
	if l.span <= halo {
		return nil, clrt.Unsupported("a window of %d taps needs larger work-groups than %s allows", len(p.window), device.Name)
	}
	tileWidth := min(width, l.span-halo)
	across := launch.CeilDiv(width, tileWidth)
	// Shorter tiles repeat more of the halo, but keep a device busy on a small image.
	for rows > 2*halo && p.planes*across*launch.CeilDiv(height, rows) < 4*device.ComputeUnits {
		rows /= 2
	}
	tileHeight := launch.CeilDiv(height, launch.CeilDiv(height, rows))
	l.perPlane = across * launch.CeilDiv(height, tileHeight)
	l.tiles = p.planes * l.perPlane
	if columns := l.span / l.group; device.GPU && l.perPlane == 1 {
		items := launch.RoundUp(launch.CeilDiv(width+halo, columns), 4)
		if l.pack = launch.TilesInGroup(s, l.tiles, items); l.pack > 1 {
			l.span, l.group = items*columns, items
		}
	}
	// No two strict maxima share a 2×2 block.
	l.capacity = launch.CeilDiv(tileWidth, 2) * launch.CeilDiv(tileHeight, 2)
	for i, field := range []int{p.width, p.height, tileWidth, tileHeight, across, l.perPlane, l.tiles, l.capacity} {
		l.tiling[i] = int32(field)
	}
	segments := launch.Ints(l.tiles, l.capacity)
	arrays, err := s.NewArrays(segments.As(p.in.DType.Real()), segments, launch.Ints(l.tiles))
	if err != nil {
		return nil, err
	}
	l.scores, l.positions, l.counts = arrays[0], arrays[1], arrays[2]
	return l, nil
}

// defaultSpan is the tile width, halo included, that covers the image with the fewest work-items.
func defaultSpan(width, halo int) int {
	items := func(span int) int { return span * launch.CeilDiv(width, span-halo) }
	best := 256
	for _, span := range []int{128, 64} {
		if items(span) < items(best) {
			best = span
		}
	}
	return best
}

// constants are the kernels' arguments that come from the options, in the precision of the image.
type constants struct {
	taps           *clrt.Array
	k, minResponse any
}

func newConstants(s *clrt.Scope, p problem) (c constants, err error) {
	// Halved weights stand in for halving the central differences (see response.h).
	halved := make([]float64, len(p.window))
	for i, weight := range p.window {
		halved[i] = weight / 2
	}
	dtype, threshold := p.in.DType.Real(), p.minResponse
	// Rounding the threshold down would admit a float32 response just below it.
	if rounded := float32(threshold); dtype == array.Float32 && float64(rounded) < threshold {
		threshold = float64(math.Nextafter32(rounded, float32(math.Inf(1))))
	}
	c.k, c.minResponse = launch.Real(dtype, p.k), launch.Real(dtype, threshold)
	c.taps, err = s.Upload(array.Of(halved).Convert(dtype))
	return c, err
}

func newFused(s *clrt.Scope, p problem, l *lists) (detector, error) {
	dtype := p.in.DType.Real()
	defines := kernels.Defines{"PIXEL": p.in.DType, "REAL": dtype, "TAPS": len(p.window), "GROUP": l.group, "SPAN": l.span, "PACK": l.pack}
	source := "harris/fused_cpu.cl"
	if s.Device().GPU {
		source = "harris/fused_gpu.cl"
		defines["ROWS"] = s.Tunable("harris.rows", 16/dtype.Size(), 2, 4, 8)
		defines["COLUMNS"] = l.span / l.group
		defines["ALIGNED"] = p.width%2 == 0 && len(p.window)%2 == 1
	}
	kernel, err := kernels.Kernel(s.Queue, source, "detect", defines)
	if err != nil {
		return nil, err
	}
	c, err := newConstants(s, p)
	return func(image *clrt.Array) error {
		return s.Launch(kernel, launch.Packed(l.tiles, l.group, l.pack), image, c.taps, c.k, c.minResponse, l.tiling, l.scores, l.positions, l.counts)
	}, err
}

func newNaive(s *clrt.Scope, p problem, l *lists) (detector, error) {
	dtype, count := p.in.DType.Real(), p.in.Len()
	program, err := kernels.Build(s.Queue, "harris/naive.cl", kernels.Defines{"PIXEL": p.in.DType, "REAL": dtype, "TAPS": len(p.window), "GROUP": l.group})
	if err != nil {
		return nil, err
	}
	tensor := array.Layout{DType: dtype, Shape: []int{3, count}}
	arrays, err := s.NewArrays(tensor, tensor)
	if err != nil {
		return nil, err
	}
	a, b := arrays[0], arrays[1]
	c, err := newConstants(s, p)
	pixels := launch.Items(s.Device(), count)
	return func(image *clrt.Array) error {
		chain := launch.Chain{Queue: s.Queue, Program: program}
		chain.Launch("gradient_products", pixels, image, a, count, p.width)
		chain.Launch("smooth", pixels, a, b, count, p.width, c.taps)
		chain.Launch("smooth", pixels, b, a, count, 1, c.taps)
		chain.Launch("respond", pixels, a, b, count, c.k)
		chain.Launch("detect", launch.Groups(l.tiles, l.group), b, c.minResponse, l.tiling, l.scores, l.positions, l.counts)
		return chain.Err
	}, err
}
