package run

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// pastIntelScript returns the program that Intel's mpirun is meant to start, or else
// mpirun. Intel's is a shell script, which dies of the signal to save instead of
// passing it on, and may find another MPI's mpiexec.hydra on the path.
func pastIntelScript(mpirun string) string {
	script, _ := filepath.EvalSymlinks(mpirun)
	hydra, err := findExecutable(filepath.Join(filepath.Dir(script), "mpiexec.hydra"))
	if err != nil || filepath.Base(script) != "mpirun" {
		return mpirun
	}
	if text, _ := os.ReadFile(script); bytes.HasPrefix(text, []byte("#!")) && bytes.Contains(text, []byte("I_MPI_")) {
		return hydra
	}
	return mpirun
}

// intelPlacement names the hosts. Intel MPI takes no counts in that list: it
// gives -ppn ranks to each entry in turn.
func intelPlacement(hosts Hosts) []string {
	if hosts.fillInOrder() {
		return []string{"-hosts", strings.Join(hosts.names(), ","), "-ppn", strconv.Itoa(hosts[0].Ranks)}
	}
	var entries []string
	for _, host := range hosts {
		entries = append(entries, slices.Repeat([]string{host.Name}, host.Ranks)...)
	}
	return []string{"-hosts", strings.Join(entries, ","), "-ppn", "1"}
}

// intelSettings returns, as NAME=VALUE, what the user has not chosen otherwise.
// Those for a batch system are the ones that Intel's mpirun would have made.
func intelSettings() (settings []string) {
	add := func(setting, unlessSet string) {
		if !slices.ContainsFunc(os.Environ(), func(own string) bool { return strings.HasPrefix(own, unlessSet) }) {
			settings = append(settings, setting)
		}
	}
	add("I_MPI_PIN=off", "I_MPI_PIN")
	add("I_MPI_JOB_RESPECT_PROCESS_PLACEMENT=off", "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT") // else -ppn may be ignored
	switch {
	case inSlurm():
		add("I_MPI_HYDRA_BOOTSTRAP=slurm", "I_MPI_HYDRA_BOOTSTRAP")
	case inPBS():
		add("I_MPI_HYDRA_BOOTSTRAP=pbs", "I_MPI_HYDRA_BOOTSTRAP")
		add("I_MPI_HYDRA_RMK=pbs", "I_MPI_HYDRA_RMK")
	case inLSF():
		add("I_MPI_HYDRA_RMK=lsf", "I_MPI_HYDRA_RMK")
	}
	return settings
}
