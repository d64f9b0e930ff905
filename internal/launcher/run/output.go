package run

import (
	"errors"
	"hash/maphash"
	"io"
	"syscall"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// results passes on a job's standard output. mpirun itself would lose the error
// of a full disk, and crash at a closed pipe.
type results struct {
	out   io.Writer
	relay *relay
	stop  func()
	err   error
}

func (w *results) Write(data []byte) (int, error) {
	if w.err != nil {
		return len(data), nil
	}
	w.relay.endBar() // they may share a terminal
	_, w.err = w.out.Write(data)
	if w.err != nil {
		w.relay.silence()
		w.stop()
	}
	return len(data), nil
}

// failure returns why the results could not be written, if so.
func (w *results) failure() error {
	switch {
	case w.err == nil:
		return nil
	case errors.Is(w.err, syscall.EPIPE): // the reader has all that it wants
		return ErrReported
	}
	return fault.File("write", "standard output", w.err)
}

// resumedOutput joins the output of several attempts. A job gives the same
// bytes each time, so it drops those that an earlier attempt has passed on.
type resumedOutput struct {
	out            io.Writer
	position, sent int64
	sentHash       maphash.Hash
	repeatedHash   maphash.Hash
	differs        bool
}

var errOtherOutput = errors.New("the job failed while it wrote to standard output, and its retry gave other bytes; " +
	"run it again with -o FILE")

func (r *resumedOutput) Write(data []byte) (int, error) {
	if r.position == 0 {
		r.repeatedHash.SetSeed(r.sentHash.Seed())
	}
	repeated := int(min(r.sent-r.position, int64(len(data))))
	r.repeatedHash.Write(data[:repeated])
	r.position += int64(repeated)
	if repeated > 0 && r.position == r.sent && r.repeatedHash.Sum64() != r.sentHash.Sum64() {
		r.differs = true
		return 0, errOtherOutput
	}
	n, err := r.out.Write(data[repeated:])
	r.sentHash.Write(data[repeated : repeated+n])
	r.position, r.sent = r.position+int64(n), r.sent+int64(n)
	return repeated + n, err
}
