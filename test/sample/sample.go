// Package sample makes up inputs for every job, always the same, and large enough
// to be split.
package sample

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
)

const (
	// splitTwice is enough for three splits: small inputs are cut at 256 KiB.
	splitTwice = 600 << 10
	// splitForStream is past the 8 MiB at which a streaming job's input is cut.
	splitForStream = 9 << 20
)

// author makes up text, the same for each seed.
type author struct {
	*rand.Rand
	words []string
	zipf  *rand.Zipf
}

func newAuthor(seed uint64) author {
	a := author{Rand: rand.New(rand.NewPCG(seed, 1))}
	a.words = strings.Fields("the of The don't it’s U.S. 3.14 1,000 well-known naïve Straße ΟΔΟΣ мир 東京 ﬁne " +
		"pneumonoultramicroscopicsilicovolcanoconiosis")
	syllables := strings.Fields("ka to mi re su lo an é ti ne ro")
	for range 1500 {
		word := ""
		for range 1 + a.IntN(4) {
			word += syllables[a.IntN(len(syllables))]
		}
		a.words = append(a.words, word)
	}
	a.zipf = rand.NewZipf(a.Rand, 1.2, 4, uint64(len(a.words)-1))
	return a
}

// text has sentences, lines and paragraphs, and at least size bytes.
func (a author) text(size int) string {
	gaps := []string{", ", ". ", ". A ", "? \"So\" ", "\n", ".\n", ".\n\n", "\r\n"}
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(a.words[a.zipf.Uint64()])
		if a.IntN(6) == 0 {
			text.WriteString(gaps[a.IntN(len(gaps))])
		} else {
			text.WriteByte(' ')
		}
	}
	return text.String()
}

type reading struct {
	ID     int64   `json:"id" parquet:"id"`
	Sensor string  `json:"sensor" parquet:"sensor,dict"`
	Time   string  `json:"time" parquet:"time"`
	Value  float64 `json:"value" parquet:"value"`
	Party  string  `json:"party" parquet:"party"`
	Text   string  `json:"text" parquet:"text"`
}

func (a author) readings(count int) []reading {
	readings := make([]reading, count)
	for i := range readings {
		readings[i] = reading{
			ID:     int64(i),
			Sensor: fmt.Sprintf("s%d", a.zipf.Uint64()%200),
			Time:   time.Unix(1_600_000_000+a.Int64N(1e8), 0).UTC().Format(time.RFC3339),
			Value:  float64(a.IntN(200_000)-50_000) / 100,
			Party:  []string{"left", "right", "centre"}[a.IntN(3)],
			Text:   a.text(20 + a.IntN(160)),
		}
	}
	return readings
}

// tableFiles returns the readings in each format. Their texts hold line ends and quotes.
func tableFiles(t testing.TB, readings []reading) map[string][]byte {
	var separated, lines, columns bytes.Buffer
	rows := [][]string{{"id", "sensor", "time", "value", "party", "text"}}
	for _, r := range readings {
		value := strconv.FormatFloat(r.Value, 'f', 2, 64)
		rows = append(rows, []string{strconv.FormatInt(r.ID, 10), r.Sensor, r.Time, value, r.Party, r.Text})
		check(t, json.NewEncoder(&lines).Encode(r))
	}
	check(t, csv.NewWriter(&separated).WriteAll(rows))
	check(t, parquet.Write(&columns, readings, parquet.MaxRowsPerRowGroup(700)))
	return map[string][]byte{
		"readings.csv":     separated.Bytes(),
		"readings.csv.gz":  gzipped(t, separated.Bytes()),
		"readings.jsonl":   lines.Bytes(),
		"readings.parquet": columns.Bytes(),
	}
}

func gzipped(t testing.TB, content []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write(content)
	check(t, err)
	check(t, writer.Close())
	return packed.Bytes()
}

func tarred(t testing.TB, files map[string][]byte) []byte {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		check(t, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}))
		_, err := writer.Write(files[name])
		check(t, err)
	}
	check(t, writer.Close())
	return archive.Bytes()
}

// Write returns a folder with the inputs.
func Write(t testing.TB) string {
	files := map[string][]byte{}
	for seed, name := range []string{"ann", "bo", "cy"} {
		writer := newAuthor(uint64(seed))
		for i := range 8 {
			files[fmt.Sprintf("corpus/%s/%d.txt", name, i)] = []byte(writer.text(splitTwice / 24))
		}
	}
	files["corpus.tar"] = tarred(t, files)

	a := newAuthor(7)
	maps.Copy(files, tableFiles(t, a.readings(5000)))
	files["book.txt"] = []byte(a.text(splitTwice))
	files["book.txt.gz"] = gzipped(t, files["book.txt"])
	files["page.html"] = []byte("<html><style>p {}</style><p>caf&eacute; <b>" + a.text(10_000) + "</b></p></html>")
	files["stop.txt"] = []byte("the\nof\nka\n")
	var sensors, baskets, log []byte
	sensors = append(sensors, "sensor,site\n"...)
	for i := 20; i < 260; i++ {
		sensors = fmt.Appendf(sensors, "s%d,\"site %d, north\"\n", i%230, i)
	}
	for len(baskets) < splitTwice {
		baskets = fmt.Appendf(baskets, "item %d,item %d,item %d\n", a.zipf.Uint64(), a.IntN(40), a.IntN(9))
	}
	for i := 0; len(log) < splitForStream; i++ {
		log = fmt.Appendf(log, "k%d.%d\t%s\n", a.IntN(500), i, strings.Repeat("x", a.IntN(2000)))
	}
	files["sensors.csv"], files["baskets.csv"], files["log.tsv"] = sensors, baskets, log

	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, content, 0o666))
	}
	return folder
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
