package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/harness"
)

// asRank names the job that this test program runs as a rank under mpirun.
const asRank = "RANKFOLD_TEST_AS_RANK"

var rankJobs = map[string]func(context.Context, *Comm) error{
	"suite": func(ctx context.Context, c *Comm) error {
		if err := survivesNilPointer(); err != nil {
			return err
		}
		if err := suite(ctx, c); err != nil {
			return err
		}
		return leaveMessages(ctx, c)
	},
	"ring": checkRing,
	"careless": func(ctx context.Context, c *Comm) error {
		_ = checkRing(ctx, c)
		<-ctx.Done()
		return ctx.Err()
	},
	"nothing": func(context.Context, *Comm) error { return nil },
}

func survivesNilPointer() (err error) {
	defer func() {
		if _, isFault := recover().(runtime.Error); isFault {
			err = nil
		}
	}()
	var nowhere *Comm
	return fmt.Errorf("read %d through a nil pointer", nowhere.Rank())
}

// leaveMessages sends a short message and a long one that nobody asks for.
func leaveMessages(ctx context.Context, c *Comm) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	for _, size := range []int{1, 2 << 20} {
		_ = c.Send(ctx, (c.rank+1)%c.size, TagListing, make([]byte, size))
	}
	return nil
}

func TestMain(m *testing.M) {
	job := rankJobs[os.Getenv(asRank)]
	if job == nil {
		os.Exit(m.Run())
	}
	c, err := Join(time.Minute)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer c.Close()
	watch := Supervision{Report: func(f *Failure) { fmt.Printf("retry %v: %v\n", f.Kind == fault.Retry, f) }}
	if c.Run(context.Background(), watch, func(ctx context.Context) error { return job(ctx, c) }) == nil {
		fmt.Printf("one of %d\n", c.size)
	}
}

// underShim runs a job of this program.
func underShim(t *testing.T, shim string, ranks int, job string, env ...string) (printed, logged string) {
	t.Helper()
	return checked(t, shim, ranks, append(env, asRank+"="+job, os.Args[0])...)
}

// checked returns what the ranks of a command line printed. It fails unless they left MPI
// with every message received, having used little memory, all of it MPI's own.
func checked(t *testing.T, shim string, ranks int, line ...string) (printed, logged string) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "log")
	args := append([]string{"LD_PRELOAD=" + shim, "RANKFOLD_SHIM_LOG=" + log}, line...)
	printed = harness.Command{Program: "env", Args: args, Ranks: ranks}.Output(t)
	content, err := os.ReadFile(log)
	if err != nil {
		t.Fatal(err)
	}
	finalized, unreceived := 0, 0
	for counts := range strings.Lines(strings.ReplaceAll(string(content), "flipped\n", "")) {
		var sent, received, allocated int
		const form = "sent %d received %d unfinished 0 allocated %d funneled 1"
		_, err := fmt.Sscanf(counts, form, &sent, &received, &allocated)
		if err != nil || sent == 0 || allocated > 16<<20 {
			t.Errorf("%q ended with: %s", line, counts)
		}
		finalized++
		unreceived += sent - received
	}
	if finalized != ranks || unreceived != 0 {
		t.Errorf("%q: %d ranks finalized, with %d messages unreceived", line, finalized, unreceived)
	}
	return printed, string(content)
}

func TestUnderMPI(t *testing.T) {
	t.Parallel()
	if got, _ := underShim(t, harness.MPIShim(t), 4, "suite"); got != strings.Repeat("one of 4\n", 4) {
		t.Error(got)
	}
}

func TestUnderMPIAWorkerPrintsOnlyItsRows(t *testing.T) {
	t.Parallel()
	shim, worker := harness.MPIShim(t), os.Getenv("RANKFOLD_TEST_WORKER") // one built for another MPI
	if worker == "" {
		worker = harness.Worker(t)
	}
	text := filepath.Join(t.TempDir(), "text.txt")
	if err := os.WriteFile(text, harness.GoFile(t, "src/testdata/Isaac.Newton-Opticks.txt"), 0o666); err != nil {
		t.Fatal(err)
	}
	args := []string{"count", "--ngram", "3", "--sort", "count", text}
	got, _ := checked(t, shim, 3, append([]string{worker}, args...)...)
	if want := (harness.Command{Program: worker, Args: args}).Output(t); got != want || want == "" {
		t.Errorf("got %d bytes that end in %q, want %d", len(got), got[max(0, len(got)-200):], len(want))
	}
}

func TestUnderMPIADamagedMessageIsOneError(t *testing.T) {
	t.Parallel()
	shim := harness.MPIShim(t)
	// Of a collective, in a fragment's header, and in the second fragment of a message.
	for flip, job := range map[string]string{"1:1:130": "ring", "0:3:70": "careless", "1:5:99999": "ring"} {
		got, _ := underShim(t, shim, 2, job, "RANKFOLD_SHIM_FLIP="+flip)
		want := fmt.Sprintf("retry true: a message from rank %c arrived damaged", flip[0])
		if !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 1 {
			t.Errorf("flipping %s gave: %s", flip, got)
		}
	}
}

func TestUnderMPIADamagedOutcomeDoesNotHang(t *testing.T) {
	t.Parallel()
	// Rank 0 sends the hosts' names, and then the outcome, unless a heartbeat comes first.
	got, logged := underShim(t, harness.MPIShim(t), 2, "nothing", "RANKFOLD_SHIM_FLIP=0:2:200")
	failed := strings.Contains(got, "arrived damaged") && strings.Count(got, "\n") == 1
	if !strings.Contains(logged, "flipped") || got != "one of 2\none of 2\n" && !failed {
		t.Errorf("got %q, and the log %q", got, logged)
	}
}

func TestLaunched(t *testing.T) {
	for settings, want := range map[string]Launch{
		"PMI_RANK=2 PMI_SIZE=3":    {Rank: 2, Size: 3},
		"PMI_ID=1 PMI_PORT=a:4000": {Rank: 1},
		"PMI_ID=1 PMI_PORT=a:4000 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1": {Rank: 1},
		"PMI_ID=1": {Size: 1, IsDirect: true},
	} {
		t.Run(settings, func(t *testing.T) {
			for setting := range strings.FieldsSeq(settings) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			if got := Launched(); got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestAShellFromSrunGetsItsOwnAdvice(t *testing.T) {
	for port, want := range map[string]bool{"": false, "4000": true} {
		t.Setenv("SLURM_PTY_PORT", port)
		if err := notConnected(4, 1); strings.Contains(err.Error(), "unset SLURM_STEP_NUM_TASKS") != want {
			t.Errorf("with the port %q: %v", port, err)
		}
	}
}
