package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/fault"
)

// ErrNoInput is wrapped by the error of a listing that finds no file.
var ErrNoInput = errors.New("no input files")

const standardInput = "-"

// List finds the files that the arguments name and cuts them into splits. An
// argument is a file, a folder, a pattern, @FILE for a list of those, or - for
// standard input.
func List(ctx context.Context, arguments []string, options Options) (*Plan, error) {
	return ListWith(ctx, arguments, options, Measure)
}

// ListWith is List with another way to Measure the files that folders hold, which
// is most of the work. If the listing succeeds, it has called measure exactly once.
func ListWith(ctx context.Context, arguments []string, options Options, measure func(context.Context, []string) ([]Status, error)) (*Plan, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	if len(arguments) == 0 {
		return nil, fault.Usagef("%w: name a file or a folder, or - for standard input", ErrNoInput)
	}
	lister := &lister{options: options, pool: newPool(ctx)}
	found, err := lister.gather(len(arguments), func(i int) (listing, error) {
		found, err := lister.argument(arguments[i])
		for j := range found.files {
			found.files[j].Argument = i
		}
		return found, err
	})
	if err != nil {
		return nil, err
	}
	if len(found.files) == 0 {
		return nil, fmt.Errorf("%w in %s (names that start with a dot are left out)", ErrNoInput, strings.Join(arguments, ", "))
	}
	if err := measureFound(ctx, found.files, measure); err != nil {
		return nil, err
	}
	if err := found.checkRepeats(options); err != nil {
		return nil, err
	}
	for i := range found.files {
		if file := &found.files[i]; file.Stream && options.SpoolFolder != "" {
			if err := file.spool(options.SpoolFolder); err != nil {
				return nil, err
			}
		}
	}
	plan := &Plan{Options: options, Warnings: summarise(found.warnings), Listed: found.files}
	if err := plan.split(ctx); err != nil {
		return nil, err
	}
	return plan, nil
}

type warning struct{ topic, message string }

// listing is what one argument or folder holds.
type listing struct {
	files    []File
	warnings []warning
}

func single(file File) listing { return listing{files: []File{file}} }

func skipped(path, reason string) listing {
	return listing{warnings: []warning{{reason, fmt.Sprintf("skipped %s: %s", path, reason)}}}
}

type lister struct {
	options Options
	pool    *pool
}

// gather makes n listings in parallel and joins them in order.
func (l *lister) gather(n int, list func(i int) (listing, error)) (all listing, err error) {
	parts := make([]listing, n)
	err = l.pool.run(n, func(i int) (err error) {
		parts[i], err = list(i)
		return err
	})
	if n == 1 {
		return parts[0], err
	}
	total := 0
	for _, part := range parts {
		total += len(part.files)
	}
	all.files = make([]File, 0, total)
	for _, part := range parts {
		all.files = append(all.files, part.files...)
		all.warnings = append(all.warnings, part.warnings...)
	}
	return all, err
}

func (l *lister) argument(argument string) (listing, error) {
	if text, ok := l.options.Builtin[argument]; ok {
		return single(File{Path: argument, Size: int64(len(text)), Named: true, Builtin: true}), nil
	}
	if argument == standardInput {
		return single(File{Path: argument, Named: true, Stream: true}), nil
	}
	if list, ok := strings.CutPrefix(argument, "@"); ok && (exists(list) || !exists(argument)) {
		return l.listFile(list)
	}
	return l.pathOrPattern(argument)
}

// listFile lists what a file names, one path or pattern a line.
func (l *lister) listFile(path string) (listing, error) {
	text, err := readList(path)
	if err != nil {
		return listing{}, err
	}
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	return l.gather(len(lines), func(i int) (listing, error) {
		name := strings.TrimSpace(lines[i])
		if name == "" {
			return listing{}, nil
		}
		if name != lines[i] && exists(lines[i]) {
			name = lines[i]
		}
		found, err := l.pathOrPattern(name)
		if err != nil {
			err = fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		return found, err
	})
}

func (l *lister) pathOrPattern(path string) (listing, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil && isPattern(path):
		return l.pattern(path)
	case err != nil:
		return listing{}, fault.File("read", path, err)
	case info.IsDir():
		return l.folder(path, []identity{identityOf(info)})
	case !info.Mode().IsRegular() || isDescriptor(path):
		return single(File{Path: path, Named: true, Stream: true, Inode: identityOf(info).inode}), nil
	}
	found := regular(path, info)
	found.files[0].Named = true
	return found, nil
}

// isDescriptor reports whether a path means another file in every process.
func isDescriptor(path string) bool {
	return path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/")
}

func regular(path string, info fs.FileInfo) listing {
	status := statusOf(info)
	return single(File{Path: path, Size: status.Size, Modified: status.Modified, Inode: status.Inode})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// checkRepeats refuses to read a stream twice, and warns of a file that is
// listed twice.
func (l *listing) checkRepeats(options Options) error {
	firstPath := make(map[Status]string, len(l.files))
	for _, file := range l.files {
		if file.Builtin {
			continue
		}
		status := Status{file.Size, file.Modified, file.Inode}
		earlier, repeated := firstPath[status]
		switch {
		case file.Stream && (repeated || options.copies() > 1 && options.SpoolFolder == ""):
			return fault.Usagef("%s can be read only once; save it to a file to read it again", file.Name())
		case !repeated:
			firstPath[status] = file.Path
		case options.Repeats:
		case earlier == file.Path:
			l.warnings = append(l.warnings, warning{"twice", file.Path + " is named twice, and is read twice"})
		default:
			l.warnings = append(l.warnings, warning{"twice", fmt.Sprintf("%s and %s are the same file, which is read twice", earlier, file.Path)})
		}
	}
	return nil
}

// Name returns what messages call the file.
func (f *File) Name() string {
	if f.Path == standardInput {
		return "standard input"
	}
	return f.Path
}

// summarise keeps the first warning of each topic, and counts the rest.
func summarise(warnings []warning) (messages []string) {
	for len(warnings) > 0 {
		first, before := warnings[0], len(warnings)
		warnings = slices.DeleteFunc(warnings, func(w warning) bool { return w.topic == first.topic })
		if more := before - len(warnings) - 1; more > 0 {
			first.message += fmt.Sprintf(" (and %d more like it)", more)
		}
		messages = append(messages, first.message)
	}
	return messages
}
