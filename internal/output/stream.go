package output

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/rankfold/rankfold/internal/base/fault"
)

func (d *Destination) openStream(ctx context.Context) error {
	if d.target.Kind == standardOutput {
		d.stream = cmp.Or[io.Writer](d.options.Stdout, os.Stdout)
		mode, err := unix.FcntlInt(uintptr(unix.Stdout), unix.F_GETFL, 0)
		if d.options.Stdout == nil && err == nil && mode&unix.O_ACCMODE == unix.O_RDONLY {
			return errors.New("standard output is closed, so the result would be lost; name a file with -o")
		}
		return nil
	}
	// Opening a named pipe waits for its reader, as it does in a shell.
	var file *os.File
	opened := make(chan error, 1)
	go func() {
		var err error
		file, err = os.OpenFile(d.target.Path, os.O_WRONLY|os.O_APPEND, 0)
		opened <- err
	}()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-opened:
		if err != nil {
			return fault.File("write", d.target.Shown, err)
		}
		d.device, d.stream = file, file
		return nil
	}
}

// commitStream passes all pieces, in order, through rank 0.
func (d *Destination) commitStream(ctx context.Context, pieces []*piece, plan plan) (err error) {
	if d.comm.Rank() != 0 {
		relay := relayTo(ctx, d.comm, placement{Creator: 0})
		for _, piece := range pieces {
			if err := piece.copyTo(relay); err != nil {
				return err
			}
		}
		return nil
	}
	// Unless someone listens for SIGPIPE, Go dies of it on standard output.
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)

	file, write := plan.files[0], d.streamSink(ctx)
	if _, err := write.Write(file.Head); err != nil {
		return err
	}
	writeRelayed := func(_ placement, chunk []byte) error { return write(chunk) }
	for _, held := range file.pieces {
		if held.rank == 0 {
			err = pieces[held.index].copyTo(write)
		} else {
			err = receiveRelayed(ctx, d.comm, held.rank, held.Size, writeRelayed)
		}
		if err != nil {
			return err
		}
	}
	_, err = write.Write(file.Tail)
	return err
}

// streamSink drops what follows once the reader has left, as head does.
func (d *Destination) streamSink(ctx context.Context) sink {
	readerLeft := false
	return func(chunk []byte) error {
		if readerLeft || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		_, err := d.stream.Write(chunk)
		readerLeft = errors.Is(err, syscall.EPIPE)
		if err != nil && !readerLeft {
			return fault.File("write", d.target.Shown, err)
		}
		return nil
	}
}
