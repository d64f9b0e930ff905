package output

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
)

// stagedFiles writes one rank's share of the files in a staging folder. A thread
// holds one file open at a time, however many parts there are.
type stagedFiles struct {
	staging *staging
	threads int

	mutex   sync.Mutex
	written map[string]bool // the files to sync
}

func newStagedFiles(stage *staging, threads int) *stagedFiles {
	return &stagedFiles{staging: stage, threads: threads, written: map[string]bool{}}
}

// write does a rank's assignment. Every rank must call it.
func (f *stagedFiles) write(ctx context.Context, comm *cluster.Comm, pieces []piece, mine assignment) error {
	if err := f.create(ctx, mine.Frames); err != nil {
		return err
	}
	if err := comm.Barrier(ctx); err != nil {
		return err
	}
	if err := f.fill(ctx, comm, pieces, mine); err != nil {
		return err
	}
	return f.sync(ctx)
}

// change calls write with the named file open. It opens for writing only: an NFS
// client would otherwise write whole pages back over its neighbours' bytes.
func (f *stagedFiles) change(name string, flags int, write func(*os.File) error) error {
	file, err := os.OpenFile(filepath.Join(f.staging.folder, name), os.O_WRONLY|flags, 0o666)
	if err != nil {
		return f.staging.target.writeError(name, err)
	}
	err = write(file)
	if closeErr := file.Close(); err == nil && closeErr != nil {
		return f.staging.target.writeError(name, closeErr)
	}
	return err
}

func (f *stagedFiles) noteWritten(name string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.written[name] = true
}

// create makes each file at its full size, with its head and tail in place.
func (f *stagedFiles) create(ctx context.Context, frames []frame) error {
	return parallel.Each(ctx, f.threads, len(frames), func(_ context.Context, _, i int) error {
		frame := frames[i]
		if frame.Size > 0 {
			f.noteWritten(frame.Name)
		}
		return f.change(frame.Name, os.O_CREATE, func(file *os.File) error {
			err := disk.Reserve(file, frame.Size)
			if err == nil {
				_, err = file.WriteAt(frame.Head, 0)
			}
			if err == nil {
				_, err = file.WriteAt(frame.Tail, frame.Size-int64(len(frame.Tail)))
			}
			return f.staging.target.writeError(frame.Name, err)
		})
	})
}

// fill puts this rank's pieces, and those relayed to it, on disk.
func (f *stagedFiles) fill(ctx context.Context, comm *cluster.Comm, pieces []piece, mine assignment) error {
	group, groupContext := errgroup.WithContext(ctx)
	group.Go(func() error { return f.writeRelayed(groupContext, comm, mine.Incoming) })
	group.Go(func() error {
		return parallel.Each(groupContext, f.threads, len(pieces), func(ctx context.Context, _, i int) error {
			defer pieces[i].release()
			if at := mine.Placements[i]; at.Writer != comm.Rank() {
				return pieces[i].copyTo(relayTo(ctx, comm, at))
			}
			return f.writePiece(ctx, pieces[i], mine.Placements[i])
		})
	})
	return group.Wait()
}

func (f *stagedFiles) sync(ctx context.Context) error {
	const sharedCommit = 8 // syncs that wait together share one commit of the journal
	names := slices.Collect(maps.Keys(f.written))
	err := parallel.Each(ctx, max(f.threads, sharedCommit), len(names), func(_ context.Context, _, i int) error {
		return f.change(names[i], 0, func(file *os.File) error { return f.staging.target.writeError(names[i], disk.Sync(file)) })
	})
	return cmp.Or(err, f.staging.target.writeError("", f.staging.syncer.Wait()))
}

func (f *stagedFiles) writePiece(ctx context.Context, piece piece, at placement) error {
	if piece.Size == 0 {
		return nil
	}
	if f.noteWritten(at.Name); at.Whole {
		return f.staging.target.writeError(at.Name, os.Rename(piece.spool.(*spoolFile).path, filepath.Join(f.staging.folder, at.Name)))
	}
	return f.change(at.Name, 0, func(file *os.File) error {
		writer := disk.Writer{File: file, Syncer: &f.staging.syncer, Offset: at.Offset}
		err := piece.copyTo(func(data []byte) error {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			_, err := writer.Write(data)
			return f.staging.target.writeError(at.Name, err)
		})
		if err != nil {
			return err
		}
		return f.staging.target.writeError(at.Name, writer.Flush())
	})
}

func (f *stagedFiles) writeRelayed(ctx context.Context, comm *cluster.Comm, incoming int64) (err error) {
	var message []byte
	for incoming > 0 {
		if message, _, err = comm.Receive(ctx, cluster.AnyRank, cluster.TagOutput, message); err != nil {
			return err
		}
		at, data, err := parseRelayed(message)
		if err != nil {
			return err
		}
		incoming -= int64(len(data))
		f.noteWritten(at.Name)
		err = f.change(at.Name, 0, func(file *os.File) error {
			_, err := file.WriteAt(data, at.Offset)
			return f.staging.target.writeError(at.Name, err)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
