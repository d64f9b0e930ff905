package unpack

import (
	"errors"
	"fmt"
	"io"

	"github.com/mikelolasagasti/xz"
)

// Explained marks an error that already names its file and cause, such as a
// failure of the disk, so that the layers around it pass it on as it is.
type Explained struct{ Err error }

func (e Explained) Error() string { return e.Err.Error() }
func (e Explained) Unwrap() error { return e.Err }

// ErrTruncated is wrapped by the error for a file that is cut short.
var ErrTruncated = errors.New("truncated")

// Damaged names the file in an error of a decompressor or an archive's reader.
func Damaged(name string, format Kind, err error) error {
	if failure, ok := errors.AsType[Explained](err); ok {
		return failure
	}
	if _, ok := errors.AsType[windowError](err); ok {
		return Explained{fmt.Errorf("cannot read %s: %w", name, err)}
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, xz.ErrBuf) {
		return Explained{fmt.Errorf("cannot read %s: the %s data is %w; copy or make the file again, "+
			"or keep its whole records with --skip-bad-files", name, format, ErrTruncated)}
	}
	return Explained{fmt.Errorf("cannot read %s: the %s data is damaged (%v); copy or make the file again, "+
		"or remove it, and a job with --checkpoint resumes", name, format, err.Error())}
}

// Checked passes a reader's errors through Damaged.
func Checked(name string, format Kind, from io.Reader) io.Reader { return checked{from, name, format} }

type checked struct {
	from   io.Reader
	name   string
	format Kind
}

func (c checked) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // only a bare io.EOF is a clean end
		err = Damaged(c.name, c.format, err)
	}
	return n, err
}
