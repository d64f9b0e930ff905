//go:build faults

package faults

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// shardCount is how many files each of the folders corpus, shards, table and results has.
const shardCount = 24

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writeInputs makes text that is plain (corpus) and packed (shards), a packed table, and packed counts (results).
func writeInputs(t *testing.T) (folder string) {
	folder, random := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	words := rand.NewZipf(random, 1.3, 1, 400_000) // so that some trigrams stand out, and the rest are pruned
	for _, name := range []string{"corpus", "shards", "table", "results"} {
		check(t, os.Mkdir(filepath.Join(folder, name), 0o777))
	}
	for shard := range shardCount {
		var text, flat []byte
		for range 6000 {
			text = fmt.Appendf(text, "w%x ", words.Uint64())
		}
		for range 20_000 {
			flat = fmt.Appendf(flat, "w%x ", random.IntN(1+random.IntN(1+random.IntN(400_000))))
		}
		table := []byte("sensor,time,value\n")
		for row := range 4000 {
			table = fmt.Appendf(table, "s%d,%d,%d\n", random.IntN(50), random.IntN(1000), row)
		}
		var counts []byte
		for row := range 4000 {
			counts = fmt.Appendf(counts, "w%x\t%d\n", row*(1+shard%5), 1+row%7)
		}
		check(t, os.WriteFile(filepath.Join(folder, shardName("results", shard)), packed(t, counts), 0o666))
		check(t, os.WriteFile(filepath.Join(folder, "corpus", strconv.Itoa(shard)), flat, 0o666))
		check(t, os.WriteFile(filepath.Join(folder, shardName("shards", shard)), packed(t, text), 0o666))
		check(t, os.WriteFile(filepath.Join(folder, shardName("table", shard)), packed(t, table), 0o666))
	}
	return folder
}

func shardName(folder string, shard int) string {
	extension := map[string]string{"shards": "txt", "table": "csv", "results": "tsv"}[folder]
	return fmt.Sprintf("%s/%02d.%s.gz", folder, shard, extension)
}

func packed(t *testing.T, content []byte) []byte {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write(content)
	check(t, writer.Close())
	return buffer.Bytes()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
