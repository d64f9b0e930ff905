package source

import (
	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/table"
)

// Options say how inputs are listed and read. They travel with the Plan. One
// that bears on the text belongs in settings too.
type Options struct {
	Copies    int    // read every input this many times; 0 means once
	SplitSize int64  // bytes in a split; 0 chooses by the size of the input
	Encoding  string // the encoding of files without a byte order mark; "" finds it
	Repeats   bool   // a file may be named twice without a warning

	// Raw passes bytes unchanged once they are unpacked. As Hadoop does, it drops
	// a UTF-8 byte order mark and skips names that start with an underscore.
	Raw bool

	// SpoolFolder, if set, is where List copies standard input and pipes, for a
	// job that reads its input more than once.
	SpoolFolder string

	// LeaveOut is a folder of the job's own that folders and patterns do not lead into.
	LeaveOut string

	// Builtin maps an argument to the text that it stands for.
	Builtin map[string]string

	Field       string // the field or column that holds a record's text
	IDField     string // the one that names the record
	GroupField  string // the one that holds its group
	StripMarkup Switch
	Table       table.Options // how CSV is read for Field; SkipBadRows covers JSON Lines too

	WholeDocuments bool // no document is cut between splits
}

// AddFlags adds the flags for reading documents, and those of table.Options that
// the set does not have yet.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	o.AddEncodingFlag(flags)
	flags.StringVar(&o.Field, "field", o.Field, "read the `FIELD` of each JSON Lines, CSV or Parquet record as a document (JSON Lines: text)")
	flags.StringVar(&o.IDField, "id-field", o.IDField, "name each record by this `FIELD` instead of FILE:RECORD")
	flags.Var(&o.StripMarkup, "strip-markup", "drop HTML and XML tags, scripts and styles, and decode entities (default: for .html and .xml files)")
	flags.Lookup("strip-markup").NoOptDefVal = "true"

	var tableFlags pflag.FlagSet
	o.Table.AddFlags(&tableFlags)
	tableFlags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "decimal" && flags.Lookup(flag.Name) == nil {
			flag.Usage = "for records: " + flag.Usage
			flags.AddFlag(flag)
		}
	})
}

// AddEncodingFlag adds --encoding alone.
func (o *Options) AddEncodingFlag(flags *pflag.FlagSet) {
	flags.StringVar(&o.Encoding, "encoding", o.Encoding, "read text in the encoding `NAME`, such as utf-16le, koi8-r or shift_jis (default: UTF-8)")
}

func (o *Options) check() error {
	const mostCopies = 1_000_000
	if o.Copies < 0 || o.Copies > mostCopies {
		return fault.Usagef("--copies must be from 1 to %d", mostCopies)
	}
	_, err := charset.Named(o.Encoding)
	return err
}

func (o *Options) copies() int { return max(o.Copies, 1) }
