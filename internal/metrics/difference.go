package metrics

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/metrics/quality"
)

var psnr = &Metric{
	Name: "psnr", Help: "peak signal-to-noise ratio",
	Title: "PSNR", Unit: "dB", Better: +1, NeedsAgainst: true, NeedsRange: true,
	Check: checkIntensities, build: buildDifference, takesSlabs: true,
	Compute: fromDifference(func(d quality.Difference, dataRange float64) float64 {
		return 20 * (math.Log10(dataRange) - math.Log10(d.RMS))
	}),
}

var rmse = &Metric{
	Name: "rmse", Help: "root of the mean squared difference",
	Title: "RMSE", Better: -1, NeedsAgainst: true, Revision: 1,
	Check: checkShapes, build: buildDifference, takesSlabs: true,
	Compute: fromDifference(func(d quality.Difference, _ float64) float64 { return d.RMS }),
}

var maxAbs = &Metric{
	Name: "max_abs", Help: "largest absolute difference",
	AxisTitle: "largest error", IsError: true, Better: -1, NeedsAgainst: true,
	Check: checkShapes, build: buildDifference, takesSlabs: true,
	Compute: fromDifference(func(d quality.Difference, _ float64) float64 { return d.Largest }),
}

var relL2 = &Metric{
	Name: "rel_l2", Help: "norm of the difference over the norm of what it is compared with",
	AxisTitle: "relative L2 error", IsError: true, Better: -1, NeedsAgainst: true, Revision: 1,
	Check: checkShapes, build: buildDifference, takesSlabs: true,
	Compute: fromDifference(func(d quality.Difference, _ float64) float64 { return d.Relative }),
}

// compared is how many arrays are compared: all where both sides have the same outputs, else the first.
func (s Subject) compared() int {
	got, want := s.Result.Signature.Arrays, s.Against.Signature.Arrays
	if slices.EqualFunc(got, want, func(a, b algorithms.Slot) bool { return a.Name == b.Name }) {
		return len(got)
	}
	return 1
}

func checkShapes(s Subject) error {
	if s.Against == nil {
		return errors.New(`it has nothing to compare with; set against to a step or to "reference"`)
	}
	for i, got := range s.Result.Signature.Arrays[:s.compared()] {
		want := s.Against.Signature.Arrays[i]
		if !slices.EqualFunc(got.Shape, want.Shape, func(a, b int) bool { return a == b || min(a, b) == algorithms.Counted }) {
			return shapeMismatch(got.Name, got.Layout, want.Layout)
		}
	}
	return nil
}

func shapeMismatch(name string, got, want array.Layout) error {
	return fmt.Errorf(`it compares equal shapes, but %s is %v and what it is compared with is %v; set against to a step of that shape or to "reference"`, name, got, want)
}

// checkIntensities refuses lists and labels, for which a peak value means nothing.
func checkIntensities(s Subject) error {
	switch slot := s.Result.Signature.Arrays[0]; slot.Kind {
	case algorithms.Labels:
		return fmt.Errorf("it scores signals and images, but %s holds labels; try count, dice or object_f1", slot.Name)
	case algorithms.Keypoints, algorithms.Matches, algorithms.Table:
		return fmt.Errorf("it scores signals and images, but %s holds %s; try count", slot.Name, slot.Kind)
	}
	return checkShapes(s)
}

// loadCompared loads both sides, and checks the sides that only running could tell.
func (s *Subject) loadCompared() (pairs []quality.Pair, err error) {
	got, err := s.Result.Load()
	if err != nil {
		return nil, err
	}
	want, err := s.Against.Load()
	if err != nil {
		return nil, err
	}
	for i := range s.compared() {
		if !slices.Equal(got[i].Shape, want[i].Shape) {
			return nil, shapeMismatch(s.Result.Signature.Arrays[i].Name, got[i].Layout, want[i].Layout)
		}
		pairs = append(pairs, quality.Pair{Got: got[i], Want: want[i]})
	}
	return pairs, nil
}

// compare takes the difference, unless an earlier metric has.
func (s *Subject) compare() (quality.Difference, error) {
	if s.difference == nil {
		d, err := quality.Compare(s.Queue, s.pairsOf(s.compared()))
		if err != nil {
			return d, err
		}
		s.difference = &d
	}
	return *s.difference, nil
}

func fromDifference(score func(d quality.Difference, dataRange float64) float64) func(*Subject) (float64, error) {
	return func(s *Subject) (float64, error) {
		d, err := s.compare()
		return score(d, s.rangeWith(d)), err
	}
}

// Range is the distance from black to white that metrics use. That of constant data is NaN.
func (s *Subject) Range() (float64, error) {
	if !s.RangeOfData {
		return s.DataRange, nil
	}
	d, err := s.compare()
	return s.rangeWith(d), err
}

func (s *Subject) rangeWith(d quality.Difference) float64 {
	switch {
	case !s.RangeOfData:
		return s.DataRange
	case d.Highest > d.Lowest:
		return d.Highest - d.Lowest
	}
	return math.NaN()
}

func buildDifference(s Subject) {
	for i := range s.compared() {
		quality.Build(s.Queue, s.Result.Signature.Arrays[i].Layout, s.Against.Signature.Arrays[i].Layout, nil)
	}
}
