package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/metrics/overlap"
)

var dice = &Metric{
	Name: "dice", Help: "twice the shared foreground over the sum of both foregrounds",
	Title: "Dice", IsShare: true, Better: +1, NeedsAgainst: true, Check: checkForegrounds, takesSlabs: true,
	Compute: fromForegrounds(func(shared, either int) float64 { return share(2*shared, either+shared, either) }),
}

var iou = &Metric{
	Name: "iou", Help: "the foregrounds' intersection over their union",
	Title: "IoU", IsShare: true, Better: +1, NeedsAgainst: true, Check: checkForegrounds, takesSlabs: true,
	Compute: fromForegrounds(func(shared, either int) float64 { return share(shared, either, either) }),
}

var objectF1 = &Metric{
	Name: "object_f1", Help: "the share of all found and true objects that are paired",
	Title: "object F1", IsShare: true, Better: +1, NeedsAgainst: true, PairsObjects: true, Check: checkObjects,
	Compute: fromObjects(func(paired, found, truths int) float64 { return share(2*paired, found+truths, found+truths) }),
}

var objectPrecision = &Metric{
	Name: "object_precision", Help: "the share of found objects that are paired with a true one",
	Title: "object precision", IsShare: true, Better: +1, NeedsAgainst: true, PairsObjects: true, Check: checkObjects,
	Compute: fromObjects(func(paired, found, truths int) float64 { return share(paired, found, found+truths) }),
}

var objectRecall = &Metric{
	Name: "object_recall", Help: "the share of true objects that are paired with a found one",
	Title: "object recall", IsShare: true, Better: +1, NeedsAgainst: true, PairsObjects: true, Check: checkObjects,
	Compute: fromObjects(func(paired, found, truths int) float64 { return share(paired, truths, found+truths) }),
}

// Neither count ranks methods: one that finds nothing has no split and no merge.
var splits = &Metric{
	Name: "splits", Help: "number of true objects that were found in several parts",
	IsCount: true, NeedsAgainst: true, PairsObjects: true, Check: checkObjects,
	Compute: fromMatching(func(m *overlap.Matching) float64 { return float64(m.Splits) }),
}

var merges = &Metric{
	Name: "merges", Help: "number of found objects that join several true ones",
	IsCount: true, NeedsAgainst: true, PairsObjects: true, Check: checkObjects,
	Compute: fromMatching(func(m *overlap.Matching) float64 { return float64(m.Merges) }),
}

// share is part over whole. It is 1 if neither side has anything, as all tells, and else 0 if whole is.
func share(part, whole, all int) float64 {
	if all == 0 {
		return 1
	}
	return float64(part) / float64(max(whole, 1))
}

// labels is the index of the first array of labels, or else of the first array.
func (n *Node) labels() int { return max(0, n.firstOfKind(algorithms.Labels)) }

func (n *Node) labelSlot() algorithms.Slot { return n.Signature.Arrays[n.labels()] }

func (n *Node) loadLabels() (*array.Array, error) {
	values, err := n.Load()
	if err != nil {
		return nil, err
	}
	return values[n.labels()].Host()
}

// sideNames are for the result and the truth.
var sideNames = [2]string{"the result", "the truth"}

func checkForegrounds(s Subject) error {
	// By default that would be the image that is segmented, whose grey levels would pass for labels.
	if s.Against == nil || s.AgainstIsDefault {
		return errors.New("it needs the true labels; set against to the dataset or the step that has them")
	}
	for i, node := range []*Node{s.Result, s.Against} {
		if node.NotLabels != nil {
			return fmt.Errorf("%s %w", sideNames[i], node.NotLabels)
		}
		if slot := node.labelSlot(); !slot.DType.IsInteger() && slot.DType != array.Bool {
			remedy := "make a mask of it with threshold, and labels of that with regions"
			if node.Algorithm == "" {
				remedy = `if its values are whole numbers, set dtype = "int32" on its dataset`
			}
			return fmt.Errorf("labels are integers, but %s is %v; %s", sideNames[i], slot.Layout, remedy)
		}
	}
	if got, want := s.Result.labelSlot(), s.Against.labelSlot(); !slices.Equal(got.Shape, want.Shape) {
		return fmt.Errorf("it compares equal shapes, but the result is %v and the truth is %v; set against to labels of that shape", got.Layout, want.Layout)
	}
	return nil
}

const maskRemedy = "does not tell objects apart; label it in a step of regions"

func checkObjects(s Subject) error {
	if err := checkForegrounds(s); err != nil {
		return err
	}
	for i, node := range []*Node{s.Result, s.Against} {
		if node.labelSlot().DType == array.Bool {
			return fmt.Errorf("%s is a mask, which %s, or use dice or iou", sideNames[i], maskRemedy)
		}
	}
	_, err := overlap.ImageShape(s.Result.labelSlot(), s.Against.labelSlot())
	return err
}

// overlaps counts the pairs of labels, unless an earlier metric has.
func (s *Subject) overlaps() ([]overlap.Pair, error) {
	if s.pairs != nil {
		return *s.pairs, nil
	}
	found, foundErr := s.Result.loadLabels()
	truth, truthErr := s.Against.loadLabels()
	if err := cmp.Or(foundErr, truthErr); err != nil {
		return nil, err
	}
	shape, err := overlap.ImageShape(s.Result.labelSlot(), s.Against.labelSlot())
	if err != nil { // only the foregrounds are asked for, which need no images
		shape = found.Shape
	}
	pairs, err := overlap.Count(found, truth, array.Layout{Shape: shape}.Len())
	if err == nil {
		s.pairs = &pairs
	}
	return pairs, err
}

func fromForegrounds(score func(shared, either int) float64) func(*Subject) (float64, error) {
	return func(s *Subject) (float64, error) {
		var err error
		if s.foregrounds == nil {
			s.foregrounds, err = s.countForegrounds()
		}
		return score(s.foregrounds.shared, s.foregrounds.either), err
	}
}

// foregrounds counts the pixels that both sides have, and that either has.
type foregrounds struct{ shared, either int }

func (s *Subject) countForegrounds() (*foregrounds, error) {
	f := new(foregrounds)
	add := func(pairs []overlap.Pair, err error) error {
		for _, p := range pairs {
			if f.either += p.Pixels; p.Found != 0 && p.True != 0 {
				f.shared += p.Pixels
			}
		}
		return err
	}
	if s.Slabs == nil {
		return f, add(s.overlaps())
	}
	return f, s.Slabs.Pieces(s.Result.labels(), s.Against.labels(), nil, func(got, want *execute.Value) error {
		arrays, err := execute.Hosts([]*execute.Value{got, want})
		if err != nil {
			return err
		}
		return add(overlap.Count(arrays[0], arrays[1], got.Len()))
	})
}

func fromMatching(score func(*overlap.Matching) float64) func(*Subject) (float64, error) {
	return func(s *Subject) (float64, error) {
		if s.matching == nil {
			pairs, err := s.overlaps()
			if err != nil {
				return 0, err
			}
			m := overlap.Match(pairs, s.MatchIoU)
			for i, side := range []overlap.Side{m.Found, m.True} {
				if isBlackAndWhite(side, []*Node{s.Result, s.Against}[i].labelSlot().DType) {
					return 0, fmt.Errorf("%s has only black and white, so it %s", sideNames[i], maskRemedy)
				}
			}
			s.matching = m
		}
		return score(s.matching), nil
	}
}

// isBlackAndWhite knows a mask that was saved as an image by its one label, the greatest of its type.
func isBlackAndWhite(side overlap.Side, dtype array.DType) bool {
	_, white := dtype.Limits()
	for object := range side.Sizes {
		if float64(object.Label) != white {
			return false
		}
	}
	return len(side.Sizes) > 0
}

func fromObjects(score func(paired, found, truths int) float64) func(*Subject) (float64, error) {
	return fromMatching(func(m *overlap.Matching) float64 {
		return score(len(m.Found.Matched), len(m.Found.Sizes), len(m.True.Sizes))
	})
}
