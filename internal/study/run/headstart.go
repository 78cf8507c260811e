package run

import (
	"sync"
	"sync/atomic"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/study/worker"
)

// HeadStart is a worker that opens its device while a job is still being planned, which takes about
// as long. The zero value is ready for use, and must be closed.
type HeadStart struct {
	once   sync.Once
	device string // as the user named it
	idle   atomic.Pointer[process]
}

// begin starts the worker, for the first job only.
func (h *HeadStart) begin(device string) {
	if h == nil {
		return
	}
	h.once.Do(func() {
		p, _ := startProcess(worker.Command, device) // any error shows again in workerFor
		h.device = device
		h.idle.Store(p)
	})
}

// workerFor hands over the idle worker if it has opened this device, and otherwise starts another.
func (h *HeadStart) workerFor(unit string) (*process, error) {
	if h != nil && h.idle.Load() != nil {
		if devices, err := machine.Select([]string{h.device}, nil); err == nil && devices[0].Name == unit {
			if p := h.idle.Swap(nil); p != nil {
				return p, nil
			}
		}
	}
	return startProcess(worker.Command, unit)
}

// Close ends a worker that no job has needed.
func (h *HeadStart) Close() {
	if p := h.idle.Swap(nil); p != nil {
		p.dismiss()
	}
}
