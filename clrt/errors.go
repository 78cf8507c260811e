package clrt

import (
	"errors"
	"fmt"
)

// Error is a failed OpenCL call.
type Error struct {
	Call   string // such as "clBuildProgram"
	Status int
	Log    string // the compiler's messages, after a failed build
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s failed with status %d", e.Call, e.Status)
	if name, ok := statusNames[e.Status]; ok {
		text = fmt.Sprintf("%s failed with CL_%s (%d)", e.Call, name, e.Status)
	}
	if e.Log != "" {
		text += ":\n" + e.Log
	}
	return text
}

func statusError(f function, status int32) error {
	if status == 0 {
		return nil
	}
	return &Error{Call: functionNames[f], Status: int(status)}
}

// Unsupported makes an error that says what the device lacks for the work asked of it.
// It matches errors.ErrUnsupported, as all such errors of this package do.
func Unsupported(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf(format, args...))
}

type unsupportedError string

func (e unsupportedError) Error() string        { return string(e) }
func (e unsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }

var statusNames = map[int]string{
	-1: "DEVICE_NOT_FOUND", -2: "DEVICE_NOT_AVAILABLE", -3: "COMPILER_NOT_AVAILABLE",
	-4: "MEM_OBJECT_ALLOCATION_FAILURE", -5: "OUT_OF_RESOURCES", -6: "OUT_OF_HOST_MEMORY",
	-7: "PROFILING_INFO_NOT_AVAILABLE", -8: "MEM_COPY_OVERLAP", -10: "IMAGE_FORMAT_NOT_SUPPORTED",
	-11: "BUILD_PROGRAM_FAILURE", -12: "MAP_FAILURE", -13: "MISALIGNED_SUB_BUFFER_OFFSET",
	-14: "EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", -30: "INVALID_VALUE", -32: "INVALID_PLATFORM",
	-33: "INVALID_DEVICE", -34: "INVALID_CONTEXT", -36: "INVALID_COMMAND_QUEUE",
	-38: "INVALID_MEM_OBJECT", -40: "INVALID_IMAGE_SIZE", -42: "INVALID_BINARY",
	-43: "INVALID_BUILD_OPTIONS", -44: "INVALID_PROGRAM", -45: "INVALID_PROGRAM_EXECUTABLE",
	-46: "INVALID_KERNEL_NAME", -48: "INVALID_KERNEL", -49: "INVALID_ARG_INDEX",
	-50: "INVALID_ARG_VALUE", -51: "INVALID_ARG_SIZE", -52: "INVALID_KERNEL_ARGS",
	-53: "INVALID_WORK_DIMENSION", -54: "INVALID_WORK_GROUP_SIZE", -55: "INVALID_WORK_ITEM_SIZE",
	-58: "INVALID_EVENT", -59: "INVALID_OPERATION", -61: "INVALID_BUFFER_SIZE",
	-63: "INVALID_GLOBAL_WORK_SIZE", -1001: "PLATFORM_NOT_FOUND_KHR",
}
