// Package userkernel makes an algorithm of a user's own OpenCL kernel.
package userkernel

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
)

// Kernel is a [kernel.NAME] table.
type Kernel struct {
	Name, Entry string
	// Source has its includes in place.
	Source string
	// Params are numbers and flags, each with a default.
	Params        []algorithms.Param
	Defines       map[string]Formula
	Args          []Arg
	Global, Local []Formula
	// Halo is how far from its own index an output reads along each of the last axes; one serves for all. Nil is everywhere.
	Halo []Formula

	// inexact is unportable, worked out once. typedefs has what the compiler said of each type's name.
	inexact  func() string
	typedefs sync.Map
}

// Role is what an argument is for.
type Role int

// The roles.
const (
	// Input is an array. The first is the step's input, and the others are parameters.
	Input Role = iota
	Output
	Scalar
	// LocalMemory has Value bytes.
	LocalMemory
)

// Arg is one argument of the entry point.
type Arg struct {
	Role Role
	// Name and Shape are those of an array; only an output has a Shape.
	Name  string
	Shape []Formula
	// Zero clears an output before each run, for a kernel that adds to it.
	Zero  bool
	DType array.DType
	Value Formula
}

// DeclarationError is a fault of the kernel's table that showed only with a step's values.
type DeclarationError struct {
	Kernel, Key string
	Err         error
}

func (e *DeclarationError) Error() string {
	return fmt.Sprintf("kernel.%s.%s: %v", e.Kernel, e.Key, e.Err)
}

// keyName stands in a formula for the step's random key.
const keyName = "key"

// typicalKey stands in for the key until a run gives it.
const typicalKey = 0x5EED5EED5EED5EED

// Algorithm declares the kernel, with one variant and no reference.
func (k *Kernel) Algorithm() *algorithms.Algorithm {
	k.inexact = sync.OnceValue(k.unportable)
	algorithm := &algorithms.Algorithm{
		Name:     k.Name,
		Input:    algorithms.Input{None: true},
		Params:   slices.Clone(k.Params),
		Describe: k.describe,
		Variants: []algorithms.Variant{{Name: "device", Revision: 1, Prepare: k.prepare, SingleUse: true, Reach: k.reach}},
	}
	for _, arg := range k.Args {
		switch {
		case arg.Role == Input && algorithm.Input.None:
			algorithm.Input = algorithms.Input{DType: arg.DType}
		case arg.Role == Input:
			algorithm.Params = append(algorithm.Params, algorithms.Param{Name: arg.Name, Type: algorithms.Operand, DType: arg.DType, Required: true, Help: "an array"})
		case arg.Role == Output:
			algorithm.Outputs = append(algorithm.Outputs, algorithms.Output{Name: arg.Name})
		case arg.Role == Scalar && arg.Value.uses(keyName):
			algorithm.Seeded = true
		}
	}
	return algorithm
}

func (k *Kernel) describe(call algorithms.Call) (description algorithms.Description, err error) {
	l, err := k.resolve(call, typicalKey)
	if err == nil {
		err = k.checkKeys(call)
	}
	if err != nil {
		return description, err
	}
	for i, arg := range k.Args {
		if layout, isArray := l.args[i].(array.Layout); isArray {
			description.Bytes += int64(layout.Bytes())
		}
		if arg.Role != Input {
			continue
		}
		given := k.inputLayout(call, i).DType
		if given.IsComplex() && !arg.DType.IsComplex() {
			return description, &DeclarationError{k.Name, "args", fmt.Errorf("argument %d: %s is %v, and as %v would lose its imaginary part; set dtype = %q", i+1, arg.Name, given, arg.DType, given.String())}
		}
		if i == k.firstInput() && narrows(given, arg.DType) {
			description.Warnings = append(description.Warnings,
				fmt.Sprintf("the input is %v, and kernel %s narrows it to %v; set dtype in its args to keep more", given, k.Name, arg.DType))
		}
	}
	if description.Inexact = k.inexact() != ""; description.Inexact {
		description.Warnings = append(description.Warnings, fmt.Sprintf("kernel %s is marked as not bit-reproducible: %s", k.Name, k.inexact()))
	}
	description.Outputs = k.outputs(call, l)
	return description, k.checkHalo(call, description.Outputs)
}

// checkKeys refuses a scalar that some keys would overflow, by trying keys from 0 to the greatest.
func (k *Kernel) checkKeys(call algorithms.Call) error {
	const tries = 16
	for i, arg := range k.Args {
		if arg.Role != Scalar || !arg.Value.uses(keyName) {
			continue
		}
		keys, n := []uint64{math.MaxUint64}, k.names(call)
		for try := range uint64(tries) {
			keys = append(keys, try*typicalKey)
		}
		for _, key := range keys {
			if _, err := n.argument(arg, key); err != nil {
				return &DeclarationError{k.Name, "args", fmt.Errorf(`argument %d: for some keys, %w; { ulong = "key" } holds them all`, i+1, err)}
			}
		}
	}
	return nil
}

func narrows(from, to array.DType) bool {
	return from.Real() == array.Float64 && to.Real() != array.Float64 ||
		from.IsFloat() && !to.IsFloat() && !to.IsComplex()
}

func (k *Kernel) firstInput() int {
	return slices.IndexFunc(k.Args, func(arg Arg) bool { return arg.Role == Input })
}

// inputLayout is that of the array given for an Input argument.
func (k *Kernel) inputLayout(call algorithms.Call, index int) array.Layout {
	if index == k.firstInput() {
		return call.Layout()
	}
	return call.Params.Operand(k.Args[index].Name).Layout
}
