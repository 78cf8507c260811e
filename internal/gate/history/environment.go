package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/clexp/clexp/internal/store"
)

// markEnvironments gives each point its environment, and adds an event for each change of one.
func (h *History) markEnvironments() {
	type mark struct {
		run          int
		device, text string
	}
	marked := map[mark]*Event{}
	add := func(before, at *Point, text string) {
		key := mark{at.Run, at.record.Device, text}
		if marked[key] == nil {
			marked[key] = &Event{Run: at.Run, Commit: h.Runs[at.Run].Name, Kind: Environment, Device: key.device, Text: text + "; nothing is compared across this"}
			h.Events = append(h.Events, marked[key])
		}
		if before.record.Status == store.OK && at.record.Status == store.OK && before.machine != at.machine && difference(before.record, at.record) != "" {
			marked[key].Text = text + "; results changed with it, and no commit is blamed"
		}
	}
	// firsts has, for each case, its series on other devices that began earlier.
	firsts := map[[2]string][]*Series{}
	for _, s := range h.Series {
		h.describePoints(s)
		for i, p := range s.Points[1:] {
			switch before := s.Points[i]; {
			case p.machine != before.machine:
				add(before, p, "the machine or driver changed: "+changedParts(before.machine, p.machine))
			case p.settings != before.settings && p.record.Timing != nil && before.record.Timing != nil:
				add(before, p, "the timing settings changed: "+changedParts(before.settings, p.settings))
			}
		}
		key, start := [2]string{s.spec, s.Points[0].record.ID}, s.Points[0]
		for _, other := range firsts[key] {
			i, _ := slices.BinarySearchFunc(other.Points, start.Run, func(p *Point, run int) int { return p.Run - run })
			sameCommit := func(p *Point) bool { return p.Run == start.Run || h.Runs[p.Run].sameCode(h.Runs[start.Run]) }
			if i > 0 && !slices.ContainsFunc(other.Points, sameCommit) {
				add(other.Points[i-1], start, "the device changed from "+other.Device+" to "+s.Device)
			}
		}
		firsts[key] = append(firsts[key], s)
	}
}

func (h *History) describePoints(s *Series) {
	environment := func(p *Point) store.Environment {
		devices := h.Runs[p.Run].results.Devices
		if i := slices.IndexFunc(devices, func(d store.Environment) bool { return d.Name == s.Device }); i >= 0 {
			return devices[i]
		}
		return store.Environment{}
	}
	// Older runs do not name their processor, which is no change of it.
	processor := ""
	for _, p := range slices.Backward(s.Points) {
		processor = cmp.Or(environment(p).Processor, processor)
	}
	for _, p := range s.Points {
		e, sampling, tuning := environment(p), h.Runs[p.Run].results.Spec.Timing, ""
		processor = cmp.Or(e.Processor, processor)
		parts := []string{s.Device, cmp.Or(processor, "an unknown processor"), e.OS + "/" + e.Arch, fmt.Sprint(e.Cores, " cores")}
		if d := e.OpenCL; d != nil {
			parts = append(parts, d.Platform, "driver "+d.Driver, fmt.Sprint(d.ComputeUnits, " compute units"))
		}
		if p.record.Timing != nil {
			tuning = p.record.Timing.Tuning
		}
		p.copyRate = e.CopyGBs
		p.machine = strings.Join(append(parts, "driver "+p.record.Driver), "\n")
		p.settings = fmt.Sprintf("cold = %t\ntuning %s", sampling.Cold, cmp.Or(tuning, "none"))
	}
}

// changedParts compares two descriptions line by line.
func changedParts(before, after string) string {
	was, is := strings.Split(before, "\n"), strings.Split(after, "\n")
	var parts []string
	for i := range min(len(was), len(is)) {
		if part := was[i] + " to " + is[i]; was[i] != is[i] && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ", ")
}
