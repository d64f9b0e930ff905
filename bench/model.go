package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/report"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// The job that the model describes.
const (
	modelRanks   = 1000
	modelThreads = 16
	modelBytes   = 100e12
	modelFiles   = 1e6
	networkRate  = 1.25e9 // bytes a second for each rank: 10 Gb/s
	statLatency  = 1e-3   // of a parallel file system
	statsAtOnce  = 2 * modelThreads
)

// modelSuite measures what each phase costs here, and scales that up.
func modelSuite(b *bench) {
	const keys = 10_000_000
	count := func(input string) report.Report {
		b.engineJob(cores, "count", input).run() // to warm the page cache
		b.engineJob(cores, "count", input).run()
		return b.figures()
	}
	grown := b.grown(asText, shards)
	prose, eighth := count(grown.folder), count(grown.files()[0])
	distinct, files := count(b.distinctWords(keys)), count(b.tinyFiles())
	check(os.RemoveAll(b.path("engine")))

	growth := math.Log(float64(prose.OutputRecords)/float64(eighth.OutputRecords)) /
		math.Log(float64(prose.InputBytes)/float64(eighth.InputBytes))
	vocabulary := func(bytes float64) float64 {
		return float64(prose.OutputRecords) * math.Pow(bytes/float64(prose.InputBytes), growth)
	}
	perKey := func(phase string) float64 { return slowest(distinct, phase) / (keys / cores) }
	perByte := slowest(prose, report.PhaseMap) / float64(prose.InputBytes/cores)
	perFile := slowest(files, report.PhaseList) / 100_000
	keySize := float64(distinct.PerRank[0].SentBytes) / (keys / cores / 2)
	cutting, mergingPerKey := manyRankCosts(keys)
	threadBytes := modelBytes / modelRanks / modelThreads
	ofThread, ofRank, ofAll := vocabulary(threadBytes), vocabulary(modelBytes/modelRanks), vocabulary(modelBytes)

	fmt.Printf("\nDistinct words grow as bytes^%.2f: %.2g a thread, %.2g a rank, %.2g in all.\n\n",
		growth, ofThread, ofRank, ofAll)
	fmt.Print("| phase | fitted to | modelled seconds |\n|---|---|---|\n")
	total := 0.0
	row := func(phase string, seconds float64, basis string, args ...any) {
		total += seconds
		fmt.Printf("| %s | %s | %.1f |\n", phase, fmt.Sprintf(basis, args...), seconds)
	}
	row("list", modelFiles*(perFile+statLatency/statsAtOnce/modelRanks), "%.1f µs a file, all taken as rank 0's",
		perFile*1e6)
	row("map", threadBytes*perByte+ofThread*perKey(report.PhaseMap), "%.2f ns a byte, and %.0f ns a distinct word",
		perByte*1e9, perKey(report.PhaseMap)*1e9)
	row("splitters", ofThread*perKey(report.PhaseReduce)+cutting, "merging the threads' runs at %.0f ns a word, "+
		"and %.2f s to cut a run 1,000 ways", perKey(report.PhaseReduce)*1e9, cutting)
	row("exchange", ofRank*keySize/networkRate, "%.0f bytes a word, at the network's rate", keySize)
	row("reduce", ofRank/modelThreads*mergingPerKey, "%.0f ns a word, merging 1,000 runs", mergingPerKey*1e9)
	row("write", ofAll/modelRanks*perKey(report.PhaseWrite), "%.0f ns a row", perKey(report.PhaseWrite)*1e9)
	fmt.Printf("| all | | %.0f |\n", total)
	b.modelTopGramsOfC4()
}

// modelTopGramsOfC4 scales the two passes over gzipped JSON Lines, as which C4 is stored.
func (b *bench) modelTopGramsOfC4() {
	const c4Bytes, c4Cores = 839e9, 224
	top := b.count("text.tsv", b.grown(asGzip, shards).folder, "--ngram", "10", "--top", "100")
	took, unpacked := b.measure(top)[0], int64(0)
	for _, path := range b.grown(asJSONLines, shards).files() {
		unpacked += must(os.Stat(path)).Size()
	}
	perByte := took.wall.Seconds() * cores / float64(unpacked)
	fmt.Printf("\nThe top 10-grams take a core %.1f ns for each unpacked byte: %.0f s for C4 on %d cores.\n",
		perByte*1e9, c4Bytes*perByte/c4Cores, c4Cores)
}

// manyRankCosts times the two steps that grow with the ranks: cutting a run into
// a slice for each, and merging a run from each.
func manyRankCosts(keys uint64) (cutting, mergingPerKey float64) {
	ctx, store := context.Background(), sortpartition.NewStore(math.MaxInt64, nil)
	defer store.Close()
	sorted, writer := make(sortpartition.Runs, modelRanks), runs.NewWriter(store)
	for rank := range sorted {
		words := make([]string, keys/modelRanks)
		for i := range words {
			words[i] = strconv.FormatUint(uint64(i*modelRanks+rank)*0x9E3779B97F4A7C15>>16, 36)
		}
		slices.Sort(words)
		for _, word := range words {
			writer.Add([]byte(word), []byte{1})
		}
		sorted[rank] = must(writer.Finish())
	}
	start := time.Now()
	merged := must(runs.Merge(ctx, store, sorted, nil))
	mergingPerKey, start = time.Since(start).Seconds()/float64(keys), time.Now()
	_, _, err := sortpartition.Partition(ctx, cluster.Alone(), sortpartition.Runs{merged},
		sortpartition.Rule{WithinKeys: true}, modelRanks)
	check(err)
	return time.Since(start).Seconds(), mergingPerKey
}
