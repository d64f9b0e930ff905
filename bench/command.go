package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// cores is how many every command gets.
	cores = 2
	// alone is the number of ranks that runs a program without mpirun.
	alone = 0
	// longRun is a time that varies too little to be worth repeating.
	longRun = 10 * time.Second
)

// command is a program to time.
type command struct {
	name          string // for the table
	args          []string
	stdin, stdout string // files, if any
	folder        string
	inputs        []string // files and folders to bring into the page cache
	result        string   // removed before each run, so that freeing it is not timed
}

// timing is how one run went.
type timing struct {
	wall      time.Duration
	peakBytes int64 // resident, of the largest process
}

func (t timing) String() string {
	return fmt.Sprintf("%.3g s, %d MB", t.wall.Seconds(), t.peakBytes>>20)
}

// worker returns a command that runs the worker on some ranks, or alone.
func (b *bench) worker(ranks int, args ...string) command {
	c := underMPI(ranks, b.workerPath, args...)
	for i := 1; i < len(args); i++ {
		if (args[i-1] == "-o" || args[i-1] == "-output") && strings.HasPrefix(args[i], b.dataFolder+"/") {
			c.result = args[i]
		}
	}
	return c
}

// underMPI is worker for any program.
func underMPI(ranks int, program string, args ...string) command {
	var line []string
	if ranks != alone {
		line = []string{environment("MPIRUN", "mpirun"), "-np", strconv.Itoa(ranks)}
		if runtime.NumCPU() > cores {
			line = append(line, "--bind-to", "none") // or it would undo taskset
		}
	}
	return command{name: "rankfold", args: append(append(line, program), args...)}
}

// run runs a command once. It must succeed.
func (c command) run() timing {
	line := c.args
	if runtime.NumCPU() > cores && runtime.GOOS == "linux" {
		line = append([]string{"taskset", "-c", fmt.Sprintf("0-%d", cores-1)}, line...)
	}
	process := exec.Command(line[0], line[1:]...)
	process.Dir = c.folder
	process.Env = append(os.Environ(), "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	var log bytes.Buffer
	process.Stderr = &log
	if c.stdin != "" {
		file := must(os.Open(c.stdin))
		defer func() { check(file.Close()) }()
		process.Stdin = file
	}
	if c.stdout != "" {
		file := must(os.Create(c.stdout))
		defer func() { check(file.Close()) }()
		process.Stdout = file
	}
	if c.result != "" {
		check(os.RemoveAll(c.result))
		syscall.Sync()
	}
	forgetOwnPeak()
	start := time.Now()
	if err := process.Run(); err != nil {
		failf("%s: %v\n%s", strings.Join(line, " "), err, &log)
	}
	result := timing{time.Since(start), process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS == "linux" {
		result.peakBytes <<= 10
	}
	return result
}

// forgetOwnPeak is needed since on Linux a child starts with its parent's peak.
func forgetOwnPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}

// measure runs the commands in turns, and returns the median run of each.
func (b *bench) measure(commands ...command) []timing {
	syscall.Sync() // so that writing new data does not disturb the first run
	for _, c := range commands {
		if len(c.inputs) > 0 {
			command{args: slices.Concat([]string{"find"}, c.inputs, strings.Fields("-type f -exec cat {} +"))}.run()
		}
	}
	all := make([][]timing, len(commands))
	for round := range max(b.runs, 1) {
		for i, c := range commands {
			if round == 0 || all[i][0].wall < longRun {
				all[i] = append(all[i], c.run())
			}
		}
	}
	medians := make([]timing, len(commands))
	for i, runs := range all {
		slices.SortFunc(runs, func(a, b timing) int { return int(a.wall - b.wall) })
		medians[i] = runs[(len(runs)-1)/2]
	}
	return medians
}

// compare measures two commands, has verify check what they wrote, and prints
// how many times faster ours is.
func (b *bench) compare(row string, ours, peer command, verify func()) {
	times := b.measure(ours, peer)
	verify()
	ratio := times[1].wall.Seconds() / times[0].wall.Seconds()
	b.printRow(row, times[0].String(), peer.name, times[1].String(), fmt.Sprintf("%.3g×", ratio))
}

// report is compare for a command that has no peer.
func (b *bench) report(row string, ours command, verify func()) {
	times := b.measure(ours)
	verify()
	b.printRow(row, times[0].String(), "", "", "")
}

func (b *bench) printRow(cells ...string) {
	if !b.inTable {
		fmt.Print("\n| job | rankfold | peer | its time and memory | ratio |\n|---|---|---|---|---|\n")
		b.inTable = true
	}
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
}
