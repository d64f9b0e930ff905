package output

import (
	"context"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/cluster"
)

// stagedFile writes a file in the staging folder, from an offset on. Its errors
// name the file as the user knows it.
type stagedFile struct {
	disk.Writer
	stage *staging
	name  string
}

func (s *staging) file(name string, offset int64) stagedFile {
	return stagedFile{disk.Writer{Syncer: &s.syncer, Offset: offset}, s, name}
}

func (f *stagedFile) path() string { return filepath.Join(f.stage.folder, f.name) }

func (f *stagedFile) explain(err error) error { return f.stage.target.writeError(f.name, err) }

// open is for writing only: an NFS client would otherwise write whole pages back
// over its neighbours' bytes.
func (f *stagedFile) open(flags int) (err error) {
	f.File, err = os.OpenFile(f.path(), os.O_WRONLY|flags, 0o666)
	return f.explain(err)
}

func (f *stagedFile) Write(data []byte) (int, error) {
	n, err := f.Writer.Write(data)
	return n, f.explain(err)
}

func (f *stagedFile) Close() error { return f.explain(f.Writer.Close()) }

// change calls write with the named file open. So a thread holds one file open at
// a time, however many parts there are.
func (s *staging) change(name string, flags int, write func(*os.File) error) error {
	file := s.file(name, 0)
	if err := file.open(flags); err != nil {
		return err
	}
	defer file.Close()
	if err := write(file.File); err != nil {
		return file.explain(err)
	}
	return file.Close()
}

// write does a rank's assignment. Every rank must call it.
func (s *staging) write(ctx context.Context, comm *cluster.Comm, threads int, pieces []*piece, mine assignment) error {
	if err := s.adoptDrafts(comm.Rank(), pieces, mine.Placements); err != nil {
		return err
	}
	err := parallel.Each(ctx, threads, len(mine.Skeletons), func(_ context.Context, _, i int) error {
		return s.change(mine.Skeletons[i].Name, os.O_CREATE, mine.Skeletons[i].writeTo)
	})
	if err != nil {
		return err
	}
	if err := comm.Barrier(ctx); err != nil {
		return err
	}
	group, filling := errgroup.WithContext(ctx)
	group.Go(func() error { return receiveRelayed(filling, comm, cluster.AnyRank, mine.Incoming, s.writeChunk) })
	group.Go(func() error {
		return parallel.Each(filling, threads, len(pieces), func(ctx context.Context, _, i int) error {
			defer pieces[i].release()
			if at := mine.Placements[i]; at.Relayed {
				return pieces[i].copyTo(relayTo(ctx, comm, at))
			}
			return s.writePiece(ctx, pieces[i], mine.Placements[i])
		})
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return s.sync(ctx, threads, mine.Written)
}

// writeTo gives a file its full size, with its head and tail in place.
func (k skeleton) writeTo(file *os.File) error {
	if err := disk.Reserve(file, k.Size); err != nil {
		return err
	}
	if _, err := file.WriteAt(k.Head, 0); err != nil {
		return err
	}
	_, err := file.WriteAt(k.Tail, k.Size-int64(len(k.Tail)))
	return err
}

func (s *staging) writePiece(ctx context.Context, p *piece, at placement) error {
	if !p.isHeld() {
		return nil
	}
	file := s.file(at.Name, at.Offset)
	if err := file.open(0); err != nil {
		return err
	}
	defer file.Close()
	err := p.copyTo(func(chunk []byte) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		_, err := file.Write(chunk)
		return err
	})
	if err != nil {
		return err
	}
	return file.Close()
}

func (s *staging) writeChunk(at placement, chunk []byte) error {
	return s.change(at.Name, 0, func(file *os.File) error {
		_, err := file.WriteAt(chunk, at.Offset)
		return err
	})
}

func (s *staging) sync(ctx context.Context, threads int, names []string) error {
	const sharedCommit = 8 // syncs that wait together share one commit of the journal
	err := parallel.Each(ctx, max(threads, sharedCommit), len(names), func(_ context.Context, _, i int) error {
		return s.change(names[i], 0, disk.Sync)
	})
	if err != nil {
		return err
	}
	return s.target.writeError("", s.syncer.Wait())
}
