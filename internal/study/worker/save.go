package worker

import (
	"sync"

	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
)

// download is an output on its way to the host. Whoever first asks for its checksum computes it.
type download struct {
	execute.Download
	checksum func() (sha256 string, nonFinite int)
}

func newDownload(d execute.Download) download {
	return download{d, sync.OnceValues(func() (string, int) {
		a, _, err := d.Wait()
		if err != nil {
			return "", 0 // stage meets the error
		}
		return store.Checksum(a)
	})}
}

// release waits for a checksum under way, which reads the array.
func (d download) release() {
	d.checksum()
	d.Release()
}

// batchFor gives the batch that will save a case's outputs, of this many bytes. The first results stay in the system's cache
// for the report, and so do those that are exported, and large ones that a later case may read again.
func (w *worker) batchFor(n *plan.Node, bytes int) store.Batch {
	const cachedBytes = 128 << 20
	w.savedBytes += bytes
	return store.Batch{Uncached: w.savedBytes > cachedBytes && len(n.Step.Export) == 0 && (w.lastUse[n] == 0 || !isLarge(n))}
}

// stage hashes a case's outputs, and writes them and the record under temporary names. The function
// that it returns puts them in place, the record last, which makes the case done.
func (w *worker) stage(record *store.Record, outputs []download, save bool, files store.Batch, spent Spent) (commit func() error, err error) {
	defer func() {
		for _, output := range outputs {
			output.release()
		}
		if err != nil {
			files.Discard()
		}
	}()
	slots := record.Signature().Arrays
	for i, download := range outputs {
		a, elapsed, err := download.Wait()
		if err != nil {
			record = store.NewRecord(record.Case, store.Failed, err.Error())
			break
		}
		output := record.Outputs[slots[i].Name]
		recorded := output.SHA256
		if save {
			output.Path = outputPath(record, slots[i].Name)
			go download.checksum()
			if err := files.Add(w.Folder.Path(output.Path), a.WriteNPY); err != nil {
				return nil, err
			}
		}
		output.SHA256, output.NonFinite = download.checksum()
		if recorded != "" && recorded != output.SHA256 {
			record = store.NewRecord(record.Case, store.Failed, errOtherBytes.Error())
			break
		}
		if record.Outputs[slots[i].Name] = output; recorded == "" && record.Timing != nil {
			record.Timing.DownloadMS += milliseconds(elapsed)
			record.Timing.WallMS += milliseconds(elapsed)
		}
	}
	if record.Status != store.OK {
		files.Discard()
	}
	if err := w.Folder.AddRecord(&files, record); err != nil {
		return nil, err
	}
	return func() error {
		if err := files.Commit(); err != nil {
			return err
		}
		Event{Finished: record.ID, Status: record.Status, Reason: record.Reason, Spent: spent}.write(w.events)
		return nil
	}, nil
}
