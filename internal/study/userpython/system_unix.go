//go:build !windows

package userpython

import (
	"os"
	"os/exec"
	"syscall"
)

// attach passes the shared memory on, and puts the interpreter in the process group of a small shell. That kills the
// group, with all that functions have started, when its input closes: at dismiss, or however this process ends.
func attach(command *exec.Cmd, memory *os.File) (dismiss func(), err error) {
	shell := exec.Command("/bin/sh", "-c", "read -r line; kill -s KILL 0")
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	command.ExtraFiles, command.SysProcAttr = []*os.File{memory}, &syscall.SysProcAttr{Setpgid: true, Pgid: shell.Process.Pid}
	return func() {
		input.Close()
		_ = shell.Wait() // it kills itself too
	}, nil
}

// handle is the memory's descriptor in the interpreter.
func (*memory) handle() uintptr { return 3 }
