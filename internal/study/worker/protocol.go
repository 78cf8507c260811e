// Package worker runs cases on one device, in a process of its own, so that a crash of the
// driver costs one case. It takes a spec's source and then an Order on standard input, and answers with Events.
package worker

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/internal/study/plan"
)

// Command is the hidden exp command that starts a worker.
const Command = "worker"

// Order is a worker's whole job. The worker expands the spec again, which gives the same ids.
type Order struct {
	Folder store.Folder
	// Device is what the records name, and Unit the device to open: the same, or one identical to it.
	Device, Unit string
	// RunLock is the lock file that the run's workers share, if there are several.
	RunLock string
	// Untimed leaves out timing altogether, and Force measures the folder's copy rate again.
	Untimed, Force bool
	Saving         Saving
	// Memory is the most bytes that a case's arrays may take, or 0 for all that there is.
	Memory int
	// ItemCopies says where to keep a copy of an item, by its id.
	ItemCopies map[string]string
	// Inputs has the files of each array that the tasks stem from, and Needed the stamps of each such case, by id.
	// The worker adds those of the tasks themselves as it comes to them.
	Inputs map[string][]store.Input
	Needed map[string]store.Stamps
	// Cases has the ids of the tasks, in the order in which they are to run.
	Cases []string
}

// Write sends the order and then its tasks, a line each, so that neither side holds a long list whole.
func (o Order) Write(w io.Writer, tasks []*Task) error {
	for _, task := range tasks {
		o.Cases = append(o.Cases, task.Case.ID)
	}
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	err := encoder.Encode(o)
	for _, task := range tasks {
		err = cmp.Or(err, encoder.Encode(task))
	}
	return cmp.Or(err, buffered.Flush())
}

// readOrder leaves the tasks as text, which takes less room, until each is due.
func readOrder(r *bufio.Reader) (order Order, tasks [][]byte, err error) {
	line, err := r.ReadBytes('\n')
	err = cmp.Or(err, json.Unmarshal(line, &order))
	for err == nil && len(tasks) < len(order.Cases) {
		line, err = r.ReadBytes('\n')
		tasks = append(tasks, line)
	}
	return order, tasks, err
}

// Saving says which arrays are written.
type Saving int

const (
	SaveAsSpecified Saving = iota
	// SaveInexact adds the arrays that are compared with a tolerance, for which a hash is not enough.
	SaveInexact
	SaveNothing
)

// Saves reports whether a case's arrays are written.
func (s Saving) Saves(n *plan.Node, isReproducible bool) bool {
	return s != SaveNothing && n.Step.Save || s == SaveInexact && (n.Step.Check != nil || !isReproducible)
}

// Task is what one case lacks. Whatever else is asked, it gets the metrics that it lacks.
type Task struct {
	Case store.Case
	// Compute starts the record afresh; Restore writes the recorded outputs' files again.
	Compute, Restore, Time bool
	// Rescore drops the scores, since Python files that they stem from have changed.
	Rescore bool `json:",omitempty"`
	// Why says in words what is missing.
	Why string
}

// Event is a worker's news. Exactly one of Listed, Started, Finished, Slabs, Waiting and Fatal is set.
type Event struct {
	// Listed comes first, and has the OpenCL devices for ListedDevices, if the worker has found any.
	Listed *[]byte `json:",omitempty"`
	// Started and Finished are case ids. A case may finish after the next has started.
	Started  string       `json:",omitempty"`
	Finished string       `json:",omitempty"`
	Status   store.Status `json:",omitempty"`
	Reason   string       `json:",omitempty"`
	// Spent comes with Finished.
	Spent Spent `json:",omitzero"`
	// Slabs tells how far the running case has come.
	Slabs *Slabs `json:",omitempty"`
	// Waiting says that a wait for another process's timing begins or ends.
	Waiting *bool `json:",omitempty"`
	// Fatal is why the worker cannot go on.
	Fatal string `json:",omitempty"`
}

// listedEvent has every field of the devices, where their JSON has only those that are stored.
func listedEvent(devices []clrt.Device) Event {
	var listed bytes.Buffer
	_ = gob.NewEncoder(&listed).Encode(devices) // they are plain data
	return Event{Listed: new(listed.Bytes())}
}

// ListedDevices serve to plan a run, and cannot be opened.
func (e Event) ListedDevices() (devices []clrt.Device) {
	if e.Listed != nil {
		_ = gob.NewDecoder(bytes.NewReader(*e.Listed)).Decode(&devices) // none is an answer too
	}
	return devices
}

// Slabs counts those of one pass over a step's arrays. A case may take several passes.
type Slabs struct {
	Step        string
	Done, Total int
}

// eventMark tells events from what a kernel prints, which shares standard output.
const eventMark = "\x1eclexp "

func (e Event) write(w io.Writer) {
	text, _ := json.Marshal(e) // strings always marshal
	fmt.Fprintf(w, "%s%s\n", eventMark, text)
}

// ParseLine splits a line of a worker's output into what a kernel printed and an event, if any.
func ParseLine(line []byte) (printed string, event *Event) {
	before, text, found := bytes.Cut(line, []byte(eventMark))
	if !found || json.Unmarshal(text, &event) != nil {
		return string(line), nil
	}
	return string(before), event
}
