package history

import (
	"math"
	"slices"

	"github.com/clexp/clexp/internal/store"
)

// A gap is what lies between two neighbouring runs.
type gap int

const (
	noCommit gap = iota
	otherCommit
	// relevantCommit changed a kernel, an input, a parameter or exp itself.
	relevantCommit
)

const (
	// minRuns is the fewest that can show a step: minSide on each side of it.
	minSide, minRuns = 3, 2 * minSide
	// leastNoise keeps a very steady series from making every wobble a step.
	leastNoise = 0.01
	// A run costs its squared distance from its level in units of the noise, but no more than a
	// bound. Disturbances slow a run, so a fast one is stronger evidence. Small ones are the more
	// common, so the bound of a slow run rises by slowSlope for each doubling, though only for the first.
	slowBound, slowSlope, fastBound = 3.5, 3.5, 11
	// A run is close to a step's level within this share of the step.
	closeShare = 2.0 / 3
	// basePenalty is the cost of a step, before the allowance for the number of places to look.
	basePenalty = 10
	// A machine is unsteady near a step if, within swingReach runs of it, the median copy rate of swingRuns runs
	// in a row varies by a factor above leastSwing. The step's logarithm must then be swingMargin times the factor's.
	swingReach, swingRuns, leastSwing, swingMargin = 40, 5, 1.4, 1.5
)

// detector fits levels to the logarithms of times, by penalised least squares with the bounded loss of
// Fearnhead and Rigaill, "Changepoint Detection in the Presence of Outliers" (2019).
type detector struct {
	values []float64
	// gaps has, for each value, what lies before it.
	gaps []gap
	// copyRates has the device's copy rate for each value, or 0. No commit changes it, so it shows the machine's state.
	copyRates []float64
	// threshold is the least step worth reporting, and series the number that are searched in all.
	threshold float64
	series    int

	noise float64
	// penalties has the cost of a step before each value.
	penalties []float64
}

// step lies before the value at; it may also lie before any from first to last.
type step struct {
	at, first, last int
	before, after   float64
	// brief is whether one side has too few runs.
	brief bool
	// swing is the factor by which the machine's own speed varied nearby, if that could explain the step; else 0.
	swing float64
}

func (s step) confirmed() bool { return !s.brief && s.swing == 0 }

type fit struct {
	levels []float64
	steps  []step
	// resolution is about the least step that would be found in the middle of the series.
	resolution float64
}

// noiseOf estimates the standard deviation from the differences of near neighbours, few of which span a step.
// It goes by their lowest third, since more than half of the pairs may hold a disturbed run.
func noiseOf(values []float64, series int) float64 {
	var differences []float64
	for lag := 1; lag <= min(3, max(1, len(values)/8)); lag++ {
		for i := lag; i < len(values); i++ {
			differences = append(differences, math.Abs(values[i]-values[i-lag]))
		}
	}
	if len(differences) < 2 {
		return leastNoise
	}
	slices.Sort(differences)
	const thirdOfNormal = 0.4307 * math.Sqrt2
	// A short series gives a rough estimate, and among many series one would be too low and raise a false alarm.
	return max(leastNoise, differences[(len(differences)-1)/3]/thirdOfNormal) * (1 + (3+2*math.Log(float64(series)))/float64(len(values)))
}

func (d *detector) loss(value, level float64) float64 {
	z := (value - level) / d.noise
	if z > 0 {
		return min(z*z, slowBound+slowSlope*min((value-level)/math.Ln2, 1))
	}
	return min(z*z, fastBound)
}

// setPenalties makes a step the dearer, the more places there are where chance could fake one. Where only
// some commits changed what the case depends on, a step at any other costs more.
func (d *detector) setPenalties() (usual float64) {
	counts := map[gap]float64{}
	for _, g := range d.gaps {
		counts[g]++
	}
	cost := func(places float64) float64 { return basePenalty + 2*math.Log(max(places, 1)*float64(d.series)) }
	usual = cost(counts[otherCommit] + counts[relevantCommit])
	costs := map[gap]float64{noCommit: math.Inf(1), otherCommit: usual, relevantCommit: cost(counts[relevantCommit])}
	if counts[relevantCommit] > 0 {
		costs[otherCommit] += 2 * math.Log(10)
	}
	for _, g := range d.gaps {
		d.penalties = append(d.penalties, costs[g])
	}
	return usual
}

// partition gives the start of each stretch of the cheapest fit, by dynamic programming over a grid of levels.
func (d *detector) partition() (starts []int) {
	var levels []float64
	for _, value := range d.values {
		levels = append(levels, math.Round(4*value/d.noise)*d.noise/4)
	}
	levels = slices.Compact(slices.Sorted(slices.Values(levels)))
	// costs has that of the cheapest fit so far that ends at each level, and since the start of its last stretch.
	costs, since, lastStart := make([]float64, len(levels)), make([]int, len(levels)), make([]int, len(d.values))
	cheapest := 0.0
	for i, value := range d.values {
		stepping := cheapest + d.penalties[i]
		cheapest = math.Inf(1)
		for k, level := range levels {
			if stepping < costs[k] {
				costs[k], since[k] = stepping, i
			}
			if costs[k] += d.loss(value, level); costs[k] < cheapest {
				cheapest, lastStart[i] = costs[k], since[k]
			}
		}
	}
	for end := len(d.values); end > 0; end = lastStart[end-1] {
		starts = append(starts, lastStart[end-1])
	}
	slices.Reverse(starts)
	return starts
}

// fit finds the steps. Stretches that differ by less than the threshold are joined, the closest first.
func (d *detector) fit() (f fit) {
	n := len(d.values)
	d.noise = noiseOf(d.values, d.series)
	f.resolution = d.noise * math.Sqrt(4*d.setPenalties()/float64(n))
	edges := append(d.withClearJumps(d.partition()), n)
	level := func(i int) float64 { return store.Median(d.values[edges[i]:edges[i+1]]) }
	for {
		closest, least := 0, d.threshold
		for i := 1; i < len(edges)-1; i++ {
			if size := math.Abs(level(i) - level(i-1)); size <= least {
				closest, least = i, size
			}
		}
		if closest == 0 {
			break
		}
		edges = slices.Delete(edges, closest, closest+1)
	}
	for i := range len(edges) - 1 {
		if f.levels = append(f.levels, slices.Repeat([]float64{level(i)}, edges[i+1]-edges[i])...); i > 0 {
			s := step{at: edges[i], before: level(i - 1), after: level(i)}
			s.brief = !d.lasts(s, edges[i-1], edges[i+1])
			s.first, s.last = d.plausible(s, edges[i-1], edges[i+1])
			if swing := d.swingNear(s.at); swing > leastSwing && math.Abs(s.after-s.before) < swingMargin*math.Log(swing) {
				s.swing = swing
			}
			f.steps = append(f.steps, s)
		}
	}
	return f
}

// lasts reports whether a step between two other edges has enough runs on each side. Those beyond an edge
// count too if they lie close to the side's level, as when a disturbed run beside a large step stands alone.
func (d *detector) lasts(s step, from, to int) bool {
	if s.at < minSide || s.at+minSide > len(d.values) {
		return false
	}
	for i := s.at - minSide; i < s.at+minSide; i++ {
		level := s.before
		if i >= s.at {
			level = s.after
		}
		if (i < from || i >= to) && math.Abs(d.values[i]-level) > math.Abs(s.after-s.before)*closeShare {
			return false
		}
	}
	return true
}

// swingNear is the factor by which the copy rate varied for several runs on end, around a value.
func (d *detector) swingNear(at int) float64 {
	least, most := math.Inf(1), 0.0
	for from := max(0, at-swingReach); from+swingRuns <= min(len(d.copyRates), at+swingReach); from++ {
		if rate := store.Median(d.copyRates[from:][:swingRuns]); rate > 0 {
			least, most = min(least, rate), max(most, rate)
		}
	}
	return most / least
}

// withClearJumps adds what the bounded loss takes for outliers, however far off they are: a first or
// last few runs that lie wholly apart from the rest of their stretch.
func (d *detector) withClearJumps(starts []int) []int {
	n, from := len(d.values), starts[len(starts)-1]
	if at := d.widestJump(from, n, max(from+1, n-2*minSide), n-1); at > 0 {
		starts = append(starts, at)
	}
	to, first := append(slices.Clone(starts), n)[1], 2
	if n > 1 && d.gaps[1] == relevantCommit {
		first = 1
	}
	if at := d.widestJump(0, to, first, min(to-1, 2*minSide)); at > 0 {
		starts = slices.Insert(starts, 1, at)
	}
	return starts
}

// widestJump is the place, from first to last, at which the runs of a stretch lie furthest apart, or 0 if at none clearly.
func (d *detector) widestJump(from, to, first, last int) (best int) {
	widest := max(d.threshold, 6*d.noise)
	for at := first; at <= last; at++ {
		left, right := d.values[from:at], d.values[at:to]
		if margin := max(slices.Min(right)-slices.Max(left), slices.Min(left)-slices.Max(right)); margin > widest && d.gaps[at] != noCommit {
			best, widest = at, margin
		}
	}
	return best
}

// plausible bounds the places, between two other edges, that fit a step at least a twentieth as well as its own.
func (d *detector) plausible(s step, from, to int) (first, last int) {
	costs, sum := make([]float64, to), 0.0
	for at := from + 1; at < to; at++ {
		sum += d.loss(d.values[at-1], s.before) - d.loss(d.values[at-1], s.after)
		costs[at] = sum + d.penalties[at]
	}
	first, last = s.at, s.at
	for at := from + 1; at < to; at++ {
		if costs[at] < costs[s.at]+2*math.Log(20) {
			first, last = min(first, at), max(last, at)
		}
	}
	return first, last
}
