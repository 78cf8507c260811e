package metrics

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/metrics/quality"
)

var ssim = &Metric{
	Name: "ssim", Help: "mean structural similarity over windows of side 7",
	Title: "SSIM", Better: +1, NeedsAgainst: true, NeedsRange: true, Revision: 2,
	Check: checkSSIM, Compute: computeSSIM, build: buildSSIM, takesSlabs: true,
	overlap: func(s Subject) []int { return quality.Overlap(s.Result.Signature.Arrays[0].Shape, windowAxes(s)) },
}

func checkSSIM(s Subject) error {
	if err := checkIntensities(s); err != nil {
		return err
	}
	slot := s.Result.Signature.Arrays[0]
	if slot.DType.IsComplex() || s.Against.Signature.Arrays[0].DType.IsComplex() {
		return fmt.Errorf("it needs real data on both sides; use psnr or rel_l2 for complex data")
	}
	axes := windowAxes(s)
	if len(axes) > 2 && slices.ContainsFunc(axes, func(i int) bool { return roleOf(s, i) == "" }) {
		return fmt.Errorf(`%v may be a volume or a batch of images, which score differently; set the dataset's axes, such as "zyx" or "tyx", or its color`, slot.Layout)
	}
	if len(axes) == 0 || slices.ContainsFunc(axes, func(i int) bool { return slot.Shape[i] < quality.Side }) {
		return fmt.Errorf(`it needs space axes with sides of at least %d, but %s is %v; use psnr, or mark independent images in the dataset's axes, as in "tyx"`, quality.Side, slot.Name, slot.Layout)
	}
	return nil
}

// roleOf is what either side knows of an axis.
func roleOf(s Subject, axis int) algorithms.Role {
	return cmp.Or(s.Result.Signature.Arrays[0].Axis(axis).Role, s.Against.Signature.Arrays[0].Axis(axis).Role)
}

// windowAxes are those that windows span: all but channels, frames and sides of 1.
func windowAxes(s Subject) (axes []int) {
	for i, side := range s.Result.Signature.Arrays[0].Shape {
		if role := roleOf(s, i); side > 1 && (role == "" || role.IsSpace()) {
			axes = append(axes, i)
		}
	}
	return axes
}

func buildSSIM(s Subject) {
	quality.Build(s.Queue, s.Result.Signature.Arrays[0].Layout, s.Against.Signature.Arrays[0].Layout, windowAxes(s))
}

// Fuse enqueues one kernel for SSIM and the difference, if the metrics include SSIM and the subject suits it.
// The caller calls wait before Compute. Alone says that it was enqueued, and that the metrics need nothing else.
// It changes no score, and leaves errors to Compute.
func (s *Subject) Fuse(metrics []*Metric) (wait func(), alone bool) {
	if !slices.Contains(metrics, ssim) || s.RangeOfData || s.compared() > 1 || s.Slabs != nil {
		return func() {}, false
	}
	var fused func() (quality.Difference, float64, bool)
	if pairs, err := s.loadCompared(); err == nil {
		fused = quality.StartWithSSIM(s.Queue, pairs[0], windowAxes(*s), s.DataRange)
	}
	if fused == nil {
		return func() {}, false
	}
	wait = func() {
		if d, similarity, ok := fused(); ok {
			s.difference, s.similarity = &d, &similarity
		}
	}
	comparisons := []*Metric{psnr, ssim, rmse, maxAbs, relL2}
	return wait, !slices.ContainsFunc(metrics, func(m *Metric) bool { return !slices.Contains(comparisons, m) })
}

func computeSSIM(s *Subject) (_ float64, err error) {
	if s.similarity != nil {
		return *s.similarity, nil
	}
	var d quality.Difference
	if s.compared() == 1 {
		d, err = s.compare()
	} else {
		d, err = quality.Compare(s.Queue, s.pairsOf(1))
	}
	if err != nil {
		return 0, err
	}
	dataRange, err := s.Range()
	if err != nil || math.IsNaN(dataRange) {
		return dataRange, err
	}
	return quality.SSIM(s.Queue, s.tiles(), s.Result.Signature.Arrays[0].Shape, windowAxes(*s), dataRange, d)
}
