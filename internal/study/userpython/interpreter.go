package userpython

import (
	"bufio"
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const pythonVariable = "CLEXP_PYTHON"

var (
	//go:embed clexp_imports.py
	importsSource string
	//go:embed clexp_serve.py
	serveSource string
)

// bootstrap reads the two modules and their setup from standard input. It first takes the working
// folder off the search path, where a file could stand in for a standard module.
const bootstrap = `import sys
sys.path[:] = [folder for folder in sys.path if folder]
import json, types
modules, setup = json.loads(sys.stdin.buffer.readline())
for name, text in modules:
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(text, "<%s>" % name, "exec"), vars(module))
module.main(setup)`

// replyMark tells replies from what a function prints.
const replyMark = "\x1eclexp-python "

// Interpreter is the Python that serves one spec's functions, one call at a time. It starts at the
// first call, starts again after a crash, and ends with this process at the latest.
type Interpreter struct {
	// Log gets what the functions print, in whole lines.
	Log io.Writer

	dir     string
	frozen  map[string]string
	process *process
	choice  func() string
	// sums has the checksums that Change has taken.
	sums sync.Map
}

// NewInterpreter takes the spec's folder, and the text of files that are not to be read from there
// again, by their paths from it. Those may be added to until the first call.
func NewInterpreter(dir string, frozen map[string]string) *Interpreter {
	return &Interpreter{Log: os.Stderr, dir: dir, frozen: frozen, choice: sync.OnceValue(choice)}
}

// path is that of a file which the spec names.
func (in *Interpreter) path(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(in.dir, name)
}

func executable() (string, error) {
	return exec.LookPath(cmp.Or(os.Getenv(pythonVariable), "python3"))
}

type process struct {
	command  *exec.Cmd
	requests io.WriteCloser
	// output has replies, and all that is printed.
	output *bufio.Reader
	log    io.Writer
	memory *memory
	// ended closes once the process has ended, and close frees what is left of it.
	ended chan struct{}
	close func()
}

func (in *Interpreter) running() (p *process, err error) {
	if in.process != nil {
		select {
		case <-in.process.ended:
			in.Close()
		default:
			return in.process, nil
		}
	}
	if in.process, err = in.start(); err != nil {
		return nil, fmt.Errorf("cannot start Python: %w; set %s to an interpreter that has NumPy", err, pythonVariable)
	}
	frozen := map[string]string{}
	for name, text := range in.frozen {
		if strings.HasSuffix(name, ".py") {
			frozen[in.path(name)] = text
		}
	}
	modules := [][]string{{"clexp_imports", importsSource}, {"clexp_serve", serveSource}}
	if _, err := in.process.ask([]any{modules, map[string]any{"folder": in.dir, "frozen": frozen, "memory": in.process.memory.handle()}}); err != nil {
		in.Close()
		return nil, err
	}
	return in.process, nil
}

func (in *Interpreter) start() (*process, error) {
	python, err := executable()
	if err != nil {
		return nil, err
	}
	memory, err := newMemory()
	if err != nil {
		return nil, err
	}
	output, outputEnd, err := os.Pipe()
	if err != nil {
		memory.close()
		return nil, err
	}
	defer outputEnd.Close()
	p := &process{command: exec.Command(python, "-c", bootstrap), output: bufio.NewReader(output), log: in.Log, memory: memory, ended: make(chan struct{})}
	dismiss, err := attach(p.command, memory.File)
	p.close = func() {
		if dismiss != nil {
			dismiss()
		}
		output.Close()
		memory.close()
	}
	// With a fixed seed, sets of strings keep their order from run to run. The user's own value comes later, and wins.
	p.command.Env = append([]string{"PYTHONHASHSEED=0"}, os.Environ()...)
	p.command.Stdout, p.command.Stderr = outputEnd, outputEnd
	if err == nil {
		p.requests, err = p.command.StdinPipe()
	}
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		p.close()
		return nil, err
	}
	go p.supervise(output)
	return p, nil
}

// supervise waits for the end of the process.
func (p *process) supervise(output *os.File) {
	_ = p.command.Wait() // ask reports how it ended
	// Its own children may hold the pipe open.
	_ = output.SetReadDeadline(time.Now().Add(time.Second))
	close(p.ended)
}

// ask sends a message, and passes on what is printed until the reply comes.
func (p *process) ask(message any) (answer reply, err error) {
	text, err := json.Marshal(message)
	if err != nil {
		return answer, err
	}
	go p.requests.Write(append(text, '\n')) // a process that has ended shows below
	var lastLines []string
	for {
		line, err := p.output.ReadBytes('\n')
		printed, text, isReply := bytes.Cut(line, []byte(replyMark))
		if printed := strings.TrimRight(string(printed), "\r\n"); printed != "" || err == nil && !isReply {
			fmt.Fprintln(p.log, printed)
			if kept := 20; !strings.Contains(printed, `File "<clexp_`) { // a crash lists our frames too
				lastLines = append(lastLines[max(0, len(lastLines)-kept):], printed)
			}
		}
		switch {
		case err != nil:
			p.stop()
			return answer, errors.New(strings.Join(append([]string{"Python crashed: " + p.command.ProcessState.String()}, lastLines...), "\n"))
		case !isReply:
		case json.Unmarshal(text, &answer) != nil:
			p.stop()
			return answer, errors.New("the reply from Python was cut by what another of its threads or processes printed")
		case answer.Error != "":
			return answer, errors.New(answer.Error)
		default:
			return answer, nil
		}
	}
}

func (p *process) stop() {
	_ = p.command.Process.Kill() // it may have ended already
	<-p.ended
}

// Close ends the interpreter, if it runs.
func (in *Interpreter) Close() {
	if in.process != nil {
		in.process.stop()
		in.process.close()
		in.process = nil
	}
}
