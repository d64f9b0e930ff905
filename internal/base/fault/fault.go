// Package fault sorts errors by what the user should do about them, and turns
// that into an exit status.
package fault

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// Kind says what can cure a failure.
type Kind uint8

// The kinds of failure.
const (
	Plain Kind = iota // bad input, a full disk: running again changes nothing
	Usage             // the command line is wrong
	Retry             // a rank was lost or stopped: running again may help
)

type kindError struct {
	error
	kind Kind
}

func (e kindError) Unwrap() error { return e.error }

// New returns an error of the given kind, formatted as by fmt.Errorf.
func New(kind Kind, format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), kind}
}

// Usagef returns an error for a wrong command line.
func Usagef(format string, args ...any) error { return New(Usage, format, args...) }

// KindOf returns the kind of err; an error made elsewhere is Plain.
func KindOf(err error) Kind {
	var known kindError
	if errors.As(err, &known) {
		return known.kind
	}
	return Plain
}

// ExitStatus is 0 for nil, 2 for wrong usage and 1 for any other failure.
func ExitStatus(err error) int {
	switch {
	case err == nil:
		return 0
	case KindOf(err) == Usage:
		return 2
	}
	return 1
}

// File describes a failed file operation as "cannot VERB PATH: CAUSE", and adds
// the cure where the cause has only one.
func File(verb, path string, err error) error {
	var pathError *fs.PathError
	var linkError *os.LinkError
	if errors.As(err, &pathError) {
		err = pathError.Err
	} else if errors.As(err, &linkError) {
		err = linkError.Err
	}
	cure := ""
	switch {
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
		cure = "; raise the limit with ulimit -n, or use fewer --threads"
	case errors.Is(err, syscall.EFBIG):
		cure = "; raise the limit with ulimit -f"
	}
	return fmt.Errorf("cannot %s %s: %w%s", verb, path, err, cure)
}

// IsDiskFull reports whether err means that a disk or a quota is used up.
func IsDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
