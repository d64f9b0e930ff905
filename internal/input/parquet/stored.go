package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/input/parquet/pages"
)

// Stored is a file as it is written, for a job that copies it.
type Stored struct {
	footer
	name   string
	stored io.ReaderAt
}

// OpenStored reads the footer of a file.
func OpenStored(name string, stored *io.SectionReader) (*Stored, error) {
	found, err := readFooter(name, stored, stored.Size())
	if err != nil {
		return nil, err
	}
	for _, group := range found.file.Metadata().RowGroups {
		for i := range group.Columns {
			if group.Columns[i].CryptoMetadata.Value != nil {
				return nil, fmt.Errorf("the column %q of %s %w", found.names[i], name, errEncrypted)
			}
		}
	}
	return &Stored{found, name, stored}, nil
}

// Metadata returns the footer, which the caller must not change.
func (s *Stored) Metadata() *format.FileMetaData { return s.file.Metadata() }

// Leaf describes a column.
func (s *Stored) Leaf(column int) *parquet.Column { return s.columns[column].leaf }

// Bytes returns the pages of a column chunk.
func (s *Stored) Bytes(group, column int) *io.SectionReader {
	about := &s.Metadata().RowGroups[group].Columns[column].MetaData
	return io.NewSectionReader(s.stored, pages.Start(about), about.TotalCompressedSize)
}

// Values is the values of a column chunk, with their levels. It must be closed.
type Values struct {
	name string
	from valueReader
}

// Values starts on a column chunk.
func (s *Stored) Values(group, column int) Values {
	about, leaf := &s.Metadata().RowGroups[group].Columns[column], s.Leaf(column)
	if about.MetaData.TotalUncompressedSize >= streamedFrom && pages.CanRead(about) {
		return Values{s.name, pages.Open(s.stored, about, leaf)}
	}
	library := s.file.RowGroups()[group].ColumnChunks()[column]
	return Values{s.name, &pagedValues{chunk: &chunk{stored: s.stored, about: about, leaf: leaf, library: library}}}
}

// Next fills the start of into with values that last until the next call. At the end it gives none.
func (v Values) Next(into []parquet.Value) (_ []parquet.Value, err error) {
	defer explain(v.name, &err)
	n, err := v.from.ReadValues(into)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return into[:n], err
}

// Close gives back the pages.
func (v Values) Close() { v.from.Close() }
