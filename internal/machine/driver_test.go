package machine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clexp/clexp/array"
	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/store"
	"github.com/clexp/clexp/kernels"
)

// onStandIn reports whether this process has the driver in testdata. If not, it repeats the test in one that has.
func onStandIn(t *testing.T) bool {
	if os.Getenv("STAND_IN_TICK") != "" {
		return true
	}
	if runtime.GOOS != "linux" {
		t.Skip("the stand-in driver is built for Linux")
	}
	library := filepath.Join(t.TempDir(), "driver.so")
	again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), clrt.DriverVariable+"="+library, "STAND_IN_TICK=1")
	for _, command := range []*exec.Cmd{exec.Command("gcc", "-shared", "-fPIC", "-o", library, "testdata/driver.c"), again} {
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
	}
	return false
}

func standIns(t *testing.T) []store.Environment {
	devices, err := Devices()
	if err != nil {
		t.Fatal(err)
	}
	return devices
}

func openStandIn(t *testing.T) (*clrt.Queue, *clrt.Kernel) {
	q, err := clrt.Open(*standIns(t)[0].OpenCL, clrt.Options{})
	if err != nil {
		t.Fatal(err)
	}
	kernel, err := kernels.Kernel(q, "copy/copy.cl", "copy", nil)
	if err != nil {
		t.Fatal(err)
	}
	return q, kernel
}

func TestTimesAreTrueOrRefused(t *testing.T) {
	if !onStandIn(t) {
		return
	}
	for _, c := range []struct {
		tick    float64
		loaded  bool
		refusal string
	}{
		{tick: 1}, {tick: 125.0 / 3}, {tick: 1, loaded: true}, {tick: 125.0 / 3, loaded: true},
		{tick: 0, refusal: "CL_PROFILING_INFO_NOT_AVAILABLE"},
		{tick: 1e6, refusal: "its times would be wrong"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Setenv("STAND_IN_TICK", fmt.Sprint(c.tick))
			if c.loaded {
				t.Setenv("STAND_IN_LOADED", "1")
			}
			q, kernel := openStandIn(t)
			timeline, err := q.Profile(func() error { return q.Launch(kernel, clrt.Grid{Global: []int{1}}) })
			if (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
				t.Fatalf("the error is %v", err)
			}
			if err == nil && (timeline.Total()-20*time.Millisecond).Abs() > time.Microsecond {
				t.Errorf("a kernel of 20 ms took %v", timeline.Total())
			}
		})
	}
}

func TestAMDCardsAreToldApart(t *testing.T) {
	if !onStandIn(t) {
		return
	}
	devices := standIns(t)
	if got, want := Listing(clrt.Devices).IdenticalDevices(devices[0]), []string{"Radeon RX 6800 (gfx1030)", "Radeon RX 6800 (gfx1030) #2"}; !slices.Equal(got, want) {
		t.Errorf("the identical devices are %q, want %q", got, want)
	}
	// A process that sees only the second of the two cards calls it by the name of the first.
	alone := environment(devices[0].Name, devices[2].OpenCL)
	lock := func(d store.Environment) string { return NewTimingLocks(d, "", nil).devicePath }
	if lock(alone) == lock(devices[0]) || lock(alone) != lock(devices[2]) {
		t.Error("the lock follows the name, not the card")
	}
}

func TestLimitsAreNamed(t *testing.T) {
	if !onStandIn(t) {
		return
	}
	q, kernel := openStandIn(t)
	_, noFloat64 := kernels.Build(q, "copy/copy.cl", kernels.Defines{"VECTOR": array.Float64})
	tooDeep := q.Launch(kernel, clrt.Grid{Global: []int{8, 8, 8}, Local: []int{2, 2, 8}})
	for want, err := range map[string]error{`dtype = "float32"`: noFloat64, `--device "Plain CPU"`: noFloat64, "allows 4": tooDeep} {
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want unsupported with %q", err, want)
		}
	}
}
