package fft

import (
	"cmp"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/launch"
)

// A pass is one launch: some stages of a transform, as kernels/fft/pass.h describes.
type pass struct {
	axis
	radices                  radices
	done                     int // the product of the radices of earlier passes
	twiddles, returnTwiddles *clrt.Array
	fused                    *product // set if the pass ends one transform and begins another
	from                     entry
	to                       exit
}

func (p pass) rest() int  { return p.length / p.radices.points() }
func (p pass) lines() int { return p.outer * p.rest() * p.inner }

// inPlace reports whether every line writes just the elements that it has read.
func (p pass) inPlace() bool {
	sameSpacing := p.rest() == 1 || p.done == p.rest() && p.fused == nil
	return sameSpacing && p.from.length == p.to.length && !p.from.real && p.from.pitch <= p.inner
}

// A launcher enqueues a pass with the arguments that all schedules take.
type launcher func(args ...any) error

func (s *sequence) addPasses(passes []pass, from entry, to exit) {
	for i, p := range passes {
		p.from, p.to = entry{length: p.length}, plainExit(p.length)
		if i == 0 {
			p.from = from
		}
		if i == len(passes)-1 {
			p.to, p.from.pitch = to, from.pitch
		} else {
			p.inner = max(p.inner, from.pitch)
		}
		if s.fits(p.outer * max(p.from.length, p.length, p.to.length) * p.inner) {
			s.err = s.addPass(p)
		}
	}
}

func (s *sequence) addPass(p pass) error {
	schedule := s.inLanes
	if s.scope.Device().GPU {
		schedule = s.inGroups
	}
	enqueue, err := schedule(p)
	if err != nil {
		return err
	}
	filters, chirp := product{perFilter: 1, repeat: 1}, cmp.Or(p.from.chirp, p.to.chirp, p.from.roots, p.to.roots)
	if p.fused != nil {
		filters = *p.fused
	}
	// The fields of the kernels' Pass.
	var fields [18]uint32
	for i, field := range [...]int{
		p.lines(), p.radices.points(), p.done, p.rest(), p.inner, p.from.length, p.to.length, max(p.inner, p.from.pitch),
		filters.perFilter, filters.repeat, len(p.radices), int(p.radices.packed()),
		bit(p.from.real), bit(p.from.chirp != nil), bit(p.fused != nil), bit(p.to.chirp != nil),
		bit(p.from.roots != nil), bit(p.to.roots != nil),
	} {
		fields[i] = uint32(field)
	}
	sign, scale := launch.Real(s.dtype, signOf(p.from.conjugate)), s.pair(p.to.scale, p.to.scale*signOf(p.to.conjugate))
	s.steps = append(s.steps, step{
		elements: p.outer * p.to.length * p.inner,
		inPlace:  p.inPlace(),
		run: func(source, target *clrt.Array) error {
			return enqueue(source, target, p.twiddles, p.returnTwiddles, filters.spectra, chirp, sign, scale, fields)
		},
	})
	return nil
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

func signOf(conjugate bool) float64 { return float64(1 - 2*bit(conjugate)) }
