package userpython

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"time"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/store"
)

// invocation is one call of a function. Without outputs, it returns a score.
type invocation struct {
	arguments []*array.Array
	keywords  map[string]any
	outputs   []algorithms.Slot
}

type outcome struct {
	outputs []*array.Array
	score   float64
	// elapsed is the time of the call alone.
	elapsed time.Duration
}

// request, reply and place are the messages of clexp_serve.py.
type request struct {
	Folder    string            `json:"folder"`
	Module    string            `json:"module"`
	IsFile    bool              `json:"is_file"`
	Name      string            `json:"name"`
	Arguments []place           `json:"arguments"`
	Keywords  map[string]any    `json:"keywords"`
	Arrays    map[string]place  `json:"arrays"`
	Outputs   []algorithms.Slot `json:"outputs"`
	// Size is the shared memory that the arguments take. Release gives that back after the call.
	Size    int  `json:"size"`
	Release bool `json:"release"`
}

type reply struct {
	Error       string
	Nanoseconds time.Duration
	Outputs     []place
	Score       string
	// Files and Versions are absent while they stay the same.
	Files, Versions map[string]string
}

// place is an array in the shared memory.
type place struct {
	array.Layout
	Offset int `json:"offset"`
}

const (
	alignment = 64
	// keptBytes is the most shared memory that waits for the next call.
	keptBytes = 256 << 20
)

// failure is the error of a call, with the user's files that had been loaded by then.
type failure struct {
	error
	imports *store.Imports
}

// ImportsAt gives the files in which a failed call may be mended, and nil for any other error.
func ImportsAt(err error) *store.Imports {
	if f, ok := errors.AsType[*failure](err); ok && len(f.imports.Files) > 0 {
		return f.imports
	}
	return nil
}

func (f *Function) invoke(c invocation) (result outcome, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%v: %w", f, err)
		}
	}()
	// Hashed before the first call reads them, so that an edit during the run is never missed.
	var files map[string]string
	if f.imports == nil {
		if files, err = f.hashFiles(); err != nil {
			return result, err
		}
	}
	p, err := f.interpreter.running()
	if err != nil {
		return result, err
	}
	r, err := f.request(c, p.memory)
	if err != nil {
		return result, err
	}
	if r.Release {
		defer p.memory.release()
	}
	answer, err := p.ask(r)
	if err != nil {
		return result, &failure{err, f.importsIn(answer, files)}
	}
	if answer.Files != nil {
		f.imports = f.imports.With(f.importsIn(answer, files))
	}
	if result.elapsed = answer.Nanoseconds; c.outputs == nil {
		result.score, err = strconv.ParseFloat(answer.Score, 64)
	}
	for _, place := range answer.Outputs {
		output, err := p.memory.read(place)
		if err != nil {
			return outcome{}, err
		}
		result.outputs = append(result.outputs, output)
	}
	return result, err
}

// request writes a call's arrays into the shared memory.
func (f *Function) request(c invocation, memory *memory) (r request, err error) {
	r = request{
		Folder: f.interpreter.dir, Module: f.Module, IsFile: f.IsFile(), Name: f.Name,
		Keywords: map[string]any{}, Arrays: map[string]place{}, Outputs: c.outputs,
	}
	if r.IsFile {
		r.Module = f.interpreter.path(f.Module)
		r.Folder = filepath.Dir(r.Module)
	}
	put := func(a *array.Array) place {
		at := place{a.Layout, r.Size}
		r.Size += (a.Bytes() + alignment - 1) / alignment * alignment
		err = cmp.Or(err, memory.write(at, a))
		return at
	}
	for _, a := range c.arguments {
		r.Arguments = append(r.Arguments, put(a))
	}
	for name, value := range c.keywords {
		switch value := value.(type) {
		case *array.Array:
			r.Arrays[name] = put(value)
		case float64:
			r.Keywords[name] = float(value)
		case []float64:
			list := make([]json.Number, len(value))
			for i, member := range value {
				list[i] = float(member)
			}
			r.Keywords[name] = list
		default:
			r.Keywords[name] = value
		}
	}
	r.Release = r.Size > keptBytes
	return r, err
}

// float spells a number so that Python takes it for a float even where it is whole.
func float(value float64) json.Number { return json.Number(strconv.FormatFloat(value, 'e', -1, 64)) }

func (f *Function) hashFiles() (sums map[string]string, err error) {
	sums = map[string]string{}
	for _, name := range f.Files {
		if sums[name], err = store.HashFile(f.interpreter.path(name)); err != nil {
			return nil, err
		}
	}
	return sums, nil
}

// importsIn names the files in the spec's folder from there, so that the folder can move.
func (f *Function) importsIn(answer reply, files map[string]string) *store.Imports {
	imports := &store.Imports{Interpreter: f.interpreter.choice(), Files: map[string]string{}, Versions: answer.Versions}
	maps.Copy(imports.Files, files)
	for path, sum := range answer.Files {
		if name, err := filepath.Rel(f.interpreter.dir, path); err == nil && filepath.IsLocal(name) {
			path = name
		}
		imports.Files[filepath.ToSlash(path)] = sum
	}
	return imports
}
