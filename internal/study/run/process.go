package run

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/worker"
)

// process is a running worker.
type process struct {
	command *exec.Cmd
	stdin   io.Writer
	writing sync.WaitGroup // the source
	// events closes when the worker has ended.
	events chan worker.Event
	// printed, once set, gets the lines that are no events.
	printed atomic.Pointer[func(line string)]
	stderr  headBuffer
	kill    func()
}

func startWorker(device string, source store.Source) (*process, error) {
	text, err := json.Marshal(source)
	if err != nil {
		return nil, err
	}
	p, err := startProcess(worker.Command, device)
	if err == nil {
		p.writing.Go(func() { _, _ = p.stdin.Write(append(text, '\n')) })
	}
	return p, err
}

// assign gives a worker its order. One that dies before it has read it shows as one that crashed.
func (p *process) assign(order worker.Order, tasks []*worker.Task, printed func(line string)) {
	p.printed.Store(&printed)
	go func() {
		p.writing.Wait()
		_ = order.Write(p.stdin, tasks)
	}()
}

// startProcess runs exp with a hidden command, for a device.
func startProcess(command, device string) (*process, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{command: exec.Command(executable, command, "--", device), events: make(chan worker.Event)}
	p.command.Stderr, p.command.SysProcAttr = &p.stderr, ownProcessGroup()
	if command == worker.Command { // those that build programs would crowd on one core
		p.command.Env = append(os.Environ(), machine.ThreadPinning()...)
	}
	if p.stdin, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	p.kill = sync.OnceFunc(func() {
		killGroup(p.command.Process)
		for range p.events {
		}
		_ = p.command.Wait() // crashReason reports how it ended
	})
	go func() {
		defer close(p.events)
		for lines := bufio.NewReader(stdout); ; {
			line, err := lines.ReadBytes('\n')
			text, event := worker.ParseLine(line)
			if printed := p.printed.Load(); text != "" && printed != nil {
				(*printed)(strings.TrimSuffix(text, "\n"))
			}
			if event != nil {
				p.events <- *event
			}
			if err != nil {
				return
			}
		}
	}()
	return p, nil
}

// dismiss is kill without the wait, for a worker that has nothing left to write. A GPU's driver
// takes a while to free its memory.
func (p *process) dismiss() {
	killGroup(p.command.Process)
	go p.kill()
}

// crashReason ends a crashed worker, and says why it crashed.
func (p *process) crashReason() string {
	p.kill()
	return machine.CrashCause(p.stderr, p.command.ProcessState)
}

// headBuffer keeps the beginning of what is written to it.
type headBuffer []byte

func (b *headBuffer) Write(text []byte) (int, error) {
	const limit = 1 << 20
	*b = append(*b, text[:min(len(text), limit-len(*b))]...)
	return len(text), nil
}
