// Package quality measures how closely one array follows another, in float64. A device gives the same
// numbers as any other; the host's agree with them to rounding.
package quality

import (
	"errors"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/kernels"
)

// Pair is a result and what it should have been, of one shape.
type Pair struct{ Got, Want *execute.Value }

// Pairs visits several pairs in turn, and stops at an error. It may be called again.
type Pairs func(visit func(Pair) error) error

// deviceWork enqueues a kernel, and gives the array of partial results that it writes.
type deviceWork func(scope *clrt.Scope, got, want *clrt.Array) (*clrt.Array, error)

// measure gives the partial results of a device, or those of the host where there is no device, or
// none with float64 and room for the pair.
func (p Pair) measure(q *clrt.Queue, onDevice deviceWork, onHost func(got, want *array.Array) []float64) ([]float64, error) {
	if q != nil && q.Device().Float64 {
		if parts, err := p.start(q, onDevice); err == nil {
			return parts()
		} else if !errors.Is(err, errors.ErrUnsupported) {
			return nil, err
		}
	}
	arrays, err := execute.Hosts([]*execute.Value{p.Got, p.Want})
	if err != nil {
		return nil, err
	}
	return onHost(arrays[0], arrays[1]), nil
}

// start enqueues the work. The function that it returns waits for the partial results.
func (p Pair) start(q *clrt.Queue, work deviceWork) (func() ([]float64, error), error) {
	got, err := p.Got.Device(q)
	if err != nil {
		return nil, err
	}
	want, err := p.Want.Device(q)
	if err != nil {
		return nil, err
	}
	scope := q.NewScope()
	parts, err := work(scope, got, want)
	if err != nil {
		scope.Release()
		return nil, err
	}
	return func() ([]float64, error) {
		defer scope.Release()
		host, err := q.Download(parts)
		if err != nil {
			return nil, err
		}
		return array.Values[float64](host), nil
	}, nil
}

// schedule is the size of a work-group, and the elements that a work-item takes at once.
type schedule struct{ group, lanes int }

func scheduleFor(device clrt.Device, gpuGroup int) schedule {
	if device.GPU {
		return schedule{launch.GroupSize(device, gpuGroup), 1}
	}
	return schedule{1, 8}
}

func (s schedule) kernel(q *clrt.Queue, source, entry string, got, want array.DType, defines kernels.Defines) (*clrt.Kernel, error) {
	defines["REAL"], defines["GROUP"], defines["LANES"] = array.Float64, s.group, s.lanes
	defines["GOT"], defines["GOT_PARTS"] = cast.Parts(got)
	defines["WANT"], defines["WANT_PARTS"] = cast.Parts(want)
	return kernels.Kernel(q, "metrics/"+source, entry, defines)
}

func doubles(count int) array.Layout { return array.Layout{DType: array.Float64, Shape: []int{count}} }

// Build compiles the programs that Compare needs for a pair of layouts and, if axes is not nil, those
// of SSIM along them.
func Build(q *clrt.Queue, got, want array.Layout, axes []int) {
	// Any error shows again in use.
	_, _, _ = differenceKernel(q, got.DType, want.DType)
	if w := (windows{got.Shape, axes}); axes != nil && w.isSeparable() {
		_, _, _ = w.separableKernel(q, got.DType, want.DType)
	}
}
