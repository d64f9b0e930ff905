package stream

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input"
)

// Arguments are Hadoop's part of a command line.
type Arguments struct {
	values     map[string][]string // by flag
	properties properties
	format     input.FormatName // from --input-format
	selection  input.Selection
}

// arity says what follows one of Hadoop's flags.
type arity int

const (
	notHadoops arity = iota
	noValue
	oneValue
	repeatedValue // one each time
	manyValues    // all up to the next flag, so that the shell may expand a glob
)

func arityOf(flag string) arity {
	switch flag {
	case "-verbose", "-debug", "-background", "-lazyOutput":
		return noValue
	case "-output", "-mapper", "-combiner", "-reducer", "-numReduceTasks", "-partitioner", "-inputformat", "-outputformat",
		"-inputreader", "-io", "-mapdebug", "-reducedebug", "-fs", "-dfs", "-jt", "-additionalconfspec":
		return oneValue
	case "-D", "-jobconf", "-cmdenv", "-files", "-archives", "-libjars", "-conf":
		return repeatedValue
	case "-input", "-file", "-cacheFile", "-cacheArchive":
		return manyValues
	}
	return notHadoops
}

// SplitArguments takes Hadoop's flags out of a command line, in any order, and
// returns the other words.
func SplitArguments(words []string) (_ *Arguments, others []string, _ error) {
	a := &Arguments{values: map[string][]string{}, properties: properties{}}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		flag, value, joined := splitFlag(word)
		takes := arityOf(flag)
		var values []string
		switch {
		case word == "-help" || word == "-info":
			others = append(others, "--help")
			continue
		case takes == notHadoops && len(flag) > 2 && flag[0] == '-' && flag[1] != '-':
			return nil, nil, fault.Usagef("unknown flag %s", flag)
		case takes == notHadoops:
			others = append(others, word)
			continue
		case joined || takes == noValue:
			values = []string{value}
		case len(words) == 0 || arityOf(words[0]) != notHadoops:
			return nil, nil, fault.Usagef("%s needs a value", flag)
		default:
			values, words = []string{words[0]}, words[1:]
		}
		for takes == manyValues && len(words) > 0 && !strings.HasPrefix(words[0], "-") {
			values, words = append(values, words[0]), words[1:]
		}
		if err := a.add(flag, values); err != nil {
			return nil, nil, err
		}
	}
	return a, others, nil
}

// splitFlag also reads -Dname=value, -flag=value and --flag, as Hadoop does.
// --output stays ours.
func splitFlag(word string) (flag, value string, joined bool) {
	if property, found := strings.CutPrefix(word, "-D"); found && property != "" {
		return "-D", property, true
	}
	flag, value, joined = strings.Cut(word, "=")
	if strings.HasPrefix(flag, "--") && flag != "--output" && arityOf(flag[1:]) != notHadoops {
		flag = flag[1:]
	}
	return flag, value, joined
}

func (a *Arguments) add(flag string, values []string) error {
	if arityOf(flag) == oneValue && a.has(flag) && a.value(flag) != values[0] {
		return fault.Usagef("%s is given twice", flag)
	}
	a.values[flag] = append(a.values[flag], values...)
	if flag != "-D" && flag != "-jobconf" && flag != "-cmdenv" {
		return nil
	}
	name, value, found := strings.Cut(values[0], "=")
	name = strings.TrimSpace(name)
	if !found || name == "" {
		return fault.Usagef("%s takes NAME=VALUE, not %q", flag, values[0])
	}
	if flag != "-cmdenv" {
		a.properties[currentName(name)] = value
	}
	return nil
}

func (a *Arguments) has(flag string) bool { return len(a.values[flag]) > 0 }

func (a *Arguments) value(flag string) string {
	if !a.has(flag) {
		return ""
	}
	return a.values[flag][0]
}

// checkFlags refuses the flags that would change the answer, and returns a note
// on each of those that do not matter here.
func (a *Arguments) checkFlags() (notes []string, _ error) {
	for _, refusal := range [][2]string{
		{"-inputreader", "it takes a Java class"},
		{"-archives", "unpack the archive and give its folder to -files"},
		{"-cacheArchive", "unpack the archive and give its folder to -files"},
		{"-conf", "give its properties with -D"},
		{"-additionalconfspec", "give its properties with -D"},
	} {
		if flag := refusal[0]; a.has(flag) {
			return nil, fault.Usagef("%s %s is not supported: %s", flag, a.value(flag), refusal[1])
		}
	}
	if a.has("-io") && !strings.EqualFold(a.value("-io"), "text") {
		return nil, fault.Usagef("-io %s is not supported: commands must read and write text", a.value("-io"))
	}
	for _, system := range slices.Concat(a.values["-fs"], a.values["-dfs"]) {
		if system != "local" && !strings.HasPrefix(system, "file:") {
			return nil, fault.Usagef("-fs %s is not supported: paths must be on a mounted file system", system)
		}
	}
	for _, flag := range []string{"-libjars", "-jt", "-mapdebug", "-reducedebug", "-background", "-verbose", "-debug"} {
		if a.has(flag) {
			notes = append(notes, fmt.Sprintf("%s has no effect here and is ignored", flag))
		}
	}
	return notes, nil
}
