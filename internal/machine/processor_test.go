package machine

import "testing"

func TestThreadsArePinnedOnlyWithEveryCore(t *testing.T) {
	for _, name := range []string{"POCL_AFFINITY", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "GOMAXPROCS"} {
		t.Setenv(name, "")
	}
	for online, want := range map[string]bool{"0-3\n": true, "0-63\n": false, "0-1,4-5\n": false, "": false} {
		if got := pinning(online, 4) != nil; got != want {
			t.Errorf("with 4 of the cores %q, pinning is %v", online, got)
		}
	}
	if t.Setenv("POCL_AFFINITY", "0"); pinning("0-3\n", 4) != nil {
		t.Error("the user's choice was overridden")
	}
}
