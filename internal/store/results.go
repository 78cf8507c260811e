package store

import (
	"maps"
	"os"
	"path"
	"slices"
)

// Results is a whole folder, and index.json.
type Results struct {
	Folder Folder `json:"-"`
	Manifest
	Devices []Environment `json:"devices"`
	// Cases follows the manifest's plan. One without a current record is Pending.
	Cases []*Record `json:"cases"`
}

// Load reads the manifest and every record that it plans.
func (f Folder) Load() (*Results, error) {
	manifest, err := f.Manifest()
	if err != nil {
		return nil, err
	}
	results := manifest.Pending()
	results.Folder = f
	var records []*Record
	for _, pending := range results.Cases {
		current := f.currentRecords(&pending.Case)
		if len(current) == 0 {
			current = []*Record{pending}
		}
		records = append(records, current...)
	}
	results.Cases = records
	known := map[string]bool{"": true}
	for _, record := range records {
		if !known[record.Device] {
			known[record.Device] = true
			environment, _ := f.Environment(record.Device)
			environment.Name = record.Device // of a device that has yet to be opened
			results.Devices = append(results.Devices, environment)
		}
	}
	return results, nil
}

// Pending gives the results as they stand before any case has run.
func (m *Manifest) Pending() *Results {
	results := &Results{Manifest: *m, Devices: []Environment{}}
	results.Planned = nil
	for _, planned := range m.Planned {
		results.Cases = append(results.Cases, NewRecord(planned, Pending, "it has not run yet"))
	}
	return results
}

// NewRecord starts a record with no outputs.
func NewRecord(c Case, status Status, reason string) *Record {
	return &Record{Case: c, Status: status, Reason: reason, Outputs: map[string]Output{}, Metrics: map[string]Number{}}
}

// currentRecords finds a planned case's record, or those of every device if it names none.
func (f Folder) currentRecords(planned *Case) []*Record {
	dirs := []string{planned.Dir()}
	if planned.Device == "" {
		dirs = nil
		entries, _ := os.ReadDir(f.Path(planned.dir())) // no folder, no records
		for _, entry := range entries {
			dirs = append(dirs, path.Join(planned.dir(), entry.Name()))
		}
	}
	var records []*Record
	for _, dir := range dirs {
		if record := f.recordIn(dir); record != nil && planned.Stamps.Change(record.Stamps) == "" {
			record.Adopt(*planned)
			records = append(records, record)
		}
	}
	return records
}

// Adopt gives a record the description that its case has in the present plan, and drops the
// metrics that the plan no longer asks for in that form.
func (r *Record) Adopt(planned Case) {
	stamps := r.Stamps
	maps.DeleteFunc(stamps.Metrics, func(name, stamp string) bool { return planned.Stamps.Metrics[name] != stamp })
	maps.DeleteFunc(r.Metrics, func(name string, _ Number) bool { return stamps.Metrics[name] == "" })
	planned.Device, planned.Stamps = r.Device, stamps
	r.Case = planned
}

// WriteIndex writes index.json.
func (r *Results) WriteIndex() error { return WriteJSON(r.Folder.Path("index.json"), r) }

// Count is the number of cases that have any of the statuses.
func (r *Results) Count(statuses ...Status) int {
	count := 0
	for _, record := range r.Cases {
		if slices.Contains(statuses, record.Status) {
			count++
		}
	}
	return count
}
