// Package serve answers the Python package. Requests are lines of JSON on standard input, and replies
// are marked lines on standard output, where a driver may print too. Arrays cross in shared memory.
package serve

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/clexp/clexp/internal/base/mapped"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/study/apply"
)

// protocol rises with each change that the other side must know of. python/clexp/_connection.py has it too.
const protocol = 1

const replyMark = "\x1eclexp-reply "

// request has one of Apply, Run, Load and Show.
type request struct {
	// Dir is the client's working folder.
	Dir string
	// Used is the bytes of shared memory that hold the request's arrays.
	Used  int
	Apply *applyRequest
	Run   *runRequest
	Load  *string
	Show  *snapshot
}

// object is a reply. Those with the key "result" or "error" end a request, and the others are events.
type object = map[string]any

type server struct {
	study   Study
	memory  *memory
	warm    apply.Warm
	sending sync.Mutex
	out     io.Writer
}

// Serve answers requests one at a time, until in closes. That stops a run, which keeps its finished
// cases; other work is abandoned. The descriptor is of a file that both sides map.
func Serve(ctx context.Context, in io.Reader, out io.Writer, descriptor uintptr, study Study) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &server{study: study, memory: &memory{mapped.Inherit(descriptor)}, out: out}
	s.send(object{"protocol": protocol})
	lines := make(chan []byte)
	go func() {
		defer cancel()
		for reader := bufio.NewReader(in); ; {
			line, err := reader.ReadBytes('\n')
			if err != nil {
				return
			}
			lines <- line
		}
	}()
	for {
		var r request
		select {
		case <-ctx.Done():
			return nil
		case line := <-lines:
			if err := json.Unmarshal(line, &r); err != nil {
				s.finish(nil, err)
				continue
			}
		}
		done := make(chan struct{})
		go func() {
			defer close(done)
			s.finish(s.answer(ctx, r))
		}()
		select {
		case <-done:
		case <-ctx.Done():
			if r.Run != nil {
				<-done
			}
			return nil
		}
	}
}

func (s *server) answer(ctx context.Context, r request) (any, error) {
	if err := os.Chdir(r.Dir); err != nil {
		return nil, err
	}
	s.memory.DropOldMappings()
	if err := s.memory.Reserve(r.Used); err != nil {
		return nil, machine.Failure(err)
	}
	switch {
	case r.Apply != nil:
		return s.apply(r.Apply, r.Used)
	case r.Run != nil:
		return s.run(ctx, r.Run)
	case r.Load != nil:
		return load(*r.Load)
	case r.Show != nil:
		return r.Show.show()
	}
	return nil, errors.New("the request asks for nothing")
}

// finish sends the last reply. A run with failed cases has both a result and an error.
func (s *server) finish(result any, err error) {
	reply := object{"result": result}
	if err != nil {
		reply["error"] = err.Error()
		_, reply["broken"] = errors.AsType[*machine.Error](err)
	}
	s.send(reply)
}

func (s *server) send(reply object) {
	text, err := json.Marshal(reply)
	if err != nil {
		text, _ = json.Marshal(object{"result": nil, "error": err.Error()}) // strings always marshal
	}
	s.sending.Lock()
	defer s.sending.Unlock()
	fmt.Fprintf(s.out, "%s%s\n", replyMark, text) // if the client has gone, its input closes too
}

func (s *server) warn(warning string) { s.send(object{"warning": warning}) }
