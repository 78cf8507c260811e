package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// Finite reports whether a number can stand on an axis.
func Finite(x float64) bool { return math.Abs(x) < 1e300 }

// scale places values along an axis. The library sees only the places, on a linear axis, so that no
// value can upset it. A log scale gives zero a place of its own below the rest.
type scale struct {
	log      bool
	min, max float64
	// least is the place of the least positive value of a log scale, and zero that of 0.
	least, zero float64
	hasZero     bool
}

// newScale spans the values, and those of the ends of intervals that it can show.
func newScale(values, ends []float64, log, fromZero bool) scale {
	s := scale{log: log && len(values) > 0 && slices.Min(values) >= 0 && slices.Max(values) > 0}
	var places []float64
	for _, value := range slices.Concat(values, ends) {
		if Finite(value) && (!s.log || value > 0) {
			places = append(places, s.place(value))
		}
	}
	if len(places) == 0 || fromZero && !s.log {
		places = append(places, 0)
	}
	s.min, s.max = slices.Min(places), slices.Max(places)
	s.least = s.min
	if size := max(math.Abs(s.min), math.Abs(s.max)); s.max-s.min <= max(1e-9*size, 1e-290) {
		reach := 0.5
		if !s.log && size > 1e-290 {
			reach = size / 10
		}
		s.min, s.max = s.min-reach, s.max+reach
	}
	if s.hasZero = s.log && slices.Min(values) == 0; s.hasZero {
		s.zero = s.min - 0.2*(s.max-s.min)
		s.min = s.zero
	}
	pad := 0.06 * (s.max - s.min)
	if s.max += pad; s.log || !fromZero || s.min != 0 {
		s.min -= pad
	}
	return s
}

func (s scale) place(value float64) float64 {
	switch {
	case !s.log:
		return value
	case value > 0:
		return math.Log10(value)
	case s.hasZero:
		return s.zero
	}
	return s.min
}

// ticks makes about count labelled ticks.
func (s scale) ticks(count int) []plot.Tick {
	if !s.log {
		return evenTicks(s.min, s.max, count)
	}
	var ticks []plot.Tick
	low := s.min
	if s.hasZero {
		ticks, low = []plot.Tick{{Value: s.zero, Label: "0"}}, s.zero+0.12*(s.max-s.min)
	}
	span := s.max - low
	if span < 0.9 {
		for _, tick := range evenTicks(math.Pow(10, low), math.Pow(10, s.max), count) {
			ticks = append(ticks, plot.Tick{Value: s.place(tick.Value), Label: tick.Label})
		}
		return ticks
	}
	stride := int(math.Ceil(span / float64(count+1)))
	for power := int(math.Floor(low)); float64(power) <= s.max; power++ {
		for digit := 1; digit < 10 && (digit == 1 || span < 6); digit++ {
			tick := plot.Tick{Value: float64(power) + math.Log10(float64(digit))}
			if digit == 1 && power%stride == 0 || (digit == 2 || digit == 5) && span < 0.45*float64(count) {
				tick.Label = tickLabel(float64(digit) * math.Pow10(power))
			}
			if tick.Value >= low && tick.Value <= s.max {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// evenTicks stand 1, 2 or 5 times a power of ten apart.
func evenTicks(low, high float64, count int) []plot.Tick {
	rough := (high - low) / float64(count)
	power := math.Floor(math.Log10(rough))
	step := math.Pow(10, power)
	switch ratio := rough / step; {
	case ratio > 7:
		step, power = 10*step, power+1
	case ratio > 3.2:
		step *= 5
	case ratio > 1.4:
		step *= 2
	}
	var ticks []plot.Tick
	for i := math.Ceil(low / step); i*step <= high && len(ticks) < 20; i++ {
		value := float64(int64(i)) * step // never -0
		label := tickLabel(value)
		if power >= -5 && max(-low, high) < 1e6 {
			label = strings.Replace(strconv.FormatFloat(value, 'f', int(max(0, -power)), 64), "-", "−", 1)
		}
		ticks = append(ticks, plot.Tick{Value: value, Label: label})
	}
	return ticks
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e−", "-", "−")

func tickLabel(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 12, 64), 64) // sheds rounding error
	return shortExponent.Replace(strconv.FormatFloat(value, 'g', -1, 64))
}
