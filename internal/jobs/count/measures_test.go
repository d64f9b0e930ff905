package count_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/jobs/count"
	"github.com/rankfold/rankfold/internal/output"
)

type document struct {
	name, group string
	words       []string
}

// newDocuments writes short records in three groups, of which some share a name, and
// two files that splits and batches cut.
func newDocuments(t *testing.T) (folder string, documents []document) {
	folder = t.TempDir()
	random := rand.New(rand.NewPCG(3, 4))
	zipf := rand.NewZipf(random, 1.3, 1, 400)
	draw := func(size int) (words []string) {
		for range size {
			words = append(words, fmt.Sprint("w", zipf.Uint64()))
		}
		return words
	}
	var records strings.Builder
	for i := range 150 {
		d := document{fmt.Sprint("record", i%140), fmt.Sprint("group", random.IntN(3)), draw(i % 40)}
		fmt.Fprintf(&records, `{"id": %q, "source": %q, "text": %q}`+"\n", d.name, d.group, strings.Join(d.words, " "))
		documents = append(documents, d)
	}
	write(t, filepath.Join(folder, "records.jsonl"), records.String())
	for _, size := range []int{7_000, 12_000} {
		d := document{filepath.Join(folder, fmt.Sprint(size, ".txt")), "(none)", draw(size)}
		write(t, d.name, strings.Join(d.words, " "))
		documents = append(documents, d)
	}
	return folder, documents
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func limit(text string) (l count.DocumentLimit) {
	if err := l.Set(text); err != nil {
		panic(err)
	}
	return l
}

var listed = []string{"w3", "w0 w1", "absent", "w0", "w250", "w1 w0 w0", "w17"}

// table is the count of each n-gram in each of some rows.
type table struct {
	count.Options
	cells map[string]map[string]int64
	sizes map[string]map[int]int64 // by row, then length
}

func newTable(o count.Options) table {
	return table{o, map[string]map[string]int64{}, map[string]map[int]int64{}}
}

func (t table) add(row string, words []string) {
	if t.sizes[row] == nil {
		t.sizes[row] = map[int]int64{}
	}
	for n := t.Lengths.Shortest(); n <= t.Lengths.Longest(); n++ {
		for i := 0; i+n <= len(words); i++ {
			gram := strings.Join(words[i:i+n], " ")
			if t.cells[gram] == nil {
				t.cells[gram] = map[string]int64{}
			}
			t.cells[gram][row]++
			t.sizes[row][n]++
		}
	}
}

func (t table) total(gram string) (total int64) {
	for _, n := range t.cells[gram] {
		total += n
	}
	return total
}

func (t table) kept() []string {
	bound := func(l count.DocumentLimit, otherwise string) float64 {
		text, isShare := strings.CutSuffix(cmp.Or(l.String(), otherwise), "%")
		n, _ := strconv.ParseFloat(text, 64)
		if isShare {
			return n * float64(len(t.sizes)) / 100
		}
		return n
	}
	least, most := bound(t.MinDocuments, "0"), bound(t.MaxDocuments, "100%")
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.cells)), func(gram string) bool {
		holding := float64(len(t.cells[gram]))
		return t.total(gram) < int64(t.MinCount) || holding < least || holding > most ||
			t.VocabFile != "" && !slices.Contains(listed, gram)
	})
}

// row has DP as Gries defines it: half the sum, over all documents, of |observed − expected|.
func (t table) row(gram string) string {
	length, total := len(strings.Fields(gram)), t.total(gram)
	var size, differences int64
	for _, sizes := range t.sizes {
		size += sizes[length]
	}
	for row, sizes := range t.sizes {
		difference := t.cells[gram][row]*size - sizes[length]*total
		differences += max(difference, -difference)
	}
	row := fmt.Appendf(nil, "%s\t%d", gram, total)
	if t.Documents {
		row = fmt.Appendf(row, "\t%d", len(t.cells[gram]))
	}
	fraction := func(a, b int64) {
		x, _ := big.NewRat(a, b).Float64()
		row = output.AppendFloat(append(row, '\t'), x)
	}
	if t.PerMillion {
		fraction(total*1e6, size)
	}
	if t.Dispersion {
		fraction(differences, 2*total*size)
	}
	return string(row) + "\n"
}

func plainMeasures(documents []document, o count.Options) (rows string) {
	tables := map[string]table{}
	for i, d := range documents {
		group := ""
		if o.Groups.IsSet() {
			group = d.group + "\t"
		}
		if tables[group].cells == nil {
			tables[group] = newTable(o)
		}
		tables[group].add(strconv.Itoa(i), d.words)
	}
	for _, group := range slices.Sorted(maps.Keys(tables)) {
		t := tables[group]
		kept := t.kept()
		if o.ByCount || o.Top > 0 {
			slices.SortStableFunc(kept, func(a, b string) int { return cmp.Compare(t.total(b), t.total(a)) })
		}
		for _, gram := range kept[:min(len(kept), cmp.Or(int(o.Top), len(kept)))] {
			rows += group + t.row(gram)
		}
	}
	return rows
}

func writeListed(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "vocab")
	write(t, path, strings.ToUpper(strings.Join(listed, "\r\n")))
	return path
}

func TestMeasuresAreThePlainOnes(t *testing.T) {
	folder, documents := newDocuments(t)
	vocab := writeListed(t)
	for name, options := range map[string]count.Options{
		"rates":           {PerMillion: true, MinCount: 2},
		"top rates":       {Grams: gramsOf(2, 3), PerMillion: true, Top: 30},
		"all":             {Documents: true, PerMillion: true, Dispersion: true},
		"all of n-grams":  {Grams: gramsOf(1, 3), Documents: true, PerMillion: true, Dispersion: true, MinCount: 9, ByCount: true},
		"limits":          {MinDocuments: limit("3"), MaxDocuments: limit("20"), Top: 12},
		"shares":          {Grams: gramsOf(2, 2), MinDocuments: limit("12.5%"), MaxDocuments: limit("50%"), Documents: true},
		"listed":          {Grams: gramsOf(1, 3), VocabFile: vocab, PerMillion: true, Top: 4},
		"listed, spreads": {Grams: gramsOf(1, 2), VocabFile: vocab, Dispersion: true},
	} {
		for _, field := range []string{"", "source"} {
			t.Run(name+" "+field, func(t *testing.T) {
				t.Parallel()
				options := options
				options.Groups.Field = field
				if err := options.Groups.Prepare(&options.Input); err != nil {
					t.Fatal(err)
				}
				want := plainMeasures(documents, options)
				eachCluster(t, folder, options, output.Options{}, func(got string) {
					if got != want || want == "" {
						t.Errorf("got\n%.500s\nwant\n%.500s", got, want)
					}
				})
			})
		}
	}
}

// plainMatrix returns the columns, and each cell under its word and name.
func plainMatrix(documents []document, o count.Options) (columns []string, cells map[string]float64) {
	t := newTable(o)
	for _, d := range documents {
		if len(d.words) >= o.Lengths.Shortest() || o.Lengths.Shortest() == 1 {
			t.add(d.name, d.words)
		}
	}
	columns, cells = t.kept(), map[string]float64{}
	squares := map[string]float64{}
	for _, gram := range columns {
		for name, n := range t.cells[gram] {
			value := float64(n)
			if o.TFIDF {
				value *= math.Log(float64(1+len(t.sizes))/float64(1+len(t.cells[gram]))) + 1
			}
			cells[gram+"\t"+name] = value
			squares[name] += value * value
		}
	}
	for key := range cells {
		if _, name, _ := strings.Cut(key, "\t"); o.TFIDF {
			cells[key] /= math.Sqrt(squares[name])
		}
	}
	if o.VocabFile != "" {
		return listed, cells
	}
	return columns, cells
}

func sameCells(t *testing.T, rows []string, want map[string]float64) {
	t.Helper()
	if len(rows) != len(want) || len(want) == 0 {
		t.Fatalf("got %d cells, want %d", len(rows), len(want))
	}
	for _, row := range rows {
		at := strings.LastIndexByte(row, '\t')
		if value, _ := strconv.ParseFloat(row[at+1:], 64); !(math.Abs(value/want[row[:at]]-1) < 1e-12) {
			t.Fatalf("got %q, want %v", row, want[row[:at]])
		}
	}
}

func linesOf(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

func TestWeightsAndLimitsByDocument(t *testing.T) {
	folder, documents := newDocuments(t)
	vocab := writeListed(t)
	for name, options := range map[string]count.Options{
		"tfidf":            {TFIDF: true},
		"limits":           {MinDocuments: limit("3"), MaxDocuments: limit("50%"), MinCount: 5},
		"tfidf, limits":    {TFIDF: true, MinDocuments: limit("5%"), MaxDocuments: limit("90"), MinCount: 30},
		"tfidf of n-grams": {Grams: gramsOf(2, 3), TFIDF: true},
		"listed":           {VocabFile: vocab, TFIDF: true, MaxDocuments: limit("80%")},
		"listed n-grams":   {Grams: gramsOf(1, 3), VocabFile: vocab, MinCount: 40},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options.ByDocument, options.Input.IDField = true, "id"
			columns, want := plainMatrix(documents, options)
			eachCluster(t, folder, options, output.Options{}, func(got string) {
				if sameCells(t, linesOf(got), want); !slices.IsSorted(linesOf(got)) {
					t.Error("the rows are not by word and name")
				}
			})
			path := filepath.Join(t.TempDir(), "m.mtx")
			eachCluster(t, folder, options, output.Options{Path: path, JobFormats: []string{output.MatrixMarket}}, func(string) {
				matrix, names := linesOf(read(t, path)), linesOf(read(t, path+".documents"))
				if got := linesOf(read(t, path+".words")); !slices.Equal(got, columns) || matrix[1] != fmt.Sprint(len(names), len(columns), len(want)) {
					t.Fatalf("the size is %s, and the columns are %.9q", matrix[1], got)
				}
				var rows []string
				for _, line := range matrix[2:] {
					cell := strings.Fields(line)
					row, _ := strconv.Atoi(cell[0])
					column, _ := strconv.Atoi(cell[1])
					rows = append(rows, columns[column-1]+"\t"+names[row-1]+"\t"+cell[2])
				}
				sameCells(t, rows, want)
			})
		})
	}
}
