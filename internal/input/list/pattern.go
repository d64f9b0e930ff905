package list

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// anyDepth is the step of a pattern that stands for any number of folders.
const anyDepth = "**"

func isPattern(path string) bool { return strings.ContainsAny(path, "*?[") }

// pattern lists what a shell pattern matches, in name order.
func (l *lister) pattern(pattern string) (listing, error) {
	root := ""
	if strings.HasPrefix(pattern, "/") {
		root = "/"
	}
	m := matcher{l, strings.FieldsFunc(pattern, func(r rune) bool { return r == '/' })}
	if last := &m.steps[len(m.steps)-1]; *last == anyDepth {
		*last = "*" // folders are read to any depth anyway
	}
	fixed := root
	for _, step := range m.steps[:slices.IndexFunc(m.steps, isPattern)] {
		fixed = within(fixed, step)
	}
	m.lister = l.under(fixed)
	found, err := m.below(root, m.reach(nil, 0))
	if err == nil && found.files.Count == 0 {
		err = fmt.Errorf("%w match %s", ErrNoInput, pattern)
	}
	return found, err
}

// matcher walks the folders that a pattern leads through, each once.
type matcher struct {
	*lister
	steps []string // the pattern, cut at its slashes
}

// reach adds a step to a set of them, and also the next where this one may be skipped.
func (m *matcher) reach(set []int, step int) []int {
	if !slices.Contains(set, step) {
		set = append(set, step)
	}
	if m.steps[step] == anyDepth {
		return m.reach(set, step+1)
	}
	return set
}

// below lists the matches in a folder whose entries may fit any of the due steps.
func (m *matcher) below(path string, due []int) (listing, error) {
	if step := due[0]; len(due) == 1 && !isPattern(m.steps[step]) { // the folder need not be readable
		path = within(path, m.steps[step])
		if step+1 < len(m.steps) {
			return m.below(path, m.reach(nil, step+1))
		} else if isEntry(path) {
			return m.entry(path, nil)
		}
		return listing{}, nil
	}
	if m.isLeftOut(path) {
		return listing{}, nil
	}
	entries, err := readEntries(within(path, "."))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP) {
		return listing{}, nil
	} else if err != nil {
		return listing{}, err
	}
	all := gatherer{pool: m.pool}
	for name, kind := range entries.all() {
		if next, isMatch := m.pass(due, name, kind); isMatch {
			m.gather(&all, within(path, name), kind, nil)
		} else if len(next) > 0 && kind != regularEntry {
			all.later(func() (listing, error) { return m.below(within(path, name), next) })
		}
	}
	return all.finish()
}

func (m *matcher) isLeftOut(folder string) bool {
	if m.leftOut == nil {
		return false
	}
	info, err := os.Stat(folder)
	return err == nil && os.SameFile(info, m.leftOut)
}

// pass returns the steps that are due below an entry, or that it completes the pattern.
func (m *matcher) pass(due []int, name string, kind entryKind) (next []int, isMatch bool) {
	for _, step := range due {
		switch text := m.steps[step]; {
		case IsHidden(name, m.HidesUnderscores) && text[0] != name[0]:
		case text == anyDepth:
			if kind == folderEntry { // links are not followed, so it cannot loop
				next = m.reach(next, step)
			}
		case !fits(text, name):
		case step+1 == len(m.steps):
			return nil, true
		default:
			next = m.reach(next, step+1)
		}
	}
	return next, false
}

func fits(step, name string) bool {
	matched, _ := filepath.Match(strings.ReplaceAll(step, "[!", "[^"), name)
	return matched || name == step
}
