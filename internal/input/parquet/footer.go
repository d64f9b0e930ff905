package parquet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/base/lazy"
	"github.com/rankfold/rankfold/internal/input/parquet/pages"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

// encryptedMagic starts a file whose footer is encrypted.
const encryptedMagic = "PARE"

var errEncrypted = errors.New("is encrypted; decrypt it with the program that wrote it")

// footer is what a file says of itself. A field of a struct is the column «struct.field».
type footer struct {
	file    *parquet.File
	names   record.Columns
	types   []celltype.Type
	columns []*column
}

func readFooter(name string, stored io.ReaderAt, size int64) (f footer, err error) {
	defer explain(name, &err)
	var magic [len(encryptedMagic)]byte
	if _, err := stored.ReadAt(magic[:], 0); err == nil && string(magic[:]) == encryptedMagic {
		return f, fmt.Errorf("it %w", errEncrypted)
	}
	f.file, err = parquet.OpenFile(stored, size,
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(64<<10))
	if err != nil && strings.Contains(err.Error(), "signed footer") { // the library has no error value for it
		return f, fmt.Errorf("it %w", errEncrypted)
	} else if err != nil {
		return f, err
	}
	for _, element := range f.file.Metadata().Schema {
		if stored := element.Type; stored.Valid && (stored.V < format.Boolean || stored.V > format.FixedLenByteArray) {
			return f, fmt.Errorf("the column %q has a type that does not exist", element.Name)
		}
	}
	f.addColumns(f.file.Root(), 0)
	if shortChunkWriters().MatchString(f.file.Metadata().CreatedBy) {
		f.lengthenChunks()
	}
	return f, nil
}

// explain names the file in an error. The library also panics on some damaged files.
func explain(name string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if errors.Is(*err, errEncrypted) {
		*err = fmt.Errorf("cannot read the Parquet file %s: %w", name, *err)
	} else if *err != nil {
		*err = fmt.Errorf("cannot read the Parquet file %s, which may be damaged or cut short: %s",
			name, (*err).Error())
	}
}

var withoutLists = strings.NewReplacer(".list.element", "", ".list.item", "", ".key_value", "")

// addColumns adds the leaves under node. filled is the definition level from
// which the innermost list around them has an element.
func (f *footer) addColumns(node *parquet.Column, filled int) {
	for _, child := range node.Columns() {
		level := filled
		if child.Repeated() {
			level = child.MaxDefinitionLevel()
		}
		if !child.Leaf() {
			f.addColumns(child, level)
			continue
		}
		name := strings.Join(child.Path(), ".")
		if child.MaxRepetitionLevel() > 0 {
			name = withoutLists.Replace(name)
		}
		// Without a copy, the name would keep all the footer's bytes in memory.
		f.names = append(f.names, strings.Clone(strings.Trim(name, " \t")))
		f.types = append(f.types, celltype.OfParquet(child))
		f.columns = append(f.columns, &column{leaf: child, filled: level, format: formatFor(child.Type())})
	}
}

// shortChunkWriters left the header of the dictionary out of a column chunk's size.
var shortChunkWriters = lazy.Regexp(`^parquet-mr($| version 1\.[0-2]\.)`)

func (f *footer) lengthenChunks() {
	const longestHeader = 100
	next := f.file.Size()
	for _, group := range slices.Backward(f.file.Metadata().RowGroups) {
		for i := range slices.Backward(group.Columns) {
			chunk := &group.Columns[i].MetaData
			start := pages.Start(chunk)
			chunk.TotalCompressedSize += min(max(next-start-chunk.TotalCompressedSize, 0), longestHeader)
			next = start
		}
	}
}
