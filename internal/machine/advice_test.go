package machine

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/clexp/clexp/clrt"
	"github.com/clexp/clexp/internal/store"
)

func TestAdvice(t *testing.T) {
	card := func(class, vendor string) fstest.MapFS {
		return fstest.MapFS{
			"sys/bus/pci/devices/0000:01:00.0/class":  {Data: []byte(class + "\n")},
			"sys/bus/pci/devices/0000:01:00.0/vendor": {Data: []byte(vendor + "\n")},
		}
	}
	intelCPU := clrt.Device{Vendor: "GenuineIntel", Registered: true}
	for name, c := range map[string]struct {
		device clrt.Device
		root   fstest.MapFS
		want   string
	}{
		"a network card":       {intelCPU, card("0x020000", "0x8086"), ""},
		"a GPU that works":     {clrt.Device{Vendor: "NVIDIA Corporation", GPU: true, Registered: true}, card("0x030200", "0x10de"), ""},
		"an unregistered GPU":  {clrt.Device{Vendor: "NVIDIA Corporation", GPU: true}, card("0x030200", "0x10de"), "nvidia.icd"},
		"a GPU with no driver": {intelCPU, card("0x030000", "0x8086"), "intel-opencl-icd"},
		"a GPU in a container": {intelCPU, fstest.MapFS{"dev/nvidiactl": {}}, "NVIDIA_DRIVER_CAPABILITIES"},
	} {
		advice := Advice([]store.Environment{environment("it", &c.device)}, c.root)
		if len(advice) != min(len(c.want), 1) || !strings.Contains(strings.Join(advice, ""), c.want) {
			t.Errorf("%s: %q, want %q", name, advice, c.want)
		}
	}
}
