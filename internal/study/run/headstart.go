package run

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
)

// HeadStart is a worker that opens its device and expands its spec while a job is still being planned, which takes about
// as long. The zero value is ready for use, and must be closed.
type HeadStart struct {
	once   sync.Once
	device string // as the user named it
	source string // a digest
	idle   atomic.Pointer[process]
	listed func() []clrt.Device
}

// begin starts the worker, for the first job only.
func (h *HeadStart) begin(device string, source store.Source) {
	if h == nil {
		return
	}
	h.once.Do(func() {
		p, _ := startWorker(device, source) // any error shows again in workerFor
		h.device, h.source = device, store.Digest(source)
		if h.idle.Store(p); p != nil {
			h.listed = sync.OnceValue(func() []clrt.Device { return (<-p.events).ListedDevices() })
		}
	})
}

// devices are the worker's if it has any, since a process that has loaded a GPU's driver takes a tenth of a second to end.
func (h *HeadStart) devices() ([]clrt.Device, error) {
	if h != nil && h.listed != nil && len(h.listed()) > 0 {
		return slices.Clone(h.listed()), nil
	}
	return clrt.Devices()
}

// workerFor hands over the idle worker if it has this device and spec, and otherwise starts another.
func (h *HeadStart) workerFor(unit string, source store.Source) (*process, error) {
	// A name such as auto may have fallen back to the host, for which a spec expands differently.
	if h != nil && h.idle.Load() != nil && unit != store.HostDevice && h.source == store.Digest(source) {
		if devices, err := machine.Listing(h.devices).Select([]string{h.device}, nil); err == nil && devices[0].Name == unit {
			if p := h.idle.Swap(nil); p != nil {
				return p, nil
			}
		}
	}
	return startWorker(unit, source)
}

// Close ends a worker that no job has needed.
func (h *HeadStart) Close() {
	if p := h.idle.Swap(nil); p != nil {
		p.dismiss()
	}
}
