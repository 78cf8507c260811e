package main

import (
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var realSlurm = flag.Bool("slurm", false, "run the tests that start a Slurm cluster of their own")

// The node claims four cores whatever it has. Accounting is off, as on many clusters.
const slurmConf = `ClusterName=test
SlurmctldHost=%[1]s(127.0.0.1)
SlurmctldPort=%[2]d
SlurmdPort=%[3]d
SlurmUser=%[4]s
SlurmdUser=%[4]s
StateSaveLocation=%[5]s/state
SlurmdSpoolDir=%[5]s/spool
SlurmctldPidFile=%[5]s/slurmctld.pid
SlurmdPidFile=%[5]s/slurmd.pid
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthType=auth/none
AuthInfo=cred_expire=5
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MessageTimeout=60
MinJobAge=2
MaxArraySize=5
NodeName=node NodeHostname=%[1]s NodeAddr=127.0.0.1 CPUs=4 RealMemory=4096
PartitionName=main Nodes=node Default=YES State=UP
PartitionName=closed Nodes=node State=DOWN
`

// startCluster runs a controller and one node on loopback until the test ends, and points Slurm's
// commands at them.
func startCluster(t *testing.T) {
	if !*realSlurm {
		t.Skip("`make test-slurm` runs this")
	}
	w := workspace{t, t.TempDir()}
	host, onLoopback := loopbackHost(w)
	me, err := user.Current()
	w.check(err)
	conf := filepath.Join(w.dir, "slurm.conf")
	ports := freePorts(w)
	w.check(os.WriteFile(conf, fmt.Appendf(nil, slurmConf, host, ports[0], ports[1], me.Username, w.dir), 0o600))
	for _, setting := range os.Environ() { // of a real cluster that the test may be running on
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, "SLURM_") || strings.HasPrefix(name, "SBATCH_") {
			t.Setenv(name, "")
			w.check(os.Unsetenv(name))
		}
	}
	t.Setenv("SLURM_CONF", conf)
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")

	for _, daemon := range [][]string{{"slurmctld", "-D"}, {"slurmd", "-D", "-N", "node"}} {
		arguments := slices.Concat(onLoopback, daemon)
		command, log := exec.Command(arguments[0], arguments[1:]...), new(strings.Builder)
		command.Dir, command.Stdout, command.Stderr, command.WaitDelay = w.dir, log, log, time.Second
		command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		w.check(command.Start())
		t.Cleanup(func() {
			_ = command.Process.Signal(syscall.SIGTERM)
			if _ = command.Wait(); t.Failed() {
				t.Logf("%s:\n%s", daemon[0], log)
			}
		})
	}
	w.awaitSlurm("the node", func() bool {
		state, _ := exec.Command("sinfo", "--noheader", "--partition=main", "--format=%T").Output()
		return string(state) == "idle\n"
	})
	t.Cleanup(func() {
		w.output("scancel", "--user="+me.Username)
		w.awaitEmptyQueue()
	})
}

// loopbackHost gives the daemons a host name that means loopback, since they listen on its address
// and take orders from anyone. Where the machine's name does not, they get a name space of their own.
func loopbackHost(w workspace) (host string, prefix []string) {
	host, err := os.Hostname()
	w.check(err)
	if addresses, err := net.LookupIP(host); err == nil && !slices.ContainsFunc(addresses, func(ip net.IP) bool {
		return ip.To4() != nil && !ip.Equal(net.IPv4(127, 0, 0, 1))
	}) {
		host, _, _ = strings.Cut(host, ".")
		return host, nil
	}
	prefix = []string{"unshare", "--uts", "sh", "-c", `hostname localhost && exec "$@"`, "sh"}
	if output, err := exec.Command(prefix[0], append(prefix[1:], "true")...).CombinedOutput(); err != nil {
		w.Fatalf("%s is not 127.0.0.1, so Slurm would listen elsewhere; name it so in /etc/hosts, or run as root: %s", host, output)
	}
	return "localhost", prefix
}

func freePorts(w workspace) (ports [2]int) {
	for i := range ports {
		listener, err := net.Listen("tcp4", "127.0.0.1:0")
		w.check(err)
		defer listener.Close()
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	return ports
}

func (w workspace) awaitSlurm(what string, happened func() bool) {
	w.Helper()
	for deadline := time.Now().Add(10 * time.Minute); !happened(); time.Sleep(500 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("waited in vain for %s", what)
		}
	}
}

func (w workspace) awaitEmptyQueue() {
	w.Helper()
	w.awaitSlurm("the queue to empty", func() bool { return w.output("squeue", "--noheader") == "" })
}
