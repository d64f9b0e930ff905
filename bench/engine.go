package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/report"
)

// engineSuite measures what docs/reliability.md promises. It has no peer.
func engineSuite(b *bench) {
	fmt.Print("\n| case | measured |\n|---|---|\n")
	for _, row := range []struct {
		name    string
		measure func() string
	}{
		{"sharing one 1 GB line", func() string { return b.sharing(b.oneLine()) }},
		{"sharing 100,000 tiny files", func() string { return b.sharing(b.tinyFiles()) }},
		{"sharing both at once", func() string { return b.sharing(b.oneLine(), b.tinyFiles()) }},
		{"memory: 10 million distinct words in 64M", b.smallBudget},
		{"checkpoint of a count, saved every 2 s",
			func() string { return b.checkpointCost("count", b.prose(25), "--copies", "8") }},
		{"checkpoint of a sort, which saves all its input", func() string {
			return b.checkpointCost("stream", "-input", b.sortRecords(10_000_000), "-mapper", "cat", "-reducer", "cat")
		}},
		{"straggler: one of four ranks at a quarter of its speed", b.straggler},
		{"size: one exchange between two ranks", b.largeExchange},
		{"size: sorting 6 GB on two ranks of 64M, capped at 288M in all", b.beyondMemory},
	} {
		if b.wants(row.name) {
			fmt.Printf("| %s | %s |\n", row.name, row.measure())
		}
	}
	check(os.RemoveAll(b.path("engine")))
}

// engineJob returns a job that writes its parts and its report where figures looks.
func (b *bench) engineJob(ranks int, args ...string) command {
	c := b.worker(ranks, slices.Concat(args, []string{
		"-o", b.path("engine/parts") + "/", "--overwrite", "--report", b.path("engine/report.json"), "--tmp", b.dataFolder,
	})...)
	check(os.MkdirAll(b.path("engine"), 0o755))
	if ranks > cores {
		c.args = slices.Insert(c.args, 1, "--oversubscribe")
	}
	return c
}

func (b *bench) figures() (r report.Report) {
	check(json.Unmarshal(must(os.ReadFile(b.path("engine/report.json"))), &r))
	return r
}

func byRank[T any](r report.Report, figure func(report.Rank) T) (figures []T) {
	for _, rank := range r.PerRank {
		figures = append(figures, figure(rank))
	}
	return figures
}

// slowest returns the most seconds that a rank spent in a phase.
func slowest(r report.Report, phase string) float64 {
	return slices.Max(byRank(r, func(rank report.Rank) float64 { return rank.Phases[phase] }))
}

func (b *bench) sharing(inputs ...string) string {
	took := b.measure(b.engineJob(cores, append([]string{"count"}, inputs...)...))[0]
	r := b.figures()
	read := byRank(r, func(rank report.Rank) float64 { return float64(rank.InputBytes) / float64(r.InputBytes) * 100 })
	busy := byRank(r, func(rank report.Rank) float64 { return rank.Phases[report.PhaseMap] })
	return fmt.Sprintf("%v; the ranks read %.0f%% and %.0f%%, and map for %.2f s and %.2f s",
		took, read[0], read[1], busy[0], busy[1])
}

func (b *bench) oneLine() string {
	return b.file("one-line.txt", func(out *bufio.Writer) {
		line := bytes.ReplaceAll(must(os.ReadFile(b.prose(1))), []byte("\n"), []byte(" "))
		writeCopies(out, line, 25)
	})
}

func (b *bench) smallBudget() string {
	took := b.measure(b.engineJob(cores, "count", b.distinctWords(10_000_000), "--memory", "64M"))[0]
	if rows := b.figures().OutputRecords; rows != 10_000_000 {
		failf("counted %d distinct words", rows)
	}
	return fmt.Sprintf("%v; rank 0 spills %v", took, memory.Size(b.figures().PerRank[0].SpilledBytes))
}

func (b *bench) checkpointCost(args ...string) string {
	saving := slices.Concat(args, []string{"--checkpoint", b.path("engine/saved"), "--checkpoint-every", "2s"})
	times := b.measure(b.engineJob(cores, args...), b.engineJob(cores, saving...))
	without, with := times[0].wall.Seconds(), times[1].wall.Seconds()
	return fmt.Sprintf("%.2f s against %.2f s: %+.0f%%", with, without, 100*(with/without-1))
}

// straggler gives each rank 40% of a core, and then the last one 10%.
func (b *bench) straggler() string {
	const ranks, period, quota = 4, 20_000, 8000
	job, groups := b.engineJob(alone, "count", b.prose(25), "--copies", "8", "--threads", "1"), []cgroup{}
	line := []string{environment("MPIRUN", "mpirun"), "--oversubscribe", "--bind-to", "none"}
	for rank := range ranks {
		group, made := newCgroup("cpu", strconv.Itoa(rank), "cpu.cfs_period_us", period)
		if !made {
			return "not measured"
		}
		defer group.remove()
		group.set("cpu.cfs_quota_us", quota)
		groups = append(groups, group)
		line = slices.Concat(line, []string{"-np", "1"}, group.enter(), job.args, []string{":"})
	}
	mapTime := func() float64 {
		command{args: line[:len(line)-1]}.run()
		return slowest(b.figures(), report.PhaseMap)
	}
	ideal := mapTime() * ranks / (ranks - 0.75)
	groups[ranks-1].set("cpu.cfs_quota_us", quota/4)
	took := mapTime()
	return fmt.Sprintf("the map phase takes %.1f s, %.2f× the ideal", took, took/ideal)
}

// countLines runs a streaming job that only counts what it is given.
func (b *bench) countLines(prefix []string, lines int, args ...string) (timing, report.Report) {
	job := b.engineJob(cores,
		append([]string{"stream", "-mapper", "cat", "-reducer", "wc -l", "-numReduceTasks", "2"}, args...)...)
	job.args = append(prefix, job.args...)
	took := job.run()
	for _, part := range must(filepath.Glob(b.path("engine/parts/part-*"))) {
		lines -= must(strconv.Atoi(strings.TrimSpace(string(must(os.ReadFile(part))))))
	}
	if lines != 0 {
		failf("%d lines were lost", lines)
	}
	return took, b.figures()
}

// largeExchange reads one compressed file, so that one rank maps everything.
func (b *bench) largeExchange() string {
	const lines = 2_400_000
	input := b.file("long-records.zst", func(out *bufio.Writer) {
		packed, value := must(zstd.NewWriter(out)), strings.Repeat("value ", 666)
		for number := range lines {
			must(fmt.Fprintf(packed, "%d\t%s\n", number, value))
		}
		check(packed.Close())
	})
	took, r := b.countLines(nil, lines, "-input", input, "--memory", "1G")
	return fmt.Sprintf("rank 0 sends %v to rank 1; %v", memory.Size(r.PerRank[0].SentBytes), took)
}

func (b *bench) beyondMemory() string {
	const lines, copies = 10_000_000, 6
	input := b.sortRecords(lines)
	group, made := newCgroup("memory", "cap", "memory.limit_in_bytes", 288<<20)
	if !made {
		return "not measured"
	}
	defer group.remove()
	took, r := b.countLines(group.enter(), lines*copies,
		"-input", input, "--copies", strconv.Itoa(copies), "--memory", "64M")
	return fmt.Sprintf("%v; each rank spills %v over all passes", took, memory.Size(r.PerRank[0].SpilledBytes))
}
