package clrt

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clexp/clexp/array"
)

const rampSource = `kernel void ramp(global int *out, int count, int first) {
    int i = get_global_id(0);
    if (i < count) out[i] = first + i;
}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openScope(t *testing.T, options Options, adjust ...func(*Device)) *Scope {
	device := must(Devices())[0]
	for _, f := range adjust {
		f(&device)
	}
	q := must(Open(device, options))
	t.Cleanup(func() {
		if err := q.Close(); err != nil {
			t.Error(err)
		}
	})
	return q.NewScope()
}

func ints(count int) array.Layout { return array.Layout{DType: array.Int32, Shape: []int{count}} }

func ramp(s *Scope, out *Array, count int) error {
	kernel := must(must(s.Build(rampSource)).Kernel("ramp"))
	return s.Launch(kernel, Grid{Global: []int{count}, Local: []int{8}}, out, count, 5)
}

func checkRamp(t *testing.T, s *Scope) {
	t.Helper()
	out := must(s.NewArray(ints(3)))
	timeline := must(s.Profile(func() error { return ramp(s, out, 3) }))
	if got := array.Values[int32](must(s.Download(out))); !slices.Equal(got, []int32{5, 6, 7}) {
		t.Errorf("got %v", got)
	}
	if len(timeline) != 1 || timeline[0].Name != "ramp" || timeline.Total() <= 0 {
		t.Errorf("timeline %v", timeline)
	}
}

func TestProgramCacheSurvivesDamage(t *testing.T) {
	options := Options{ProgramCache: t.TempDir()}
	checkRamp(t, openScope(t, options))
	files := must(filepath.Glob(filepath.Join(options.ProgramCache, "*")))
	if len(files) != 1 {
		t.Fatalf("the cache holds %v", files)
	}
	written := must(os.Stat(files[0]))
	checkRamp(t, openScope(t, options))
	if !os.SameFile(written, must(os.Stat(files[0]))) {
		t.Error("a cached program was built again")
	}
	if err := os.Truncate(files[0], written.Size()/2); err != nil {
		t.Fatal(err)
	}
	checkRamp(t, openScope(t, options))
	if loadBinary(options.ProgramCache, filepath.Base(files[0])) == nil {
		t.Error("the damaged file was not replaced")
	}
}

func TestBuildErrorCarriesTheLog(t *testing.T) {
	_, err := openScope(t, Options{}).Build("kernel void k(void) { no_such_name; }")
	if err == nil || !strings.Contains(err.Error(), "clBuildProgram") || !strings.Contains(err.Error(), "no_such_name") {
		t.Errorf("got %v", err)
	}
}

func TestCanariesNameTheArray(t *testing.T) {
	s := openScope(t, Options{Canaries: true})
	out := must(s.NewArray(ints(7)))
	out.SetLabel("victim")
	if err := errors.Join(ramp(s, out, 7), s.CheckCanaries()); err != nil {
		t.Fatal(err)
	}
	if err := ramp(s, out, 8); err != nil {
		t.Fatal(err)
	}
	s.Release()
	if err := s.CheckCanaries(); err == nil || !strings.Contains(err.Error(), "4 bytes past the end of the array victim") {
		t.Errorf("got %v", err)
	}
}

func TestPoolReusesOnlyWhatNobodyKeeps(t *testing.T) {
	s := openScope(t, Options{})
	first := must(s.NewArray(ints(1000)))
	keeper := s.NewScope()
	keeper.Keep(first)
	s.Release()
	if must(s.NewArray(ints(1000))).buffer == first.buffer {
		t.Fatal("a kept array was handed out")
	}
	keeper.Release()
	if must(s.NewArray(ints(999))).buffer != first.buffer {
		t.Error("a released array was not reused")
	}
}

func TestPinnedTransfersRoundTrip(t *testing.T) {
	s := openScope(t, Options{}, func(d *Device) { d.GPU = true })
	values := make([]int32, 3*stagingChunk/4+5)
	for i := range values {
		values[i] = int32(i)
	}
	host := array.Of(values)
	if !bytes.Equal(must(s.Download(must(s.Upload(host)))).Data, host.Data) || s.staging == nil {
		t.Error("the data changed, or did not pass through pinned memory")
	}
}

func TestADownloadOutlivesItsScope(t *testing.T) {
	const count = minRecycled / 4
	for _, gpu := range []bool{false, true} {
		s := openScope(t, Options{}, func(d *Device) { d.GPU = gpu })
		first := s.NewScope()
		out := must(first.NewArray(ints(count)))
		if err := ramp(first, out, count); err != nil {
			t.Fatal(err)
		}
		transfer := must(s.StartDownload(out))
		first.Release()
		other := must(s.NewArray(ints(count)))
		if err := errors.Join(s.Fill(other, 0), s.Finish()); err != nil {
			t.Fatal(err)
		}
		if host, _, err := transfer.Wait(); err != nil || array.Values[int32](host)[count-1] != count+4 {
			t.Errorf("as a GPU: %v; the download was overwritten, or failed: %v", gpu, err)
		}
		transfer.Release()
		if err := s.Finish(); err != nil || s.LiveBytes() != other.Bytes() {
			t.Errorf("as a GPU: %v; %d bytes are still in use (%v)", gpu, s.LiveBytes(), err)
		}
	}
}

func TestLimitsAreUnsupported(t *testing.T) {
	s := openScope(t, Options{}, func(d *Device) { d.MaxWorkGroup, d.MaxAllocation, d.MaxImage2D = 4, 1<<20, [2]int{8, 8} })
	_, tooLarge := s.NewArray(ints(1 << 20))
	_, tooWide := s.NewImage(array.Layout{DType: array.Float32, Shape: []int{2, 9}})
	for _, err := range []error{tooLarge, tooWide, ramp(s, must(s.NewArray(ints(8))), 8)} {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("got %v", err)
		}
	}
}

func TestImageHoldsAnArray(t *testing.T) {
	s := openScope(t, Options{})
	in := must(s.Upload(array.Of([]float32{1, 2, 3, 4, 5, 6}, 2, 3)))
	image := must(s.NewImage(in.Layout))
	out := must(s.NewArray(ints(1)))
	kernel := must(must(s.Build(`kernel void pick(read_only image2d_t in, global int *out) { *out = read_imagef(in, (int2)(2, 1)).x; }`)).Kernel("pick"))
	if err := errors.Join(s.CopyToImage(image, in), s.Launch(kernel, Grid{Global: []int{1}}, image, out)); err != nil {
		t.Fatal(err)
	}
	if got := array.Values[int32](must(s.Download(out)))[0]; got != 6 {
		t.Errorf("got %d", got)
	}
}

func TestOverrideMustBeAChoice(t *testing.T) {
	s := (*Queue)(nil).NewScope()
	s.Override(map[string]int{"rows": 16, "columns": 3})
	if rows, columns := s.Child().Tunable("rows", 8, 16), s.Tunable("columns", 4, 2); rows != 16 || columns != 4 || len(s.Knobs()) != 2 {
		t.Errorf("rows %d, columns %d, knobs %v", rows, columns, s.Knobs())
	}
}

func TestSlicesShareTheirArraysMemory(t *testing.T) {
	for _, canaries := range []bool{false, true} {
		s := openScope(t, Options{Canaries: canaries})
		const start = SliceAlignment / 4
		whole := must(s.Upload(array.Of(make([]int32, start+3))))
		if err := ramp(s, must(s.Slice(whole, SliceAlignment, ints(2))), 2); err != nil {
			t.Fatal(err)
		}
		if got := array.Values[int32](must(s.Download(whole)))[start-1:]; !slices.Equal(got, []int32{0, 5, 6, 0}) {
			t.Errorf("got %v", got)
		}
		if _, err := s.Slice(whole, SliceAlignment, ints(4)); err == nil {
			t.Error("a slice reaches past its array")
		}
		if s.Release(); len(s.pool.live) != 0 || s.pool.liveBytes != 0 {
			t.Errorf("%d buffers of %d bytes outlive their scope", len(s.pool.live), s.pool.liveBytes)
		}
	}
}
