package scale

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/fault"
)

var errOtherAnswer = errors.New("another answer")

// answer sums up an output's rows, however they are packed or cut into parts.
type answer struct {
	setting  *setting
	rows     int64
	digest   uint64
	firstRow []byte
}

func (e *experiment) compareAnswer(s *setting, output string) error {
	got := &answer{setting: s}
	if err := got.readOutput(output); err != nil {
		return fault.File("read the run's output", output, err)
	}
	if e.first == nil {
		e.first = got
	}
	if !got.equals(e.first) {
		return fmt.Errorf("%v gave %w than %v (%d rows against %d); its output is kept in %s",
			s, errOtherAnswer, e.first.setting, got.rows, e.first.rows, output)
	}
	return nil
}

// equals allows a lone fraction, the result of sum, to differ in its last digit.
func (a *answer) equals(b *answer) bool {
	x, errX := strconv.ParseFloat(string(bytes.TrimSpace(a.firstRow)), 64)
	y, errY := strconv.ParseFloat(string(bytes.TrimSpace(b.firstRow)), 64)
	near := a.rows == 1 && errX == nil && errY == nil && math.Abs(x-y) <= 1e-15*math.Abs(x)
	return a.rows == b.rows && (a.digest == b.digest || near)
}

func (a *answer) readOutput(path string) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return a.readFile(path)
	}
	for _, entry := range entries {
		if isPart, _ := filepath.Match("part-*", entry.Name()); isPart {
			if err := a.readFile(filepath.Join(path, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *answer) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	stored := bufio.NewReader(file)
	switch magic, _ := stored.Peek(4); {
	case string(magic) == "PAR1":
		return a.readParquet(file)
	case string(magic) == "\x28\xb5\x2f\xfd":
		plain, err := zstd.NewReader(stored)
		if err != nil {
			return err
		}
		defer plain.Close()
		return a.readLines(plain)
	case bytes.HasPrefix(magic, []byte("\x1f\x8b\x08")):
		plain, err := gzip.NewReader(stored)
		if err != nil {
			return err
		}
		return a.readLines(plain)
	}
	return a.readLines(stored)
}

func (a *answer) readLines(source io.Reader) error {
	lines := bufio.NewReaderSize(source, 1<<20)
	for number := 0; ; number++ {
		line, err := lines.ReadSlice('\n')
		repeatsHeader := number == 0 && bytes.Equal(line, a.firstRow)
		if len(line) > 0 && !repeatsHeader {
			a.add(line)
		}
		if err == io.EOF {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

func (a *answer) readParquet(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	table, err := parquet.OpenFile(file, info.Size())
	if err != nil {
		return err
	}
	reader := parquet.NewReader(table)
	defer reader.Close()
	var cells []byte
	for rows := make([]parquet.Row, 256); ; {
		count, err := reader.ReadRows(rows)
		for _, row := range rows[:count] {
			cells = cells[:0]
			for _, cell := range row {
				cells = append(cell.AppendBytes(cells), 0)
			}
			a.add(cells)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (a *answer) add(row []byte) {
	if a.rows++; a.rows == 1 {
		a.firstRow = bytes.Clone(row)
	}
	a.digest = xxh3.HashSeed(row, a.digest)
}
