package parquet

import (
	"errors"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/rankfold/rankfold/internal/input/record"
)

// indexedBytes bounds the text of a batch that repeats long entries of a dictionary.
const indexedBytes = 1 << 20

var errShortPage = errors.New("a page lacks values that its levels promise")

// flat is the columnar.Column of numbers or strings that are in no list. It works on
// a page's arrays, and converts each entry of a dictionary only once.
type flat struct {
	leaf  *parquet.Column
	chunk *chunk

	dictionary, plain entries
	hasDictionary     bool
	most              int // rows in a batch

	// What is left of the current page:
	rows      int
	levels    []byte // nil if it has no nulls
	isIndexed bool
	indexes   []int32 // the library has checked them
	nextPlain int

	// The batch:
	from   *entries
	places []int32 // in from, by row, with -1 for a null; nil if from is the batch
	nulls  []bool
	cells  []record.Span
	floats []float64
	spread []int32
}

func canBeFlat(leaf *parquet.Column) bool {
	kinds := []parquet.Kind{parquet.Int32, parquet.Int64, parquet.Float, parquet.Double, parquet.ByteArray}
	return leaf.MaxRepetitionLevel() == 0 && slices.Contains(kinds, leaf.Type().Kind())
}

func newFlat(leaf *parquet.Column, format valueFormat) *flat {
	return &flat{leaf: leaf, dictionary: newEntries(leaf.Type(), format), plain: newEntries(leaf.Type(), format)}
}

func (f *flat) open(chunk *chunk) { f.chunk, f.rows, f.hasDictionary = chunk, 0, false }

func (f *flat) close() {
	if f.chunk != nil {
		f.chunk.Close()
	}
	f.chunk = nil
}

func (f *flat) Ready(most int) (int, error) {
	for f.rows == 0 {
		page, err := f.chunk.next()
		if err == nil {
			err = f.startPage(page)
		}
		if err != nil {
			return 0, err
		}
	}
	return min(most, f.rows, f.most), nil
}

func (f *flat) startPage(page parquet.Page) error {
	f.rows, f.levels, f.nextPlain = int(page.NumValues()), nil, 0
	filled := f.rows - int(page.NumNulls())
	if filled < f.rows {
		f.levels = page.DefinitionLevels()[:f.rows]
	}
	data, dictionary := page.Data(), page.Dictionary()
	f.isIndexed = dictionary != nil && filled > 0
	if !f.isIndexed {
		f.most = math.MaxInt
		if f.plain.load(data) < filled {
			return errShortPage
		}
		return nil
	}
	if !f.hasDictionary {
		f.dictionary.choose(0, f.dictionary.load(dictionary.Page().Data()))
		f.hasDictionary = true
	}
	f.indexes, f.most = data.Int32()[:filled], max(indexedBytes/f.dictionary.longest, 1)
	return nil
}

func (f *flat) Take(rows int) {
	f.rows -= rows
	f.nulls = f.nulls[:0]
	filled := rows
	if f.levels != nil {
		for _, level := range f.levels[:rows] {
			isNull := int(level) != f.leaf.MaxDefinitionLevel()
			f.nulls = append(f.nulls, isNull)
			if isNull {
				filled--
			}
		}
		f.levels = f.levels[rows:]
	}
	if f.isIndexed {
		f.from, f.places, f.indexes = &f.dictionary, f.indexes[:filled], f.indexes[filled:]
	} else {
		f.plain.choose(f.nextPlain, f.nextPlain+filled)
		f.from, f.places, f.nextPlain = &f.plain, nil, f.nextPlain+filled
	}
	if filled < rows {
		f.spreadOverNulls()
	}
}

func (f *flat) spreadOverNulls() {
	f.spread = f.spread[:0]
	var value int32
	for _, isNull := range f.nulls {
		switch {
		case isNull:
			f.spread = append(f.spread, -1)
			continue
		case f.isIndexed:
			f.spread = append(f.spread, f.places[value])
		default:
			f.spread = append(f.spread, value)
		}
		value++
	}
	f.places = f.spread
}

func (f *flat) Skip(rows int64) error {
	for rows > 0 {
		ready, err := f.Ready(int(min(rows, 1<<12)))
		if err != nil {
			return err
		}
		f.Take(ready)
		rows -= int64(ready)
	}
	return nil
}

func (f *flat) Text() (data []byte, cells []record.Span, nulls []bool) {
	data, cells = f.from.text()
	if f.places != nil {
		f.cells = gather(f.cells, cells, f.places, record.Span{})
		cells = f.cells
	}
	if len(f.nulls) == 0 {
		return data, cells, nil
	}
	return data, cells, f.nulls
}

func (f *flat) Floats() []float64 {
	floats, isExact := f.from.numbers()
	switch {
	case !isExact:
		return nil
	case f.places == nil:
		return floats
	}
	f.floats = gather(f.floats, floats, f.places, math.NaN())
	return f.floats
}

func gather[T any](into, from []T, places []int32, null T) []T {
	into = slices.Grow(into[:0], len(places))[:len(places)]
	for i, place := range places {
		if uint(place) < uint(len(from)) {
			into[i] = from[place]
		} else {
			into[i] = null
		}
	}
	return into
}
