package random

import (
	"cmp"
	"math"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/launch"
	"github.com/clexp/clexp/kernels"
)

// Kind names a kind of noise.
type Kind string

// The kinds of noise.
const (
	Gaussian   Kind = "gaussian"    // adds a normal draw times Sigma, to each part of a complex number
	SaltPepper Kind = "salt_pepper" // replaces a share Amount of the elements, half by each level
	Poisson    Kind = "poisson"     // Gain times a count whose mean is the element over Gain
)

var kinds = []string{string(Gaussian), string(SaltPepper), string(Poisson)}

// NoiseOptions choose the noise. Kind is by default Gaussian, and Engine Philox.
type NoiseOptions struct {
	Kind          Kind
	Sigma, Amount float64
	// Gain is the worth of one count of Poisson noise in the input's units, by default 1.
	Gain float64
	// Pepper and Salt are by default the ends of an integer input's type. For other input they are
	// the least and the greatest of 0, 1 and its finite values.
	Pepper, Salt *float64
	Engine       Engine
	Key          uint64
}

func (o NoiseOptions) resolve(in array.DType) (NoiseOptions, error) {
	pepper, salt := o.Pepper, o.Salt
	o.Pepper, o.Salt = nil, nil // unlike a spec, a Go program may make them infinite
	o, err := noiseParams.Check(o)
	o.Pepper, o.Salt, o.Gain = pepper, salt, cmp.Or(o.Gain, 1)
	switch {
	case err != nil:
		return o, err
	case o.Sigma > math.MaxFloat32:
		return o, algorithms.ParamErrorf("sigma", "%v is out of range; it must be from 0 to %.2g", o.Sigma, math.MaxFloat32)
	case o.Kind != Gaussian && in.IsComplex():
		return o, algorithms.ParamErrorf("kind", "%s needs real input, not %v; use gaussian", o.Kind, in)
	case o.Gain < 1e-37 || o.Gain > 1e37:
		return o, algorithms.ParamErrorf("gain", "%v is out of range; it must be from 1e-37 to 1e37", o.Gain)
	case o.Kind == Poisson && o.Engine != Philox:
		return o, algorithms.ParamErrorf("engine", "poisson draws from philox only; remove this")
	}
	if in.IsInteger() {
		ends := array.Of([]float64{math.Inf(-1), math.Inf(1)}).Convert(in).Float64s()
		o.Pepper, o.Salt = cmp.Or(o.Pepper, &ends[0]), cmp.Or(o.Salt, &ends[1])
	}
	return o, nil
}

// stream gives the draws that the noise is made of, one for each real number of the output.
func (o NoiseOptions) stream() Options {
	options := Options{Engine: o.Engine, Distribution: Normal, Key: o.Key, Rounds: rounds[o.Engine].usual}
	if o.Kind == SaltPepper {
		options.Distribution = Uniform
	}
	return options
}

func noiseOutput(in array.Layout) array.Layout {
	if in.DType.IsComplex() {
		return in
	}
	return in.As(in.DType.Real())
}

func valueOr(value *float64, fallback float64) float64 { return *cmp.Or(value, &fallback) }

// NoisePlan adds noise to arrays of one layout.
type NoisePlan struct {
	options NoiseOptions
	input   array.Layout
	cast    *cast.Input
	// One of draws and poisson is set.
	draws   *Plan
	poisson *poissonPlan
	// levels holds pepper and salt. If they depend on the data, a reduction finds them: passes has
	// the output of each of its launches, and levels is the last.
	levels   *clrt.Array
	passes   []*clrt.Array
	extremes *clrt.Kernel
}

// NewNoisePlan prepares for inputs of the layout in.
func NewNoisePlan(scope *clrt.Scope, in array.Layout, options NoiseOptions) (*NoisePlan, error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	options, err := options.resolve(in.DType)
	if err != nil {
		return nil, err
	}
	p := &NoisePlan{options: options, input: in}
	if options.Kind == Poisson {
		if p.poisson, err = newPoissonPlan(scope, p.Output()); err != nil {
			return nil, err
		}
		p.cast, err = cast.NewInput(scope, in, p.Output().DType)
		return p, err
	}
	defines, read := kernels.Defines{"NOISE": "add_" + options.Kind}, noiseOutput(in).DType
	if in.DType.IsInteger() && in.DType.Size() <= 2 { // images are converted as they are read
		defines["SOURCE"], read = in.DType, in.DType
	}
	if p.draws, err = newPlan(scope, noiseOutput(in), options.stream(), defines); err != nil {
		return nil, err
	}
	if p.cast, err = cast.NewInput(scope, in, read); err != nil {
		return nil, err
	}
	if options.Kind == SaltPepper {
		err = p.prepareLevels(scope)
	}
	return p, err
}

func (p *NoisePlan) prepareLevels(scope *clrt.Scope) (err error) {
	dtype := p.Output().DType
	if o := p.options; o.Pepper != nil && o.Salt != nil {
		p.levels, err = scope.Upload(array.Of([]float64{*o.Pepper, *o.Salt}).Convert(dtype))
		return err
	}
	perItem := 1024 // the values that a work-item reduces to a pair
	if scope.Device().GPU {
		perItem = 64
	}
	for count := p.input.Len(); p.levels == nil || count > 2; count = p.levels.Len() {
		if p.levels, err = scope.NewArray(array.Layout{DType: dtype, Shape: []int{launch.CeilDiv(count, perItem), 2}}); err != nil {
			return err
		}
		p.passes = append(p.passes, p.levels)
	}
	p.extremes, err = kernels.Kernel(scope.Queue, "random/extremes.cl", "extremes",
		kernels.Defines{"REAL": dtype, "PER_ITEM": perItem, "STRIDED": scope.Device().GPU})
	return err
}

func (p *NoisePlan) findLevels(values *clrt.Array) error {
	q := p.draws.queue
	for _, pairs := range p.passes {
		pepper, salt := math.NaN(), math.NaN()
		if pairs == p.levels {
			pepper, salt = valueOr(p.options.Pepper, pepper), valueOr(p.options.Salt, salt)
		}
		grid := clrt.Grid{Global: pairs.Shape[:1], Local: []int{min(64, q.Device().MaxWorkGroup)}}
		if err := q.Launch(p.extremes, grid, values, int64(values.Len()), pairs, int64(pairs.Shape[0]),
			launch.Real(pairs.DType, pepper), launch.Real(pairs.DType, salt)); err != nil {
			return err
		}
		values = pairs
	}
	return nil
}

// Output is the input's layout, with float32 in place of an integer type or bool.
func (p *NoisePlan) Output() array.Layout { return noiseOutput(p.input) }

func (p *NoisePlan) setKey(key uint64) error {
	if p.options.Key = key; p.draws == nil {
		return nil
	}
	return p.draws.setKey(key)
}

// Run enqueues the writing of in, with noise, to out. Every run adds the same noise.
func (p *NoisePlan) Run(in, out *clrt.Array) error { return p.runAt(0, nil, in, out) }

// runAt is Run for a part of an array that begins at an element. Levels, unless nil, are the pepper and salt of the whole.
func (p *NoisePlan) runAt(origin int, levels, in, out *clrt.Array) error {
	if err := in.Expect("input", p.input); err != nil {
		return err
	}
	in, err := p.cast.Run(in)
	if err != nil {
		return err
	}
	if p.draws != nil && p.options.Engine != MTGP {
		p.draws.moveTo(uint64(origin * out.DType.Size() / 4))
	}
	switch p.options.Kind {
	case Gaussian:
		return p.draws.run(out, in, p.options.Sigma, nil)
	case Poisson:
		if err := out.Expect("output", p.Output()); err != nil {
			return err
		}
		return p.poisson.run(in, out, origin, p.options)
	}
	if levels != nil {
		return p.draws.run(out, in, p.options.Amount, levels)
	}
	if err := p.findLevels(in); err != nil {
		return err
	}
	return p.draws.run(out, in, p.options.Amount, p.levels)
}
