package run

import (
	"slices"
	"strings"
)

// Arguments are the words after the worker's name. The launcher does not know
// each job's flags, so it looks only for the common ones.
type Arguments []string

// OutputFlags are the names of the flag that says where results go.
var OutputFlags = []string{"-o", "--output", "-output"}

// split takes a word apart if it joins a flag and its value, as --top=3 or
// -oFILE. Hadoop's long flags, which stream takes, have one dash.
func (a Arguments) split(word string) (flag, value string, joined bool) {
	if len(word) > 2 && strings.HasPrefix(word, "-o") && word[2] != '=' && a[0] != "stream" {
		return "-o", word[2:], true
	}
	return strings.Cut(word, "=")
}

// find returns the place of the last of the named flags, or -1.
func (a Arguments) find(names []string) int {
	place := -1
	for i, word := range a {
		if word == "--" {
			break
		}
		if name, _, _ := a.split(word); slices.Contains(names, name) {
			place = i
		}
	}
	return place
}

// Has reports whether a flag is given under any of its names.
func (a Arguments) Has(names ...string) bool { return a.find(names) >= 0 }

// Value returns a flag's value, or "".
func (a Arguments) Value(names ...string) string {
	place := a.find(names)
	if place < 0 {
		return ""
	}
	_, value, joined := a.split(a[place])
	if !joined && place+1 < len(a) {
		return a[place+1]
	}
	return value
}

// Set changes a flag's value, or adds the flag under the first of its names.
func (a Arguments) Set(value string, names ...string) Arguments {
	place := a.find(names)
	if place < 0 {
		return a.with(names[0], value)
	}
	a = slices.Clone(a)
	switch name, _, joined := a.split(a[place]); {
	case joined && !strings.HasPrefix(a[place], name+"="):
		// This is -oFILE, or a program's own flag such as -order=3. A later -o suits both.
		end := slices.Index(append(a, "--"), "--")
		return slices.Insert(a, end, name, value)
	case joined:
		a[place] = name + "=" + value
	case place+1 < len(a):
		a[place+1] = value
	}
	return a
}

// with adds words after the command's name, where no flag can take them for its value.
func (a Arguments) with(words ...string) Arguments {
	place := 0
	if len(a) > 0 && !strings.HasPrefix(a[0], "-") {
		place = 1
	}
	return slices.Concat(a[:place], words, a[place:])
}

// canLogJSON is false where the worker must answer for itself: with its help,
// or by refusing the user's log format.
func (a Arguments) canLogJSON() bool {
	format := a.Value("--log-format")
	return !a.Has("--help", "-h", "--version") && (format == "" || format == "console" || format == "json")
}

// The values of these flags may look like a path, but are no input.
var notInputs = append([]string{"--tmp", "--checkpoint", "--report", "--profile", "--separator", "--html"},
	OutputFlags...)

// Inputs returns the words that may name an input, also as NAME=PATH.
func (a Arguments) Inputs() (paths []string) {
	for i, word := range a {
		flag, value, _ := a.split(word)
		if slices.Contains(notInputs, flag) || i > 0 && slices.Contains(notInputs, a[i-1]) {
			continue
		}
		paths = append(paths, word)
		if value != "-" || a[0] == "compare" { // elsewhere, as in stream's -D separator=-, it is only a dash
			paths = append(paths, value)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" || path[0] == '-' && path != "-" })
}

// ReadsStdin reports whether standard input is among the inputs.
func (a Arguments) ReadsStdin() bool {
	return slices.ContainsFunc(a.Inputs(), func(path string) bool { return path == "-" || path == "/dev/stdin" })
}
