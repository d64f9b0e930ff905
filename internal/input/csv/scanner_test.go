package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/record"
)

type scanned struct {
	Line  int64
	Cells []string // nil for a row with a broken quote
}

func scanAll(text io.Reader, line int64) (rows []scanned) {
	var s scanner
	s.reset(text, ',', true, line)
	for {
		first := s.line
		for plain := s.scanPlain(make([]record.Span, 7), 2); len(plain) > 0; first, plain = first+1, plain[2:] {
			rows = append(rows, scanned{first, cellsOf(&record.Row{Data: s.data, Cells: plain[:2]})})
		}
		err := s.scan()
		if errors.Is(err, io.EOF) {
			return rows
		}
		row := scanned{Line: s.row.Line}
		if err == nil {
			row.Cells = cellsOf(&s.row)
		}
		rows = append(rows, row)
	}
}

func cellsOf(row *record.Row) (cells []string) {
	for i := range row.Len() {
		cells = append(cells, string(row.Cell(i)))
	}
	return cells
}

// scanPlainly is the scanner's grammar, written for clarity.
func scanPlainly(text string) (rows []scanned) {
	for line := int64(1); text != ""; {
		row, broken, before := scanned{Line: line}, false, text
		for more := true; more; {
			inner, rest, quoted := "", text, false
			if after, opens := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); opens {
				closing := strings.IndexByte(strings.ReplaceAll(after, `""`, "xx"), '"')
				if closing < 0 {
					return append(rows, scanned{Line: line})
				}
				inner, rest, quoted = after[:closing], after[closing+1:], true
			}
			end := strings.IndexAny(rest+"\n", ",\r\n")
			if quoted && strings.Trim(rest[:end], " ") == "" {
				row.Cells = append(row.Cells, strings.ReplaceAll(inner, `""`, `"`))
			} else {
				row.Cells = append(row.Cells, text[:len(text)-len(rest)+end])
				broken = broken || strings.ContainsAny(inner, "\r\n")
			}
			text, more = strings.CutPrefix(rest[end:], ",")
		}
		text = strings.TrimPrefix(strings.TrimPrefix(text, "\r"), "\n")
		used := strings.ReplaceAll(before[:len(before)-len(text)], "\r\n", "\n")
		if line += int64(strings.Count(used, "\n") + strings.Count(used, "\r")); broken {
			row.Cells = nil
		}
		rows = append(rows, row)
	}
	return rows
}

// scanInPieces reads text as ranks do, in pieces of about size bytes.
func scanInPieces(text []byte, size int) (rows []scanned) {
	var surveys []format.Survey
	for at := 0; at < len(text); {
		surveyor := newSurveyor(&format.Layout{Separator: ','})
		for start := at; at < len(text) && at < start+size; {
			end := at + skipLines(text[at:], 2)
			surveyor.add(text[at:end])
			at = end
		}
		surveys = append(surveys, surveyor.Survey)
	}
	var start int64
	for i, cut := range settle(new(format.Layout), surveys) {
		end := start + surveys[i].Bytes
		if !cut.Empty {
			rows = append(rows, scanAll(bytes.NewReader(text[start+cut.Skip:end+cut.Extra]), cut.Line)...)
		}
		start = end
	}
	return rows
}

func checkScanner(t interface{ Fatalf(string, ...any) }, text string, pieceSize int) {
	want := scanPlainly(text)
	if diff := cmp.Diff(want, scanAll(iotest.OneByteReader(strings.NewReader(text)), 1)); diff != "" {
		t.Fatalf("%q read whole: %s", text, diff)
	}
	if diff := cmp.Diff(want, scanInPieces([]byte(text), pieceSize)); diff != "" {
		t.Fatalf("%q read in pieces: %s", text, diff)
	}
}

var scraps = rapid.SampledFrom([]string{"a", "bc", ",", ",", `"`, `"`, `""`, `,"`, `",`, `"a"`, "a,b\n", `"a","b"` + "\r\n", "\n", "\n", "\r", "\r\n", " "})

func TestAnyTextReadsTheSameWholeAndInPieces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkScanner(t, strings.Join(rapid.SliceOfN(scraps, 20, 200).Draw(t, "text"), ""), rapid.IntRange(1, 40).Draw(t, "size"))
	})
}

func FuzzScanner(f *testing.F) {
	f.Add("a,\"b\"\"\n,c\"\r\n \"x\" y,5\" nail\r\"", uint8(3))
	f.Add("", uint8(3))
	f.Fuzz(func(t *testing.T, text string, size uint8) { checkScanner(t, text, int(size)+1) })
}

func TestRowsAcrossTheWindowsEdge(t *testing.T) {
	const rows = "\"a\"\"\r\nb\",c\r\nd,\"e\"\rf\n"
	for pad := windowSize - len(rows) - 4; pad < windowSize+2; pad++ {
		text := strings.Repeat("x", pad) + "\n" + rows + strings.Repeat("y", 3*windowSize)
		if !cmp.Equal(scanPlainly(text), scanAll(strings.NewReader(text), 1)) {
			t.Fatalf("the rows differ after %d bytes", pad)
		}
	}
}

func TestFindAgreesWithAPlainLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Repeat(rapid.SliceOfN(rapid.ByteRange(126, 131), 1, 99).Draw(t, "data"), rapid.IntRange(1, 400).Draw(t, "times"))
		wanted, from := targets{127, 128, 130, 0}, rapid.IntRange(0, len(data)).Draw(t, "from")
		var want []uint32
		for i := from; i < len(data); i++ {
			if slices.Contains(wanted[:], data[i]) {
				want = append(want, uint32(i))
			}
		}
		if !slices.Equal(find(nil, data, from, wanted), want) {
			t.Fatal("the positions differ")
		}
	})
}

func TestSplitter(t *testing.T) {
	var splitter Splitter
	for line, want := range map[string]string{`milk, "ham, sliced",,5" nail`: `["milk" "ham, sliced" "" "5\" nail"]`, "": `[""]`} {
		if cells, err := splitter.Split([]byte(line)); err != nil || fmt.Sprintf("%q", cells) != want {
			t.Errorf("%s gave %q, %v", line, cells, err)
		}
	}
	if _, err := splitter.Split([]byte(`a,"b`)); !errors.Is(err, errUnclosed) {
		t.Errorf("an open quote gave %v", err)
	}
}

type endless string

func (e endless) Read(p []byte) (n int, _ error) {
	for ; n+len(e) <= len(p) || n == 0; n += copy(p[n:], e) {
	}
	return n, nil
}

func TestNoAllocationForEachRow(t *testing.T) {
	var rows reader
	rows.start("t.csv", endless("abc,\"d\"\"e\",1\n"), &format.Layout{Separator: ',', Columns: make(record.Columns, 3), Widest: 3}, 1)
	if allocations := testing.AllocsPerRun(50000, func() { _, _ = rows.Next() }); allocations > 0 {
		t.Errorf("%v allocations a row", allocations)
	}
}

func TestAnEndlessRowIsRefused(t *testing.T) {
	var rows reader
	text := io.MultiReader(strings.NewReader("a\n\""), endless(strings.Repeat("x", 4000)))
	rows.start("t.csv", text, &format.Layout{Separator: ',', Columns: make(record.Columns, 1)}, 1)
	_, _ = rows.Next()
	if _, err := rows.Next(); !errors.Is(err, errLongRow) || !strings.HasPrefix(err.Error(), "t.csv:2: ") {
		t.Errorf("got %v", err)
	}
}
