package random

import (
	"math"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// poissonPlan draws counts. It takes as many words as each needs, so it has a stream of its own.
type poissonPlan struct {
	queue  *clrt.Queue
	kernel *clrt.Kernel
	grid   clrt.Grid
}

func newPoissonPlan(scope *clrt.Scope, out array.Layout) (*poissonPlan, error) {
	lanes, run, group := cpuLanes, 4096, 1
	if device := scope.Device(); device.GPU {
		lanes, run, group = 1, 1, launch.GroupSize(device, 128)
	}
	kernel, err := kernels.Kernel(scope.Queue, "random/poisson.cl", "poisson", kernels.Defines{"REAL": out.DType, "LANES": lanes, "RUN": run})
	return &poissonPlan{scope.Queue, kernel, clrt.Grid{Global: []int{launch.CeilDiv(out.Len(), run)}, Local: []int{group}}}, err
}

func (p *poissonPlan) run(in, out *clrt.Array, origin int, o NoiseOptions) error {
	return p.queue.Launch(p.kernel, p.grid, in, out, int64(out.Len()), launch.Real(out.DType, o.Gain), o.Key, int64(origin))
}

// addPoisson is the reference of Poisson noise.
func (o NoiseOptions) addPoisson(in *array.Array) *array.Array {
	out, values := noiseOutput(in.Layout), in.Float64s()
	bits := 32
	if out.DType == array.Float32 {
		bits = 23
	}
	for i, x := range values {
		uniforms := func(attempt int) (u, v float64) {
			words := philox([4]uint32{uint32(i), uint32(i >> 32), uint32(attempt / 2), 1}, o.Key, rounds[Philox].usual)
			fraction := func(k int) float64 { return math.Ldexp(float64(words[attempt%2*2+k]>>(32-bits))+0.5, -bits) }
			return fraction(0), fraction(1)
		}
		if mean := x / o.Gain; mean < 10 {
			u, _ := uniforms(0)
			values[i] = o.Gain * poissonByInversion(max(mean, 0), u)
		} else if mean < 0x1p100 {
			values[i] = o.Gain * poissonByRejection(mean, uniforms)
		}
	}
	return array.Of(values, out.Shape...).Convert(out.DType)
}

func poissonByInversion(mean, u float64) (count float64) {
	for p := math.Exp(-mean); u > p; p *= mean / count {
		u, count = u-p, count+1
	}
	return count
}

// poissonByRejection is Hörmann's algorithm PTRS.
func poissonByRejection(mean float64, uniforms func(attempt int) (u, v float64)) float64 {
	b := 0.931 + 2.53*math.Sqrt(mean)
	a, hat, sure := 0.02483*b-0.059, 1.1239+1.1328/(b-3.4), 0.9277-3.6224/(b-2)
	for attempt := 0; ; attempt++ {
		u, v := uniforms(attempt)
		u -= 0.5
		edge := 0.5 - math.Abs(u)
		k := math.Floor((2*a/edge+b)*u + mean + 0.43)
		if edge >= 0.07 && v <= sure || k >= 0 && math.Log(v*hat/(a/(edge*edge)+b)) <= logProbability(k, mean) {
			return k
		}
	}
}

func logProbability(k, mean float64) float64 {
	if k > 1e6 { // by Stirling's formula, since the terms below would cancel
		return k - mean - k*math.Log1p((k-mean)/mean) - math.Log(2*math.Pi*k)/2 - 1/(12*k)
	}
	logFactorial, _ := math.Lgamma(k + 1)
	return k*math.Log(mean) - mean - logFactorial
}
