package run

import (
	"maps"
	"reflect"
	"slices"

	"github.com/clexp/clexp/internal/slab"
	"github.com/clexp/clexp/internal/store"
)

// Forecast is what a job would do. Its sizes leave out lists of keypoints and the like, whose
// length is known only after running, and an algorithm's scratch arrays.
type Forecast struct {
	Cases []ForecastCase `json:"cases"`
	ToRun int            `json:"to_run"`
	// Swept lists the columns that take more than one value.
	Swept []string `json:"swept"`
	// DiskBytes is all the saved arrays, and MemoryBytes the largest case's inputs and outputs,
	// or all that it takes in slabs.
	DiskBytes   int `json:"disk_bytes"`
	MemoryBytes int `json:"memory_bytes"`
}

// ForecastCase is a case with the reason for which it would run, if it would.
type ForecastCase struct {
	store.Case
	Why string `json:"why,omitempty"`
	// A case that does not fit in memory whole has Slabs, or else Unsupported says what it lacks.
	Slabs       *slab.Summary `json:"slabs,omitempty"`
	Unsupported string        `json:"unsupported,omitempty"`
}

// Forecast lists the selected cases, device by device.
func (j *Job) Forecast() Forecast {
	forecast := Forecast{ToRun: j.TaskCount()}
	for _, target := range j.Targets {
		selected, why := map[string]bool{}, map[string]string{}
		for _, n := range target.Selected {
			selected[n.ID] = true
			memory := n.Bytes()
			if n.Step.Save {
				forecast.DiskBytes += memory
			}
			for _, parent := range n.Parents() {
				memory += parent.Bytes()
			}
			if slabs := target.fits[n.ID].slabs; slabs != nil {
				memory = slabs.Memory
			}
			forecast.MemoryBytes = max(forecast.MemoryBytes, memory)
		}
		for _, task := range target.Tasks {
			why[task.Case.ID] = task.Why
		}
		for _, c := range j.Manifest.Planned {
			if c.Device == target.Device.Name && selected[c.ID] {
				forecast.Cases = append(forecast.Cases, ForecastCase{c, why[c.ID], target.fits[c.ID].slabs, target.fits[c.ID].unsupported})
			}
		}
	}
	forecast.Swept = sweptColumns(j.Manifest.Planned)
	return forecast
}

func sweptColumns(cases []store.Case) []string {
	first, swept := map[string]any{}, map[string]bool{}
	for _, c := range cases {
		for name, value := range c.Columns {
			if earlier, seen := first[name]; !seen {
				first[name] = value
			} else if !swept[name] && !reflect.DeepEqual(earlier, value) {
				swept[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(swept))
}
