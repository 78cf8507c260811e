package userpython

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

func unnamedFile() (*os.File, error) {
	return os.OpenFile(filepath.Join(os.TempDir(), "clexp-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}

// attach passes the shared memory on. The interpreter ends itself when its input closes.
func attach(command *exec.Cmd, memory *os.File) (dismiss func(), err error) {
	handle := syscall.Handle(memory.Fd())
	command.SysProcAttr = &syscall.SysProcAttr{AdditionalInheritedHandles: []syscall.Handle{handle}}
	return func() {}, syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
}

// handle is the memory's handle in the interpreter.
func (m *memory) handle() uintptr { return m.File.Fd() }
