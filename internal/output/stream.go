package output

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/cluster"
)

func (d *Destination) openStream(ctx context.Context) error {
	if d.target.Kind == standardOutput {
		if d.stream = d.options.Stdout; d.stream == nil {
			d.stream = os.Stdout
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
		d.opened, d.stream = file, file
		return nil
	}
}

// commitStream passes all pieces, in order, through rank 0.
func (d *Destination) commitStream(ctx context.Context, pieces []piece) (rows int64, err error) {
	inventories, err := d.gatherInventories(ctx, pieces)
	if err != nil {
		return 0, err
	}
	if d.comm.Rank() != 0 {
		return 0, d.sendPieces(ctx, pieces)
	}
	files, rows, err := d.planFiles(inventories)
	if err != nil {
		return 0, err
	}
	// Unless someone listens for SIGPIPE, Go dies of it on standard output.
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)

	write := d.streamSink(ctx)
	if _, err := write.Write(files[0].Head); err != nil {
		return 0, err
	}
	var message []byte
	for _, held := range files[0].extents {
		if held.rank == 0 {
			err = pieces[held.index].copyTo(write)
		}
		for left := held.Size; held.rank != 0 && left > 0 && err == nil; left -= int64(len(message)) {
			if message, _, err = d.comm.Receive(ctx, held.rank, cluster.TagOutput, message); err == nil {
				err = write(message)
			}
		}
		if err != nil {
			return 0, err
		}
	}
	_, err = write.Write(files[0].Tail)
	return rows, err
}

func (d *Destination) sendPieces(ctx context.Context, pieces []piece) error {
	var message []byte // Send cannot take a spool's memory, which is not on the heap
	for _, piece := range pieces {
		err := piece.copyTo(func(chunk []byte) error {
			message = append(message[:0], chunk...)
			return d.comm.Send(ctx, 0, cluster.TagOutput, message)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// streamSink drops what follows once the reader has left, as head does.
func (d *Destination) streamSink(ctx context.Context) sink {
	readerLeft := false
	return func(chunk []byte) error {
		if readerLeft || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		_, err := d.stream.Write(chunk)
		if readerLeft = errors.Is(err, syscall.EPIPE); err != nil && !readerLeft {
			return fault.File("write", d.target.Shown, err)
		}
		return nil
	}
}
