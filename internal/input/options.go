package input

import (
	"cmp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/usage"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/plain"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Options say how inputs are listed and read. One that bears on the text belongs
// in settings too.
type Options struct {
	// These are those of source.Options.
	Copies                          int
	SplitSize                       int64
	Encoding, SpoolFolder, LeaveOut string
	Repeats, Raw                    bool
	Builtin                         map[string]string
	Threads                         int
	Sizes                           source.Sizes
	SkipBadFiles                    bool

	// SplitsAreSeen says that a user's code can tell one split from the next, so that
	// they stay those of release 1.0.0. Raw implies it.
	SplitsAreSeen bool

	Format    FormatName
	AsWritten bool // the job wants a file's own lines or rows, so no format extracts text unless it is named

	Selection

	Field      string   // the field or column that holds a record's text
	MoreFields []string // whose texts follow that of Field, each after a line end
	IDField    string   // the one that names the record
	GroupField string   // the one that holds its group
	// GroupIsOptional lets a file lack GroupField, as long as some input has it.
	GroupIsOptional bool
	StripMarkup     format.Switch
	Table           format.Options // how CSV is read for Field; SkipBadRows covers JSON Lines too

	AllColumns     bool // a table will be read with the fields of its folders
	WholeDocuments bool // no document is cut between splits

	// Reference is the flag that names files which the inputs are held against, such as
	// --against. They are read once and in full, whatever --copies, --local-inputs and
	// --skip-bad-files say, and messages name their fields as --against-field.
	Reference string
}

// AddFlags adds the flags for reading documents, and those of Table that
// the set does not have yet.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	defer usage.Inputs.Begin(flags)()
	o.AddEncodingFlag(flags)
	o.Format.AddFlag(flags)
	o.Selection.AddFlags(flags)
	flags.StringVar(&o.Field, "field", o.Field,
		"read the `FIELD` of each JSON Lines, CSV or Parquet record as a document (JSON Lines: text)")
	flags.StringVar(&o.IDField, "id-field", o.IDField, "name each record by this `FIELD` instead of FILE:RECORD")
	flags.Var(&o.StripMarkup, "strip-markup",
		"drop HTML and XML tags, scripts and styles, and decode entities (default: for .html and .xml files)")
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
	defer usage.Inputs.Begin(flags)()
	flags.StringVar(&o.Encoding, "encoding", o.Encoding,
		"read text in the encoding `NAME`, such as utf-16le, koi8-r or shift_jis (default: UTF-8)")
}

func (o *Options) ofBytes() source.Options {
	return source.Options{
		Copies: o.Copies, SplitSize: o.SplitSize, Encoding: o.Encoding, SpoolFolder: o.SpoolFolder,
		LeaveOut: o.LeaveOut, Repeats: o.Repeats, Raw: o.Raw, Builtin: o.Builtin,
		KeepsCards: string(o.Format) == plain.Format.Name, TablesAreRecords: o.Field != "",
		Threads: o.Threads, Sizes: o.Sizes, SkipBadFiles: o.SkipBadFiles,
	}
}

// documents returns the sniffer of a job that reads documents.
func (o *Options) documents() *sniffer {
	text := cmp.Or(o.Field, "text")
	fields := []format.Field{
		{Name: text, Flag: o.flag(textFlag)}, {Name: o.IDField, Flag: o.flag(idFlag)},
		{Name: o.GroupField, Flag: groupFlag, Optional: o.GroupIsOptional},
	}
	for _, name := range o.MoreFields {
		fields = append(fields, format.Field{Name: name, Flag: o.flag(textFlag)})
	}
	request := format.Request{
		Options: o.Table, IsTextNamed: o.Field != "", StripMarkup: o.StripMarkup, WholeDocuments: o.WholeDocuments,
		Fields: slices.DeleteFunc(fields, func(field format.Field) bool { return field.Name == "" }),
	}
	request.Need, request.Format = []string{text}, string(o.Format)
	if o.Raw {
		request.Format = plain.Format.Name
	}
	request.Where = o.conditions()
	for _, condition := range request.Where {
		if field := whereField(condition); !slices.Contains(request.Fields, field) {
			request.Fields = append(request.Fields, field)
		}
	}
	return newSniffer(request, o.AsWritten).withPaths(o.pattern())
}

// flag returns what the user calls one of the flags that name fields.
func (o *Options) flag(name string) string {
	if o.Reference == "" {
		return name
	}
	return o.Reference + name[1:]
}

const (
	textFlag  = "--field"
	idFlag    = "--id-field"
	groupFlag = "--group-field"
	whereFlag = "--where"
)
