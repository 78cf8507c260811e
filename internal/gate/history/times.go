package history

import (
	"fmt"
	"math"
	"slices"

	"github.com/clexp/clexp/internal/store"
)

// timeOf is the 5th percentile of a run's samples: whatever else a machine does adds to a time, while
// the very fastest of many is luck.
func timeOf(t *store.Timing) float64 {
	switch {
	case t == nil:
		return 0
	case len(t.SamplesMS) == 0:
		return t.KernelMS
	}
	return slices.Sorted(slices.Values(t.SamplesMS))[len(t.SamplesMS)/20]
}

// findSteps judges the times of each environment apart.
func (h *History) findSteps(s *Series) {
	groups, order := map[string][]*Point{}, []string(nil)
	var previous *store.Timing
	for _, p := range s.Points {
		t, key := p.record.Timing, p.machine+p.settings
		reused := p.record.Cached && t != nil && previous != nil && t.KernelMS == previous.KernelMS && slices.Equal(t.SamplesMS, previous.SamplesMS)
		if p.record.Status != store.OK || !(timeOf(t) > 0) || reused {
			continue
		}
		if p.MS, previous = timeOf(t), t; !p.aside {
			groups[key], order = append(groups[key], p), append(slices.DeleteFunc(order, func(k string) bool { return k == key }), key)
		}
	}
	s.Timing = Untimed
	for _, key := range order {
		s.Timing = h.judge(s, groups[key])
	}
}

func (h *History) judge(s *Series, points []*Point) Judgment {
	d := detector{threshold: math.Log1p(h.Threshold / 100), series: len(h.Series)}
	for i, p := range points {
		d.values, d.copyRates = append(d.values, math.Log(p.MS)), append(d.copyRates, p.copyRate)
		switch before := points[max(i-1, 0)]; {
		case i == 0 || h.Runs[before.Run].sameCode(h.Runs[p.Run]):
			d.gaps = append(d.gaps, noCommit)
		case h.sameSources(before, p):
			d.gaps = append(d.gaps, otherCommit)
		default:
			d.gaps = append(d.gaps, relevantCommit)
		}
	}
	found := d.fit()
	for i, p := range points {
		p.LevelMS = math.Exp(found.levels[i])
	}
	judgment := Steady
	for _, step := range found.steps {
		kind, before, after := Slower, math.Exp(step.before), math.Exp(step.after)
		text := fmt.Sprintf("%.4g to %.4g ms (%+.0f%%)", before, after, 100*after/before-100)
		if after >= 10*before {
			text = fmt.Sprintf("%.4g to %.4g ms (%.0f×)", before, after, after/before)
		}
		switch judgment = Stepped; {
		case step.brief:
			kind, judgment, text = Unconfirmed, TooFew, text+"; too few runs to judge"
		case step.swing > 0:
			kind, judgment, text = Unconfirmed, TooNoisy, fmt.Sprintf("%s; the machine's own speed varied %.1f×", text, step.swing)
		case after < before:
			kind = Faster
		}
		e := h.add(kind, s, s.before(points[step.at], points[step.at-1]), points[step.at], text)
		if e.BeforeMS, e.AfterMS = before, after; step.first < step.last {
			e.After, e.Until = h.Runs[points[step.first-1].Run].Name, h.Runs[points[step.last].Run].Name
		}
	}
	switch {
	case len(points) < minRuns || !slices.ContainsFunc(d.gaps, func(g gap) bool { return g != noCommit }):
		return TooFew
	case judgment == Steady && found.resolution > 2*d.threshold:
		return TooNoisy
	}
	return judgment
}

// before is the last point that is known to have had the time of an earlier one: a run that reused it counts.
func (s *Series) before(p, timed *Point) *Point {
	for _, other := range slices.Backward(s.Points) {
		if other.Run < p.Run && other.Run > timed.Run && other.MS == 0 && other.record.Timing != nil && other.machine == timed.machine {
			return other
		}
	}
	return timed
}

// sameSources reports whether nothing that a case is known to depend on differs between two points.
func (h *History) sameSources(a, b *Point) bool {
	return a.record.ID == b.record.ID && b.record.Stamps.Change(a.record.Stamps) == "" && h.Runs[a.Run].results.Build.SHA256 == h.Runs[b.Run].results.Build.SHA256
}
