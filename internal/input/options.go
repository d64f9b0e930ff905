package input

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/zeebo/xxh3"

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
	SkipBadFiles, ParquetInBulk     bool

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

// settings names the options that are set, so that adding one changes nothing for
// those who do not use it.
func (o *Options) settings() map[string]string {
	number := func(n int) string { return strings.TrimPrefix(fmt.Sprint(n), "0") }
	settings := map[string]string{
		"encoding": o.Encoding, "field": o.Field, "id-field": o.IDField, "group-field": o.GroupField,
		"strip-markup": number(int(o.StripMarkup)), "input-format": string(o.Format),
		"where": strings.Join(o.Where, "\n"), "path-fields": o.PathFields, "more-fields": strings.Join(o.MoreFields, "\n"),
		"separator": number(int(o.Table.Separator)), "decimal": number(int(o.Table.Decimal)),
	}
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	for name, isSet := range map[string]bool{
		"raw": o.Raw, "whole-documents": o.WholeDocuments,
		"no-header": o.Table.NoHeader, "no-quotes": o.Table.NoQuotes, "skip-bad-rows": o.Table.SkipBadRows,
	} {
		if isSet {
			settings[name] = "true"
		}
	}
	for argument, text := range o.Builtin {
		settings["builtin "+argument] = fmt.Sprint(xxh3.HashString(text))
	}
	return settings
}

func (o *Options) ofBytes() source.Options {
	return source.Options{
		Copies: o.Copies, SplitSize: o.SplitSize, Encoding: o.Encoding, SpoolFolder: o.SpoolFolder,
		LeaveOut: o.LeaveOut, Repeats: o.Repeats, Raw: o.Raw, Builtin: o.Builtin,
		KeepsCards: string(o.Format) == plain.Format.Name, TablesAreRecords: o.Field != "",
		Threads: o.Threads, Sizes: o.Sizes, SkipBadFiles: o.SkipBadFiles, ParquetInBulk: o.ParquetInBulk,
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
