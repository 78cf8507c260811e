package declare

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
)

// NeedExactIntegers refuses integers that would be rounded on their way to the given floating-point type.
func NeedExactIntegers(d *algorithms.Description, in algorithms.Slot, precision array.DType) {
	if check := exactIntegers("input", in.DType, precision); check != nil {
		d.InputChecks = append(d.InputChecks, check)
	}
}

// NeedExactOperand is NeedExactIntegers for an Operand parameter.
func NeedExactOperand(d *algorithms.Description, call algorithms.Call, param string, precision array.DType) {
	if check := exactIntegers("array "+param, call.Params.Operand(param).DType, precision); check != nil {
		if d.OperandChecks == nil {
			d.OperandChecks = map[string]func(least, greatest float64) error{}
		}
		d.OperandChecks[param] = check
	}
}

// exactIntegers is nil where no value of the type would be rounded.
func exactIntegers(what string, dtype, precision array.DType) func(least, greatest float64) error {
	if !dtype.IsInteger() || dtype.Size() < precision.Real().Size() {
		return nil
	}
	largest, remedy := float64(1<<24), `set dtype = "float64" on the data, or "float32" to accept the rounding`
	if precision.Real() == array.Float64 {
		largest, remedy = 1<<53-1, `set dtype = "float64" on the data to accept the rounding`
	}
	return func(least, greatest float64) error {
		if reach := max(-least, greatest); reach > largest {
			return fmt.Errorf("the %v %s reaches %.0f, and %v holds every integer only up to %.0f; %s", dtype, what, reach, precision.Real(), largest, remedy)
		}
		return nil
	}
}

// checkIntegers adds NeedExactIntegers for an algorithm whose result is in floating point.
func checkIntegers(d *algorithms.Description, call algorithms.Call) {
	i := slices.IndexFunc(d.Outputs, func(s algorithms.Slot) bool { return s.DType.IsFloat() || s.DType.IsComplex() })
	if i >= 0 && len(call.Input.Arrays) == 1 && d.Outputs[i].Kind != algorithms.Table {
		NeedExactIntegers(d, call.Slot(), d.Outputs[i].DType)
	}
}

// NeedSpread refuses data on which an algorithm's products would overflow or underflow. In float32, the greatest value
// less the least, times scale, must be 0 or from low to high. In float64 the limits are their eighth powers.
func NeedSpread(d *algorithms.Description, in algorithms.Slot, scale, low, high float64) {
	precision, remedy := in.DType.Real(), `set dtype = "float64" on the data, or rescale it`
	if precision == array.Float64 {
		low, high, remedy = math.Pow(low, 8), math.Pow(high, 8), "rescale the data"
	}
	fits := func(spread float64) bool { return spread*scale >= low && spread*scale <= high }
	if in.Range > 0 && fits(in.Range) || !in.DType.IsFloat() && fits(1) && fits(1<<25) {
		return
	}
	d.InputChecks = append(d.InputChecks, func(least, greatest float64) error {
		if least == greatest || fits(greatest-least) {
			return nil
		}
		return fmt.Errorf("the input runs from %.3g to %.3g, and products of such differences do not fit in %v; %s", least, greatest, precision, remedy)
	})
}

// GreyLevel is a 255th of the input's range, which is the unit of a threshold's default. If the range is not known it
// is 1, and data that plainly does not run from 0 to 255 is refused in favour of setting param.
func GreyLevel(d *algorithms.Description, in algorithms.Slot, param string) float64 {
	if in.Range > 0 {
		return in.Range / 255
	}
	d.InputChecks = append(d.InputChecks, func(least, greatest float64) error {
		if reach := max(-least, greatest); reach > 1000 || reach <= 2 && least != greatest {
			return algorithms.ParamErrorf(param, "its default suits values from 0 to 255, but the input runs from %.4g to %.4g; set it, or data_range on the dataset", least, greatest)
		}
		return nil
	})
	return 1
}
