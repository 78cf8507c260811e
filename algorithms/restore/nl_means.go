package restore

import (
	"cmp"
	"math"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/algorithms/fft"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/border"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/compute/stack"
	"github.com/clexp/clexp/internal/declare"
	"github.com/clexp/clexp/kernels"
)

// NLMeansOptions set a non-local means.
type NLMeansOptions struct {
	// H is the difference between patches at which weights fall off, and Sigma the noise's standard
	// deviation. Both are in the input's units.
	H, Sigma float64
	// PatchSize is by default 5, and PatchDistance 6.
	PatchSize, PatchDistance int
	// Axes is nil for every axis.
	Axes []int
}

var nlMeansParams declare.Params[NLMeansOptions] = func(o *NLMeansOptions) []declare.Param {
	return []declare.Param{
		{Name: "h", Var: &o.H, Required: true, Range: algorithms.Above(0), Help: "the difference between patches at which weights fall off, in the input's units; about 0.8 of the noise's standard deviation"},
		{Name: "sigma", Var: &o.Sigma, Default: 0.0, Range: algorithms.AtLeast(0), Help: "the noise's standard deviation, whose share of a difference does not count"},
		{Name: "patch_size", Var: &o.PatchSize, Default: 5, Range: algorithms.Between(2, 31), Help: "the side of a patch, as in scikit-image; an even one stands for the next odd one"},
		{Name: "patch_distance", Var: &o.PatchDistance, Default: 6, Range: algorithms.Between(1, 100), Help: "how far to look along each axis, in samples"},
		axesParam(&o.Axes),
	}
}

// NewNLMeansPlan prepares non-local means for arrays of the layout in.
func NewNLMeansPlan(scope *clrt.Scope, in array.Layout, options NLMeansOptions) (*Plan, error) {
	method, err := options.resolve(in)
	return newPlan(scope, method, err)
}

type nlMeans struct {
	NLMeansOptions
	m images
	// patch has the samples that are compared, and search the offsets that are tried.
	patch, search stack.Sides
	// A patch's weight is exp(allowance − scale × its sum of squared differences), and at most 1.
	scale, allowance float64
}

// cutoff is the distance beyond which a patch has no weight.
const cutoff = 5

func (o NLMeansOptions) resolve(in array.Layout) (method, error) {
	defaults := nlMeansParams.Defaults()
	o.PatchSize, o.PatchDistance = cmp.Or(o.PatchSize, defaults.PatchSize), cmp.Or(o.PatchDistance, defaults.PatchDistance)
	o, err := nlMeansParams.Check(o)
	if err != nil {
		return nil, err
	}
	m, err := imagesOf(in, o.Axes)
	if err != nil {
		return nil, err
	}
	// As in scikit-image's fast mode, a side of s compares s − 1 samples, and counts as s.
	n, side, counted := nlMeans{NLMeansOptions: o, m: m}, o.PatchSize|1, 1
	for axis, used := range m.along(1) {
		n.patch[axis], n.search[axis] = 1+used*(side-2), 1+used*2*o.PatchDistance
		counted *= 1 + used*(side-1)
	}
	n.scale = 1 / (o.H * o.H * float64(counted))
	n.allowance = 2 * (o.Sigma / o.H) * (o.Sigma / o.H) * float64(n.patch.Len()) / float64(counted)
	return n, nil
}

func (n nlMeans) images() images { return n.m }

func (n nlMeans) describe(d *algorithms.Description, in algorithms.Slot) {
	d.Operations = int64(in.Len()) * int64(n.search.Len()*(3*n.patch[0]*n.patch[2]+n.patch[1]+25))
	declare.NeedSpread(d, in, 1, 1e-15, 1e15) // differences are squared
}

func (n nlMeans) prepare(scope *clrt.Scope) (step, error) {
	m, rows, offsets := n.m, 0, 1
	if scope.Device().GPU { // as many rows as the registers hold
		rows, offsets = scope.Tunable("nl_means.rows", 48/m.dtype.Size(), 8, 4), scope.Tunable("nl_means.offsets", 3, 1)
	} else {
		rows = scope.Tunable("nl_means.rows", 8, 4)
	}
	tiling := stack.NewTiling(scope.Device(), rows)
	var reach [4]int32
	box := stack.Box{Origin: m.along(n.PatchDistance + n.PatchSize/2)}
	for axis, unit := range [3]int{1, rows, tiling.Lanes} {
		box.Sides[axis], reach[axis] = launch.RoundUp(m.Sides[axis], unit)+2*box.Origin[axis], int32(n.search[axis]/2)
	}
	// Rows that are an odd number of cache lines apart do not compete for the same part of a cache.
	box.Sides[2] = launch.RoundUp(box.Sides[2], 16) | 16
	defines := tiling.Defines(m.dtype)
	if defines["PITCH"] = 0; scope.Device().GPU {
		box.Sides[2] = fft.FastLength(box.Sides[2]-16) + 16 // so that few widths need programs
		defines["PITCH"] = box.Sides[2]
	}
	defines["PATCH_Z"], defines["PATCH_Y"], defines["PATCH_X"] = n.patch[0], n.patch[1], n.patch[2]
	defines["OFFSETS"], defines["LAST_OFFSETS"] = offsets, n.search[2]%offsets
	program, err := kernels.Build(scope.Queue, "restore/nl_means.cl", defines)
	if err != nil {
		return nil, err
	}
	copier, err := newPointwise(scope, m, border.Mirror)
	if err != nil {
		return nil, err
	}
	padded, err := m.newBoxed(scope, box)
	return func(in, out *clrt.Array) error {
		chain := launch.Chain{Queue: scope.Queue, Program: program, Err: copier.extend(padded, in)}
		tiling.Launch(&chain, "nl_means", m.count, m.Sides, padded.data, out, box.Argument(), m.box().Argument(), reach,
			capped(m.dtype, n.scale), capped(m.dtype, n.allowance))
		return chain.Err
	}, err
}

func (n nlMeans) reference(image []float64) ([]float64, error) {
	box := stack.Box{Origin: n.m.along(n.PatchDistance + n.PatchSize/2)}
	for axis, side := range n.m.Sides {
		box.Sides[axis] = side + 2*box.Origin[axis]
	}
	padded := n.m.extended(image, box, border.Mirror)
	patch, search := offsetsAround(n.patch, box.Sides), offsetsAround(n.search, box.Sides)
	out := make([]float64, len(image))
	for i := range out {
		own, sum, weights := box.Index(n.m.Position(i))+box.Index(box.Origin), 0.0, 0.0
		for _, offset := range search {
			squares, weight := 0.0, 0.0
			for _, k := range patch {
				difference := padded[own+offset+k] - padded[own+k]
				squares += difference * difference
			}
			if distance := max(squares*n.scale-n.allowance, 0); distance <= cutoff {
				weight = math.Exp(-distance)
			}
			sum, weights = sum+weight*padded[own+offset], weights+weight
		}
		out[i] = sum / weights
	}
	return out, nil
}

// offsetsAround lists a window's samples in an array with the given sides. An even side reaches further after its centre.
func offsetsAround(window, sides stack.Sides) []int {
	offsets := make([]int, window.Len())
	for i := range offsets {
		offsets[i] = sides.Index(window.Position(i)) - sides.Index([3]int{(window[0] - 1) / 2, (window[1] - 1) / 2, (window[2] - 1) / 2})
	}
	return offsets
}
