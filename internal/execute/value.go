package execute

import (
	"slices"
	"time"

	"github.com/clexp/clexp/algorithms"
	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/compute/cast"
	"github.com/clexp/clexp/internal/compute/reduce"
)

// Value is an array on the host, on a device, or on both. It moves when something asks for it.
type Value struct {
	array.Layout
	host   *array.Array
	device *clrt.Array
	scope  *clrt.Scope // owns device
	extent *[2]float64
}

// OnHost wraps host arrays, which must not change afterwards.
func OnHost(arrays ...*array.Array) []*Value {
	values := make([]*Value, len(arrays))
	for i, a := range arrays {
		values[i] = &Value{Layout: a.Layout, host: a}
	}
	return values
}

func allocate(q *clrt.Queue, layout array.Layout) (v *Value, err error) {
	v = &Value{Layout: layout, scope: q.NewScope()}
	v.device, err = v.scope.NewArray(layout)
	return v, err
}

// New makes a value for CopyRange to fill: on a device, or on the host if the queue is nil.
func New(q *clrt.Queue, layout array.Layout) (*Value, error) {
	if q != nil {
		return allocate(q, layout)
	}
	host, err := array.New(layout)
	return &Value{Layout: layout, host: host}, err
}

// CopyRange copies count elements from another value of the same type, wherever the two are. The value
// must be in one place only.
func (v *Value) CopyRange(to int, src *Value, from, count int) error {
	size := v.DType.Size()
	to, from, count = to*size, from*size, count*size
	switch {
	case v.host != nil && src.host != nil:
		copy(v.host.Data[to:], src.host.Data[from:][:count])
		return nil
	case v.host != nil:
		return src.scope.ReadAt(v.host.Data[to:][:count], src.device, from)
	case src.device != nil:
		return v.scope.CopyRange(v.device, to, src.device, from, count)
	case count == v.Bytes():
		return v.scope.Write(v.device, &array.Array{Layout: v.Layout, Data: src.host.Data[from:][:count]})
	}
	return v.scope.WriteAt(v.device, to, src.host.Data[from:][:count])
}

// IsOnHost reports whether Host needs no download.
func (v *Value) IsOnHost() bool { return v.host != nil }

// Host gives the array on the host, and downloads it the first time.
func (v *Value) Host() (*array.Array, error) {
	if v.host == nil {
		host, err := v.scope.Download(v.device)
		if err != nil {
			return nil, err
		}
		v.host = host
	}
	return v.host, nil
}

// CopyTo fills a host array of the value's layout, and keeps no other copy.
func (v *Value) CopyTo(dst *array.Array) error {
	if v.host == nil {
		return v.scope.Read(dst, v.device)
	}
	copy(dst.Data, v.host.Data)
	return nil
}

// Device gives the array on the device, and uploads it the first time. A value serves one queue.
func (v *Value) Device(q *clrt.Queue) (*clrt.Array, error) {
	if v.device == nil {
		scope := q.NewScope()
		device, err := scope.Upload(v.host)
		if err != nil {
			scope.Release()
			return nil, err
		}
		v.device, v.scope = device, scope
	}
	return v.device, nil
}

// deviceAs is Device in another type, unless dtype is zero. The scope owns the conversion.
func (v *Value) deviceAs(scope *clrt.Scope, dtype array.DType) (*clrt.Array, error) {
	if dtype == 0 || dtype == v.DType {
		return v.Device(scope.Queue)
	}
	// Converting on the host builds no program, and needs no float64 of the device.
	// The host rounds 64-bit integers to float64 first, so a device would give other bytes for them.
	if v.IsOnHost() || dtype == array.Bool || v.DType == array.Int64 || v.DType == array.Uint64 {
		host, err := v.Host()
		if err != nil {
			return nil, err
		}
		return scope.Upload(host.Convert(dtype))
	}
	conversion, err := cast.NewInput(scope, v.Layout, dtype)
	if err != nil {
		return nil, err
	}
	return conversion.Run(v.device)
}

// Download is an array on its way to the host. Any goroutine may use it.
type Download interface {
	// Wait gives the array, which is valid until Release, and the time that it took to copy.
	Wait() (*array.Array, time.Duration, error)
	Release()
}

type arrived struct{ *array.Array }

func (a arrived) Wait() (*array.Array, time.Duration, error) { return a.Array, 0, nil }
func (arrived) Release()                                     {}

// StartDownload is Host in the background, for a caller that needs the array only briefly.
// The value may be released meanwhile.
func (v *Value) StartDownload() (Download, error) {
	if v.host != nil {
		return arrived{v.host}, nil
	}
	return v.scope.StartDownload(v.device)
}

// finiteExtent gives the least and greatest finite value. It downloads no floats to find them.
func (v *Value) finiteExtent() (extent [2]float64, err error) {
	if v.extent != nil {
		return *v.extent, nil
	}
	if !v.IsOnHost() && v.DType.IsFloat() {
		extent[0], extent[1], err = reduce.ExtentOnDevice(v.scope.Queue, v.device)
	} else if _, err = v.Host(); err == nil {
		extent[0], extent[1] = reduce.Extent(v.host)
	}
	if err == nil {
		v.extent = &extent
	}
	return extent, err
}

// DropHost forgets the host copy of a value that is on the device too.
func (v *Value) DropHost() {
	if v.device != nil {
		v.host = nil
	}
}

// Release frees the value's device memory, after which it must not be used.
func (v *Value) Release() {
	if v.scope != nil {
		v.scope.Release()
	}
	v.device, v.scope = nil, nil
}

// Result is the outputs of a run, or a dataset's item.
type Result struct {
	algorithms.Signature
	// Values follow Signature.Arrays.
	Values []*Value
}

// NewResult gives values a signature, which takes their layouts: only they tell a Counted side.
func NewResult(signature algorithms.Signature, values []*Value) *Result {
	signature.Arrays = slices.Clone(signature.Arrays)
	for i, v := range values {
		signature.Arrays[i].Layout = v.Layout
	}
	return &Result{signature, values}
}

// Hosts gives each of the values on the host.
func Hosts(values []*Value) (arrays []*array.Array, err error) {
	arrays = make([]*array.Array, len(values))
	for i, v := range values {
		if arrays[i], err = v.Host(); err != nil {
			return nil, err
		}
	}
	return arrays, nil
}

// Release frees the values.
func (r *Result) Release() {
	for _, v := range r.Values {
		v.Release()
	}
}
