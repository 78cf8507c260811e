package slab

import (
	"cmp"
	"math"
	"runtime/debug"
	"slices"
	"time"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/base/box"
	"github.com/clexp/clexp/internal/execute"
)

// Sink takes a result as it is made.
type Sink interface {
	// Write gets the parts of each output in order, one call at a time. It must not keep them.
	Write(output int, part *array.Array) error
	// Close follows the last part. It may give sources from which the result is had more cheaply from then on.
	Close() ([]*Source, error)
}

// Run carries out a case that Fit has given. One goroutine at a time may use it, and must close it.
type Run struct {
	Case
	Queue *clrt.Queue // nil on the host
	// Sink, unless nil, gets the result in the first pass that makes it.
	Sink Sink
	// Hint may add a schedule to each job. Progress counts the slabs of each pass, and ends the work by an error.
	Hint     func(execute.Job) execute.Job
	Progress func(done, total int) error
	// IsTimed has kernels warmed up.
	IsTimed bool

	// Elapsed adds up the case's own kernels in that pass, halos included. Knobs and Warnings are theirs too.
	Elapsed  time.Duration
	Knobs    []clrt.Knob
	Warnings []string

	executor  *execute.Executor
	own       *step
	checked   map[*step]bool
	gcPercent int
}

func (r *Run) progress(done, total int) error {
	if r.Progress == nil {
		return nil
	}
	return r.Progress(done, total)
}

// prepare loads what some sources need whole, checks their inputs and takes their surveys.
func (r *Run) prepare(sources ...*Source) error {
	if r.executor == nil {
		r.executor, r.checked = &execute.Executor{Queue: r.Queue, PlanBytes: math.MaxInt}, map[*step]bool{}
		r.gcPercent = debug.SetGCPercent(10) // by default, garbage may grow as large as the slabs
	}
	return walk(sources, func(s *Source) (err error) {
		if err := r.check(cmp.Or(s.step, s.surveyed, s.listed)); err != nil || s.value != nil {
			return err
		}
		if s.load != nil {
			s.value, err = s.load()
		} else if s.surveyed != nil {
			s.value, err = r.survey(s.surveyed)
		}
		return err
	})
}

func (r *Run) check(s *step) error {
	if s == nil || r.checked[s] {
		return nil
	}
	checks := s.description
	checks.InputChecks, r.checked[s] = slices.Concat(checks.InputChecks, s.reach.InputChecks), true
	return checks.CheckValues(func(param string) (least, greatest float64, err error) {
		if i := slices.IndexFunc(s.operands, func(o operand) bool { return o.param == param }); i >= 0 {
			return r.extentOf(s.operands[i].source)
		}
		return s.job.Extent(param) // of a list in the spec
	})
}

// tidy frees the memory of a pass, since the next may use the whole budget in other sizes.
func (r *Run) tidy() {
	if r.executor.Release(); r.Queue != nil {
		r.Queue.Trim()
	}
	if r.Budget.Bytes() >= 16<<20 {
		debug.FreeOSMemory()
	}
}

// Close frees what the run holds.
func (r *Run) Close() {
	if r.executor != nil {
		r.tidy()
		debug.SetGCPercent(r.gcPercent)
	}
}

// scan implements algorithms.Scan.
type scan struct {
	run    *Run
	pass   pass
	most   int
	in     *reader
	left   int
	piece  *execute.Value
	waited time.Duration
}

func (s *scan) Most() int { return s.most }

func (s *scan) Extent() (least, greatest float64, err error) {
	defer s.wait(time.Now())
	return s.run.extentOf(s.pass.outputs[0])
}

func (s *scan) Each(visit func(*array.Array)) error {
	defer s.wait(time.Now())
	return s.run.each(s.pass, func(part *array.Array) error {
		defer func(start time.Time) { s.waited -= time.Since(start) }(time.Now())
		visit(part)
		return nil
	})
}

func (s *scan) wait(since time.Time) { s.waited += time.Since(since) }

func (s *scan) Next(count int) (_ *clrt.Array, err error) {
	if err := s.run.Queue.Finish(); err != nil {
		return nil, err
	}
	defer s.wait(time.Now())
	if s.left == 0 {
		s.close()
		s.in, s.left = s.run.newReader(s.pass), s.pass.outputs[0].Len()
	}
	release([]*execute.Value{s.piece})
	s.left -= count
	if s.piece, err = s.in.next(s.run.Queue, count); err != nil {
		return nil, err
	}
	return s.piece.Device(s.run.Queue)
}

func (s *scan) close() {
	if release([]*execute.Value{s.piece}); s.in != nil {
		s.in.stop()
		s.run.tidy()
	}
}

func (r *Run) survey(s *step) (*execute.Value, error) {
	c, piece, err := r.cutSurvey(s)
	if err != nil {
		return nil, err
	}
	in, scope := &scan{run: r, pass: pass{outputs: []*Source{s.operands[0].source}, cut: c}, most: piece}, r.Queue.NewScope()
	defer in.close()
	defer scope.Release()
	start, builtBefore := time.Now(), r.Queue.BuildTime()
	found, err := s.reach.Survey.Run(scope, in)
	if err != nil {
		return nil, err
	}
	if s == cmp.Or(r.Result[0].step, r.Result[0].surveyed) {
		r.Elapsed += max(time.Since(start)-in.waited-(r.Queue.BuildTime()-builtBefore), 1)
		r.Warnings = s.description.Warnings
	}
	return execute.OnHost(found)[0], nil
}

// Finish makes the result for the sink, unless a pass already has.
func (r *Run) Finish() error {
	if r.Sink == nil {
		return nil
	}
	return r.pieces(0, nil, nil, nil)
}

// Pieces visits an array of the result and one of Against in C order, in pieces that are multiples of Unit. They are on
// the host if the queue is nil.
func (r *Run) Pieces(got, want int, q *clrt.Queue, visit func(got, want *execute.Value) error) error {
	if got != 0 {
		if err := r.Finish(); err != nil {
			return err
		}
	}
	return r.pieces(got, r.Against[want], q, visit)
}

func (r *Run) pieces(got int, against *Source, q *clrt.Queue, visit func(got, want *execute.Value) error) (err error) {
	p, buffers, sink := pass{outputs: r.Result[got : got+1]}, 1, r.Sink
	if sink != nil {
		p.outputs, p.write, buffers = r.together(), sink.Write, 2
	}
	if err = r.prepare(p.outputs...); err == nil && against != nil {
		err = r.prepare(against)
	}
	if err != nil {
		return err
	}
	defer r.tidy()
	var truth cut
	var piece int
	if p.cut, truth, piece, err = r.cutPieces(p.outputs, buffers, against); err != nil {
		return err
	}
	if r.Sink = nil; sink != nil {
		r.own = p.outputs[0].step
		defer func() { r.own = nil }()
	}
	if against == nil {
		err = r.each(p, func(*array.Array) error { return nil })
	} else {
		err = inPieces(r.newReader(p), r.newReader(pass{outputs: []*Source{against}, cut: truth, isQuiet: true}), q, against.Len(), piece, visit)
	}
	if err != nil || sink == nil {
		return err
	}
	saved, err := sink.Close()
	if saved != nil {
		r.Result = saved
	}
	return err
}

func inPieces(got, want *reader, q *clrt.Queue, count, piece int, visit func(got, want *execute.Value) error) (err error) {
	defer got.stop()
	defer want.stop()
	for ; count > 0; count -= piece {
		values := make([]*execute.Value, 2)
		if values[0], err = got.next(q, min(count, piece)); err == nil {
			if values[1], err = want.next(q, min(count, piece)); err == nil {
				err = visit(values[0], values[1])
			}
		}
		if release(values); err != nil {
			return err
		}
	}
	return got.finish()
}

// Tiles visits the first arrays of the result and of Against in tiles that share Overlap samples along each axis.
func (r *Run) Tiles(q *clrt.Queue, visit func(got, want *execute.Value) error) error {
	if err := r.Finish(); err != nil {
		return err
	}
	pair := [2]*Source{r.Result[0], r.Against[0]}
	if err := r.prepare(pair[:]...); err != nil {
		return err
	}
	defer r.tidy()
	c, err := r.free().cutPair(pair, r.Overlap)
	if err != nil {
		return err
	}
	starts, shape := startsOf(pair[0].Shape, r.Overlap), overlapping(c.tile, r.Overlap)
	done, total := 0, box.Len(box.Counts(starts, c.tile))
	return oneAhead(box.Whole(starts).Tiles(c.tile), func(tile box.Box) func() error {
		tile.Shape = overlapping(tile.Shape, r.Overlap)
		got, want := r.startValue(q, pair[0], shape, tile), r.startValue(q, pair[1], shape, tile)
		return func() (err error) {
			values := make([]*execute.Value, 2)
			defer release(values)
			if values[0], err = got(); err != nil {
				return err
			}
			if values[1], err = want(); err != nil {
				return err
			}
			done++
			return cmp.Or(visit(values[0], values[1]), r.progress(done, total))
		}
	})
}

// collector gathers a result in memory.
type collector struct {
	arrays []*array.Array
	filled []int
}

func (c *collector) Write(output int, part *array.Array) error {
	c.filled[output] += copy(c.arrays[output].Data[c.filled[output]:], part.Data)
	return nil
}

func (*collector) Close() ([]*Source, error) { return nil, nil }

// Collect makes the result of a case that Collects.
func (r *Run) Collect() ([]*array.Array, error) {
	if r.HasLists() {
		return r.collectLists(r.Result[0].listed)
	}
	c := &collector{filled: make([]int, len(r.Result))}
	for _, s := range r.Result {
		a, err := array.New(s.Layout)
		if err != nil {
			return nil, err
		}
		c.arrays = append(c.arrays, a)
	}
	r.Sink = c
	return c.arrays, r.Finish()
}
