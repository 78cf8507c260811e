package clrt

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// DryQueue calls no driver: nothing is allocated, built or run, and every download is zeros. It still
// counts LiveBytes, and refuses what the device could not hold.
func DryQueue(device Device) *Queue { return &Queue{device: device, programs: map[string]*Program{}} }

// UnbuiltSources lists the programs that work would build on a device, less those that the folder
// programCache has. Work gets a DryQueue.
func UnbuiltSources(device Device, programCache string, work func(*Queue)) []string {
	q := DryQueue(device)
	work(q)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(q.programs)), func(source string) bool {
		_, err := os.Stat(filepath.Join(programCache, q.cacheKey(source)))
		return err == nil
	})
}
