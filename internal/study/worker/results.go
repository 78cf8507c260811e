package worker

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
)

// summary is what a worker remembers of a result once its arrays are gone.
type summary struct {
	// signature is nil where the plan's is exact.
	signature    *algorithms.Signature
	reproducible bool
	imports      *store.Imports
}

func summarize(n *plan.Node, signature algorithms.Signature, reproducible bool, imports *store.Imports) summary {
	if slices.EqualFunc(signature.Arrays, n.Signature.Arrays, func(a, b algorithms.Slot) bool { return a.Equal(b.Layout) }) {
		return summary{nil, reproducible, imports}
	}
	return summary{&signature, reproducible, imports}
}

func bytesOf(signature algorithms.Signature) (bytes int) {
	for _, slot := range signature.Arrays {
		bytes += slot.Bytes()
	}
	return bytes
}

// missingError says that a case which another one needs has no result.
type missingError struct {
	node   *plan.Node
	status store.Status
}

func (e *missingError) Error() string {
	return fmt.Sprintf("it needs %v, which is %s", e.node, e.status)
}

// storedRecord is nil unless the folder has the case with these stamps.
func (w *worker) storedRecord(n *plan.Node, stamps store.Stamps) *store.Record {
	record := w.Folder.Record(&store.Case{ID: n.ID, Step: n.Name, Device: w.Device, Stamps: stamps})
	if record == nil || stamps.Change(record.Stamps) != "" {
		return nil
	}
	return record
}

// finishedRecord reads the record of a case that another one needs.
func (w *worker) finishedRecord(n *plan.Node) (*store.Record, error) {
	defer w.charge(nil)()
	if err := w.awaitRecords(); err != nil {
		return nil, err
	}
	record := w.storedRecord(n, w.Needed[n.ID])
	if record == nil {
		return nil, &missingError{n, store.Pending}
	} else if record.Status != store.OK {
		return nil, &missingError{n, record.Status}
	}
	return record, nil
}

// Signature implements plan.Results. It loads no array.
func (w *worker) Signature(n *plan.Node) (algorithms.Signature, error) {
	if _, known := w.known[n]; !known && n.Step == nil {
		w.known[n] = summary{reproducible: true}
	} else if !known {
		record, err := w.finishedRecord(n)
		if err != nil {
			return algorithms.Signature{}, err
		}
		signature := execute.NewResult(n.Signature, nil).Signature
		for i, slot := range signature.Arrays {
			signature.Arrays[i].Layout = record.Outputs[slot.Name].Layout
		}
		w.known[n] = summarize(n, signature, record.Reproducible, record.Imports)
	}
	return *cmp.Or(w.known[n].signature, &n.Signature), nil
}

// Values implements plan.Results.
func (w *worker) Values(n *plan.Node) ([]*execute.Value, error) {
	if w.held[n] == nil {
		signature, err := w.Signature(n)
		if err != nil {
			return nil, err
		}
		load := w.reload
		if n.Source != nil {
			load = w.loadItem
		}
		values, err := load(n)
		if err != nil {
			return nil, err
		}
		w.held[n] = execute.NewResult(signature, values)
	}
	return w.held[n].Values, nil
}

// reload reads a finished case's arrays or, if they were not saved, computes them again.
func (w *worker) reload(n *plan.Node) ([]*execute.Value, error) {
	defer w.charge(&w.spent.Reading)()
	record, err := w.finishedRecord(n)
	if err != nil {
		return nil, err
	}
	var host []*array.Array
	for _, slot := range n.Signature.Arrays {
		if a, err := w.Folder.LoadArray(record.Outputs[slot.Name]); err == nil {
			host = append(host, a)
		}
	}
	if len(host) == len(n.Signature.Arrays) {
		return execute.OnHost(host...), nil
	}
	again, err := w.execute(n, n.Variant, false)
	if err != nil {
		return nil, fmt.Errorf("recomputing %v: %w", n, err)
	}
	host, err = execute.Hosts(again.Values)
	for i, a := range host {
		if a.SHA256() != record.Outputs[again.Arrays[i].Name].SHA256 {
			err = errOtherBytes
		}
	}
	if err != nil {
		again.Release()
		return nil, fmt.Errorf("recomputing %v: %w", n, err)
	}
	return again.Values, nil
}

var errOtherBytes = errors.New("the same inputs gave other bytes than before, so the kernel is not deterministic; or, if exp or the machine has changed since, run with --force")

// largeBytes is the size from which memory matters more than a transfer or a collection.
const largeBytes = 64<<20 + 1

// dropLargeHostCopies keeps large results on the device alone, once they are there.
func (w *worker) dropLargeHostCopies(nodes []*plan.Node) {
	for _, n := range nodes {
		if r := w.held[n]; r != nil && bytesOf(r.Signature) >= largeBytes {
			for _, v := range r.Values {
				v.DropHost()
			}
		}
	}
}

// listUses notes the last of the tasks that needs each node, and the first that needs each item.
func (w *worker) listUses(nodes []*plan.Node) {
	for i, n := range nodes {
		for _, need := range n.Needs() {
			if _, used := w.lastUse[need]; !used && need.Source != nil {
				w.unread = append(w.unread, itemUse{need, i})
			}
			w.lastUse[need] = i
		}
	}
}

// dropResults frees what no later task needs, and what the next one does not if too much waits.
// A dropped result can be had again from the folder.
func (w *worker) dropResults(done int, upcoming []*plan.Node) {
	budget := 2 << 30
	if w.queue != nil {
		budget = min(budget, w.queue.Device().Memory/8)
	}
	if w.Memory > 0 {
		budget = min(budget, w.Memory/8)
	}
	waiting, freedLarge := 0, false
	for n, r := range w.held {
		if w.hashes.unscored.uses(n) || w.lastUse[n] > done && slices.Contains(upcoming[0].Needs(), n) {
			continue
		}
		if w.lastUse[n] > done && waiting+bytesOf(r.Signature) <= budget {
			waiting += bytesOf(r.Signature)
			continue
		}
		freedLarge = freedLarge || bytesOf(r.Signature) >= largeBytes
		r.Release()
		delete(w.held, n)
	}
	for item := range w.reading {
		if w.lastUse[item] <= done { // its cases ended without it
			delete(w.reading, item)
		}
	}
	if freedLarge {
		debug.FreeOSMemory()
	}
}
