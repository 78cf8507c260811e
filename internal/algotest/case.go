package algotest

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/execute"
)

// Params are parameter values as algorithms.Bind takes them. A Result parameter is a Case.
type Params = map[string]any

// Case is one call with its data.
type Case struct {
	Algorithm *algorithms.Algorithm
	Input     *array.Array
	// Meaning has the input's axes and range.
	Meaning algorithms.Meaning
	// From stands in for Input where a whole result is taken: that of its reference.
	From   *Case
	Params Params
	Key    uint64
	// Schedule overrides knobs.
	Schedule map[string]int
}

// Noise is a reproducible array: floats and both parts of complex numbers lie in [-1, 1), and
// integers in [0, 100).
func Noise(dtype array.DType, shape ...int) *array.Array {
	count := array.Layout{Shape: shape}.Len()
	random := rand.New(rand.NewPCG(uint64(count), uint64(len(shape))))
	if dtype.IsComplex() {
		values := make([]complex128, count)
		for i := range values {
			values[i] = complex(2*random.Float64()-1, 2*random.Float64()-1)
		}
		return array.Of(values, shape...).Convert(dtype)
	}
	values := make([]float64, count)
	for i := range values {
		switch {
		case dtype.IsFloat():
			values[i] = 2*random.Float64() - 1
		case dtype == array.Bool:
			values[i] = float64(random.IntN(2))
		default:
			values[i] = float64(random.IntN(100))
		}
	}
	return array.Of(values, shape...).Convert(dtype)
}

// Job binds the parameters. The caller releases the operands once they have been on a device.
func (c Case) Job(variant string) (job execute.Job, err error) {
	job = execute.Job{Algorithm: c.Algorithm, Variant: variant, Schedule: c.Schedule}
	job.Operands.Key, job.Operands.Params = c.Key, map[string][]*execute.Value{}
	if c.From != nil {
		from, err := c.From.reference()
		if err != nil {
			return job, err
		}
		job.Call.Input, job.Operands.Input = from.Signature, from.Values
	} else if c.Input != nil {
		job.Call.Input.Arrays = []algorithms.Slot{{Name: "out", Layout: c.Input.Layout, Meaning: c.Meaning}}
		job.Operands.Input = execute.OnHost(c.Input)
	}
	values := maps.Clone(c.Params)
	for name, value := range c.Params {
		if other, ok := value.(Case); ok {
			result, err := other.reference()
			if err != nil {
				return job, err
			}
			values[name], job.Operands.Params[name] = result.Signature, result.Values
		}
	}
	job.Call.Params, err = algorithms.Bind(c.Algorithm.ParamsFor(values), values)
	return job, err
}

func inputsOf(job execute.Job) []*execute.Value {
	return slices.Concat(append(slices.Collect(maps.Values(job.Operands.Params)), job.Operands.Input)...)
}

func release(values []*execute.Value) {
	for _, v := range values {
		v.Release()
	}
}

func (c Case) reference() (*execute.Result, error) {
	job, err := c.Job(algorithms.ReferenceVariant)
	if err != nil {
		return nil, err
	}
	return new(execute.Executor).Run(job)
}

// Describe gives the signature of the result, or the error with which the call is refused.
func (c Case) Describe() (algorithms.Signature, error) {
	job, err := c.Job("")
	if err != nil {
		return algorithms.Signature{}, err
	}
	_, signature, err := c.Algorithm.Check(job.Call)
	return signature, err
}

// Refusal is the error with which the call is refused before it runs, or nil.
func (c Case) Refusal() error {
	_, err := c.Describe()
	return err
}

// Failure is the error with which the reference fails once it sees the data, or nil.
func (c Case) Failure() error {
	_, err := c.reference()
	return err
}

// Reference gives the outputs of the reference variant.
func (c Case) Reference(t testing.TB) []*array.Array {
	t.Helper()
	result, err := c.reference()
	must(t, err)
	outputs, err := execute.Hosts(result.Values)
	must(t, err)
	return outputs
}

// Run gives the outputs of any variant on each of Queues, and fails unless they are the same bytes.
// It skips the test where a variant other than the default is unsupported.
func (c Case) Run(t testing.TB, variant string) []*array.Array {
	t.Helper()
	if variant == algorithms.ReferenceVariant {
		return c.Reference(t)
	}
	var first []*array.Array
	for i, q := range Queues(t) {
		outputs := c.RunOn(t, q, variant)
		if i == 0 {
			first = outputs
		}
		SameBytes(t, "the GPU schedule against the CPU's", outputs, first)
	}
	return first
}

// RunOn is TryOn, and skips the test where a variant other than the default is unsupported.
func (c Case) RunOn(t testing.TB, q *clrt.Queue, variant string) []*array.Array {
	t.Helper()
	outputs, _, err := c.TryOn(t, q, variant)
	if errors.Is(err, errors.ErrUnsupported) && variant != c.Algorithm.Variants[0].Name {
		t.Skip(err)
	}
	must(t, err)
	return outputs
}

// TryOn gives the outputs and the knobs of an OpenCL variant on one queue. It also checks what holds
// for every run: unchanged inputs, intact canaries, and the same bytes when the plan serves again,
// with other arrays for its operands and outputs.
func (c Case) TryOn(t testing.TB, q *clrt.Queue, variant string) (outputs []*array.Array, knobs []clrt.Knob, err error) {
	t.Helper()
	executor := &execute.Executor{Queue: q, PlanBytes: math.MaxInt}
	defer func() {
		executor.Release()
		must(t, q.CheckCanaries())
	}()
	if outputs, knobs, err = c.once(t, executor, variant); err != nil || UnderOclgrind() {
		return outputs, knobs, err
	}
	again, _, err := c.once(t, executor, variant)
	must(t, err)
	SameBytes(t, "the second run against the first", again, outputs)
	return outputs, knobs, nil
}

func (c Case) once(t testing.TB, executor *execute.Executor, variant string) ([]*array.Array, []clrt.Knob, error) {
	t.Helper()
	job, err := c.Job(variant)
	must(t, err)
	inputs := inputsOf(job)
	defer release(inputs)
	before, _ := execute.Hosts(inputs) // they are on the host
	x, err := executor.Start(job)
	if err != nil {
		return nil, nil, err
	}
	defer x.Close()
	if err := x.Run(); err != nil {
		return nil, nil, err
	}
	result, err := x.Result()
	if err != nil {
		return nil, nil, err
	}
	defer result.Release()
	for _, input := range inputs {
		input.DropHost()
	}
	after, err := execute.Hosts(inputs)
	must(t, err)
	SameBytes(t, "the input after the run", after, before)
	outputs, err := execute.Hosts(result.Values)
	return outputs, x.Knobs(), err
}

// SameBytes fails the test unless the arrays are identical.
func SameBytes(t testing.TB, what string, got, want []*array.Array) {
	t.Helper()
	for i := range want {
		if !got[i].Equal(want[i].Layout) || !bytes.Equal(got[i].Data, want[i].Data) {
			t.Fatalf("%s: array %d has other bytes: %v", what, i, Within(0)(got[i:i+1], want[i:i+1]))
		}
	}
}
