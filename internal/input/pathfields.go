package input

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/input/source"
)

const (
	fileField = "file"
	hiveNull  = "__HIVE_DEFAULT_PARTITION__"
)

// pathField is a field that all the records of a file have from its path. It travels between ranks.
type pathField struct {
	Name, Value string
	IsNull      bool
}

// pathFields are the groups of --path-fields, the name=value folders from the
// outermost on, and last the field «file». No name comes twice.
type pathFields []pathField

func fieldsOfPath(part *source.Part, pattern *regexp.Regexp) (fields pathFields) {
	path := printable(part.Name)
	if pattern != nil {
		fields = matchedFields(path, pattern)
	}
	matched := len(fields)
	for _, field := range folderFields(printable(part.Below())) {
		if at := fields.index(field.Name); at < 0 {
			fields = append(fields, field)
		} else if at >= matched {
			fields[at] = field // the inner folder wins
		}
	}
	if fields.index(fileField) < 0 {
		fields = append(fields, pathField{Name: fileField, Value: path})
	}
	return fields
}

func matchedFields(path string, pattern *regexp.Regexp) (fields pathFields) {
	bounds := pattern.FindStringSubmatchIndex(path)
	for group, name := range pattern.SubexpNames() {
		if name != "" && bounds != nil && bounds[2*group] >= 0 && fields.index(name) < 0 {
			fields = append(fields, pathField{Name: name, Value: path[bounds[2*group]:bounds[2*group+1]]})
		}
	}
	return fields
}

// folderFields reads folders as Hive, Spark and Arrow name them, with %2F for a slash.
func folderFields(path string) (fields pathFields) {
	for folder := range strings.SplitSeq(path[:strings.LastIndexByte(path, '/')+1], "/") {
		switch name, value, isField := strings.Cut(folder, "="); {
		case !isField || name == "":
		case value == hiveNull:
			fields = append(fields, pathField{Name: unescape(name), IsNull: true})
		default:
			fields = append(fields, pathField{Name: unescape(name), Value: unescape(value)})
		}
	}
	return fields
}

// unescape leaves a text such as 100% as it is.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return printable(plain)
	}
	return text
}

func (f pathFields) index(name string) int {
	return slices.IndexFunc(f, func(field pathField) bool { return strings.EqualFold(field.Name, name) })
}

// get returns a null if the path has no such field.
func (f pathFields) get(name string) (_ pathField, isThere bool) {
	if at := f.index(name); at >= 0 {
		return f[at], true
	}
	return pathField{Name: name, IsNull: true}, false
}

func (f pathFields) names() (names record.Columns) {
	for _, field := range f {
		names = append(names, field.Name)
	}
	return names
}
