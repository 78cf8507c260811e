package all

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/clexp/clexp/internal/algotest"
)

const oclgrindDriver = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"

// TestOclgrind reruns the contract test's small probes on the simulator, which reports data
// races, stray accesses and divergent barriers.
func TestOclgrind(t *testing.T) {
	if algotest.UnderOclgrind() || testing.Short() {
		t.Skip("Oclgrind is left out of short runs")
	}
	if _, err := os.Stat(oclgrindDriver); err != nil {
		t.Fatalf("%v; `make setup` installs Oclgrind", err)
	}
	for _, algorithm := range Algorithms() {
		t.Run(algorithm.Name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "oclgrind.icd"), []byte(oclgrindDriver+"\n"), 0o644); err != nil {
				t.Fatal(err)
			}
			log := filepath.Join(dir, "log")
			command := exec.Command(os.Args[0], "-test.run", "^TestContract$/^"+algorithm.Name+"$")
			command.Env = append(os.Environ(), "OCL_ICD_VENDORS="+dir, "OCLGRIND_LOG="+log,
				"OCLGRIND_DATA_RACES=1", "OCLGRIND_CHECK_API=1", "OCLGRIND_MAX_ERRORS=5", "OCLGRIND_LOCAL_MEM_SIZE=49152")
			if output, err := command.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
			if report, err := os.ReadFile(log); err != nil || len(report) > 0 {
				t.Errorf("Oclgrind's log: %v\n%s", err, report)
			}
		})
	}
}
