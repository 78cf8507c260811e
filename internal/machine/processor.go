package machine

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
)

// processor is the CPU's model as Linux names it, and empty on other systems.
var processor = sync.OnceValue(func() string {
	file, err := os.Open("/proc/cpuinfo")
	if err != nil {
		return ""
	}
	defer file.Close()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		if key, value, _ := strings.Cut(lines.Text(), ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(value)
		}
	}
	return ""
})

// ThreadPinning gives the environment that keeps each of PoCL's threads on a core of its own. Unpinned, two often wake
// on one core, and a short kernel takes twice its time. PoCL takes the cores from 0 on, whatever a process is allowed, so
// this is empty unless it may use them all, and the user has chosen no number of threads.
func ThreadPinning() []string {
	online, _ := os.ReadFile("/sys/devices/system/cpu/online") // PoCL pins only on Linux
	return pinning(string(online), runtime.GOMAXPROCS(0))
}

func pinning(onlineCores string, allowed int) []string {
	chosen := os.Getenv("POCL_AFFINITY") + os.Getenv("POCL_MAX_PTHREAD_COUNT") + os.Getenv("POCL_CPU_MAX_CU_COUNT") + os.Getenv("GOMAXPROCS")
	if chosen != "" || onlineCores != fmt.Sprintf("0-%d\n", allowed-1) {
		return nil
	}
	return []string{"POCL_AFFINITY=1"}
}
