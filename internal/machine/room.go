package machine

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Memory is the bytes that this process may use on the host: what is installed, or the limit of its control group,
// as under Slurm or in a container.
var Memory = sync.OnceValue(func() int {
	bytes := installedMemory()
	groups, _ := os.ReadFile("/proc/self/cgroup") // only Linux has them
	for _, match := range regexp.MustCompile(`(?m)^\d+:(memory)?:(/.*)$`).FindAllStringSubmatch(string(groups), -1) {
		file := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[match[1]]
		for group, last := match[2], ""; group != last; group, last = path.Dir(group), group {
			text, _ := os.ReadFile(path.Join("/sys/fs/cgroup", match[1], group, file))
			if limit, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && limit > 0 {
				bytes = min(bytes, limit)
			}
		}
	}
	return bytes
})

// CheckDisk fails if it is known that a folder, which need not exist yet, has no room for more bytes.
func CheckDisk(dir string, bytes int, remedy string) error {
	existing, _ := filepath.Abs(dir)
	for _, err := os.Stat(existing); err != nil && existing != filepath.Dir(existing); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	if free, known := freeDisk(existing); known && bytes > free {
		return Failure(fmt.Errorf("the arrays take %s, and the disk of %s has %s free; %s", ByteSize(bytes), dir, ByteSize(free), remedy))
	}
	return nil
}

// ByteSize reads like "1.5 GiB".
func ByteSize(bytes int) string {
	size := float64(bytes)
	for _, unit := range []string{"B", "KiB", "MiB", "GiB"} {
		if size < 999.5 {
			return fmt.Sprintf("%.3g %s", size, unit)
		}
		size /= 1024
	}
	return fmt.Sprintf("%.3g TiB", size)
}

// Size is an amount of memory as a user writes it, such as "2GiB" or "500 MB". Zero stands for none given.
type Size int

var sizeSyntax = regexp.MustCompile(`^(?i)\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(i?b)?|b)\s*$`)

// Set reads a number and a unit. K, M, G and T alone are powers of 1024, as in Slurm.
func (s *Size) Set(text string) error {
	match := sizeSyntax.FindStringSubmatch(text)
	if match != nil {
		bytes, _ := strconv.ParseFloat(match[1], 64)
		for range strings.Index(" kmgt", strings.ToLower(match[2])) {
			bytes *= map[bool]float64{false: 1024, true: 1000}[strings.EqualFold(match[3], "b")]
		}
		if *s = Size(min(bytes, 1<<50)); *s > 0 {
			return nil
		}
	}
	return fmt.Errorf("%q is no amount of memory; give a number above 0 and a unit, such as 2GiB or 500MB", text)
}

func (s *Size) String() string {
	if *s == 0 {
		return ""
	}
	return fmt.Sprintf("%dB", *s)
}

// Type names a flag's value.
func (*Size) Type() string { return "size" }
