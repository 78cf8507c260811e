package worker

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/algotest"
	"github.com/clexp/clexp/internal/compute/checksum"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/spec"
)

// The larger noise is too far beyond the range for the kernel that takes both scores, so they are taken again.
const unsaved = `
seeds = { first = 1, count = 10 }
timing.samples = 1
dataset.camera.sample = "camera"
step.noisy = { algorithm = "noise", sweep.sigma = [10, 1e4], metrics = ["psnr", "ssim"], save = false }`

// resultsOf runs the spec on a device that poses as a GPU, and gives the scores by the hashes. Batched counts the
// outputs that were never downloaded. With an arenaBytes of 0, the worker sizes its batch.
func resultsOf(t *testing.T, hostIsBehind bool, arenaBytes int) (results map[string][2]store.Number, batched int) {
	source := store.Source{File: "s.toml", Text: unsaved}
	s, err := spec.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	p, err := plan.Expand(s, false)
	if err != nil {
		t.Fatal(err)
	}
	order := Order{Folder: store.Folder(t.TempDir()), Device: "card", Unit: "auto", Needed: map[string]store.Stamps{}}
	var cases []store.Case
	var tasks [][]byte
	for _, n := range p.Cases {
		c := store.Case{ID: n.ID, Step: n.Name, Device: order.Device}
		task, _ := json.Marshal(Task{Case: c, Compute: true})
		order.Cases, cases, tasks = append(order.Cases, n.ID), append(cases, c), append(tasks, task)
	}
	w := newWorker(order, io.Discard)
	nodes, err := w.setUp(func() (*clrt.Queue, error) { return openDevice(order.Unit) }, func() (*plan.Plan, error) { return p, nil })
	if err != nil {
		t.Fatal(err)
	}
	defer w.queue.Close()
	queues := algotest.Queues(t)
	w.queue, w.executor.Queue = queues[len(queues)-1], queues[len(queues)-1]
	if w.background.cores = make(chan struct{}, 100); hostIsBehind {
		w.background.cores, w.background.busy = make(chan struct{}, 1), 1
	}
	if arenaBytes > 0 {
		w.hashes.batch = checksum.NewBatch(w.queue.NewScope(), arenaBytes)
	}
	if err := w.runTasks(nodes, tasks); err != nil {
		t.Fatal(err)
	}
	results = map[string][2]store.Number{}
	for _, c := range cases {
		record := order.Folder.Record(&c)
		if record == nil || record.Status != store.OK || len(record.Metrics) != 2 {
			t.Fatalf("case %s has the record %+v", c.ID, record)
		}
		results[record.Outputs["out"].SHA256] = [2]store.Number{record.Metrics["psnr"], record.Metrics["ssim"]}
		if record.Timing.DownloadMS == 0 {
			batched++
		}
	}
	return results, batched
}

func TestBatchedCasesGetTheSameHashesAndScores(t *testing.T) {
	onHost, batched := resultsOf(t, false, 0)
	if batched != 0 || len(onHost) != 20 {
		t.Fatalf("an idle host gave %d hashes, %d from a batch", len(onHost), batched)
	}
	// Even batches of two outputs follow each other, while enough cases are left.
	const oneOutput, least = 3 << 19, 20 - batchOutputsPerCore + 1
	for _, arenaBytes := range []int{0, oneOutput} {
		if onDevice, batched := resultsOf(t, true, arenaBytes); batched < least || !maps.Equal(onDevice, onHost) {
			t.Errorf("a busy host gave %v, %d from batches; want %v, and at least %d", onDevice, batched, onHost, least)
		}
	}
}

func TestBackgroundKeepsItsFirstError(t *testing.T) {
	b, release := newBackground(false), make(chan struct{})
	b.start(b.maxBytes, func() (func() error, error) { return func() error { <-release; return io.ErrShortWrite }, nil })
	// A job that only waits for the disk holds neither a core nor memory.
	if err := cmp.Or(b.awaitIdleCores(), b.awaitRoom(b.maxBytes)); err != nil {
		t.Fatal(err)
	}
	close(release)
	for range 2 {
		if fatal, ok := errors.AsType[*fatalError](b.awaitAll()); !ok || fatal.error != io.ErrShortWrite {
			t.Fatalf("the error is %v", fatal)
		}
		b.start(0, func() (func() error, error) { return nil, io.EOF })
	}
}

func TestHeldJobsWaitUntilThereIsNoRoom(t *testing.T) {
	b := newBackground(false)
	var ran atomic.Int32
	job := func() (func() error, error) { ran.Add(1); return nil, nil }
	expect := func(when string, err error, want int32) {
		t.Helper()
		if err := cmp.Or(err, b.awaitIdleCores()); err != nil || ran.Load() != want {
			t.Fatalf("%s, %d jobs have run, want %d (%v)", when, ran.Load(), want, err)
		}
	}
	b.heldSince = time.Now().Add(time.Hour) // a hold that never grows old
	b.start(b.maxBytes/2, job)
	expect("with room to spare", b.awaitRoom(b.maxBytes/2), 0)
	b.start(b.maxBytes/2, job)
	expect("without room", b.awaitRoom(1), 2)
	b.hold()
	b.start(1, job)
	b.heldSince = b.heldSince.Add(-2 * maxHeldAge)
	expect("once the hold is old", b.awaitRoom(1), 3)
	b.hold()
	b.start(1, job)
	expect("at the end", b.awaitAll(), 4)
}

func TestNoCommitPassesAFirstOne(t *testing.T) {
	b, written := newBackground(false), make(chan struct{})
	b.commitFirst(func() error { <-written; return io.ErrShortWrite })
	b.commitFirst(func() error { return nil })
	b.start(0, func() (func() error, error) {
		close(written)
		return func() error { t.Error("a record was committed without its item"); return nil }, nil
	})
	if fatal, ok := errors.AsType[*fatalError](b.awaitAll()); !ok || fatal.error != io.ErrShortWrite {
		t.Fatalf("the error is %v", fatal)
	}
}

// A field that did not cross would change the plan, or the programs that are built ahead.
func TestListedDevicesKeepEveryField(t *testing.T) {
	device := algotest.Queue(t).Device()
	var line bytes.Buffer
	listedEvent([]clrt.Device{device}).write(&line)
	_, event := ParseLine(line.Bytes())
	want, got := reflect.ValueOf(device), reflect.ValueOf(event.ListedDevices()[0])
	for i := range want.NumField() {
		if name := want.Type().Field(i).Name; name != "api" && name != "id" && !got.Field(i).Equal(want.Field(i)) {
			t.Errorf("%s is %v, want %v", name, got.Field(i), want.Field(i))
		}
	}
}
