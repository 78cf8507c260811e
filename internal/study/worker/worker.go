package worker

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/execute"
	"github.com/clexp/clexp/internal/machine"
	"github.com/clexp/clexp/internal/schedule"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
	"github.com/clexp/clexp/internal/study/spec"
)

type worker struct {
	Order
	events   io.Writer
	device   store.Environment
	queue    *clrt.Queue // nil on the host
	executor execute.Executor
	plan     *plan.Plan
	tuned    *schedule.Cache
	locks    *machine.TimingLocks

	// held has the results that are in memory, and known all that have been met.
	held    map[*plan.Node]*execute.Result
	known   map[*plan.Node]summary
	lastUse map[*plan.Node]int
	truth   referenceResult
	// unread and reading are the items that later tasks need.
	unread  []itemUse
	reading map[*plan.Node]func() (*array.Array, error)
	// tainted ends the worker after a fault that may have harmed its memory or its driver.
	tainted    bool
	background *background
	hashes     deviceHashes
	savedBytes int
	// cutDepth counts the cases under way in slabs. One may need another to be computed again.
	cutDepth int

	// spent has the times since the last task ended. Since charged, time has counted towards account.
	spent   Spent
	account *time.Duration
	charged time.Time
}

// Serve carries out the order on in, and opens the named device and expands the spec while that is on its
// way. It ends the process when in closes, so that no worker outlives the exp that started it, however that ends.
func Serve(device string, in io.Reader, events io.Writer) error {
	open := sync.OnceValues(func() (*clrt.Queue, error) {
		var devices []clrt.Device
		if !strings.EqualFold(device, store.HostDevice) {
			devices, _ = clrt.Devices() // openDevice meets the error
		}
		listedEvent(devices).write(events)
		return openDevice(device)
	})
	go open()
	var source store.Source
	lines := bufio.NewReader(in)
	line, err := lines.ReadBytes('\n')
	if err = cmp.Or(err, json.Unmarshal(line, &source)); err != nil {
		return fmt.Errorf("a worker is started by `exp run`: %w", err)
	}
	expanded := sync.OnceValues(func() (*plan.Plan, error) { return expand(source, device, events) })
	go expanded()
	order, tasks, err := readOrder(lines)
	if err != nil {
		return fmt.Errorf("reading a worker's order: %w", err)
	}
	go func() {
		_, _ = io.Copy(io.Discard, in)
		os.Exit(1)
	}()
	w := newWorker(order, events)
	nodes, err := w.setUp(open, expanded)
	if err == nil {
		err = w.runTasks(nodes, tasks)
	}
	if err != nil {
		Event{Fatal: err.Error()}.write(events)
	}
	return nil
}

func newWorker(order Order, events io.Writer) *worker {
	return &worker{
		Order: order, events: events, held: map[*plan.Node]*execute.Result{}, known: map[*plan.Node]summary{},
		lastUse: map[*plan.Node]int{}, reading: map[*plan.Node]func() (*array.Array, error){},
	}
}

func (w *worker) runTasks(nodes []*plan.Node, tasks [][]byte) error {
	w.listUses(nodes)
	w.planHashes(nodes)
	decoded := make(chan Task, 16)
	go func() {
		defer close(decoded)
		for i := range tasks {
			var task Task
			if json.Unmarshal(tasks[i], &task) != nil {
				return
			}
			tasks[i] = nil
			decoded <- task
		}
	}()
	for i := range nodes {
		task, ok := <-decoded
		if !ok {
			return errors.New("a worker's task is damaged")
		}
		w.Needed[task.Case.ID] = task.Case.Stamps.OfOutputs()
		Event{Started: task.Case.ID}.write(w.events)
		if err := w.runTask(nodes[i], task); err != nil {
			return err
		}
		if w.tainted {
			break
		}
		w.dropResults(i, nodes[i+1:])
		w.readAhead(i)
	}
	return w.awaitRecords()
}

// openDevice waits for other processes' timings first.
func openDevice(name string) (*clrt.Queue, error) {
	devices, err := machine.Select([]string{name}, nil)
	if err != nil {
		return nil, err
	}
	if _, err := machine.NewTimingLocks(devices[0], "", func(bool) {}).Work(); err != nil {
		return nil, err
	}
	return machine.Open(devices[0])
}

// setUp takes over the device and finds each task's node.
func (w *worker) setUp(open func() (*clrt.Queue, error), expanded func() (*plan.Plan, error)) ([]*plan.Node, error) {
	defer w.charge(&w.spent.Starting)()
	devices, err := machine.Select([]string{w.Unit}, nil)
	if err != nil {
		return nil, err
	}
	w.device, w.tuned = devices[0], schedule.NewCache(devices[0].OpenCL)
	w.background = newBackground(w.device.OpenCL != nil && w.device.OpenCL.GPU)
	var endWait func()
	w.locks = machine.NewTimingLocks(w.device, w.RunLock, func(waiting bool) {
		if (Event{Waiting: &waiting}).write(w.events); waiting {
			endWait = w.charge(&w.spent.Waiting)
		} else {
			endWait()
		}
	})
	done, err := w.locks.Work()
	if err != nil {
		return nil, err
	}
	defer done()
	if w.queue, err = open(); err != nil {
		return nil, err
	}
	w.executor = execute.Executor{Queue: w.queue, PlanBytes: 64 << 20}
	if w.queue != nil && w.queue.Device().GPU {
		w.executor.PlanBytes = w.queue.Device().Memory / 16
	}
	if w.plan, err = expanded(); err != nil {
		return nil, err
	}
	nodes, err := w.findNodes()
	if err != nil {
		return nil, err
	}
	return nodes, w.recordEnvironment()
}

func expand(source store.Source, device string, log io.Writer) (*plan.Plan, error) {
	defer debug.FreeOSMemory()
	s, err := spec.Parse(source)
	if err != nil {
		return nil, err
	}
	if s.Python != nil {
		s.Python.Log = log
	}
	return plan.Expand(s, device == store.HostDevice)
}

func (w *worker) findNodes() ([]*plan.Node, error) {
	byID := map[string]*plan.Node{}
	for _, n := range w.plan.Cases {
		byID[n.ID] = n
	}
	nodes := make([]*plan.Node, len(w.Cases))
	for i, id := range w.Cases {
		if nodes[i] = byID[id]; nodes[i] == nil {
			return nil, fmt.Errorf("the files of %s changed while it ran; run it again", w.plan.Spec.Source.File)
		}
	}
	return nodes, nil
}

func (w *worker) recordEnvironment() error {
	if known, _ := w.Folder.Environment(w.Device); known.OpenCL != nil && known.OpenCL.Driver == w.driver() {
		w.device.CopyGBs = known.CopyGBs
	}
	if w.queue != nil && !w.Untimed && (w.Force || w.device.CopyGBs == 0) {
		err := w.undisturbed(false, func() (err error) { w.device.CopyGBs, err = copyRate(w.queue); return err })
		if err != nil {
			return fmt.Errorf("timing a copy on %s: %w", w.Device, err)
		}
	}
	w.device.Name = w.Device
	return w.Folder.SaveEnvironment(w.device)
}

func (w *worker) driver() string {
	if w.queue == nil {
		return ""
	}
	return w.device.OpenCL.Driver
}
