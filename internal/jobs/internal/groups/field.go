package groups

import (
	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// Column is the first column of a result that is grouped.
var Column = output.Column{Name: "group", Type: output.Text}

// ByField groups documents by --group-field and --bin. Threads may share it.
//
// A group's key is two codec fields: what orders the bins, and its name. Keys sort
// as the groups do, and none is the start of another.
type ByField struct {
	Field string
	Bin   Bin
}

// AddFlags declares the two flags.
func (g *ByField) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&g.Field, "group-field", "", "give rows for each value of this `FIELD`, in a first column")
	g.AddBinFlag(flags)
}

// AddBinFlag is AddFlags for a job that declares --group-field itself.
func (g *ByField) AddBinFlag(flags *pflag.FlagSet) {
	flags.Var(&g.Bin, "bin", "round each group down to a multiple of `N`, or a time to its year or month")
}

// IsSet reports whether there are groups.
func (g *ByField) IsSet() bool { return g.Field != "" }

// Prepare checks the flags, and has the field read.
func (g *ByField) Prepare(options *input.Options) error {
	if !g.IsSet() && g.Bin.text != "" {
		return fault.Usagef("--bin rounds the values of --group-field, so give that too")
	}
	options.GroupField, options.GroupIsOptional = g.Field, true
	return nil
}

// The first byte of a bin's order.
const (
	isValue = iota + 1
	isNoValue
)

// AppendKey appends the key of a document's group.
func (g *ByField) AppendKey(key []byte, document *input.Document) []byte {
	order, name := []byte(nil), document.Group
	if g.Bin.text != "" {
		order, name = g.Bin.of([]byte{isValue}, name, document.GroupMark)
	}
	if len(name) == 0 {
		name = []byte(NoValue)
		if g.Bin.text != "" {
			order = []byte{isNoValue}
		}
	}
	return codec.AppendText(codec.AppendText(key, order), name)
}

// KeySize returns the length of the group's key with which key starts.
func KeySize(key []byte) int {
	order := codec.TextSize(key)
	return order + codec.TextSize(key[order:])
}

// KeySize is that function, or 0 if there are no groups.
func (g *ByField) KeySize(key []byte) int {
	if !g.IsSet() {
		return 0
	}
	return KeySize(key)
}

// Name returns the printed form of the group with whose key key starts.
func Name(key []byte) []byte {
	name, _ := codec.CutText(key[codec.TextSize(key):])
	return name
}
