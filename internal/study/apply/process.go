package apply

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
)

// Command is the hidden exp command that starts Serve.
const Command = "apply-worker"

// reply is a warning, a count of slabs, or the end of the work.
type reply struct {
	Warning     string
	Done, Total int
	Result      *Result
	Error       string
	// Broken says that Error is a failure of the machine.
	Broken bool
}

// Run computes the outputs and writes them into request.Out. It does so in a process of its own,
// since Go cannot recover from a lack of memory or a driver's crash.
func Run(ctx context.Context, request Request, warn func(string), advanced func(done, total int)) (*Result, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, machine.Failure(err)
	}
	var stderr bytes.Buffer
	process := exec.Command(executable, Command)
	process.Stderr = &stderr
	stdin, inErr := process.StdinPipe()
	stdout, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return nil, machine.Failure(err)
	}
	_ = gob.NewEncoder(stdin).Encode(request) // JSON would change a path that is not UTF-8; a crash shows below
	defer context.AfterFunc(ctx, func() { _ = stdin.Close() })()
	var last reply
	for lines := bufio.NewReader(stdout); last.Result == nil && last.Error == ""; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			break
		}
		// Any other line is a driver's.
		if last = (reply{}); json.Unmarshal(line, &last) == nil && last.Warning != "" {
			warn(last.Warning)
		} else if last.Total > 0 {
			advanced(last.Done, last.Total)
		}
	}
	_ = process.Process.Kill() // a driver takes a while to end
	if last.Result != nil {
		go func() { _ = process.Wait() }() // and so does the freeing of its memory
		return last.Result, nil
	}
	_ = process.Wait()
	store.RemoveStreams(request.dir())
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case last.Error == "":
		return nil, machine.Failure(fmt.Errorf("%s crashed: %s", request.Algorithm, machine.CrashCause(stderr.Bytes(), process.ProcessState)))
	case last.Broken:
		return nil, machine.Failure(errors.New(last.Error))
	}
	return nil, errors.New(last.Error)
}

// Serve carries out the request on in. It gives up when in closes, unless it has begun to write.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	var request Request
	if err := gob.NewDecoder(in).Decode(&request); err != nil {
		return fmt.Errorf("this is started by `exp apply`: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, request.Timeout,
		machine.Failure(fmt.Errorf("%s did not end within its timeout of %v; --timeout sets another", request.Algorithm, request.Timeout)))
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, in)
		cancel()
	}()
	var sending sync.Mutex
	send := func(r reply) error {
		sending.Lock()
		defer sending.Unlock()
		return json.NewEncoder(out).Encode(r)
	}
	result, err := runHere(ctx, request, func(warning string) { _ = send(reply{Warning: warning}) },
		func(done, total int) { _ = send(reply{Done: done, Total: total}) })
	if err != nil {
		_, broken := errors.AsType[*machine.Error](err)
		return send(reply{Error: err.Error(), Broken: broken})
	}
	return send(reply{Result: result})
}
