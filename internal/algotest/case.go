package algotest

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Params are parameter values as algorithms.Bind takes them. A Result parameter is a Case.
type Params = map[string]any

// Case is one call with its data.
type Case struct {
	Algorithm *algorithms.Algorithm
	Input     *array.Array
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

type bound struct {
	call      algorithms.Call
	operands  algorithms.Operands[*array.Array]
	signature algorithms.Signature
}

func (c Case) bind() (b bound, err error) {
	b.call.Key = c.Key
	if c.From != nil {
		if b.call.Input, b.operands.Input, err = c.From.result(); err != nil {
			return b, err
		}
	} else if c.Input != nil {
		b.call.Input.Arrays = []algorithms.Slot{{Name: "out", Layout: c.Input.Layout}}
		b.operands.Input = []*array.Array{c.Input}
	}
	values := maps.Clone(c.Params)
	b.operands.Results = map[string][]*array.Array{}
	for name, value := range c.Params {
		if other, ok := value.(Case); ok {
			if values[name], b.operands.Results[name], err = other.result(); err != nil {
				return b, err
			}
		}
	}
	if b.call.Params, err = algorithms.Bind(c.Algorithm.Params, values); err != nil {
		return b, err
	}
	_, b.signature, err = c.Algorithm.Check(b.call)
	return b, err
}

func (c Case) result() (algorithms.Signature, []*array.Array, error) {
	b, err := c.bind()
	if err != nil {
		return b.signature, nil, err
	}
	outputs, err := c.Algorithm.Reference(b.call, b.operands)
	for i, output := range outputs {
		b.signature.Arrays[i].Layout = output.Layout
	}
	return b.signature, outputs, err
}

// Refusal is the error with which the call is refused before it runs, or nil.
func (c Case) Refusal() error {
	_, err := c.bind()
	return err
}

// Reference gives the outputs of the reference variant.
func (c Case) Reference(t testing.TB) []*array.Array {
	t.Helper()
	b, err := c.bind()
	must(t, err)
	outputs, err := c.Algorithm.Reference(b.call, b.operands)
	must(t, err)
	checkLayouts(t, b.signature, outputs)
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
		sameBytes(t, "the GPU schedule against the CPU's", outputs, first)
	}
	return first
}

// RunOn gives the outputs of an OpenCL variant on one queue. It also checks what holds for every
// run: the described layouts, unchanged inputs, intact canaries and the same bytes a second time.
func (c Case) RunOn(t testing.TB, q *clrt.Queue, name string) []*array.Array {
	t.Helper()
	b, err := c.bind()
	must(t, err)
	scope := q.NewScope()
	defer scope.Release()
	scope.Override(c.Schedule)
	operands := upload(t, scope, b.operands)
	check := func(err error) {
		t.Helper()
		if errors.Is(err, errors.ErrUnsupported) && name != c.Algorithm.Variants[0].Name {
			t.Skip(err)
		}
		must(t, err)
	}
	run, err := c.variant(t, name).Prepare(scope, b.call)
	check(err)
	once := func() []*array.Array {
		t.Helper()
		outputs, err := run(operands)
		check(err)
		return download(t, q, outputs)
	}
	outputs := once()
	checkLayouts(t, b.signature, outputs)
	if !UnderOclgrind() {
		sameBytes(t, "the second run against the first", once(), outputs)
	}
	sameBytes(t, "the input after the run", download(t, q, operands.Input), b.operands.Input)
	scope.Release()
	must(t, q.CheckCanaries())
	return outputs
}

func (c Case) variant(t testing.TB, name string) algorithms.Variant {
	variant, ok := c.Algorithm.Variant(name)
	if !ok {
		t.Fatalf("%s has no variant %s", c.Algorithm.Name, name)
	}
	return variant
}

func upload(t testing.TB, scope *clrt.Scope, host algorithms.Operands[*array.Array]) algorithms.Operands[*clrt.Array] {
	operands, err := algorithms.Upload(scope, host)
	must(t, err)
	return operands
}

func download(t testing.TB, q *clrt.Queue, arrays []*clrt.Array) []*array.Array {
	host, err := q.DownloadAll(arrays)
	must(t, err)
	return host
}

func checkLayouts(t testing.TB, signature algorithms.Signature, outputs []*array.Array) {
	t.Helper()
	if len(outputs) != len(signature.Arrays) {
		t.Fatalf("%d outputs, but %d described", len(outputs), len(signature.Arrays))
	}
	for i, slot := range signature.Arrays {
		if slot.IsCounted() && outputs[i].Rank() > 0 {
			slot.Shape = append([]int{outputs[i].Shape[0]}, slot.Shape[1:]...)
		}
		if !outputs[i].Equal(slot.Layout) {
			t.Fatalf("output %s is %v, but described as %v", slot.Name, outputs[i].Layout, slot.Layout)
		}
	}
}

func sameBytes(t testing.TB, what string, got, want []*array.Array) {
	t.Helper()
	for i := range want {
		if !got[i].Equal(want[i].Layout) || !bytes.Equal(got[i].Data, want[i].Data) {
			t.Fatalf("%s: array %d has other bytes: %v", what, i, Within(0)(got[i:i+1], want[i:i+1]))
		}
	}
}
