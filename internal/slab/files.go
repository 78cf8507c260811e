package slab

import (
	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/store"
)

// Files is a sink that hashes a result, and writes it under temporary names.
type Files struct {
	store.Batch
	Streams []*store.Stream
	// Done follows the last part, and may commit the batch. Failed wraps a failure to write.
	Done   func() ([]*Source, error)
	Failed func(error) error
}

// Open begins a file for each output. One with an empty path is only hashed.
func (f *Files) Open(outputs []algorithms.Slot, paths []string) error {
	for i, s := range outputs {
		stream, err := f.AddStream(paths[i], s.Layout)
		if err != nil {
			return f.Failed(err)
		}
		f.Streams = append(f.Streams, stream)
	}
	return nil
}

// Write implements Sink.
func (f *Files) Write(output int, part *array.Array) error {
	if err := f.Streams[output].Write(part); err != nil {
		return f.Failed(err)
	}
	return nil
}

// Close implements Sink.
func (f *Files) Close() ([]*Source, error) {
	if f.Done == nil {
		return nil, nil
	}
	return f.Done()
}

// Save writes a source as a .npy file, if check passes once it has been read.
func (b Budget) Save(s *Source, path string, check func() error, failed func(error) error) error {
	files := &Files{Failed: failed}
	defer files.Discard()
	files.Done = func() ([]*Source, error) {
		if err := check(); err != nil {
			return nil, err
		} else if err := files.Commit(); err != nil {
			return nil, failed(err)
		}
		return nil, nil
	}
	r := &Run{Case: Case{Budget: b, Result: []*Source{s}}, Sink: files}
	defer r.Close()
	if err := files.Open([]algorithms.Slot{{Layout: s.Layout}}, []string{path}); err != nil {
		return err
	}
	return r.Finish()
}
