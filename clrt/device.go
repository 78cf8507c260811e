package clrt

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"
)

// Device describes one OpenCL device. Algorithms choose their schedules from these fields, so
// opening a copy with GPU set runs the GPU schedules on any device.
type Device struct {
	Name     string `json:"name"`
	Vendor   string `json:"vendor"`
	Platform string `json:"platform"`
	Driver   string `json:"driver"`
	Version  string `json:"version"`
	// UUID is in hexadecimal, and empty where the driver lacks cl_khr_device_uuid.
	UUID string `json:"-"`
	// Address is an AMD card's place on the PCI bus, which tells cards apart where they have no UUID.
	Address string `json:"-"`
	// Registered is false for a driver that the system's loader does not know.
	Registered bool `json:"registered"`
	GPU        bool `json:"gpu"`

	ComputeUnits int `json:"compute_units"`
	MaxWorkGroup int `json:"max_work_group"`
	// MaxGroupSides bounds a work-group along each dimension.
	MaxGroupSides [3]int `json:"-"`
	// VectorWidth is the number of float32 in a register, or 0 if the driver does not say.
	VectorWidth int `json:"-"`
	// Sizes in bytes.
	Memory         int `json:"memory"`
	MaxAllocation  int `json:"max_allocation"`
	LocalMemory    int `json:"local_memory"`
	ConstantMemory int `json:"constant_memory"`
	MaxArguments   int `json:"max_arguments"` // of one kernel, all together

	Float64 bool `json:"float64"`
	// RoundsCorrectly says that division and roots of float32 can be built correctly rounded.
	RoundsCorrectly bool `json:"-"`
	// Reproducible says that float32 has denormals, a fused multiply-add, and correctly rounded
	// division and roots, on which the same bytes on every device depend.
	Reproducible bool `json:"reproducible"`

	// The largest images as width, height and depth; zero where the device has none.
	MaxImage2D [2]int `json:"max_image_2d"`
	MaxImage3D [3]int `json:"max_image_3d"`

	api *api
	id  uintptr
}

// hidesImages reports whether the driver may declare its image functions only under a macro of
// OpenCL C 3.0. PoCL 7 does, and PoCL 3 does not.
func (d Device) hidesImages() bool {
	major, _, _ := strings.Cut(d.Driver, ".")
	version, _ := strconv.Atoi(major)
	return d.Platform == "Portable Computing Language" && version > 3 && d.MaxImage2D[0] > 0
}

// NeedFloat64 is nil if the device has float64, and otherwise an Unsupported error with the remedies.
func (d Device) NeedFloat64() error {
	if d.Float64 {
		return nil
	}
	other := "host"
	devices, _ := findDevices() // it has listed d
	if i := slices.IndexFunc(devices, func(d Device) bool { return d.Float64 }); i >= 0 {
		other = strconv.Quote(devices[i].Name)
	}
	return Unsupported(`%s has no float64; work in float32 (for data, set dtype = "float32"), or use --device %s`, d.Name, other)
}

// Devices lists the devices of every driver, GPUs first. With none, the error matches
// ErrNoLoader or ErrNoDriver.
func Devices() ([]Device, error) {
	devices, err := findDevices()
	return slices.Clone(devices), err
}

var findDevices = sync.OnceValues(func() ([]Device, error) {
	platforms, err := findPlatforms()
	var gpus, others []Device
	for _, p := range platforms {
		for _, id := range p.deviceIDs() {
			if device, failure := p.describe(id); failure != nil {
				err = fmt.Errorf("%w: %s: %w", ErrNoDriver, p.name(), failure)
			} else if device.GPU {
				gpus = append(gpus, device)
			} else {
				others = append(others, device)
			}
		}
	}
	if len(gpus)+len(others) == 0 {
		return nil, cmp.Or(err, ErrNoDriver)
	}
	return append(gpus, others...), nil
})

func (p platform) deviceIDs() []uintptr {
	const everyType = 0xFFFFFFFF
	var ids [maxListed]uintptr
	var count uint32
	if p.api.call(clGetDeviceIDs, p.id, everyType, maxListed, uintptr(unsafe.Pointer(&ids)), uintptr(unsafe.Pointer(&count))) != nil {
		return nil // a driver without its hardware
	}
	return ids[:min(count, maxListed)]
}

const (
	clDeviceType                   = 0x1000
	clDeviceMaxComputeUnits        = 0x1002
	clDeviceMaxWorkGroupSize       = 0x1004
	clDeviceMaxWorkItemSizes       = 0x1005
	clDeviceMaxMemAllocSize        = 0x1010
	clDeviceImage2DMaxWidth        = 0x1011
	clDeviceImage2DMaxHeight       = 0x1012
	clDeviceImage3DMaxWidth        = 0x1013
	clDeviceImage3DMaxHeight       = 0x1014
	clDeviceImage3DMaxDepth        = 0x1015
	clDeviceImageSupport           = 0x1016
	clDeviceMaxParameterSize       = 0x1017
	clDeviceNativeVectorWidthFloat = 0x103A
	clDeviceSingleFPConfig         = 0x101B
	clDeviceGlobalMemSize          = 0x101F
	clDeviceMaxConstantSize        = 0x1020
	clDeviceLocalMemSize           = 0x1023
	clDeviceName                   = 0x102B
	clDeviceVendor                 = 0x102C
	clDriverVersion                = 0x102D
	clDeviceVersion                = 0x102F
	clDeviceExtensions             = 0x1030
	clDeviceDoubleFPConfig         = 0x1032
	clDeviceUUID                   = 0x106A
	clDeviceTopologyAMD            = 0x4037
	clDeviceBoardNameAMD           = 0x4038

	clDeviceTypeGPU      = 1 << 2
	clFPDenorm           = 1 << 0
	clFPFMA              = 1 << 5
	clFPCorrectlyRounded = 1 << 7
)

func (p platform) describe(id uintptr) (device Device, err error) {
	text := func(property uintptr) string { return p.api.infoText(clGetDeviceInfo, id, property) }
	number := func(property uintptr) int {
		value, failure := p.api.infoNumber(clGetDeviceInfo, id, property)
		err = cmp.Or(err, failure)
		return value
	}
	doubles, _ := p.api.infoNumber(clGetDeviceInfo, id, clDeviceDoubleFPConfig) // a device without them may refuse
	const exact = clFPDenorm | clFPFMA | clFPCorrectlyRounded
	arithmetic := number(clDeviceSingleFPConfig)
	var uuid []byte
	if strings.Contains(text(clDeviceExtensions), "cl_khr_device_uuid") {
		uuid, _ = p.api.infoBytes(clGetDeviceInfo, id, clDeviceUUID)
	}
	device = Device{
		UUID:            hex.EncodeToString(uuid),
		Name:            text(clDeviceName),
		Vendor:          text(clDeviceVendor),
		Platform:        p.name(),
		Driver:          text(clDriverVersion),
		Version:         text(clDeviceVersion),
		Registered:      p.registered,
		GPU:             number(clDeviceType)&clDeviceTypeGPU != 0,
		ComputeUnits:    number(clDeviceMaxComputeUnits),
		MaxWorkGroup:    number(clDeviceMaxWorkGroupSize),
		Memory:          number(clDeviceGlobalMemSize),
		MaxAllocation:   number(clDeviceMaxMemAllocSize),
		LocalMemory:     number(clDeviceLocalMemSize),
		ConstantMemory:  number(clDeviceMaxConstantSize),
		MaxArguments:    number(clDeviceMaxParameterSize),
		Float64:         doubles != 0,
		Reproducible:    arithmetic&exact == exact,
		api:             p.api,
		id:              id,
		RoundsCorrectly: arithmetic&clFPCorrectlyRounded != 0,
	}
	device.VectorWidth, _ = p.api.infoNumber(clGetDeviceInfo, id, clDeviceNativeVectorWidthFloat) // only a hint
	if number(clDeviceImageSupport) != 0 {
		device.MaxImage2D = [2]int{number(clDeviceImage2DMaxWidth), number(clDeviceImage2DMaxHeight)}
		device.MaxImage3D = [3]int{number(clDeviceImage3DMaxWidth), number(clDeviceImage3DMaxHeight), number(clDeviceImage3DMaxDepth)}
	}
	if strings.Contains(text(clDeviceExtensions), "cl_amd_device_attribute_query") {
		device.identifyAMD()
	}
	sides, failure := p.api.infoBytes(clGetDeviceInfo, id, clDeviceMaxWorkItemSizes)
	for i := range min(len(sides)/8, len(device.MaxGroupSides)) {
		device.MaxGroupSides[i] = int(binary.LittleEndian.Uint64(sides[8*i:]))
	}
	return device, cmp.Or(err, failure)
}

// identifyAMD adds the model and the place of a card, since AMD's name for it is only its instruction set.
func (d *Device) identifyAMD() {
	if board := d.api.infoText(clGetDeviceInfo, d.id, clDeviceBoardNameAMD); board != "" && board != d.Name {
		d.Name = fmt.Sprintf("%s (%s)", board, d.Name)
	}
	const onPCIe = 1 // the first field of cl_device_topology_amd, whose last three bytes are the address
	if t, err := d.api.infoBytes(clGetDeviceInfo, d.id, clDeviceTopologyAMD); err == nil && len(t) == 24 && t[0] == onPCIe {
		d.Address = fmt.Sprintf("%02x:%02x.%x", t[21], t[22], t[23])
	}
}
