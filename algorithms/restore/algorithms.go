package restore

import (
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/declare"
)

// Algorithms declares deconvolve, tv_denoise and nl_means.
func Algorithms() []*algorithms.Algorithm {
	return []*algorithms.Algorithm{
		build("deconvolve", "Undo a known blur, by Richardson–Lucy or Wiener deconvolution", "convolves directly with a small PSF, and otherwise by FFT", deconvolveParams,
			func(call algorithms.Call, o DeconvolveOptions) (_ method, err error) {
				if o.Axes, err = call.AxesFor(o.PSF.Rank()); err != nil {
					return nil, err
				}
				return o.resolve(call.Layout())
			}),
		build("tv_denoise", "Total-variation denoising, by Chambolle's projection", "one pass an iteration", tvParams,
			func(call algorithms.Call, o TVOptions) (_ method, err error) {
				if o.Axes, err = call.Axes(); err != nil {
					return nil, err
				}
				return o.resolve(call.Layout())
			}),
		build("nl_means", "Non-local means: each sample becomes a mean of those whose surroundings are like its own", "one pass, with no running sums", nlMeansParams,
			func(call algorithms.Call, o NLMeansOptions) (_ method, err error) {
				if o.Axes, err = call.Axes(); err != nil {
					return nil, err
				}
				return o.resolve(call.Layout())
			}),
	}
}

func axesParam(axes *[]int) declare.Param {
	return declare.Param{Name: "axes", Var: axes, Help: "the one to three axes of an image; by default all but channels and frames"}
}

func build[O any](name, summary, variantHelp string, params declare.Params[O], resolve func(algorithms.Call, O) (method, error)) *algorithms.Algorithm {
	return declare.Algorithm[O]{
		Name: name, Summary: summary, Params: params,
		Outputs: []algorithms.Output{{Name: "out", Help: "the restored data, in the input's units"}},
		Describe: func(call algorithms.Call, o O) (algorithms.Description, error) {
			method, err := resolve(call, o)
			if err != nil {
				return algorithms.Description{}, err
			}
			description := call.Out(call.Layout().As(method.images().dtype), 0)
			method.describe(&description, call.Slot())
			return description, nil
		},
		Reach: func(call algorithms.Call, o O) []algorithms.Reach {
			method, _ := resolve(call, o) // Describe has accepted the call
			return reachOf(method)
		},
		Variants: []declare.Variant[O]{{Name: "device", Help: variantHelp, Prepare: func(scope *clrt.Scope, call algorithms.Call, o O) (declare.Run, error) {
			method, err := resolve(call, o)
			plan, err := newPlan(scope, method, err)
			return declare.OneToOne(plan.Run), err
		}}},
		Reference: func(call algorithms.Call, o O, host declare.Host) ([]*array.Array, error) {
			method, _ := resolve(call, o) // Describe has accepted the call
			out, err := restoreOnHost(method, host.Input[0])
			return []*array.Array{out}, err
		},
	}.Build()
}

// reachOf cuts the axes of the images too, for a method that says how far it looks.
func reachOf(method method) []algorithms.Reach {
	split := method.images().split
	r := algorithms.Batch(split.In.Rank())
	for _, axis := range split.Axes {
		if r.Axes[axis] = (algorithms.AxisReach{}); method.halo() >= 0 {
			r.Axes[axis] = algorithms.Halo(method.halo(), false)
		}
	}
	return []algorithms.Reach{r}
}

func (n nlMeans) halo() int        { return n.PatchDistance + n.PatchSize/2 }
func (t totalVariation) halo() int { return t.Iterations }
func (deconvolution) halo() int    { return -1 }

func restoreOnHost(method method, in *array.Array) (*array.Array, error) {
	m, values := method.images(), in.Float64s()
	for places := range slices.Chunk(m.split.Indices(), m.Len()) {
		image := make([]float64, len(places))
		for i, place := range places {
			image[i] = values[place]
		}
		image, err := method.reference(image)
		if err != nil {
			return nil, err
		}
		for i, place := range places {
			values[place] = image[i]
		}
	}
	return array.Of(values, in.Shape...).Convert(m.dtype), nil
}
