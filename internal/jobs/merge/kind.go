package merge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/output"
)

// kind is a result that adds up. Its columns are a group, if it has one, an item and amounts.
type kind struct {
	name    string
	madeBy  string
	columns []string
	labels  int // how many of the columns are no amounts
}

var (
	plain      = &kind{"count", "count", []string{"word", "count"}, 1}
	byDocument = &kind{"by-document", "count --by-document", []string{"word", "document", "count"}, 2}

	kinds = []*kind{
		plain,
		{"documents", "count --documents", []string{"word", "count", "documents"}, 1},
		byDocument,
		{"grouped", "count --group-field", []string{"group", "word", "count"}, 2},
		{"grouped-documents", "count --group-field --documents", []string{"group", "word", "count", "documents"}, 2},
		{"cooccur", "cooccur", []string{"left", "right", "value"}, 2},
	}
)

func (k *kind) hasGroupField() bool { return k.columns[0] == "group" }

func (k *kind) schema() output.Schema {
	schema := output.Schema{Header: true}
	for i, name := range k.columns {
		column := output.Column{Name: name, Type: output.Int}
		if i < k.labels {
			column.Type = output.Text
		}
		schema.Columns = append(schema.Columns, column)
	}
	return schema
}

// kindFlag is --kind.
type kindFlag struct{ *kind }

func (*kindFlag) Type() string { return "kind" }

func (f *kindFlag) String() string {
	if f.kind == nil {
		return ""
	}
	return f.name
}

func (f *kindFlag) Set(name string) error {
	at := slices.IndexFunc(kinds, func(k *kind) bool { return k.name == name })
	if at < 0 {
		return errors.New("choose " + kindNames(0))
	}
	f.kind = kinds[at]
	return nil
}

// kindNames lists the kinds of so many columns, or all for 0.
func kindNames(columns int) string {
	var names []string
	for _, k := range kinds {
		if columns == 0 || len(k.columns) == columns {
			names = append(names, k.name)
		}
	}
	return strings.Join(names, ", ")
}

// kindOfTable returns the one kind of all the files. Named is --kind, or nil.
func kindOfTable(table *input.Table, named *kind) (*kind, error) {
	common, source := named, "--kind names one"
	for file, layout := range table.Layouts() {
		own, err := kindOfFile(file, layout.Columns, named)
		switch {
		case err != nil:
			return nil, err
		case common == nil:
			common, source = own, file+" is one"
		case own != common:
			return nil, fmt.Errorf("%s is a result of %s, but %s of %s; merge each kind on its own",
				file, own.madeBy, source, common.madeBy)
		}
	}
	return common, nil
}

func kindOfFile(file string, columns record.Columns, named *kind) (*kind, error) {
	for _, k := range kinds {
		if len(columns) == len(k.columns) && columns.Holds(k.columns) {
			return k, nil
		}
	}
	isNumbered, fitting := columns[0] == "1", kindNames(len(columns))
	switch {
	case !isNumbered:
		return nil, fmt.Errorf("%s has the columns %s, which do not add up; "+
			"merge takes the results of count and cooccur, without rates, weights or measures", file, columns)
	case fitting == "":
		return nil, fmt.Errorf("%s is no result that adds up; merge takes the rows of count and cooccur, "+
			"as TSV, CSV, JSON Lines or Parquet, without rates, weights or measures", file)
	case named != nil:
		return nil, fmt.Errorf("%s has %d columns, but a result of %s has %d; merge each kind on its own",
			file, len(columns), named.madeBy, len(named.columns))
	}
	return nil, fault.Usagef("%s has %d columns and no header; say what made it with --kind: %s", file, len(columns), fitting)
}
