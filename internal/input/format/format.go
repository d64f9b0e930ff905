// Package format is the contract between the input stack and the formats of files.
//
// A format is a package that gives one [Format], and a line in the list of package
// input. The stack finds the files, unpacks and decodes them, shares them out,
// handles bad rows, and makes documents or a table of the records.
package format

import (
	"io"
	"slices"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/where"
)

// Format describes one way in which files hold records.
type Format struct {
	// Name is what --input-format calls it. Variants of a format may share one.
	Name string

	// Extracts says that the format takes part of a file that is also good plain text.
	// A job that wants files as they are written uses it only when it is named.
	Extracts bool

	// Signature, if set, makes the format a binary one: it has all files that start
	// so, and no others. They are read through Part.Stored, and their cells are
	// repaired if they become documents and are not UTF-8.
	Signature func(head []byte) bool

	// Recognize looks only at a part's name and head, so that all pieces of a file
	// agree. The best evidence wins, and among equals the first of the list.
	Recognize func(*source.Part, *Request) Match

	// IsRevised, if set, is Match.Revised for a format that must read a file to know.
	IsRevised func(*source.Part) bool

	// NewReader makes one thread's reader. Without it a file is one record, whose
	// text is a stream of any length.
	NewReader func(*memory.Budget) Reader
	// NewFilter, if set, makes what one thread passes each such stream through.
	NewFilter func() func(part *source.Part, text io.Reader) io.Reader

	// Advise, if set, may warn that a file which is read as plain text is of this format.
	Advise func(*source.Part)

	// Survey and Settle are needed for Surveyed files. Survey scans one piece, on
	// any rank. Settle is given all of them in order, on every rank, and may add to the layout.
	Survey func(*Input) (Survey, error)
	Settle func(*Layout, []Survey) []Cut

	// Numbered says that Row.Line is a record's number in its whole file. Otherwise
	// naming a record by its number counts those of the earlier pieces.
	Numbered bool
	// Noun is what messages about documents call the records, if not "rows".
	Noun string
}

// Reader reads one part after another, on one goroutine.
type Reader interface {
	// Open starts on a part, and returns its file's layout, or nil if the file is
	// to be passed over. If the input has no Layout and the request is for a table,
	// only the layout is wanted, so Open may use the part up.
	Open(*Input) (*Layout, error)

	// Select follows Open, and promises that only these columns will be looked at.
	// For documents the first is the text, in which a list is a line for each
	// element; with none, the records are only being counted.
	Select(columns []int)

	// Next returns the first row of the next batch, or io.EOF. A row has a cell for
	// each column of the layout. The caller skips to the batch's last row before it
	// calls again, and may overwrite cells. After a *record.BadRow it may go on.
	Next() (*record.Row, error)

	// Close follows an Open that did not fail, and gives back what the part needed.
	Close()
}

// Match is a format's answer to whether a file is its own. The zero value is no.
type Match struct {
	Evidence Evidence
	Sharing  Sharing
	// Revised says that release 1.0.0 read this file in another way, so that what a
	// checkpoint of format 1 holds of it must not be used.
	Revised bool
}

// Evidence is why a format takes a file, from the weakest reason to the strongest.
type Evidence uint8

// The kinds of evidence.
const (
	Fallback Evidence = iota + 1
	ByName
	ByContent
)

// Sharing is how threads share a big file. Each record belongs to the piece in which it starts.
type Sharing uint8

// The kinds of sharing.
const (
	Unshared Sharing = iota // one thread reads it all
	Anywhere                // a piece shows where its records start
	Surveyed                // that takes a scan of all the pieces first
)

// Request is what a job wants of its files: a table, or documents.
type Request struct {
	Options
	IsTable   bool
	AsWritten bool   // the job wants a file's own lines or rows
	Format    string // the name that the user chose, or ""
	// Where holds what a record must meet. The stack tests every record, but a reader may
	// pass over those that its own columns rule out, as long as the others keep their numbers.
	Where []*where.Condition

	Fields         []Field        // of a document: its text, then its name, its group and those of Where
	IsTextNamed    bool           // the user chose the field of the text
	OfEveryPath    record.Columns // the fields that need no records: file, and those of --path-fields
	StripMarkup    Switch
	WholeDocuments bool // no document is cut between splits
}

// Field is a column or a dotted path, and the flag that names it.
type Field struct {
	Name, Flag string
	Optional   bool // a file may lack it, as long as some input has it
}

// WantsRecords reports whether the job would rather have a file's records than its text.
func (r *Request) WantsRecords() bool {
	if r.IsTable || r.IsTextNamed || r.Format != "" {
		return true
	}
	isOfRecords := func(field Field) bool { return !r.OfEveryPath.Holds([]string{field.Name}) }
	return len(r.Fields) > 1 && slices.ContainsFunc(r.Fields[1:], isOfRecords)
}

// Input is a part, and all that is known of its file.
type Input struct {
	*source.Part
	Request *Request
	Sharing Sharing
	// Layout is what Open returned for the whole file, perhaps on another rank. It
	// is set for the files of a table and for Surveyed pieces, and so is Cut.
	Layout *Layout
	Cut    Cut

	InPath record.Columns // the fields that the file's path has, if the request may need them
	Tally  *Tally
}

// MayLack reports whether the file's records can do without a field.
func (in *Input) MayLack(field Field) bool {
	return field.Optional || field != in.Request.Fields[0] && in.InPath.Holds([]string{field.Name})
}

// Need returns the columns of Request.Need that the file itself must have.
func (in *Input) Need() []string {
	if !in.Request.IsTable {
		return in.Request.Need
	}
	isInPath := func(name string) bool { return in.InPath.Holds([]string{name}) }
	return slices.DeleteFunc(slices.Clone(in.Request.Need), isInPath)
}
