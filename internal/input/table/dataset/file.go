package dataset

import (
	"bytes"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/table"
	"github.com/rankfold/rankfold/internal/value/celltype"
)

type format uint8

const (
	separated format = iota
	jsonLines
	parquet
)

// file describes a file or a member of an archive. Its exported fields travel
// between ranks.
type file struct {
	Place  place
	Name   string
	Format format
	Layout table.Layout    // of a format that is not separated, only the columns
	Types  []celltype.Type // by column; nil if the format is separated
	InOne  bool            // it is one piece
	// Partial is set for JSON Lines whose later records may bring new fields or types.
	Partial bool

	order    []int // where each of the table's columns is in the file; nil if in the same place
	selected []int // the file's columns that are looked at
}

// describeSplit describes the files that start in a split.
func (d *Dataset) describeSplit(parts *source.Reader, split int) (files []*file, err error) {
	for part, err := range parts.Open(d.firstCopy(split)...) {
		if err != nil {
			return nil, err
		}
		if !part.First {
			continue
		}
		f := &file{Place: fileOf(part), Name: part.Name, InOne: part.Last}
		if err := d.describe(f, part); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

// firstCopy returns the pieces of a split without the repeats of --copies.
func (d *Dataset) firstCopy(split int) []source.Piece {
	return d.plan.Pieces(split)[:d.plan.Batches[split].Count]
}

func (d *Dataset) describe(f *file, part *source.Part) error {
	if part.Parquet {
		rows, err := part.OpenParquet()
		if err == nil {
			f.Format, f.Layout.Columns, f.Types = parquet, rows.Columns(), rows.Types()
		}
		return err
	}
	head, err := table.ReadHead(io.MultiReader(part, part.Beyond()))
	if err != nil {
		return err
	}
	const space = " \t\r\n"
	start := bytes.TrimLeft(head.Text, space)
	switch element, isArray := bytes.CutPrefix(start, []byte("[")); {
	case isArray && (part.Extension == ".json" || d.options.Separator == 0 && table.StartsWithRecord(bytes.TrimLeft(element, space))):
		return fmt.Errorf("%s is a JSON array, not JSON Lines; convert it with jq -c '.[]'", f.Name)
	case part.Extension == ".jsonl", part.Extension == ".ndjson", d.options.Separator == 0 && table.StartsWithRecord(start):
		fields := table.NewFields(d.options)
		fields.Add(head.WholeLines())
		if len(fields.Names) == 0 && fields.Fault != nil {
			return fmt.Errorf("%s:1: %w", f.Name, fields.Fault)
		}
		f.Format, f.Layout, f.Types = jsonLines, table.Layout{Columns: fields.Names, NoQuotes: true}, fields.Types
		f.Partial = !head.Whole && (!d.options.Only || d.options.Types || !fields.Names.Holds(d.options.Need))
		return nil
	}
	layout, err := table.Detect(f.Name, head, d.options)
	if err == nil {
		f.Layout = *layout
	}
	return err
}

// explain says in which file a column was not found, and what may be the cause.
func (f *file) explain(err error) error {
	switch {
	case f.Layout.Doubt != "":
		return fmt.Errorf("%s: %w (%s)", f.Name, err, f.Layout.Doubt)
	case f.Format == separated && len(f.Layout.Columns) == 1:
		return fmt.Errorf("%s: %w; if that is several, name the character between them with --separator", f.Name, err)
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}
