package output

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestCells(t *testing.T) {
	for _, c := range []struct{ text, tsv, csv string }{
		{"plain", "plain", "plain"},
		{"a,b", "a,b", `"a,b"`},
		{`a"b`, `a"b`, `"a""b"`},
		{`"a`, `"""a"`, `"""a"`},
		{"a\tb", "\"a\tb\"", "a\tb"},
		{"a\rb", "\"a\rb\"", "\"a\rb\""},
		{"=1+1", "=1+1", "'=1+1"},
		{" =1", " =1", "' =1"},
		{"@SUM(1,2)", "@SUM(1,2)", `"'@SUM(1,2)"`},
		{"-2+3", "-2+3", "'-2+3"},
		{"+cmd", "+cmd", "'+cmd"},
		{"-e1", "-e1", "'-e1"},
		{"\t=1", "\"\t=1\"", "'\t=1"},
		{"-1.5e-3", "-1.5e-3", "-1.5e-3"},
		{"+1,5", "+1,5", `"+1,5"`},
		{"-", "-", "-"},
	} {
		if tsv, csv := appendTSV(nil, []byte(c.text)), appendCSV(nil, []byte(c.text), true); string(tsv) != c.tsv || string(csv) != c.csv {
			t.Errorf("%q is %q in TSV and %q in CSV, want %q and %q", c.text, tsv, csv, c.tsv, c.csv)
		}
	}
}

func FuzzJSONCellsAgreeWithTheStandardLibrary(f *testing.F) {
	for i, value := range []float64{0, math.Copysign(0, -1), 3, -1 << 53, 1<<53 - 1, 1e20, 1e21, 1e-6, 9e-7, 1e-10, 1e-100, 0.1} {
		f.Add([]byte("a\"\\\n\x01\u2028é\xc3"[i%10:]), value)
	}
	f.Fuzz(func(t *testing.T, text []byte, value float64) {
		if want, err := json.Marshal(value); err == nil && !bytes.Equal(want, AppendFloat(nil, value)) {
			t.Errorf("got %s, want %s", AppendFloat(nil, value), want)
		}
		var read string
		encoded := appendJSON(nil, text)
		if err := json.Unmarshal(encoded, &read); err != nil || !utf8.Valid(encoded) || read != string([]rune(string(text))) {
			t.Errorf("%q became %s, which reads as %q, %v", text, encoded, read, err)
		}
	})
}

func TestShortDecimalsAndTheirNeighbours(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		value := float64(random.Int64()>>random.IntN(64)) / math.Pow10(random.IntN(9)) * float64(1-2*random.IntN(2))
		for _, value := range []float64{value, math.Nextafter(value, 0)} {
			if want, _ := json.Marshal(value); !bytes.Equal(AppendFloat(nil, value), want) {
				t.Fatalf("got %s, want %s", AppendFloat(nil, value), want)
			}
		}
	}
}

func FuzzCellsAreQuotedOnlyWhereNeeded(f *testing.F) {
	for length := range 20 {
		for at := range length {
			f.Add(strings.Repeat("é", 10)[:at] + "\t\n\r,\" \x00"[(length+at)%7:][:1] + strings.Repeat("z", length-at-1))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		quoted := map[bool]string{false: text, true: `"` + strings.ReplaceAll(text, `"`, `""`) + `"`}
		want := "before" + quoted[strings.ContainsAny(text, "\t\n\r") || strings.HasPrefix(text, `"`)] + quoted[strings.ContainsAny(text, ",\"\n\r")]
		if got := appendCSV(appendTSV([]byte("before"), []byte(text)), []byte(text), false); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func BenchmarkCells(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var texts [1 << 14][]byte
	var short, long [len(texts)]float64
	for i := range texts {
		texts[i] = []byte(strings.Repeat("x", 3+random.IntN(18)))
		short[i], long[i] = float64(random.IntN(200_000)-100_000)/100, random.Float64()
	}
	var buffer []byte
	for name, add := range map[string]func(i int){
		"tsv":            func(i int) { buffer = appendTSV(buffer[:0], texts[i]) },
		"csv":            func(i int) { buffer = appendCSV(buffer[:0], texts[i], true) },
		"short decimals": func(i int) { buffer = AppendFloat(buffer[:0], short[i]) },
		"long decimals":  func(i int) { buffer = AppendFloat(buffer[:0], long[i]) },
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				add(i % len(texts))
			}
		})
	}
}
