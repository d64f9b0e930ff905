package cluster

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"time"
)

// Launch is what mpirun or srun told this process through its environment.
type Launch struct {
	Rank int
	Size int // 1 for a process started alone; 0 if mpirun does not say
	// IsDirect says that neither started it, so nothing forwards its output.
	IsDirect bool
}

// Launched reads that environment without starting MPI.
func Launched() Launch {
	// With -pmi-port, Hydra tells a rank only its number and where to ask for the rest.
	if rank, err := strconv.Atoi(os.Getenv("PMI_ID")); err == nil && os.Getenv("PMI_PORT") != "" {
		return Launch{Rank: rank}
	}
	// Slurm's step comes last: mpirun's daemons are themselves tasks of a step.
	for _, names := range [][2]string{
		{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
		{"PMI_RANK", "PMI_SIZE"},
		{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
		{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
	} {
		if size, err := strconv.Atoi(os.Getenv(names[1])); err == nil {
			rank, _ := strconv.Atoi(os.Getenv(names[0]))
			return Launch{Rank: rank, Size: size}
		}
	}
	if rank, err := strconv.Atoi(cmp.Or(os.Getenv("PMIX_RANK"), os.Getenv("PALS_RANKID"))); err == nil {
		return Launch{Rank: rank}
	}
	return Launch{Size: 1, IsDirect: true}
}

// Join connects this process to the job that it was launched in. A process
// that is the only rank never starts MPI. Starting and stopping MPI may each
// take up to timeout; 0 waits for ever.
func Join(timeout time.Duration) (*Comm, error) {
	launch := Launched()
	if launch.Size == 1 {
		return Alone(), nil
	}
	comm, err := startMPI(timeout)
	if err != nil {
		return nil, err
	}
	if launch.Size != 0 && comm.size != launch.Size {
		comm.Close()
		return nil, notConnected(launch.Size, comm.size)
	}
	return comm, nil
}

func notConnected(started, connected int) error {
	inShell := ""
	if os.Getenv("SLURM_PTY_PORT") != "" { // set by srun --pty
		inShell = "in a shell from srun --pty, unset SLURM_STEP_NUM_TASKS to run one rank alone; otherwise "
	}
	return fmt.Errorf("%d ranks were started, but MPI connected only %d: this program was built for %s; "+
		"%sstart it with that MPI's mpirun (under srun, add --mpi=pmix or --mpi=pmi2), "+
		"or rebuild it with make MPICC=…", started, connected, Library(), inShell)
}
