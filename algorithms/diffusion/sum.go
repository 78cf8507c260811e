package diffusion

import (
	"math/bits"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/kernels"
)

// These two fix the order of the additions; sum.cl explains them.
const (
	sumShare = 32
	sumGroup = 128
)

// sumPlan adds up each row of a table, in a tree whose shape depends on the row's length alone.
type sumPlan struct {
	queue  *clrt.Queue
	kernel *clrt.Kernel
	// levels run from the terms to the totals.
	levels []*clrt.Array
}

// teamFor is the least power of two of work-items that takes so many terms, or a whole group.
func teamFor(count int) int { return min(1<<bits.Len(uint(count-1)/sumShare), sumGroup) }

func newSumPlan(scope *clrt.Scope, dtype array.DType, rows, count int) (*sumPlan, error) {
	layouts := []array.Layout{{DType: dtype, Shape: []int{rows, count}}}
	for count > 1 {
		count = ceilDiv(count, teamFor(count)*sumShare)
		layouts = append(layouts, array.Layout{DType: dtype, Shape: []int{rows, count}})
	}
	levels, err := scope.NewArrays(layouts...)
	if err != nil {
		return nil, err
	}
	kernel, err := kernels.Kernel(scope.Queue, "diffusion/sum.cl", "sum", kernels.Defines{"REAL": dtype, "SHARE": sumShare, "GROUP": sumGroup})
	return &sumPlan{scope.Queue, kernel, levels}, err
}

// terms is the table, for the caller to fill before run.
func (s *sumPlan) terms() *clrt.Array { return s.levels[0] }

func (s *sumPlan) run() (totals *clrt.Array, err error) {
	from := s.terms()
	for _, to := range s.levels[1:] {
		count := from.Shape[1]
		grid := clrt.Grid{Global: []int{to.Len() * teamFor(count)}, Local: []int{sumGroup}}
		if err := s.queue.Launch(s.kernel, grid, from, to, int64(to.Shape[0]), int64(count), int64(to.Shape[1]), teamFor(count)); err != nil {
			return nil, err
		}
		from = to
	}
	return from, nil
}
