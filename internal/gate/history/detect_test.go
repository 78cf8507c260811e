package history

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// recording has the logarithms of each case's times, and each run's copy rate or 0.
type recording struct {
	series    [][]float64
	copyRates []float64
}

func recorded(t *testing.T, name string) (r recording) {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		line, isCopy := strings.CutPrefix(line, "copy")
		var numbers, logarithms []float64
		for field := range strings.FieldsSeq(line) {
			number, err := strconv.ParseFloat(field, 64)
			if err != nil {
				t.Fatal(err)
			}
			numbers, logarithms = append(numbers, number), append(logarithms, math.Log(number))
		}
		if isCopy {
			r.copyRates = numbers
		} else {
			r.series = append(r.series, logarithms)
		}
	}
	if r.copyRates == nil {
		r.copyRates = make([]float64, len(r.series[0]))
	}
	return r
}

// confirmedSteps repeats a pattern of gaps along the values.
func confirmedSteps(values, copyRates []float64, series int, pattern ...gap) []step {
	d := detector{values: values, copyRates: copyRates, gaps: slices.Repeat(pattern, len(values))[:len(values)], threshold: math.Log(1.1), series: series}
	d.gaps[0] = noCommit
	return slices.DeleteFunc(d.fit().steps, func(s step) bool { return !s.confirmed() })
}

func slowedFrom(at int, factor float64, values []float64) []float64 {
	values = slices.Clone(values)
	for i := at; i < len(values); i++ {
		values[i] += math.Log(factor)
	}
	return values
}

// rates tries every stretch of 40 runs as a history of its cases, as it is and with a step of 20% at each edit in its middle.
func rates(r recording, pattern []gap) (falseAlarms, exact, inRange float64) {
	const length = 40
	series, histories, trials := r.series, 0.0, 0.0
	for start := 0; start+length <= len(series[0]); start++ {
		histories++
		copyRates := r.copyRates[start:][:length]
		if slices.ContainsFunc(series, func(values []float64) bool {
			return len(confirmedSteps(values[start:][:length], copyRates, len(series), pattern...)) > 0
		}) {
			falseAlarms++
		}
		for _, values := range series {
			for at := 12; at < 32; at += len(pattern) {
				steps := confirmedSteps(slowedFrom(at, 1.2, values[start:][:length]), copyRates, len(series), pattern...)
				if trials++; slices.ContainsFunc(steps, func(s step) bool { return s.at == at && s.after > s.before }) {
					exact++
				}
				if slices.ContainsFunc(steps, func(s step) bool { return s.first <= at && at <= s.last && s.after > s.before }) {
					inRange++
				}
			}
		}
	}
	return falseAlarms / histories, exact / trials, inRange / trials
}

func TestRecordedTimings(t *testing.T) {
	each, twice, fourth := []gap{relevantCommit}, []gap{relevantCommit, noCommit}, []gap{relevantCommit, otherCommit, otherCommit, otherCommit}
	for _, c := range []struct {
		file, commits            string
		pattern                  []gap
		leastExact, leastInRange float64
	}{
		// The aim is 0.9. A floor below it only keeps a figure from falling: see docs/performance.md.
		{"idle.txt", "one commit in four edits the kernel", fourth, 0.9, 0.9},
		{"idle.txt", "each edits it", each, 0.75, 0.9},
		{"samples51.txt", "one commit in four edits the kernel", fourth, 0.9, 0.9},
		{"samples51.txt", "each edits it, and runs twice", twice, 0.9, 0.9},
		{"samples51.txt", "each edits it", each, 0.8, 0.9},
		// In these the noise exceeds the step, so only false alarms count.
		{"samples7.txt", "each edits it", each, 0, 0},
		{"changing7.txt", "each edits it", each, 0, 0},
		{"changing51.txt", "each edits it", each, 0, 0},
	} {
		falseAlarms, exact, inRange := rates(recorded(t, c.file), c.pattern)
		t.Logf("%s, %s: false alarms in %.1f%% of histories; a step of 20%% at its commit in %.1f%%, within the range named in %.1f%%",
			c.file, c.commits, 100*falseAlarms, 100*exact, 100*inRange)
		if falseAlarms >= 0.05 || exact < c.leastExact || inRange < c.leastInRange {
			t.Error("too many false alarms or misses")
		}
	}
}

func TestFalseAlarmsStayRareAtAnySize(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, size := range []struct{ runs, cases, histories int }{{6, 1, 1000}, {12, 1, 1000}, {12, 20, 100}, {40, 20, 100}, {200, 20, 40}} {
		for _, noise := range []float64{0.05, 0.2} {
			alarms := 0
			for range size.histories {
				for range size.cases {
					values := make([]float64, size.runs)
					for i := range values {
						if values[i] = noise * random.NormFloat64(); random.IntN(20) == 0 {
							values[i] += random.Float64() // a disturbed run
						}
					}
					if len(confirmedSteps(values, nil, size.cases, otherCommit)) > 0 {
						alarms++
						break
					}
				}
			}
			if t.Logf("%+v, noise %g: %d alarms", size, noise, alarms); 20*alarms >= size.histories {
				t.Errorf("%+v with a noise of %g: %d false alarms", size, noise, alarms)
			}
		}
	}
}

// A busy machine slows whole runs: those of a kernel of a microsecond up to 40 times, long ones up to three times.
func TestDisturbedRunsDoNotHideALargeStep(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 20_000 {
		values := make([]float64, minRuns)
		for i := range values {
			least, most := 0.001, 40.0
			if i >= minSide {
				least, most = 50, 3
			}
			values[i] = math.Log(least) + 0.02*random.NormFloat64() + float64(random.IntN(2))*random.Float64()*math.Log(most)
		}
		steps := confirmedSteps(values, nil, 1, noCommit, otherCommit, relevantCommit, relevantCommit, otherCommit, otherCommit)
		if len(steps) != 1 || steps[0].at != minSide {
			t.Fatalf("logarithms %.2f give the steps %+v", values, steps)
		}
	}
}
