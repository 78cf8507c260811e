// Package slab runs a call whose arrays do not fit in memory, and gives the bytes of the whole.
//
// Each array is a Source, of which any box can be had. A result is made in slabs, which are consecutive
// in its file, so that they can be hashed and written as a stream. Where a slab with its halos would take
// too much memory, it is computed in tiles.
package slab

import (
	"errors"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/machine"
)

// Budget is the memory that a case's arrays may take. A CPU device's arrays count as the host's.
type Budget struct {
	need
	device *clrt.Device // nil on the host
	// isChosen says that the user's limit is less than what the host and the device have.
	isChosen bool
}

// NewBudget takes the user's limit, or 0 for what the host and the device have.
func NewBudget(limit int, device *clrt.Device) Budget {
	b := Budget{need: need{machine.Memory(), machine.Memory()}, device: device}
	if device != nil {
		b.onDevice = device.Memory
	}
	if limit > 0 {
		b.isChosen, b.need = limit < b.Bytes(), need{min(b.onHost, limit), min(b.onDevice, limit)}
	}
	return b
}

// need is an amount of memory, in bytes.
type need struct{ onHost, onDevice int }

func (n need) plus(other need) need {
	return need{n.onHost + other.onHost, n.onDevice + other.onDevice}
}

// placed is an amount on the host or on the device.
func placed(bytes int, onHost bool) need {
	if onHost {
		return need{onHost: bytes}
	}
	return need{onDevice: bytes}
}

func (b Budget) isShared() bool { return b.device == nil || !b.device.GPU }

// size is the least limit that allows for a need.
func (b Budget) size(n need) int {
	if b.isShared() {
		return n.onHost + n.onDevice
	}
	return max(n.onHost, n.onDevice)
}

func (b Budget) holds(n need) bool {
	return n.onDevice <= b.onDevice && n.onHost <= b.onHost && (!b.isShared() || b.size(n) <= b.onHost)
}

// Bytes is the lesser of the host's share and the device's.
func (b Budget) Bytes() int { return min(b.onHost, b.onDevice) }

// IsSmall reports whether an array is cheap enough to keep whole beside the slabs.
func (b Budget) IsSmall(bytes int) bool { return bytes <= min(b.Bytes()/16, 1<<30) }

func (b Budget) less(n need) Budget {
	if b.isShared() {
		n.onHost += n.onDevice
	}
	b.need = need{b.onHost - n.onHost, b.onDevice - n.onDevice}
	return b
}

func (b Budget) share(parts int) Budget {
	b.need = need{b.onHost / parts, b.onDevice / parts}
	return b
}

// largest is the most bytes in one array.
func (b Budget) largest() int {
	if b.device == nil {
		return array.MaxHeldBytes
	}
	return min(b.device.MaxAllocation, array.MaxHeldBytes)
}

// IsAmple reports whether a call with this many bytes of operands and outputs fits whatever its scratch arrays, and
// whatever its kernels can index.
func (b Budget) IsAmple(bytes int, result algorithms.Signature) bool {
	if slices.ContainsFunc(result.Arrays, algorithms.Slot.IsCounted) {
		bytes *= 16 // a short list may come from a whole pyramid
	}
	return bytes <= min(b.Bytes()/32, b.largest()/8, 1<<30)
}

// Fit gives nil for a job that fits whole, beside what its result is compared with. Otherwise it plans the case that
// build makes for the job's variant. If that fails too the job is unsupported, and the error names any variant that would do.
func (b Budget) Fit(job execute.Job, againstBytes int, build func(variant string) (Case, error)) (*Case, Summary, error) {
	tooLarge := b.checkWhole(job, againstBytes)
	if !errors.Is(tooLarge, errors.ErrUnsupported) {
		return nil, Summary{}, tooLarge
	}
	try := func(variant string) (*Case, Summary, error) {
		c, err := build(variant)
		if c.Budget = b; err != nil {
			return nil, Summary{}, err
		}
		summary, err := c.plan()
		return &c, summary, err
	}
	c, summary, err := try(job.Variant)
	switch {
	case err == nil:
		return c, summary, nil
	case !errors.Is(err, errors.ErrUnsupported):
		return nil, summary, err
	case err.Error() == tooLarge.Error():
		return nil, summary, tooLarge
	}
	remedy := "take a part of the data with the dataset's index"
	for _, other := range slices.Backward(job.Algorithm.Variants) {
		if _, _, err := try(other.Name); err == nil && b.device != nil {
			remedy = "use the variant " + other.Name + ", which can run in slabs"
		}
	}
	return nil, summary, clrt.Unsupported("%v; %v; %s", tooLarge, err, remedy)
}

// checkWhole says why a job cannot run in one piece. It needs no operands.
func (b Budget) checkWhole(job execute.Job, againstBytes int) error {
	m, err := b.measure(job)
	n := need{onHost: m.in + m.out + max(m.scratch, againstBytes)}
	if !m.onHost {
		n = need{max(m.in, m.out+againstBytes), m.in + m.out + max(m.scratch, againstBytes)}
	}
	if !b.holds(n) && (err == nil || errors.Is(err, errors.ErrUnsupported)) {
		err = clrt.Unsupported("it needs %s of memory, and %s", machine.ByteSize(b.size(n)), b.allows())
	}
	return err
}

func (b Budget) allows() string {
	switch {
	case b.isChosen:
		return "--memory allows " + machine.ByteSize(b.Bytes())
	case b.onDevice < b.onHost:
		return b.device.Name + " has " + machine.ByteSize(b.onDevice)
	}
	return "the host has " + machine.ByteSize(b.onHost)
}

// footprint is the bytes of a call's operands, outputs and scratch arrays, where its variant runs.
type footprint struct {
	in, out, scratch int
	onHost           bool
}

// hostScratch is about what a reference takes for each element, in arrays of float64.
const hostScratch = 24

// measure prepares a call on a queue that calls no driver. After a refusal the sizes are those known so far.
func (b Budget) measure(job execute.Job) (m footprint, err error) {
	description, _, err := job.Algorithm.Check(job.Call)
	if err != nil {
		return m, err
	}
	variant, _ := job.Algorithm.Variant(job.Variant)
	m.onHost, m.scratch = variant.Placement() == algorithms.OnHost || b.device == nil, description.Scratch
	var longest int
	add := func(sum *int, dtype array.DType, slots ...algorithms.Slot) {
		for _, slot := range slots {
			if *sum += max(slot.Bytes(), 0); dtype != 0 && dtype != slot.DType {
				m.scratch += max(slot.As(dtype).Bytes(), 0)
			}
			if longest = max(longest, slot.Len()); slot.Bytes() > array.MaxHeldBytes || !m.onHost && slot.Bytes() > b.largest() {
				err = clrt.Unsupported("an array of %v needs %s in one piece, and the most is %s", slot.Layout, machine.ByteSize(slot.Bytes()), machine.ByteSize(b.largest()))
			}
		}
	}
	add(&m.in, job.Algorithm.Input.DType, job.Call.Input.Arrays...)
	for _, param := range job.Algorithm.ParamsFor(job.Call.Params) {
		add(&m.in, param.DType, slotsOf(job.Call.Params[param.Name])...)
	}
	add(&m.out, 0, description.Outputs...)
	if m.onHost && variant.Reach != nil {
		m.scratch += hostScratch * longest
	}
	if m.onHost || err != nil {
		return m, err
	}
	roomy := *b.device
	roomy.Memory = array.MaxBytes
	scope := clrt.DryQueue(roomy).NewScope()
	defer scope.Release()
	_, err = variant.Prepare(scope, job.Call)
	if m.scratch += scope.LiveBytes(); !errors.Is(err, errors.ErrUnsupported) {
		err = nil // the run meets any other
	}
	return m, err
}

// slotsOf lists the arrays of a parameter that is passed as an operand.
func slotsOf(value any) []algorithms.Slot {
	switch value := value.(type) {
	case algorithms.Slot:
		return []algorithms.Slot{value}
	case algorithms.Signature:
		return slices.Clone(value.Arrays)
	}
	return nil
}
