// Package list finds the files that a job's arguments name: files, folders,
// patterns, lists of those, and streams. It reads many folders at a time, and
// keeps the result small enough for millions of files.
package list

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/chunk"
)

// ErrNoInput is wrapped by the error of a listing that finds no file.
var ErrNoInput = errors.New("no input files")

// Options say what a listing holds.
type Options struct {
	Builtin          map[string]string // maps an argument to the text that it stands for
	HidesUnderscores bool              // names that start with one are left out, as in Hadoop
	Repeats          bool              // a file may be named twice without a warning
	KeepsCards       bool              // a dataset's README is read like any other file
	TablesAreRecords bool              // CSV is read by rows
	LeaveOut         string            // a folder that is left out where it is found

	// Measure does what the function of that name does, which is most of the
	// work. If the listing succeeds, it has been called exactly once.
	Measure Measurer
}

// IsHidden reports whether a file of this name is left out where it is found.
func IsHidden(name string, hidesUnderscores bool) bool {
	return name[0] == '.' || hidesUnderscores && name[0] == '_'
}

// Notes are what a listing has to say besides its files.
type Notes struct {
	Warnings []string
	Revised  string // a file on which release 1.0.0 decided otherwise, if there is one
}

// List returns the files that the arguments name, in order. An argument is a file,
// a folder, a pattern, @FILE for a list of those, or - for standard input.
func List(ctx context.Context, arguments []string, options Options) (Files, Notes, error) {
	if len(arguments) == 0 {
		return Files{}, Notes{}, fault.Usagef("%w: name a file or a folder, or - for standard input", ErrNoInput)
	}
	all := gatherer{pool: newPool(ctx)}
	leftOut, _ := os.Stat(options.LeaveOut) // nil if there is none
	for i, argument := range arguments {
		all.later(func() (listing, error) { return (&lister{&options, all.pool, i, 0, leftOut}).list(argument) })
	}
	found, err := all.finish()
	if err != nil {
		return Files{}, Notes{}, err
	}
	if found.files.Count == 0 {
		return Files{}, Notes{}, fmt.Errorf("%w in %s (names that start with a dot are left out)",
			ErrNoInput, strings.Join(arguments, ", "))
	}
	if found.files, err = options.Measure(ctx, found.files); err != nil {
		return Files{}, Notes{}, err
	}
	if !options.KeepsCards && found.hasDescriptions() {
		found.leaveOutArrowMetadata(len(arguments))
		found.leaveOutCards(len(arguments), options.TablesAreRecords)
	}
	if !options.Repeats {
		found.checkTwins()
	}
	err = found.checkRepeats(options.Repeats)
	return found.files, Notes{found.messages(), found.revised}, err
}

// lister lists one argument.
type lister struct {
	*Options
	pool     *pool
	argument int
	root     int // for File.Root
	leftOut  fs.FileInfo
}

func (l *lister) single(file File) listing {
	file.Argument, file.Root = l.argument, l.root
	return listing{files: Of(file)}
}

// under returns a lister for what is found in a folder.
func (l *lister) under(folder string) *lister {
	rooted := *l
	rooted.root = len(within(folder, ""))
	return &rooted
}

func (l *lister) list(argument string) (listing, error) {
	if text, ok := l.Builtin[argument]; ok {
		return l.single(File{Path: argument, Status: Status{Size: int64(len(text))}, Named: true, Builtin: true}), nil
	}
	if argument == "" {
		return listing{}, fault.Usagef("the name of an input is empty; is a shell variable not set?")
	}
	if argument == StandardInput {
		return l.single(File{Path: argument, Named: true, Stream: true}), nil
	}
	if path, ok := strings.CutPrefix(argument, "@"); ok && (isEntry(path) || !isEntry(argument)) {
		return l.listFile(path)
	}
	return l.pathOrPattern(argument)
}

// listFile lists what a file names, one path or pattern a line.
func (l *lister) listFile(path string) (listing, error) {
	file, err := os.Open(path)
	if err != nil {
		return listing{}, fault.File("read the list", path, err)
	}
	defer file.Close()
	all, lines := gatherer{pool: l.pool}, bufio.NewScanner(pathsIn(file))
	lines.Split(chunk.ScanLines)
	for number := 1; all.err == nil && lines.Scan(); number++ {
		line := lines.Text()
		if strings.ContainsRune(line, 0) {
			return listing{}, notAList(path)
		}
		all.later(func() (listing, error) {
			found, err := l.listLine(line)
			if err != nil {
				err = fmt.Errorf("%s:%d: %w", path, number, err)
			}
			return found, err
		})
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return listing{}, notAList(path)
	} else if err != nil {
		return listing{}, fault.File("read the list", path, err)
	}
	return all.finish()
}

func notAList(path string) error {
	return fmt.Errorf("cannot read the list %s: it must be text with one path a line", path)
}

// pathsIn decodes a list only if it has a byte order mark: a name need not be UTF-8.
func pathsIn(list io.Reader) io.Reader {
	stored := bufio.NewReader(list)
	head, _ := stored.Peek(charset.LongestMark) // an error comes again with the first read
	set, isMarked := charset.Marked(head)
	if !isMarked {
		return stored
	}
	_, _ = stored.Discard(set.Mark)
	return set.NewReader(stored)
}

func (l *lister) listLine(line string) (listing, error) {
	switch name := strings.TrimSpace(line); {
	case name == "":
		return listing{}, nil
	case name != line && !isEntry(line):
		line = name
	}
	return l.pathOrPattern(unlikeStandardInput(line))
}

func (l *lister) pathOrPattern(path string) (listing, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil && isPattern(path):
		return l.pattern(path)
	case err != nil:
		return listing{}, fault.File("read", path, err)
	case info.IsDir():
		return l.under(path).folder(path, []identity{identityOf(info)})
	case !info.Mode().IsRegular() || isDescriptor(path):
		return l.single(File{Path: path, Status: Status{Inode: identityOf(info).inode}, Named: true, Stream: true}), nil
	}
	return l.single(File{Path: path, Status: statusOf(info), Named: true}), nil
}

// isDescriptor reports whether a path means another file in every process.
func isDescriptor(path string) bool {
	return path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/")
}

func unlikeStandardInput(path string) string {
	if path == StandardInput {
		return "./" + path
	}
	return path
}

// isEntry reports whether a folder has this name, if only as a link that leads nowhere.
func isEntry(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
