package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rankfold/rankfold/internal/fault"
)

const successMark = "_SUCCESS"

// folder lists a folder and those below it in name order. The ancestors are the
// folders on the way to it, itself included.
func (l *lister) folder(path string, ancestors []identity) (listing, error) {
	entries, err := entriesIn(path)
	if err != nil {
		return listing{}, err
	}
	isOutput := slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == successMark })
	wanted := make([]sighting, 0, len(entries))
	for _, entry := range entries {
		if name := entry.Name(); !l.options.isHidden(name) && (!isOutput || strings.HasPrefix(name, "part-")) {
			wanted = append(wanted, sighting{within(path, name), entry.Type().IsRegular()})
		}
	}
	return l.sightings(wanted, ancestors)
}

// sighting is a path that was found rather than named.
type sighting struct {
	path      string
	isRegular bool // its folder says so, which spares asking for now
}

// sightings lists each run of regular files at once, and all else by entry.
func (l *lister) sightings(all []sighting, ancestors []identity) (listing, error) {
	var starts []int
	for i := range all {
		if all[i].path == standardInput {
			all[i].path = "./" + standardInput
		}
		if i == 0 || !all[i].isRegular || !all[i-1].isRegular {
			starts = append(starts, i)
		}
	}
	starts = append(starts, len(all))
	return l.gather(len(starts)-1, func(i int) (listing, error) {
		run := all[starts[i]:starts[i+1]]
		if !run[0].isRegular {
			return l.entry(run[0].path, ancestors)
		}
		files := make([]File, len(run))
		for j := range run {
			files[j] = File{Path: run[j].path, Size: unmeasured}
		}
		return listing{files: files}, nil
	})
}

func (o *Options) isHidden(name string) bool {
	return name[0] == '.' || o.Raw && name[0] == '_'
}

// within joins paths without cleaning them: link/.. is not the link's folder.
func within(folder, name string) string {
	if folder == "" || strings.HasSuffix(folder, "/") {
		return folder + name
	}
	if folder == "." {
		return name
	}
	return folder + "/" + name
}

func entriesIn(path string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fault.File("list", path, err)
	}
	return entries, nil
}

func (l *lister) entry(path string, ancestors []identity) (listing, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, syscall.ELOOP), err == nil && info.IsDir() && slices.Contains(ancestors, identityOf(info)):
		return skipped(path, "the symbolic link leads round in a loop"), nil
	case errors.Is(err, fs.ErrNotExist) && exists(path):
		return skipped(path, "the symbolic link leads nowhere"), nil
	case err != nil:
		return listing{}, fault.File("read", path, err)
	case info.IsDir():
		return l.folder(path, append(slices.Clip(ancestors), identityOf(info)))
	case !info.Mode().IsRegular():
		return skipped(path, "a pipe, socket or device is read only when it is named"), nil
	}
	return regular(path, info), nil
}

func isPattern(path string) bool { return strings.ContainsAny(path, "*?[") }

// pattern lists what a shell pattern matches; ** stands for any depth of folders.
func (l *lister) pattern(pattern string) (listing, error) {
	root := ""
	if strings.HasPrefix(pattern, "/") {
		root = "/"
	}
	steps := strings.FieldsFunc(pattern, func(r rune) bool { return r == '/' })
	if steps[len(steps)-1] == "**" {
		steps[len(steps)-1] = "*" // folders are read to any depth anyway
	}
	matches, err := l.match(root, steps)
	if err != nil {
		return listing{}, err
	}
	if len(matches) == 0 {
		return listing{}, fmt.Errorf("%w match %s", ErrNoInput, pattern)
	}
	slices.SortFunc(matches, inNameOrder)
	outermost := matches[:1] // **/* matches both a folder and what it holds
	for _, match := range matches[1:] {
		if !strings.HasPrefix(match.path+"/", outermost[len(outermost)-1].path+"/") {
			outermost = append(outermost, match)
		}
	}
	return l.sightings(outermost, nil)
}

// inNameOrder orders paths as a walk through their folders would.
func inNameOrder(a, b sighting) int {
	return strings.Compare(strings.ReplaceAll(a.path, "/", "\x00"), strings.ReplaceAll(b.path, "/", "\x00"))
}

func (l *lister) match(path string, steps []string) (matches []sighting, err error) {
	if len(steps) == 0 {
		if exists(path) {
			matches = []sighting{{path: path}}
		}
		return matches, nil
	}
	step, rest := steps[0], steps[1:]
	if !isPattern(step) {
		return l.match(within(path, step), rest)
	}
	entries, err := entriesIn(within(path, "."))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if step == "**" {
		if matches, err = l.match(path, rest); err != nil {
			return nil, err
		}
		rest = steps
	}
	for _, entry := range entries {
		if !l.stepMatches(step, entry) {
			continue
		}
		if len(rest) == 0 {
			matches = append(matches, sighting{within(path, entry.Name()), entry.Type().IsRegular()})
			continue
		}
		below, err := l.match(within(path, entry.Name()), rest)
		if err != nil {
			return nil, err
		}
		matches = append(matches, below...)
	}
	return matches, nil
}

func (l *lister) stepMatches(step string, entry fs.DirEntry) bool {
	name := entry.Name()
	if l.options.isHidden(name) && step[0] != name[0] {
		return false
	}
	if step == "**" { // links are not followed, so it cannot loop
		return entry.IsDir()
	}
	matched, _ := filepath.Match(strings.ReplaceAll(step, "[!", "[^"), name)
	return matched || name == step
}
