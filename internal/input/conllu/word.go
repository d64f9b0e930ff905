package conllu

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/input/chunk"
	"github.com/rankfold/rankfold/internal/input/record"
)

// wordReader reads the lines of a sentence.
type wordReader struct {
	order []int // for each cell of a line, its column or -1
	cells [wordColumns][]byte

	isWritten bool // the line is a token as the text has it
	isWord    bool // the line is a word of the syntax
	covered   int  // the last word of the latest multiword token
	count     int
}

var standardOrder = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}

// newWordReader heeds the line in which CoNLL-U Plus names its columns.
func newWordReader(head []byte) wordReader {
	line, _ := chunk.CutLine(head)
	name, value := commentOf(line)
	if string(name) != "global.columns" {
		return wordReader{order: standardOrder}
	}
	var order []int
	for name := range strings.FieldsSeq(strings.ToLower(string(value))) {
		column := slices.Index(columns[:wordColumns], name)
		if name == "id" {
			column = 0
		}
		order = append(order, column)
	}
	return wordReader{order: order}
}

func (w *wordReader) read(line []byte) error {
	if found := bytes.Count(line, []byte("\t")) + 1; found != len(w.order) {
		return fmt.Errorf("a word's line needs %d columns with tabs between them, and this one has %d",
			len(w.order), found)
	}
	for _, column := range w.order {
		var cell []byte
		cell, line, _ = bytes.Cut(line, []byte("\t"))
		if column >= 0 {
			w.cells[column] = cell
		}
	}
	id := w.cells[0]
	first, last, isRange := bytes.Cut(id, []byte("-"))
	whole, part, isEmptyNode := bytes.Cut(id, []byte("."))
	switch {
	case isNumber(id):
		w.isWritten, w.isWord = number(id) > w.covered, true
	case isRange && isNumber(first) && isNumber(last):
		w.isWritten, w.isWord, w.covered = true, false, number(last)
	case isEmptyNode && isNumber(whole) && isNumber(part):
		w.isWritten, w.isWord = false, false
	default:
		return fmt.Errorf("a word's line starts with its number, such as 3, 3-4 or 3.1, not with %s", record.Quote(id))
	}
	w.count++
	return nil
}

func isNumber(cell []byte) bool {
	return len(cell) > 0 && !slices.ContainsFunc(cell, func(c byte) bool { return c-'0' > 9 })
}

func number(digits []byte) int {
	n, _ := strconv.Atoi(string(digits)) // too many digits give the largest int
	return n
}

// text is one column of a document, a sentence a line.
type text struct {
	column       int
	data         []byte
	isInSentence bool
	owesSpace    bool
}

func (t *text) add(w *wordReader) {
	cell, owesSpace := w.cells[t.column], true
	switch {
	case t.column == textColumn && w.isWritten:
		cell, owesSpace = w.cells[formColumn], !bytes.Contains(w.cells[miscColumn], []byte("SpaceAfter=No"))
	case t.column == textColumn, !w.isWord, t.column != formColumn && string(cell) == "_":
		return
	}
	if t.owesSpace {
		t.data = append(t.data, ' ')
	}
	t.data, t.isInSentence, t.owesSpace = append(t.data, cell...), true, owesSpace
}

func (t *text) endSentence() {
	if t.isInSentence {
		t.data = append(t.data, '\n')
	}
	t.isInSentence, t.owesSpace = false, false
}
