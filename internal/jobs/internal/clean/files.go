package clean

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/csv"
	"github.com/rankfold/rankfold/internal/input/json"
	"github.com/rankfold/rankfold/internal/input/parquet"
	"github.com/rankfold/rankfold/internal/input/plain"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

func refuseOtherFormats(file input.Original) error {
	var reason string
	switch {
	case file.IsMember():
		reason = "it lies in an archive; unpack that first"
	case file.Layers > 1:
		reason = "it is compressed twice; unpack it first"
	case file.IsIndented:
		reason = "it is JSON, but not JSON Lines; convert it, as with jq -c"
	case file.Format == &json.Format, file.Format == &csv.Format, file.Format == &parquet.Format,
		file.Format == &plain.Format:
		return nil
	default:
		reason = "it is " + file.Format.Name + ", and only JSON Lines, Parquet, CSV and plain files can be cleaned"
	}
	return fault.Usagef("--clean cannot copy %s: %s", file.Name, reason)
}

// copier copies the files of one share.
type copier struct {
	*Copy
	task    *engine.Task
	reader  *input.Reader
	drops   *drops
	written []string
}

func (c *Copy) copyShare(t *engine.Task, files share, dropped *drops) error {
	k := &copier{Copy: c, task: t, reader: input.NewReader(c.plan, input.Lines, t.Memory(), nil), drops: dropped}
	defer k.reader.Close()
	for pieces := range files.files(c.plan) {
		dropped.file = c.plan.OrderOf(pieces[0].File)
		if err := k.copyFile(pieces); err != nil {
			return err
		}
		if dropped.areLeft() {
			return fmt.Errorf("%s no longer has a document that was read from it; run the job again when nothing "+
				"is changing it", c.plan.File(pieces[0].File).Path)
		}
	}
	t.Count(filesCounter, int64(len(k.written)))
	t.Count(droppedCounter, dropped.taken)
	return c.tree.Sync(t.Context(), k.written)
}

func (k *copier) copyFile(pieces []source.Piece) error {
	isText := false
	err := k.reader.Original(pieces, func(file input.Original) error {
		switch err := refuseOtherFormats(file); {
		case err != nil:
			return err
		case !k.drops.areLeft():
			return k.write(file, unpack.Text, func(to io.Writer) error { return copyStored(to, k.plan.File(file.Piece.File)) })
		case file.Format == &plain.Format:
			k.drops.take(0)
		case file.Format == &parquet.Format:
			return k.write(file, file.Packing, func(to io.Writer) error { return k.copyParquet(to, file) })
		default:
			isText = true
		}
		return nil
	})
	if err != nil || !isText {
		return err
	}
	return k.copyLines(pieces)
}

// write makes the copy of a file of what fill writes, in some compression.
func (k *copier) write(file input.Original, packing unpack.Kind, fill func(io.Writer) error) error {
	name := nameOf(k.plan.File(file.Piece.File))
	k.written = append(k.written, name)
	return k.tree.Write(name, func(stored io.Writer) error {
		stored = stoppable{k.task.Context(), stored}
		if packing == unpack.Text {
			return fill(stored)
		}
		packer, err := newPacker(packing, stored)
		if err != nil {
			return err
		}
		if err := fill(packer); err != nil {
			return err
		}
		return packer.Close()
	})
}

// window keeps a thread's compressor to a few megabytes.
const window = 1 << 20

func newPacker(packing unpack.Kind, to io.Writer) (io.WriteCloser, error) {
	switch packing {
	case unpack.Zstd:
		return zstd.NewWriter(to, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window), zstd.WithZeroFrames(true))
	case unpack.Bzip2:
		return bzip2.NewWriter(to, nil)
	case unpack.Xz:
		return xz.WriterConfig{DictCap: window}.NewWriter(to)
	default:
		return gzip.NewWriter(to), nil
	}
}

func copyStored(to io.Writer, file input.File) error {
	stored, err := os.Open(file.Path)
	if err != nil {
		return fault.File("read", file.Path, err)
	}
	defer stored.Close()
	if _, err = io.CopyN(to, stored, file.Size); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s shrank after it was listed; run the job again when nothing is changing it", file.Path)
	}
	return err
}

// stoppable ends a long copy when the job fails elsewhere.
type stoppable struct {
	ctx context.Context
	to  io.Writer
}

func (s stoppable) Write(data []byte) (int, error) {
	if s.ctx.Err() != nil {
		return 0, context.Cause(s.ctx)
	}
	return s.to.Write(data)
}
