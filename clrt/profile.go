package clrt

import (
	"cmp"
	"slices"
	"time"
	"unsafe"
)

// Span is one command's time on the device, counted from the start of the first command.
type Span struct {
	Name       string
	Start, End time.Duration
}

// Timeline is the commands of one Profile, in order.
type Timeline []Span

// Total runs from the first command's start to the last one's end, so gaps between them count.
func (t Timeline) Total() time.Duration {
	if len(t) == 0 {
		return 0
	}
	return t[len(t)-1].End
}

type profile struct {
	names  []string
	events []*uintptr // on the heap, where they stay put while the driver writes them
}

// nextEvent is the event argument for a command: null unless Profile or Bulk is running.
func (q *Queue) nextEvent(name string) uintptr {
	if q.drained = false; q.bulk != nil {
		return q.nextBulkEvent()
	}
	if q.profile == nil {
		return 0
	}
	event := new(uintptr)
	q.profile.names = append(q.profile.names, name)
	q.profile.events = append(q.profile.events, event)
	return uintptr(unsafe.Pointer(event))
}

// Profile runs work, waits for the device, and gives the times of the commands that work enqueued.
// The first call also checks the device's clock against the host's.
func (q *Queue) Profile(work func() error) (Timeline, error) {
	timeline, err := q.record(work)
	if err == nil && q.tick == 0 && len(timeline) > 0 {
		q.tick, err = q.measureTick()
	}
	if err != nil {
		return nil, err
	}
	for i, span := range timeline {
		timeline[i].Start, timeline[i].End = time.Duration(float64(span.Start)*q.tick), time.Duration(float64(span.End)*q.tick)
	}
	return timeline, nil
}

// record is Profile, in ticks of the device's clock.
func (q *Queue) record(work func() error) (Timeline, error) {
	if !q.drained || q.downloads.pending != nil {
		if err := q.Finish(); err != nil {
			return nil, err
		}
	}
	recorded := new(profile)
	q.profile = recorded
	defer func() { q.profile = nil }()
	err := cmp.Or(work(), q.Finish())
	const commandStart, commandEnd = 0x1282, 0x1283
	var timeline Timeline
	for i, event := range recorded.events {
		if *event == 0 {
			continue // the command was refused
		}
		start, startErr := q.api.infoNumber(clGetEventProfilingInfo, *event, commandStart)
		end, endErr := q.api.infoNumber(clGetEventProfilingInfo, *event, commandEnd)
		err = cmp.Or(err, startErr, endErr)
		timeline = append(timeline, Span{recorded.names[i], time.Duration(start), time.Duration(end)})
		q.api.release(clReleaseEvent, *event)
	}
	for i := range slices.Backward(timeline) {
		timeline[i].End -= timeline[0].Start
		timeline[i].Start -= timeline[0].Start
	}
	return timeline, err
}
