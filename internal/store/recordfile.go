package store

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
)

// recordOnDisk is record.json.
type recordOnDisk struct {
	Format int `json:"format"`
	*Record
	// Kept is the last good record of a case that has failed since.
	Kept *Record `json:"kept,omitempty"`
}

// SaveRecord marks a case as done, so its arrays must have been saved first.
func (f Folder) SaveRecord(record *Record) error {
	var b Batch
	err := f.AddRecord(&b, record)
	b.unsynced = "" // a merged record may soon be the only copy
	return cmp.Or(err, b.Commit())
}

// AddRecord is SaveRecord as the last file of a batch. It loses no finished work: a failure keeps the
// good record that it replaces, and an untimed run the times of equal outputs.
func (f Folder) AddRecord(b *Batch, record *Record) error {
	removePartials(f.Path(record.Dir()))
	next := recordOnDisk{Format: Format, Record: record}
	if record.Status != OK {
		next.Kept = f.readRecord(&record.Case).good()
	} else if record.Timing == nil {
		next.Record = record.withTimesOf(f.readRecord(&record.Case).good())
	}
	file := f.Path(path.Join(record.Dir(), recordFile))
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) { // only a whole record may replace another
		b.unsynced = file
	}
	return b.Add(file, asJSON(next))
}

func (r *Record) withTimesOf(earlier *Record) *Record {
	if earlier == nil || earlier.Timing == nil || r.Stamps.Change(earlier.Stamps) != "" ||
		!maps.EqualFunc(r.Outputs, earlier.Outputs, func(a, b Output) bool { return a.SHA256 == b.SHA256 }) {
		return r
	}
	timed := *r
	timed.Timing, timed.Stamps.Timing = earlier.Timing, earlier.Stamps.Timing
	timed.Schedule, timed.Build, timed.RanOn = earlier.Schedule, earlier.Build, earlier.RanOn
	return &timed
}

// Record reads a case's record, current or not; it is nil if there is none or it is damaged.
func (f Folder) Record(c *Case) *Record { return f.readRecord(c).applying(c.Stamps) }

// HasResult reports whether a case has ever succeeded in the folder.
func (f Folder) HasResult(c *Case) bool { return f.readRecord(c).good() != nil }

// applying is the kept record if that is current, unless computing those very outputs again has
// failed. Otherwise it is the latest.
func (d recordOnDisk) applying(planned Stamps) *Record {
	if d.Kept == nil || planned.Change(d.Kept.Stamps) != "" {
		return d.Record
	}
	if planned.Change(d.Stamps) == "" {
		if !d.Cached {
			return d.Record
		}
		if planned.Timing == d.Stamps.Timing && maps.Equal(planned.Metrics, d.Stamps.Metrics) {
			d.Kept.Reason, d.Kept.BadInput = d.Reason, d.BadInput
		}
	}
	return d.Kept
}

// good is the last record that succeeded, or nil.
func (d recordOnDisk) good() *Record {
	if d.Record != nil && d.Status == OK {
		return d.Record
	}
	return d.Kept
}

// readRecord gives no records for a file that is missing or damaged.
func (f Folder) readRecord(c *Case) recordOnDisk {
	stored := recordOnDisk{Record: new(Record)}
	if ReadJSON(f.Path(path.Join(c.Dir(), recordFile)), &stored, &stored.Format) != nil || !stored.isSound() {
		return recordOnDisk{}
	}
	if stored.Kept != nil && !stored.Kept.isSound() {
		stored.Kept = nil
	}
	stored.upgrade()
	return stored
}

func (r *Record) isSound() bool {
	placed := make([]bool, len(r.Outputs))
	for _, output := range r.Outputs {
		if output.Index < 0 || output.Index >= len(placed) || placed[output.Index] || output.Path != "" && !filepath.IsLocal(output.Path) {
			return false
		}
		placed[output.Index] = true
	}
	return true
}
