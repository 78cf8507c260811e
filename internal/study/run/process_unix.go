//go:build !windows

package run

import (
	"os"
	"syscall"
)

// ownProcessGroup keeps Ctrl-C from a worker, where it would look like a crashed case.
func ownProcessGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// killGroup ends a worker that has not been waited for, with its process group.
func killGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
