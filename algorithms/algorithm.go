// Package algorithms is the contract between an algorithm and whatever runs it. An algorithm
// declares itself once; validation, listings, the reference page and the contract test derive
// from that. The families are in the packages below, and package all registers them.
package algorithms

import (
	"maps"
	"slices"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// ReferenceVariant names Algorithm.Reference wherever variants are chosen by name.
const ReferenceVariant = "reference"

// Algorithm is the declaration of one algorithm.
type Algorithm struct {
	Name    string
	Summary string
	Input   Input
	Params  []Param
	// OtherParams, if set, lets a call name any further numbers and Operands, and says what they are for.
	// ParamsFor declares them.
	OtherParams string
	Outputs     []Output
	// Seeded says that the result depends on Operands.Key.
	Seeded bool
	// Describe checks a call and says what it would give, without a device or any data. A fault of
	// one parameter is a *ParamError. Variants and Reference see only calls that it has accepted.
	Describe func(Call) (Description, error)
	// Variants are the implementations other than Reference, the default first.
	Variants []Variant
	// Reference computes the outputs in plain float64 Go, then narrows them to the described types.
	Reference HostFunc
	// ReferenceRevision is the reference's Variant.Revision.
	ReferenceRevision int
	// ReferenceReach is its Variant.Reach.
	ReferenceReach func(Call) []Reach
}

// Input says what an algorithm is fed with. The zero value is one array.
type Input struct {
	// None marks an algorithm that makes its data itself.
	None bool
	// ResultOf names the algorithm whose whole result this one takes: every array, and the attributes.
	ResultOf string
	// DType, if set, is the type that the caller converts the input to before a run.
	DType array.DType
}

// Output documents an output. A numbered family of them is named with a trailing "N",
// as "highpassN" stands for highpass1, highpass2 and so on.
type Output struct {
	Name string
	Help string
}

// Variant is one implementation. It fixes the arithmetic, and gives the same bytes on every
// reproducible device under every schedule. It has either Prepare or Compute.
type Variant struct {
	Name string
	Help string
	// Revision starts at 0, and rises with each change to the bytes that the variant gives for a spec,
	// as by a new default. Stored results are reused by every build until it does.
	Revision int
	// Prepare builds programs and allocates in the scope, once for many runs. What the device
	// cannot do is an error that matches errors.ErrUnsupported, here or from the Runner.
	Prepare func(*clrt.Scope, Call) (Runner, error)
	// Compute runs on the host.
	Compute HostFunc
	// SingleUse asks for a new Runner for each case, as one needs whose first run checks the kernel.
	SingleUse bool
	// Reach lists the ways to cut an accepted call into slabs, the best first. Without it, every output depends on everything.
	Reach func(Call) []Reach
}

// Placement is where a variant runs.
type Placement string

// The placements.
const (
	OnDevice Placement = "device"
	OnHost   Placement = "host"
)

// Placement tells where the variant runs.
func (v Variant) Placement() Placement {
	if v.Prepare != nil {
		return OnDevice
	}
	return OnHost
}

// HostFunc computes outputs on the host, in the order of Description.Outputs.
type HostFunc func(Call, Operands[*array.Array]) ([]*array.Array, error)

// Runner enqueues one run, and returns the outputs in the order of Description.Outputs. It reads its
// operands afresh each time and leaves them unchanged, so it can be looped or serve many cases.
// An output that Operands.Outputs does not supply belongs to the scope: the next run may overwrite
// or free it.
type Runner func(Operands[*clrt.Array]) ([]*clrt.Array, error)

// ParamsFor lists the parameters of a call with the given values, which may be as written or as
// bound. They are Params and, where OtherParams allows it, a Float or an Operand for each other name.
func (a *Algorithm) ParamsFor(values map[string]any) []Param {
	if a.OtherParams == "" {
		return a.Params
	}
	params := slices.Clone(a.Params)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if slices.ContainsFunc(a.Params, func(p Param) bool { return p.Name == name }) {
			continue
		}
		param := Param{Name: name, Type: Operand, Help: a.OtherParams}
		if _, isNumber := number(values[name]); isNumber {
			param.Type = Float
		}
		params = append(params, param)
	}
	return params
}

// VariantNames lists the variants, the default first and the reference last.
func (a *Algorithm) VariantNames() []string {
	var names []string
	for _, variant := range a.Variants {
		names = append(names, variant.Name)
	}
	if a.Reference != nil {
		names = append(names, ReferenceVariant)
	}
	return names
}

// Variant finds a variant by name, the reference included.
func (a *Algorithm) Variant(name string) (Variant, bool) {
	if name == ReferenceVariant && a.Reference != nil {
		return Variant{Name: name, Help: "plain float64 Go on the host", Revision: a.ReferenceRevision, Compute: a.Reference, Reach: a.ReferenceReach}, true
	}
	for _, variant := range a.Variants {
		if variant.Name == name {
			return variant, true
		}
	}
	return Variant{}, false
}
