package all

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/algotest"
	"github.com/clexp/clexp/internal/compute/border"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/slab"
)

type params = algotest.Params

// draw picks the parts of one trial.
type draw struct{ *rand.Rand }

func pick[T any](d draw, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d draw) mode() string { return pick(d, append(border.Names, "wrap")...) }

func (d draw) between(least, most int) int { return least + d.IntN(most-least+1) }

func (d draw) volume(dtype array.DType) *array.Array {
	return algotest.Noise(dtype, d.between(14, 40), d.between(14, 40), d.between(17, 70))
}

func (d draw) frames(dtype array.DType) *array.Array {
	return algotest.Noise(dtype, d.between(17, 24), 24, 32)
}

var asFrames = algorithms.Meaning{Axes: []algorithms.Axis{{Role: algorithms.Time}, {Role: algorithms.Y}, {Role: algorithms.X}}}

func onFrames(dtype array.DType, p params) func(draw) algotest.Case {
	return func(d draw) algotest.Case { return algotest.Case{Input: d.frames(dtype), Meaning: asFrames, Params: p} }
}

func masks(d draw) *array.Array { return d.frames(array.Bool) }

func named(name string) *algorithms.Algorithm {
	algorithm, err := Find(name)
	if err != nil {
		panic(err)
	}
	return algorithm
}

// slabTrials make random calls that need few programs between them.
var slabTrials = map[string]struct {
	count int
	make  func(draw) algotest.Case
}{
	"gaussian": {12, func(d draw) algotest.Case {
		return algotest.Case{Input: d.volume(array.Float32), Params: params{"sigma": 0.5, "mode": d.mode()}}
	}},
	"separable": {10, func(d draw) algotest.Case {
		return algotest.Case{Input: d.volume(array.Float32), Params: params{
			"filter": algotest.Noise(array.Float64, 4), "axes": []int{0}, "mode": d.mode(), "size": pick(d, "same", "full", "valid")}}
	}},
	"convolve": {8, func(d draw) algotest.Case {
		return algotest.Case{Input: d.volume(array.Float32), Params: params{
			"filter": algotest.Noise(array.Float64, 2, 3), "axes": pick(d, []int{1, 2}, []int{0, 1}), "mode": d.mode(), "size": pick(d, "same", "full", "valid")}}
	}},
	"median": {8, func(d draw) algotest.Case {
		return algotest.Case{Input: d.volume(array.Uint16), Params: params{"size": []int{2, 3, 1}, "mode": d.mode()}}
	}},
	"morphology": {10, func(d draw) algotest.Case {
		return algotest.Case{Input: d.volume(array.Uint16), Params: params{
			"op": pick(d, "erode", "close", "white_tophat"), "radius": 1.5, "footprint": pick(d, "disc", "box"), "mode": d.mode()}}
	}},
	"gradient": {4, func(d draw) algotest.Case { return algotest.Case{Input: d.volume(array.Float32)} }},
	"noise": {16, func(d draw) algotest.Case {
		return pick(d,
			algotest.Case{Input: d.volume(pick(d, array.Float32, array.Uint8, array.Float64)), Params: params{"sigma": 2.0}, Key: d.Uint64()},
			algotest.Case{Input: d.volume(array.Float32), Params: params{"kind": "salt_pepper", "amount": 0.3}, Key: d.Uint64()},
			algotest.Case{Input: d.volume(array.Uint8).Convert(array.Float32), Params: params{"kind": "poisson"}, Key: d.Uint64()})
	}},
	"expr": {6, func(d draw) algotest.Case {
		x := d.volume(array.Float32)
		return algotest.Case{Input: x, Params: params{"formula": "x * a + b",
			"a": algotest.Noise(array.Float32, x.Shape[0], 1, x.Shape[2]), "b": algotest.Noise(array.Float32, x.Shape[1:]...)}}
	}},
	"reduce": {40, func(d draw) algotest.Case {
		if d.IntN(4) == 0 {
			in := algotest.Noise(pick(d, array.Float32, array.Float32, array.Int16), d.between(66, 150), 20, 20)
			if in.DType == array.Float32 {
				values := array.Values[float32](in)
				for i := range values {
					values[i] -= 0.5
				}
				values[d.IntN(len(values))] = float32(pick(d, 0, 0, math.Inf(-1), math.NaN()))
			}
			return algotest.Case{Input: in, Params: params{"op": "percentile", "q": pick(d, 0, 100, 100*d.Float64(), 100*d.Float64()), "axes": pick(d, []int{0, 1, 2}, []int{0, 1, 2}, []int{0})}}
		}
		return algotest.Case{Input: algotest.Noise(array.Float32, d.between(66, 150), d.between(20, 30), pick(d, 20, 70)), Params: params{
			"op": pick(d, "mean", "mean", "std", "max"), "axes": pick(d, []int{0}, []int{0, 1, 2}, []int{0, 2}, []int{0, 1}), "keepdims": d.IntN(2) == 0}}
	}},
	"threshold": {12, func(d draw) algotest.Case {
		return algotest.Case{Input: algotest.Noise(array.Float32, d.between(30, 40), pick(d, 2, 9), d.between(300, 400)), Params: pick(d,
			params{}, params{"method": "li"}, params{"value": 0.25}, params{"axes": []int{0, 2}}, params{"axes": []int{1, 2}})}
	}},
	"nl_means": {3, func(d draw) algotest.Case {
		return algotest.Case{Input: algotest.Noise(array.Float32, d.between(150, 200), d.between(100, 150)), Params: params{"h": 0.5, "patch_size": 3, "patch_distance": 2}}
	}},
	"tv_denoise": {3, func(d draw) algotest.Case {
		return algotest.Case{Input: algotest.Noise(array.Float32, d.between(150, 200), d.between(100, 150)), Params: params{"weight": 0.5, "iterations": 4}}
	}},
	"deconvolve": {4, func(d draw) algotest.Case {
		return onFrames(array.Uint8, pick(d, params{"psf": algotest.Noise(array.Uint8, 3, 3), "iterations": 2},
			params{"psf": algotest.Noise(array.Uint8, 3, 3), "method": "wiener", "balance": 0.1}))(d)
	}},
	"diffusion":     {2, onFrames(array.Float32, params{"iterations": 2})},
	"warp":          {2, onFrames(array.Float32, params{"angle": 20.0})},
	"fft":           {2, onFrames(array.Float32, params{})},
	"dtcwt":         {2, onFrames(array.Float32, params{"levels": 1})},
	"dtcwt_denoise": {2, onFrames(array.Float32, params{"levels": 1})},
	"idtcwt": {2, func(d draw) algotest.Case {
		from := onFrames(array.Float32, params{"levels": 1})(d)
		from.Algorithm = named("dtcwt")
		return algotest.Case{From: &from}
	}},
	"register": {1, func(draw) algotest.Case {
		return algotest.Case{Input: algotest.Noise(array.Float32, 64, 8, 8), Meaning: asFrames, Params: params{"to": algotest.Noise(array.Float32, 8, 8)}}
	}},
	"distance":      {2, onFrames(array.Bool, nil)},
	"regions":       {2, onFrames(array.Bool, nil)},
	"fill_holes":    {2, onFrames(array.Float32, nil)},
	"select_labels": {2, onFrames(array.Uint8, params{"min_size": 8})},
	"maxima":        {2, onFrames(array.Float32, nil)},
	"watershed": {2, func(d draw) algotest.Case {
		markers := masks(d).Convert(array.Int32)
		return algotest.Case{Input: algotest.Noise(array.Float32, markers.Shape...), Meaning: asFrames, Params: params{"markers": markers}}
	}},
	"measure": {2, func(d draw) algotest.Case {
		labels := d.frames(array.Uint8)
		return algotest.Case{Input: labels, Meaning: asFrames, Params: params{"intensity": algotest.Noise(array.Float32, labels.Shape...)}}
	}},
	"harris": {2, func(d draw) algotest.Case {
		return algotest.Case{Input: algotest.Noise(array.Uint8, d.between(7, 9), 5, 24, 32), Params: params{"max_corners": 5}}
	}},
	"sift": {1, func(d draw) algotest.Case {
		return algotest.Case{Input: algotest.Noise(array.Uint8, 60, 24, 32), Meaning: asFrames, Params: params{"contrast": 0.01}}
	}},
	"slice":     {2, onFrames(array.Float32, params{"index": ":, 3, ::-2"})},
	"pad":       {2, onFrames(array.Float32, params{"width": 2, "axes": []int{1, 2}, "mode": "wrap"})},
	"transpose": {2, onFrames(array.Float32, nil)},
}

func TestSlabsGiveTheBytesOfTheWhole(t *testing.T) {
	for _, algorithm := range Algorithms() {
		t.Run(algorithm.Name, func(t *testing.T) {
			trials, isTried := slabTrials[algorithm.Name]
			if isTried != (algorithm.Variants[0].Reach != nil) {
				t.Fatal("an algorithm must have trials if and only if it declares a reach")
			}
			d := draw{rand.New(rand.NewPCG(23, uint64(len(algorithm.Name))))}
			for i := range trials.count {
				c := trials.make(d)
				c.Algorithm = algorithm
				tryInSlabs(t, d, c, algotest.Queue(t), algorithm.Variants[0].Name)
				for _, other := range algorithm.Variants[1:] {
					if i == 0 && other.Name != "fft" && other.Name != "texture" { // the first is never cut, and not every device has the second
						tryInSlabs(t, d, c, algotest.Queue(t), other.Name)
					}
				}
				if i < 2 {
					tryInSlabs(t, d, c, nil, algorithms.ReferenceVariant)
				}
			}
		})
	}
}

// A batch may be far larger than a kernel can index.
func TestAVastBatchIsPlannedInSlabs(t *testing.T) {
	for name, trials := range slabTrials {
		c := trials.make(draw{rand.New(rand.NewPCG(23, 0))})
		if c.Algorithm = named(name); c.Input == nil || name == "expr" {
			continue
		}
		job, err := c.Job(c.Algorithm.Variants[0].Name)
		if err != nil {
			t.Fatal(err)
		}
		sources := algorithms.Operands[*slab.Source]{Params: map[string][]*slab.Source{}}
		in := &job.Call.Input.Arrays[0]
		in.Shape = [][]int{{1 << 18, 1 << 17}, {32768, 1024, 1024}, {16384, 2, 1024, 1024}}[in.Rank()-2]
		sources.Input = []*slab.Source{slab.FromFile("", in.Layout)}
		for _, param := range c.Algorithm.ParamsFor(job.Call.Params) {
			if a, ok := job.Call.Params[param.Name].(*array.Array); ok && param.Type == algorithms.Operand {
				layout := array.Layout{DType: a.DType, Shape: in.Shape[in.Rank()-a.Rank():]}
				job.Call.Params[param.Name], sources.Params[param.Name] = algorithms.Slot{Layout: layout}, []*slab.Source{slab.FromFile("", layout)}
			}
		}
		for _, q := range algotest.Queues(t) {
			budget := slab.NewBudget(2<<30, new(q.Device()))
			_, summary, err := budget.Fit(job, 0, func(variant string) (cut slab.Case, err error) {
				cut.Result, err = budget.Computed(job, sources)
				return cut, err
			})
			if err != nil || summary.Slabs < 2 || summary.Memory > 2<<30 {
				t.Errorf("%s with %v: %+v, %v", name, c.Params, summary, err)
			}
		}
	}
}

// tryInSlabs tries a few budgets, from one that nearly holds the whole down to one that holds very little.
func tryInSlabs(t *testing.T, d draw, c algotest.Case, q *clrt.Queue, variant string) {
	var whole []*array.Array
	if q == nil {
		whole = c.Reference(t)
	} else {
		whole = c.RunOn(t, q, variant)
	}
	if whole[0].Len() == 0 {
		t.Fatalf("%v gives nothing to compare", c.Params)
	}
	bytes, cuts := 0, 0
	for _, a := range append(whole, c.Input) {
		if a != nil {
			bytes += a.Bytes()
		}
	}
	for memory := d.between(8*bytes, 16*bytes); memory > bytes/16 && cuts < 3; memory = memory * d.between(20, 50) / 100 {
		if got := inSlabs(t, c, q, variant, memory); got != nil {
			algotest.SameBytes(t, fmt.Sprintf("%s with %v of %v in %d bytes", variant, c.Params, whole[0].Layout, memory), got, whole)
			cuts++
		}
	}
	if cuts == 0 && q != nil {
		t.Errorf("%v of %v ran in slabs under no budget", c.Params, whole[0].Layout)
	}
}

// inSlabs runs a variant within a budget, on the host if the queue is nil. Arrays among the parameters that are
// operands are cut too. It gives nil if the call fits whole, or cannot be cut small enough.
func inSlabs(t *testing.T, c algotest.Case, q *clrt.Queue, variant string, memory int) []*array.Array {
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(c.Params, memory, err)
		}
	}
	job, err := c.Job(variant)
	must(err)
	sourcesOf := func(values []*execute.Value) (sources []*slab.Source) {
		arrays, err := execute.Hosts(values)
		must(err)
		for _, a := range arrays {
			sources = append(sources, slab.FromArray(a))
		}
		return sources
	}
	operands := algorithms.Operands[*slab.Source]{Input: sourcesOf(job.Operands.Input), Params: map[string][]*slab.Source{}}
	for _, param := range c.Algorithm.ParamsFor(job.Call.Params) {
		if a, ok := job.Call.Params[param.Name].(*array.Array); ok && param.Type == algorithms.Operand {
			job.Call.Params[param.Name], operands.Params[param.Name] = algorithms.Slot{Layout: a.Layout}, sourcesOf(execute.OnHost(a))
		} else if values := job.Operands.Params[param.Name]; values != nil {
			operands.Params[param.Name] = sourcesOf(values)
		}
	}
	var device *clrt.Device
	if q != nil {
		device = new(q.Device())
	}
	budget := slab.NewBudget(memory, device)
	cut, _, err := budget.Fit(job, 0, func(variant string) (cut slab.Case, err error) {
		job.Variant = variant
		cut.Result, err = budget.Computed(job, operands)
		return cut, err
	})
	if cut == nil && (err == nil || errors.Is(err, errors.ErrUnsupported)) {
		return nil
	}
	must(err)
	run := &slab.Run{Case: *cut, Queue: q}
	outputs, err := run.Collect()
	run.Close()
	must(err)
	if q != nil {
		must(q.CheckCanaries())
	}
	return outputs
}
