package userkernel

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
)

// halos gives the kernel's halo for each of the input's last axes.
func (k *Kernel) halos(call algorithms.Call) ([]int, error) {
	halos, err := k.names(call).sizes(k.Halo, 0)
	if rank := call.Layout().Rank(); err == nil && len(halos) == 1 {
		halos = slices.Repeat(halos, rank)
	} else if err == nil && len(halos) > rank {
		err = fmt.Errorf("it has %d values, but the input is %v; give one for all axes, or one for each of the last", len(halos), call.Layout())
	}
	return halos, err
}

// checkHalo refuses a halo where a slab would not give a part of the whole.
func (k *Kernel) checkHalo(call algorithms.Call, outputs []algorithms.Slot) (err error) {
	switch {
	case k.Halo == nil:
		return nil
	case k.firstInput() < 0 || slices.ContainsFunc(outputs, func(s algorithms.Slot) bool { return !slices.Equal(s.Shape, call.Layout().Shape) }):
		err = errors.New("it needs an input, and outputs of that input's shape; remove it")
	case slices.ContainsFunc(k.Args, func(arg Arg) bool { return arg.Role == Scalar && arg.Value.uses(keyName) }):
		err = errors.New("every slab would draw the same numbers from the key; remove it")
	default:
		_, err = k.halos(call)
	}
	if err != nil {
		return &DeclarationError{k.Name, "halo", err}
	}
	return nil
}

// reach cuts every array of the input's shape alike, and leaves the others whole.
func (k *Kernel) reach(call algorithms.Call) []algorithms.Reach {
	if k.Halo == nil {
		return nil
	}
	halos, _ := k.halos(call) // describe has accepted the call
	rank := call.Layout().Rank()
	r := algorithms.Reach{Axes: make([]algorithms.AxisReach, rank-len(halos), rank)}
	for _, halo := range halos {
		r.Axes = append(r.Axes, algorithms.Halo(halo, false))
	}
	r.Along.Params = map[string][][]int{}
	for i, arg := range k.Args {
		if arg.Role != Input || i == k.firstInput() || !slices.Equal(k.inputLayout(call, i).Shape, call.Layout().Shape) {
			continue
		} else if _, isList := call.Params[arg.Name].(*array.Array); isList {
			return nil
		}
		r.Along.Params[arg.Name] = [][]int{algorithms.LastAxes(rank, rank)}
	}
	return []algorithms.Reach{r}
}
