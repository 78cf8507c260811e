package slab

import (
	"errors"
	"slices"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/base/box"
	"github.com/clexp/clexp/internal/machine"
)

// Case is a result that is made in slabs, and what it is compared with.
type Case struct {
	Budget Budget
	// Result has all the outputs of a job, or sources that stand for them.
	Result []*Source
	// Collects says that the result is gathered in memory, and IsSaved that it can be read from its files once it is made.
	Collects, IsSaved bool
	// Against is read beside the result, in pieces that are multiples of Unit elements.
	Against []*Source
	Unit    int
	// Overlap, unless nil, asks for the first arrays of both in tiles too, as Run.Tiles gives them.
	Overlap []int
}

// Summary says how a case is cut.
type Summary struct {
	Slabs int   `json:"slabs"`
	Shape []int `json:"shape"`
	// Memory is the least --memory that allows for this cut.
	Memory int `json:"memory_bytes"`
}

// pieceBytes is the most that is moved to the device at once, where the size is free.
const pieceBytes = 8 << 20

// held is the memory of the arrays that are kept whole.
func (c *Case) held() (n need) {
	_ = walk(slices.Concat(c.Result, c.Against), func(s *Source) error { // it cannot fail
		if s.isHeld() {
			n.onHost += s.Bytes()
		}
		return nil
	})
	for _, s := range c.Result {
		if c.Collects && !s.isHeld() && s.listed == nil {
			n.onHost += s.Bytes()
		}
	}
	return n
}

// free is what is left for the slabs. Without a limit, half of the memory stays with other programs and the system's cache of files.
func (c *Case) free() Budget {
	b := c.Budget.less(c.held())
	if !b.isChosen && b.Bytes() > 0 {
		return b.share(2)
	}
	return b
}

// pieceLen is a multiple of unit, or all of an array.
func (b Budget) pieceLen(s *Source, unit int) int {
	return min(s.Len(), unit*max(1, min(b.Bytes()/32, pieceBytes)/s.DType.Size()/unit))
}

// cutSurvey plans the scan of a step's input.
func (c *Case) cutSurvey(s *step) (_ cut, piece int, err error) {
	b, in, survey := c.free(), s.operands[0].source, s.reach.Survey
	piece = max(survey.Piece, b.pieceLen(in, 1))
	own := need{onDevice: survey.Scratch + 2*piece*in.DType.Size()}
	scan, err := b.less(own).cutStream([]*Source{in}, 1)
	scan.need = scan.need.plus(own)
	return scan, piece, err
}

// cutPieces plans to make outputs and, beside the first, to read what it is compared with.
func (c *Case) cutPieces(outputs []*Source, buffers int, against *Source) (result, truth cut, piece int, err error) {
	b := c.free()
	if against == nil {
		result, err = b.cutStream(outputs, buffers)
		return result, truth, 0, err
	}
	piece = b.pieceLen(outputs[0], c.Unit)
	pieces := placed(piece*(outputs[0].DType.Size()+against.DType.Size()), b.device == nil)
	b = b.less(pieces)
	for _, parts := range []int{16, 4, 2, 1} {
		theirs, failure := b.share(parts).cutStream([]*Source{against}, 1)
		var ours cut
		if failure == nil {
			ours, failure = b.less(theirs.need).cutStream(outputs, buffers)
		}
		if failure == nil && (result.tile == nil || ours.cost+theirs.cost < result.cost+truth.cost) {
			result, truth, err = ours, theirs, nil
		} else if result.tile == nil {
			err = failure
		}
		if theirs.tile != nil && (ours.tile == nil || parts == 2) {
			break
		}
	}
	result.need = result.need.plus(truth.need).plus(pieces)
	return result, truth, piece, err
}

// plan finds a cut for each pass, before any work. A case that does not fit is unsupported.
func (c *Case) plan() (summary Summary, err error) {
	keep := func(found cut, err error) error {
		summary.Memory = max(summary.Memory, c.Budget.size(found.need))
		return err
	}
	count := func(whole, slab []int) { summary.Slabs, summary.Shape = box.Len(box.Counts(whole, slab)), slab }
	err = walk(slices.Concat(c.Result, c.Against), func(s *Source) error {
		if s.surveyed != nil {
			scan, _, err := c.cutSurvey(s.surveyed)
			if s == c.Result[0] && err == nil {
				count(s.surveyed.operands[0].Shape, scan.slab)
			}
			return keep(scan, err)
		}
		return nil
	})
	if err == nil && c.HasLists() {
		var result cut
		if result, err = c.cutLists(c.Result[0].listed); keep(result, err) == nil {
			count(c.Result[0].listed.sides, result.slab)
		}
	} else if err == nil {
		var result cut
		if result, _, _, err = c.cutPieces(c.together(), 2, append(slices.Clone(c.Against), nil)[0]); keep(result, err) == nil && summary.Slabs == 0 {
			count(c.Result[0].Shape, result.slab)
		}
	}
	if err == nil && c.Overlap != nil {
		got := c.Result[0]
		if c.IsSaved {
			got = FromFile("", got.Layout)
		}
		err = keep(c.free().cutPair([2]*Source{got, c.Against[0]}, c.Overlap))
	}
	if short, ok := errors.AsType[*tooLittleError](err); ok {
		if !c.Budget.isChosen && c.free().Bytes() > 0 {
			short.lacking *= 2
		}
		err = clrt.Unsupported("even in slabs it needs about %s", machine.ByteSize(c.Budget.Bytes()+short.lacking))
	}
	summary.Memory += c.held().onHost
	return summary, err
}

// together lists the outputs that one pass makes.
func (c *Case) together() []*Source {
	if c.Result[0].step == nil {
		return c.Result[:1]
	}
	return c.Result
}
