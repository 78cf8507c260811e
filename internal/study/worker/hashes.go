package worker

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/internal/compute/checksum"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
)

const (
	// A batch takes as long as the host does for about ten outputs a core, so it needs more than that.
	batchOutputsPerCore = 16
	// maxBatchAge bounds the work that an accident can lose.
	maxBatchAge = 4 * time.Second
)

// deviceHashes hashes unsaved outputs on the GPU when they come faster than the host can hash them.
// They are then never downloaded. It runs between cases, so it disturbs no timing.
type deviceHashes struct {
	// ahead and bytesAhead count the cases still to come that could use it.
	ahead, bytesAhead int
	batch             *checksum.Batch
	waiting           []waitingRecord
	begun             time.Time
	// unscored is the last of the waiting cases, while the device scores it.
	unscored *scoring
}

// waitingRecord lacks only the hashes of its outputs.
type waitingRecord struct {
	*store.Record
	spent Spent
}

func batchSize(slots []algorithms.Slot) (bytes int) {
	for _, slot := range slots {
		bytes += checksum.Size(slot.Layout)
	}
	return bytes
}

// suitsBatch reports whether a case has unsaved outputs of known size, neither tiny nor large.
func (w *worker) suitsBatch(n *plan.Node) bool {
	variant, _ := n.Step.Algorithm.Variant(n.Variant)
	bytes := bytesOf(n.Signature)
	return variant.Placement() == algorithms.OnDevice && (w.Saving == SaveNothing || w.Saving == SaveAsSpecified && !n.Step.Save) &&
		bytes >= 1<<20 && bytes <= checksum.MaxBytes && !slices.ContainsFunc(n.Signature.Arrays, algorithms.Slot.IsCounted)
}

// planHashes counts the cases that suit a batch. None does if any case might need the batch's memory.
func (w *worker) planHashes(nodes []*plan.Node) {
	if w.queue == nil || !w.queue.Device().GPU || w.Memory > 0 || machine.Sanitizing() {
		return
	}
	for _, n := range nodes {
		for _, used := range append(n.Needs(), n) {
			if bytesOf(used.Signature) > w.queue.Device().Memory/128 {
				w.hashes = deviceHashes{}
				return
			}
		}
		if w.suitsBatch(n) {
			w.hashes.ahead++
			w.hashes.bytesAhead += batchSize(n.Signature.Arrays)
		}
	}
}

// hashesOnDevice decides where a case's outputs are hashed. It is asked once for each task.
func (w *worker) hashesOnDevice(n *plan.Node, task Task) (bool, error) {
	h := &w.hashes
	if h.ahead == 0 || !w.suitsBatch(n) {
		return false, nil
	}
	ahead, bytesAhead, bytes := h.ahead, h.bytesAhead, batchSize(n.Signature.Arrays)
	h.ahead, h.bytesAhead = ahead-1, bytesAhead-bytes
	worthABatch := ahead >= batchOutputsPerCore*cap(w.background.cores)
	if !task.Compute || len(h.waiting) == 0 && !(worthABatch && w.background.isBehind()) {
		return false, nil
	}
	if device := w.queue.Device(); h.batch == nil {
		h.batch = checksum.NewBatch(w.queue.NewScope(), min(bytesAhead, device.Memory/4, device.MaxAllocation))
	}
	if h.batch.Reserve(bytes) {
		return true, nil
	}
	if len(h.waiting) == 0 { // the device has no memory to spare
		h.ahead = 0
		return false, nil
	}
	if err := w.flushBatch(); err != nil {
		return false, err
	}
	// A full batch is followed by another. The host would only fall behind again, and pin more memory in doing so.
	return worthABatch && h.batch.Reserve(bytes), nil
}

// addToBatch takes over a finished case.
func (w *worker) addToBatch(record *store.Record, result *execute.Result, spent Spent) error {
	h := &w.hashes
	for _, v := range result.Values {
		a, err := v.Device(w.queue)
		if err == nil {
			err = h.batch.Add(a)
		}
		if err != nil {
			return &fatalError{err}
		}
	}
	w.background.start(0, func() (func() error, error) { // or a batch's folders would all be made at its end
		return func() error { return os.MkdirAll(w.Folder.Path(record.Dir()), 0o777) }, nil
	})
	if h.waiting = append(h.waiting, waitingRecord{record, spent}); len(h.waiting) == 1 {
		h.begun = time.Now()
	}
	return nil
}

// flushOldBatch is flushBatch once the first of its cases has waited long enough.
func (w *worker) flushOldBatch() error {
	if time.Since(w.hashes.begun) < maxBatchAge {
		return nil
	}
	return w.flushBatch()
}

// flushBatch hashes the waiting outputs, and writes their records in the background.
func (w *worker) flushBatch() error {
	if err := w.finishScoring(); err != nil {
		return err
	}
	waiting := w.hashes.waiting
	if w.hashes.waiting = nil; len(waiting) == 0 {
		return nil
	}
	// The lock keeps this kernel out of other processes' timings.
	var sums []checksum.Sum
	if err := w.locks.Time(false, func() (err error) { sums, err = w.hashes.batch.Sums(); return err }); err != nil {
		return &fatalError{fmt.Errorf("hashing outputs: %w", err)}
	}
	for _, record := range waiting {
		for name, output := range record.Outputs {
			output.SHA256, output.NonFinite = sums[output.Index].SHA256, sums[output.Index].NonFinite
			record.Outputs[name] = output
		}
		sums = sums[len(record.Outputs):]
	}
	w.background.start(0, func() (func() error, error) {
		return func() error {
			var writers errgroup.Group
			writers.SetLimit(maxUnsynced)
			for _, record := range waiting {
				writers.Go(func() error {
					commit, err := w.stage(record.Record, nil, false, store.Batch{}, record.spent)
					if err != nil {
						return err
					}
					return commit()
				})
			}
			return writers.Wait()
		}, nil
	})
	return nil
}

// awaitRecords leaves every finished case's record in the folder.
func (w *worker) awaitRecords() error { return cmp.Or(w.flushBatch(), w.background.awaitAll()) }
