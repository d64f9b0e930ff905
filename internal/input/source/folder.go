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
	names, err := namesIn(path)
	if err != nil {
		return listing{}, err
	}
	isOutput := slices.Contains(names, successMark)
	names = slices.DeleteFunc(names, func(name string) bool {
		return isOutput && !strings.HasPrefix(name, "part-") || l.options.isHidden(name)
	})
	return l.gather(len(names), func(i int) (listing, error) {
		return l.entry(within(path, names[i]), ancestors)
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

// namesIn returns the sorted names in a folder.
func namesIn(path string) ([]string, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, fault.File("list", path, err)
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	if err != nil {
		return nil, fault.File("list", path, err)
	}
	slices.Sort(names)
	return names, nil
}

// entry lists something that was found rather than named.
func (l *lister) entry(path string, ancestors []identity) (listing, error) {
	if path == standardInput {
		path = "./" + path
	}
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
	matches = slices.Compact(matches)
	return l.gather(len(matches), func(i int) (listing, error) { return l.entry(matches[i], nil) })
}

// inNameOrder orders paths as a walk through their folders would.
func inNameOrder(a, b string) int {
	return strings.Compare(strings.ReplaceAll(a, "/", "\x00"), strings.ReplaceAll(b, "/", "\x00"))
}

func (l *lister) match(path string, steps []string) (matches []string, err error) {
	if len(steps) == 0 {
		if exists(path) {
			matches = []string{path}
		}
		return matches, nil
	}
	step, rest := steps[0], steps[1:]
	if !isPattern(step) {
		return l.match(within(path, step), rest)
	}
	names, err := namesIn(within(path, "."))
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
	for _, name := range names {
		if !l.stepMatches(step, path, name) {
			continue
		}
		below, err := l.match(within(path, name), rest)
		if err != nil {
			return nil, err
		}
		matches = append(matches, below...)
	}
	return matches, nil
}

func (l *lister) stepMatches(step, folder, name string) bool {
	if l.options.isHidden(name) && step[0] != name[0] {
		return false
	}
	if step == "**" { // links are not followed, so it cannot loop
		info, err := os.Lstat(within(folder, name))
		return err == nil && info.IsDir()
	}
	matched, _ := filepath.Match(strings.ReplaceAll(step, "[!", "[^"), name)
	return matched || name == step
}
