// Package groups sorts the documents of a corpus into named groups, for the jobs
// that set one group against another.
package groups

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cluster"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
)

// Usage says how groups are named.
const Usage = "give a folder with a subfolder or a file for each, or NAME=PATH for each, " +
	"or records and their --group-field"

// NoValue is the group of records whose --group-field is empty.
const NoValue = "(none)"

// Corpus is a job's inputs, with a group for each document.
type Corpus struct {
	Plan   *input.Plan
	byFile []string // nil if a field names the groups
}

// argument is PATH or NAME=PATH.
type argument struct{ Name, Path string }

// List finds the documents of arguments, and their groups. It is collective.
func List(job *engine.Job, arguments []string, options input.Options) (*Corpus, error) {
	parsed := make([]argument, len(arguments))
	for i, text := range arguments {
		parsed[i] = parse(text)
	}
	parsed, err := cluster.BroadcastValue(job.Context(), job.Comm(), parsed) // hosts may see different files
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, a := range parsed {
		if a.Name != "" && options.GroupField != "" {
			return nil, fault.Usagef("--group-field names the groups, so drop %s= from the inputs", a.Name)
		}
		paths = append(paths, a.Path)
	}
	c := new(Corpus)
	if c.Plan, err = job.List(paths, options); err != nil || options.GroupField != "" {
		return c, err
	}
	if len(parsed) > 1 || parsed[0].Name != "" {
		err = c.nameByArgument(parsed)
	} else if stray := c.nameByPlace(paths[0]); stray != "" {
		job.LogOnce().Warn().Msgf("files beside the groups' folders, such as %s, are left out", stray)
	}
	c.Plan.Label(c.byFile)
	return c, err
}

func parse(text string) argument {
	name, path, found := strings.Cut(text, "=")
	if _, err := os.Lstat(text); err == nil || !found || name == "" || path == "" || strings.Contains(name, "/") {
		return argument{Path: text}
	}
	return argument{name, path}
}

func (c *Corpus) nameByArgument(arguments []argument) error {
	used := make([]bool, len(arguments))
	namedAfter := map[string]string{} // the path that gave each name, if the user did not
	for _, file := range c.Plan.Files() {
		a := arguments[file.Argument]
		if a.Name == "" {
			a.Name = filepath.Base(a.Path)
			if file.Path == a.Path {
				a.Name = stem(a.Path)
			}
			if other, taken := namedAfter[a.Name]; taken && other != a.Path {
				return fault.Usagef("%s and %s would both be the group %q; write each as NAME=PATH", other, a.Path, a.Name)
			}
			namedAfter[a.Name] = a.Path
		}
		c.byFile, used[file.Argument] = append(c.byFile, printable(a.Name)), true
	}
	if empty := slices.Index(used, false); empty >= 0 {
		return fault.New(fault.Plain, "%s holds no files, so it cannot be a group", arguments[empty].Path)
	}
	return nil
}

// nameByPlace makes a group of each subfolder or, if there is none, of each
// file. It returns a file that this leaves out, if there is one.
func (c *Corpus) nameByPlace(path string) (stray string) {
	files, first := c.Plan.Files(), c.Plan.File(0).Path
	root := strings.TrimSuffix(path, "/") + "/"
	if path == "." {
		root = ""
	}
	if !strings.HasPrefix(first, root) { // a pattern or a list
		root = first
	}
	for _, file := range files {
		for root != "" && (!strings.HasSuffix(root, "/") || !strings.HasPrefix(file.Path, root)) {
			root, _ = filepath.Split(strings.TrimSuffix(root, "/"))
		}
	}
	nested := false
	for _, file := range files {
		nested = nested || strings.Contains(file.Path[len(root):], "/")
	}
	for _, file := range files {
		name, _, inFolder := strings.Cut(file.Path[len(root):], "/")
		if !nested {
			name = stem(name)
		} else if !inFolder {
			name, stray = "", file.Path
		}
		c.byFile = append(c.byFile, printable(name))
	}
	return stray
}

// stem returns a file's name without its extension, or that of its compression.
func stem(path string) string {
	name := filepath.Base(path)
	if packed := filepath.Ext(name); slices.Contains([]string{".gz", ".zst", ".bz2", ".xz"}, packed) {
		name = strings.TrimSuffix(name, packed)
	}
	if bare := strings.TrimSuffix(name, filepath.Ext(name)); bare != "" {
		return bare
	}
	return filepath.Base(path)
}

// printable keeps names apart that differ only in bytes that are not UTF-8.
func printable(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return strings.Trim(strconv.Quote(name), `"`)
}

// Advice says how to get more groups, for an error that finds too few.
func (c *Corpus) Advice() string {
	if field := c.Plan.Options.GroupField; field != "" {
		return "--group-field needs documents that differ in their field " + strconv.Quote(field)
	}
	return Usage
}

// LeavesOut reports whether any file belongs to no group.
func (c *Corpus) LeavesOut() bool { return slices.Contains(c.byFile, "") }

// Of returns a document's group, or "" if it is left out.
func (c *Corpus) Of(document *input.Document) string {
	switch {
	case c.byFile != nil:
		return c.byFile[document.File]
	case len(document.Group) == 0:
		return NoValue
	}
	return string(document.Group)
}
