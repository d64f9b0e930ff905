//go:build cluster

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// useIntelMPI does what loading its module would. A worker that was built for
// Debian's MPICH then finds Intel's library, which has the same interface.
func (s *site) useIntelMPI() {
	root := os.Getenv("I_MPI_ROOT")
	if root == "" {
		s.t.Fatal("I_MPI_ROOT is not set; make test-cluster installs Intel MPI")
	}
	libraries := filepath.Join(root, "lib")
	if err := os.Symlink(filepath.Join(libraries, "libmpi.so.12"), s.path("libmpich.so.12")); err != nil {
		s.t.Fatal(err)
	}
	s.environment = []string{
		"LD_LIBRARY_PATH=" + s.dir + ":" + libraries, "FI_PROVIDER_PATH=" + libraries, "FI_PROVIDER=tcp",
		"I_MPI_FABRICS=ofi", // the hosts have one /dev/shm between them
	}
	s.launcherFlags = []string{"--mpirun", filepath.Join(root, "bin", "mpirun")}
}

func TestClusterIntelMPI(t *testing.T) {
	t.Parallel()
	s, worker := newSite(t), mpichWorker(t)
	s.useIntelMPI()
	_, launcher := s.onHosts()
	for ranks, hosts := range map[string]string{"4": "host1 host2 host3 host4", "5": "host1 host1 host2 host3 host4"} {
		count := launcher("run", "-n", ranks, "--program", worker, "--", "count", "corpus", "--report", "report.json")
		s.wantCounts(count.Output(t))
		s.wantHosts(hosts)
	}
	wantText(t, s.report().MPI, "Intel")
	wantText(t, launcher("doctor", "--program", worker).Output(t), "(Intel MPI ", "No problem found")
	s.interrupt(worker)

	// The launcher waits for ranks that are slow to save. Like the worker's, they leave together.
	slowToSave := `save() { sleep 1; echo >>saves; until [ $(wc -l <saves) = 4 ]; do sleep 0.1; done; exit 1; }
trap save USR1; echo >>started; while :; do sleep 0.1; done`
	job := launcher("run", "--program", "sh", "--", "-c", slowToSave, "--checkpoint").Start(t)
	job.Await("the ranks", func() bool { return readFile(s.dir, "started") == strings.Repeat("\n", 4) })
	send(t, job, syscall.SIGTERM)
	if result, saves := job.Wait(), len(readFile(s.dir, "saves")); result.Status != 1 || saves != 4 {
		t.Errorf("%d ranks had saved at the end: %+v", saves, result)
	}
}
