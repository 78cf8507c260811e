package store

import (
	"fmt"
	"time"

	"github.com/clexp/clexp/array"
)

// Input is a file that a run reads, as it was when the run began.
type Input struct {
	SHA256 string
	// State changes with every write to the file. It is empty where that is not certain.
	State string `json:",omitempty"`
}

// HashInput hashes a file, and notes its state.
func HashInput(path string) (input Input, err error) {
	state, changed := fileState(path)
	// A second write within one tick of the file system's clock would leave the state as it is.
	tick := 50 * time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if !changed.IsZero() && time.Since(changed) > tick {
		input.State = state
	}
	input.SHA256, err = HashFile(path)
	return input, err
}

// ReadInputs calls read, and fails unless the files at paths had the inputs' bytes all the while.
func ReadInputs(paths []string, inputs []Input, read func() (*array.Array, error)) (*array.Array, error) {
	check := WatchInputs(paths, inputs)
	a, readErr := read()
	if err := check(); err != nil {
		return nil, err
	}
	return a, readErr
}

// WatchInputs gives a check that the files at paths have had the inputs' bytes from now on. That hashes a
// file again only if its state has changed.
func WatchInputs(paths []string, inputs []Input) (check func() error) {
	before := make([]string, len(paths))
	for i, path := range paths {
		before[i], _ = fileState(path)
	}
	return func() error { return checkInputs(paths, inputs, before) }
}

func checkInputs(paths []string, inputs []Input, before []string) error {
	if len(paths) != len(inputs) {
		return fmt.Errorf("it had %d files when the run began, and now has %d; run again", len(inputs), len(paths))
	}
	for i, path := range paths {
		if state, _ := fileState(path); state != "" && state == inputs[i].State {
			continue
		}
		sum, err := HashFile(path)
		if err != nil {
			return err
		}
		if state, _ := fileState(path); sum != inputs[i].SHA256 || state != before[i] {
			return fmt.Errorf("%s has changed since the run began; run again", path)
		}
	}
	return nil
}
