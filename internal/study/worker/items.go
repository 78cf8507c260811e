package worker

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
)

// Items are read ahead of their first case, as many as keep within both limits.
const itemsAhead, bytesAhead = 4, 64 << 20

// itemUse is the first task that may need an item.
type itemUse struct {
	item *plan.Node
	task int
}

// readAhead starts to read the items of the tasks after this one.
func (w *worker) readAhead(task int) {
	for ; len(w.unread) > 0 && len(w.reading) < itemsAhead; w.unread = w.unread[1:] {
		next := w.unread[0]
		if next.task <= task || w.held[next.item] != nil || bytesOf(next.item.Signature) > bytesAhead {
			continue
		}
		bytes := bytesOf(next.item.Signature)
		for item := range w.reading {
			bytes += bytesOf(item.Signature)
		}
		if bytes > bytesAhead {
			return
		}
		read := sync.OnceValues(w.reader(next.item))
		w.reading[next.item] = read
		w.background.start(0, func() (func() error, error) {
			_, _ = read() // the case that needs the item meets its error
			return nil, nil
		})
	}
}

// reader loads an item only from the bytes whose hashes are in the stamps.
func (w *worker) reader(item *plan.Node) func() (*array.Array, error) {
	return func() (*array.Array, error) { return store.ReadInputs(item.Source.Paths, w.Inputs[item.ID], item.Load) }
}

func (w *worker) loadItem(n *plan.Node) ([]*execute.Value, error) {
	defer w.charge(&w.spent.Reading)()
	read := w.reading[n]
	if delete(w.reading, n); read == nil {
		read = w.reader(n)
	}
	a, err := read()
	if err != nil {
		return nil, fmt.Errorf("loading %v: %w", n, err)
	}
	if path := w.ItemCopies[n.ID]; path != "" {
		delete(w.ItemCopies, n.ID)
		if err := w.copyItem(w.Folder.Path(path), a); err != nil {
			return nil, &fatalError{err}
		}
	}
	return execute.OnHost(a), nil
}

// copyItem keeps an item for the report's figures, without waiting for the disk. No record that uses it may reach the folder first.
func (w *worker) copyItem(path string, a *array.Array) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var file store.Batch
	if err := file.Add(path, a.WriteNPY); err != nil {
		return err
	}
	w.background.commitFirst(file.Commit)
	return nil
}
