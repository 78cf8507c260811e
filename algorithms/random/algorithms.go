package random

import (
	"cmp"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Algorithms declares random and noise.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{randomAlgorithm(), noiseAlgorithm()}
}

func engineParam(engine *Engine) declare.Param {
	return declare.Param{Name: "engine", Var: engine, Choices: engines, Default: string(Philox), Help: "the generator of random words"}
}

// settings are the parameters of random.
type settings struct {
	Options
	out array.Layout
}

var randomParams declare.Params[settings] = func(s *settings) []declare.Param {
	return []declare.Param{
		{Name: "shape", Var: &s.out.Shape, IsShape: true, Required: true, Range: algorithms.AtLeast(1), Help: "the sides of the output, such as [512, 512]"},
		engineParam(&s.Engine),
		{Name: "distribution", Var: &s.Distribution, Choices: distributions, Default: string(Uniform), Help: "uniform in [0, 1) or over an integer type, standard normal, or the words' own bits"},
		{Name: "dtype", Var: &s.out.DType, Help: "the element type; by default float32, or uint32 for bits"},
		{Name: "offset", Var: &s.Offset, Default: 0, Range: algorithms.AtLeast(0), Help: "the number of 32-bit words of the stream to skip"},
		{Name: "rounds", Var: &s.Rounds, Range: algorithms.AtLeast(1), Help: "the engine's rounds; by default 10 for philox and 16 for threefry"},
	}
}

func randomAlgorithm() *algorithms.Algorithm {
	return declare.Algorithm[settings]{
		Name:     "random",
		Summary:  "Random numbers from Philox, Threefry or MTGP, indexed by their place in the stream",
		Input:    algorithms.Input{None: true},
		Seeded:   true,
		Params:   randomParams,
		Outputs:  []algorithms.Output{{Name: "out", Help: "the draws"}},
		Describe: describeRandom,
		Variants: []declare.Variant[settings]{{Name: "device", Help: "makes and stores the values in one pass", Prepare: prepareRandom}},
		Reference: func(_ algorithms.Call, s settings, operands declare.Host) ([]*array.Array, error) {
			s.Key = operands.Key
			options, err := s.resolve(s.layout().DType)
			if err != nil {
				return nil, err
			}
			return []*array.Array{options.draw(s.layout())}, nil
		},
	}.Build()
}

// layout is that of the output, with the default type filled in.
func (s settings) layout() array.Layout {
	if s.Distribution == Bits {
		return s.out.As(cmp.Or(s.out.DType, array.Uint32))
	}
	return s.out.As(cmp.Or(s.out.DType, array.Float32))
}

func describeRandom(_ algorithms.Call, s settings) (algorithms.Description, error) {
	out := s.layout()
	if out.Rank() == 0 {
		return algorithms.Description{}, algorithms.ParamErrorf("shape", "the list is empty; give at least one side")
	}
	if err := out.Check(); err != nil {
		return algorithms.Description{}, algorithms.ParamErrorf("shape", "%v; draw it in pieces, with offset", err)
	}
	options, err := s.resolve(out.DType)
	return algorithms.Description{
		Outputs:    []algorithms.Slot{{Name: "out", Layout: out, Meaning: algorithms.Meaning{Kind: algorithms.Draws}}},
		Bytes:      int64(out.Bytes()),
		Operations: options.operations(out),
	}, err
}

// operations counts the integer and floating-point operations that the draws take.
func (o Options) operations(out array.Layout) int64 {
	perWord := map[Engine]float64{Philox: 1.5 * float64(o.Rounds), Threefry: 1.75 * float64(o.Rounds), MTGP: 12}[o.Engine]
	perWord += map[Distribution]float64{Uniform: 2, Normal: 30}[o.Distribution]
	return int64(perWord * float64(wordsIn(out)))
}

func prepareRandom(scope *clrt.Scope, _ algorithms.Call, s settings) (declare.Run, error) {
	plan, err := NewPlan(scope, s.layout(), s.Options)
	return func(d declare.Device) error {
		if err := plan.setKey(d.Key); err != nil {
			return err
		}
		return plan.Run(d.Outputs[0])
	}, err
}

var noiseParams declare.Params[NoiseOptions] = func(o *NoiseOptions) []declare.Param {
	return []declare.Param{
		{Name: "kind", Var: &o.Kind, Choices: kinds, Default: string(Gaussian), Help: "the kind of noise"},
		{Name: "sigma", Var: &o.Sigma, Range: algorithms.AtLeast(0), Help: "the standard deviation of gaussian noise, in the input's units"},
		{Name: "amount", Var: &o.Amount, Range: algorithms.Between(0, 1), Help: "the share of the elements that salt_pepper replaces"},
		{Name: "gain", Var: &o.Gain, Range: algorithms.Above(0), Help: "the worth of one count of poisson noise, in the input's units; 1 if absent"},
		{Name: "pepper", Var: &o.Pepper, Help: "the low level; by default an integer type's least value, else the least of 0 and the data"},
		{Name: "salt", Var: &o.Salt, Help: "the high level; by default an integer type's greatest value, else the greatest of 1 and the data"},
		engineParam(&o.Engine),
	}
}

func noiseAlgorithm() *algorithms.Algorithm {
	return declare.Algorithm[NoiseOptions]{
		Name:     "noise",
		Summary:  "Gaussian, Poisson or salt-and-pepper noise on the input",
		Seeded:   true,
		Params:   noiseParams,
		Outputs:  []algorithms.Output{{Name: "out", Help: "the input with noise, neither rounded nor clipped"}},
		Describe: describeNoise,
		Reach:    noiseReach,
		Variants: []declare.Variant[NoiseOptions]{{Name: "device", Help: "draws and adds the noise in one pass", Prepare: prepareNoise}},
		Reference: func(call algorithms.Call, options NoiseOptions, operands declare.Host) ([]*array.Array, error) {
			options.Key = operands.Key
			options, err := options.resolve(call.Layout().DType)
			if err != nil {
				return nil, err
			}
			return []*array.Array{options.add(operands.Input[0])}, nil
		},
	}.Build()
}

func describeNoise(call algorithms.Call, options NoiseOptions) (algorithms.Description, error) {
	options, err := options.resolve(call.Layout().DType)
	switch {
	case options.Kind == Gaussian && !call.Params.Has("sigma"):
		err = algorithms.ParamErrorf("sigma", `missing; set it to the noise's standard deviation, or set kind = "salt_pepper" and amount`)
	case options.Kind == Poisson && options.Sigma != 0:
		err = algorithms.ParamErrorf("sigma", "poisson noise has none; for read noise, add a step of gaussian noise after this one")
	case options.Kind == SaltPepper && !call.Params.Has("amount"):
		err = algorithms.ParamErrorf("amount", "missing; set it to the share of the elements to replace, such as 0.05")
	}
	out := noiseOutput(call.Layout())
	return call.Out(out, options.stream().operations(out)), err
}

func prepareNoise(scope *clrt.Scope, call algorithms.Call, options NoiseOptions) (declare.Run, error) {
	plan, err := NewNoisePlan(scope, call.Layout(), options)
	return func(d declare.Device) error {
		if err := plan.setKey(d.Key); err != nil {
			return err
		}
		return plan.runAt(d.Origin, d.Found, d.Input[0], d.Outputs[0])
	}, err
}
