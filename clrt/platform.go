package clrt

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
)

// The reasons for which Devices finds nothing.
var (
	ErrNoLoader = errors.New("no OpenCL loader is installed")
	ErrNoDriver = errors.New("no OpenCL driver offers a device")
)

// DriverVariable is the environment variable that names the library of the one driver to use,
// which then needs no loader.
const DriverVariable = "CLEXP_OPENCL_DRIVER"

const (
	clPlatformName = 0x0902
	nvidiaDriver   = "libnvidia-opencl.so.1"
	maxListed      = 64 // platforms, or devices of one platform
)

type platform struct {
	api        *api
	id         uintptr
	registered bool
}

func (p platform) name() string { return p.api.infoText(clGetPlatformInfo, p.id, clPlatformName) }

// findPlatforms lists the loader's platforms, and NVIDIA's where its library is installed
// but unregistered, as in most GPU containers. Setting OCL_ICD_VENDORS chooses the drivers
// outright, so then nothing is added.
func findPlatforms() ([]platform, error) {
	if driver := os.Getenv(DriverVariable); driver != "" {
		return driverPlatforms(driver), nil
	}
	platforms, err := registeredPlatforms()
	isNVIDIA := func(p platform) bool { return strings.Contains(p.name(), "NVIDIA") }
	if runtime.GOOS == "linux" && os.Getenv("OCL_ICD_VENDORS") == "" && !slices.ContainsFunc(platforms, isNVIDIA) {
		platforms = append(platforms, driverPlatforms(nvidiaDriver)...)
	}
	if len(platforms) > 0 {
		return platforms, nil
	}
	return nil, err
}

func loaderName() string {
	switch runtime.GOOS {
	case "darwin":
		return "/System/Library/Frameworks/OpenCL.framework/OpenCL"
	case "windows":
		return "OpenCL.dll"
	}
	return "libOpenCL.so.1"
}

func registeredPlatforms() ([]platform, error) {
	library, err := openLibrary(loaderName())
	if err != nil {
		return nil, fmt.Errorf("%w: %v", ErrNoLoader, err)
	}
	loader := new(api)
	for f, name := range functionNames {
		if name == "" {
			continue
		}
		if loader[f], err = librarySymbol(library, name); err != nil {
			return nil, fmt.Errorf("%w: %s is older than OpenCL 1.2: %v", ErrNoLoader, loaderName(), err)
		}
	}
	var platforms []platform
	for _, id := range platformIDs(loader[clGetPlatformIDs]) {
		platforms = append(platforms, platform{loader, id, true})
	}
	return platforms, nil
}

// driverPlatforms talks to a driver as a loader would: cl_khr_icd puts a pointer to the
// driver's table of functions at the start of every platform object.
func driverPlatforms(name string) []platform {
	library, err := openLibrary(name)
	if err != nil {
		return nil
	}
	lookUp, err := librarySymbol(library, "clGetExtensionFunctionAddress")
	if err != nil {
		return nil
	}
	list, _, _ := purego.SyscallN(lookUp, uintptr(unsafe.Pointer(cString("clIcdGetPlatformIDsKHR"))))
	if list == 0 {
		return nil
	}
	var platforms []platform
	for _, id := range platformIDs(list) {
		platforms = append(platforms, platform{cPointer[api](*cPointer[uintptr](id)), id, false})
	}
	return platforms
}

func platformIDs(list uintptr) []uintptr {
	var ids [maxListed]uintptr
	var count uint32
	status, _, _ := purego.SyscallN(list, maxListed, uintptr(unsafe.Pointer(&ids)), uintptr(unsafe.Pointer(&count)))
	if int32(status) != 0 {
		return nil
	}
	return ids[:min(count, maxListed)]
}
