package clrt

import (
	"slices"

	"github.com/clexp/clexp/array"
)

// Scope owns device memory, so that a plan and its scratch arrays are freed by one Release,
// on error paths too. It also holds the schedule of the plans that are prepared in it.
type Scope struct {
	*Queue
	cleanUps []func()
	schedule *schedule
	warnings []string
}

// NewScope starts an empty scope.
func (q *Queue) NewScope() *Scope { return &Scope{Queue: q, schedule: new(schedule)} }

// Child starts a scope that shares s's schedule and is released with s at the latest. Releasing
// one at the start of each run suits arrays whose size depends on the data.
func (s *Scope) Child() *Scope {
	child := &Scope{Queue: s.Queue, schedule: s.schedule}
	s.cleanUps = append(s.cleanUps, child.Release)
	return child
}

// Release frees what the scope owns. The scope can be used again.
func (s *Scope) Release() {
	for _, cleanUp := range slices.Backward(s.cleanUps) {
		cleanUp()
	}
	s.cleanUps = nil
}

// NewArray allocates an array with undefined contents. One that the device cannot hold gives an
// error that matches errors.ErrUnsupported.
func (s *Scope) NewArray(layout array.Layout) (*Array, error) {
	if err := layout.CheckHeld(); err != nil {
		return nil, err
	}
	b, err := s.acquire(layout.Bytes(), layout.String())
	if err != nil {
		return nil, err
	}
	s.cleanUps = append(s.cleanUps, func() { s.recycle(b) })
	return &Array{layout, b}, nil
}

// NewArrays allocates one array for each layout.
func (s *Scope) NewArrays(layouts ...array.Layout) ([]*Array, error) {
	return each(layouts, s.NewArray)
}

func each[From, To any](from []From, convert func(From) (To, error)) ([]To, error) {
	to := make([]To, len(from))
	for i, value := range from {
		var err error
		if to[i], err = convert(value); err != nil {
			return nil, err
		}
	}
	return to, nil
}

// Upload allocates an array and copies a host array into it.
func (s *Scope) Upload(host *array.Array) (*Array, error) {
	a, err := s.NewArray(host.Layout)
	if err != nil {
		return nil, err
	}
	return a, s.Write(a, host)
}

// UploadAll uploads each of several arrays.
func (s *Scope) UploadAll(hosts []*array.Array) ([]*Array, error) { return each(hosts, s.Upload) }

// Keep makes an array of another scope live at least as long as this one.
func (s *Scope) Keep(a *Array) {
	a.buffer.users++
	s.cleanUps = append(s.cleanUps, func() { s.recycle(a.buffer) })
}
