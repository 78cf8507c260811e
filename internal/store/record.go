package store

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
)

// Status is how a case ended.
type Status string

// The statuses. All but OK come with a reason, and OK does if timing or scoring the case again has failed.
const (
	OK          Status = "ok"
	Failed      Status = "failed"
	Unsupported Status = "unsupported"
	Skipped     Status = "skipped"
	Pending     Status = "pending"
)

// Record is a case with its outcome: one entry of index.json.
type Record struct {
	Case
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`
	// BadInput says that the reason is a refusal of the input's values, and no fault of the machine.
	BadInput   bool              `json:"bad_input,omitempty"`
	Outputs    map[string]Output `json:"outputs"`
	Attributes json.RawMessage   `json:"attributes,omitempty"`
	// Color says that the first output holds red, green and blue planes.
	Color   bool              `json:"color,omitempty"`
	Timing  *Timing           `json:"timing,omitempty"`
	Metrics map[string]Number `json:"metrics"`
	// DataRange is the distance from black to white that the metrics used, or 0 if none needed one.
	// RangeOfData says that it is the truth's greatest less its least value, and so differs between items.
	DataRange   Number   `json:"data_range,omitempty"`
	RangeOfData bool     `json:"range_of_data,omitempty"`
	Warnings    []string `json:"warnings,omitempty"`
	// Schedule has the value of each knob.
	Schedule map[string]int `json:"schedule,omitempty"`
	// Reproducible says that every other reproducible device gives these bytes. It is false for host
	// arithmetic, on a device that rounds otherwise, and for whatever is computed from those.
	Reproducible bool   `json:"reproducible"`
	Driver       string `json:"driver,omitempty"`
	// Imports is what Python had loaded for the outputs, those of ancestors included, and MetricImports for the scores.
	Imports       *Imports `json:"imports,omitempty"`
	MetricImports *Imports `json:"metric_imports,omitempty"`
	// RanOn names the identical device that ran the case under --spread, if that was not Device.
	RanOn string `json:"ran_on,omitempty"`
	// Build is the short hash of the exp binary that timed the case or, if none has, computed it.
	Build string `json:"build,omitempty"`
	// Stale says why the result is out of date, and is empty for a current one. Only WithStale gives such records.
	Stale string `json:"stale,omitempty"`

	// stale is what the folder has of a case that is not wholly up to date.
	stale *Record
}

// Output is one array of a result.
type Output struct {
	// Index is its position among the outputs, from 0.
	Index int `json:"index"`
	array.Layout
	algorithms.Meaning
	// Path counts from the results folder; it is empty for an array that was not saved.
	Path string `json:"path,omitempty"`
	// SHA256 is that of the .npy file, saved or not.
	SHA256 string `json:"sha256"`
	// NonFinite counts the elements that are NaN or infinite.
	NonFinite int `json:"non_finite,omitempty"`
}

func (o Output) slot(name string) algorithms.Slot {
	return algorithms.Slot{Name: name, Layout: o.Layout, Meaning: o.Meaning}
}

// Signature describes the result, with its arrays in order.
func (r *Record) Signature() algorithms.Signature {
	signature := algorithms.Signature{Arrays: make([]algorithms.Slot, len(r.Outputs)), Attributes: r.Attributes}
	for name, output := range r.Outputs {
		signature.Arrays[output.Index] = output.slot(name)
	}
	return signature
}

// Timing is in milliseconds. A host variant is timed by the host's clock.
type Timing struct {
	// KernelMS is the median of SamplesMS, each from the first command's start to the last one's end.
	KernelMS  float64   `json:"kernel_ms"`
	SamplesMS []float64 `json:"samples_ms"`
	// TotalMS adds the KernelMS of every ancestor. It is derived when results are loaded, and is 0 if one has no time.
	TotalMS    float64 `json:"total_ms,omitempty"`
	BuildMS    float64 `json:"build_ms"`
	UploadMS   float64 `json:"upload_ms"`
	DownloadMS float64 `json:"download_ms"`
	WallMS     float64 `json:"wall_ms"`
	// Bytes and Operations are what the algorithm declares that one run must cost.
	Bytes      int64 `json:"bytes"`
	Operations int64 `json:"operations"`
	// Slabs is the number of slabs of a case that did not fit in memory. Its one sample is the sum of their times, halos included.
	Slabs int `json:"slabs,omitempty"`
	// Tuning identifies what `exp tune` had found for the variant, and is empty if nothing.
	Tuning string `json:"tuning,omitempty"`
}

// Median is the middle of some times, or the mean of the two in the middle.
func Median(times []float64) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// HostDevice names the device that runs only reference variants.
const HostDevice = "host"

// Environment is a device and the machine that it is in.
type Environment struct {
	// Name is the device's name, with " #2" and so on for further devices of that name.
	Name string `json:"name"`
	// OpenCL is nil for HostDevice.
	OpenCL *clrt.Device `json:"opencl,omitempty"`
	OS     string       `json:"os"`
	Arch   string       `json:"arch"`
	Cores  int          `json:"cores"`
	// Processor is the CPU's model, where the system tells it.
	Processor string `json:"processor,omitempty"`
	// CopyGBs is the measured rate of a large copy, bytes read and written; 0 if none was timed.
	CopyGBs float64 `json:"copy_gbs,omitempty"`
}

// Number is a float64 that JSON can hold: the others are "inf", "-inf" and "nan".
type Number float64

func (n Number) String() string {
	return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(float64(n), 'g', -1, 64)), "+")
}

// MarshalJSON quotes a value that is not finite.
func (n Number) MarshalJSON() ([]byte, error) {
	if math.IsInf(float64(n), 0) || math.IsNaN(float64(n)) {
		return json.Marshal(n.String())
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON reads what MarshalJSON writes.
func (n *Number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	*n = Number(value)
	return err
}
