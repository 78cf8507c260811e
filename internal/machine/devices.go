// Package machine chooses among this machine's devices, and identifies the running build.
package machine

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/store"
)

// Error marks a failure of the machine or of a case on it, as opposed to one of the user's input.
type Error struct{ Err error }

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Failure marks err, which may be nil, as an *Error.
func Failure(err error) error {
	if err == nil {
		return nil
	}
	return &Error{err}
}

func environment(name string, device *clrt.Device) store.Environment {
	return store.Environment{Name: name, OpenCL: device, OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.NumCPU(), Processor: processor()}
}

// Host is the device that runs the reference variants.
func Host() store.Environment { return environment(store.HostDevice, nil) }

// Listing gives the OpenCL devices. Only those of clrt.Devices can be opened.
type Listing func() ([]clrt.Device, error)

// Devices lists the OpenCL devices, GPUs first. With none, the error says how to get one.
func Devices() ([]store.Environment, error) { return Listing(clrt.Devices).environments() }

func (list Listing) environments() ([]store.Environment, error) {
	devices, err := list()
	if err != nil {
		return nil, Failure(fmt.Errorf("%w; %s", err, remedy(err)))
	}
	var environments []store.Environment
	count := map[string]int{}
	for _, device := range devices {
		name := device.Name
		if count[name]++; count[name] > 1 {
			name = fmt.Sprintf("%s #%d", name, count[name])
		}
		environments = append(environments, environment(name, &device))
	}
	return environments, nil
}

// Select resolves auto, gpu, cpu, host, all, or part of a device's name. If fallBack is not nil,
// auto falls back to the host when there is no OpenCL device, and calls fallBack with the reason.
func Select(names []string, fallBack func(warning string)) ([]store.Environment, error) {
	return Listing(clrt.Devices).Select(names, fallBack)
}

// Select is the package's Select among the listed devices.
func (list Listing) Select(names []string, fallBack func(warning string)) ([]store.Environment, error) {
	var selected []store.Environment
	for _, name := range names {
		matches, err := list.match(name)
		if _, missing := errors.AsType[*Error](err); missing && fallBack != nil && strings.EqualFold(name, "auto") {
			fallBack(fmt.Sprintf("running the slow reference variants on the host, since %v", err))
			matches, err = []store.Environment{Host()}, nil
		}
		if err != nil {
			return nil, err
		}
		for _, device := range matches {
			if !slices.ContainsFunc(selected, func(d store.Environment) bool { return d.Name == device.Name }) {
				selected = append(selected, device)
			}
		}
	}
	return selected, nil
}

func (list Listing) match(name string) ([]store.Environment, error) {
	wanted := strings.ToLower(name)
	if wanted == store.HostDevice {
		return []store.Environment{Host()}, nil
	}
	devices, err := list.environments()
	if err != nil || wanted == "all" {
		return devices, err
	}
	var names []string
	for _, device := range devices {
		names = append(names, device.Name)
	}
	here := strings.Join(names, ", ")
	i := 0
	switch wanted {
	case "auto":
	case "gpu", "cpu":
		if i = slices.IndexFunc(devices, func(d store.Environment) bool { return d.OpenCL.GPU == (wanted == "gpu") }); i < 0 {
			return nil, Failure(fmt.Errorf("this machine has no OpenCL %s, only %s; see `exp devices`", strings.ToUpper(wanted), here))
		}
	default:
		if i = slices.Index(names, name); i < 0 {
			i = slices.IndexFunc(names, func(n string) bool { return strings.Contains(strings.ToLower(n), wanted) })
		}
		if i < 0 {
			return nil, fmt.Errorf("no device matches %q; use auto, gpu, cpu, host, all, or part of one of: %s", name, here)
		}
	}
	return devices[i : i+1], nil
}

// IdenticalDevices names the devices of the same model and driver as the given one, itself included.
func (list Listing) IdenticalDevices(device store.Environment) []string {
	if device.OpenCL == nil {
		return []string{device.Name}
	}
	var names []string
	devices, _ := list.environments() // it has succeeded before, to list device
	for _, other := range devices {
		if a, b := device.OpenCL, other.OpenCL; a.Name == b.Name && a.Platform == b.Platform && a.Driver == b.Driver {
			names = append(names, other.Name)
		}
	}
	return names
}

// Open gives a queue with the user's program cache, or nil for the host.
func Open(device store.Environment) (*clrt.Queue, error) {
	if device.OpenCL == nil {
		return nil, nil
	}
	var options clrt.Options
	if !Sanitizing() { // Oclgrind cites source lines only of what it has compiled
		options.ProgramCache = clrt.DefaultProgramCache()
	}
	q, err := clrt.Open(*device.OpenCL, options)
	return q, Failure(err)
}
