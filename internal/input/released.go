package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// Fingerprint changes whenever a path, size, time of change, split or option that
// bears on the text does. Checkpoints of format 1 store it, so it must not change
// from one release to the next.
func (p *Plan) Fingerprint() string {
	hash := xxh3.New()
	settings := p.Options.settings()
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		_, _ = fmt.Fprintf(hash, "option %s %q\n", name, settings[name])
	}
	for _, file := range p.Files() {
		_, _ = fmt.Fprintf(hash, "file %x %d %d %d %t\n",
			file.Path, file.Size, file.Modified, file.Argument, file.Named)
	}
	for _, extent := range p.Extents {
		_, _ = fmt.Fprintf(hash, "batch %d %d %d %d %d\n",
			extent.First, extent.Count, extent.Start, extent.End, extent.Home)
	}
	_, _ = fmt.Fprintf(hash, "copies %d %d\n", max(p.Options.Copies, 1), max(p.CopiesPerSplit, 1))
	return fmt.Sprintf("%x", hash.Sum128().Bytes())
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
