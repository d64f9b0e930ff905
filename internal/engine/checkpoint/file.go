package checkpoint

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/runs"
	"github.com/rankfold/rankfold/sortpartition"
)

// A checkpoint file is its magic and then sections: a kind, a 32-bit length and
// that many bytes. The last holds the CRC-32C of all that comes before its bytes.
const (
	fileSuffix = ".piece"
	magic      = "rankfold piece 1\n"

	noteSection   = 'N' // JSON that says what work the runs are
	runSection    = 'R' // frames that start a run
	framesSection = 'F' // more frames of that run
	endSection    = 'E'

	sectionHeader = 5
	sectionSize   = 512 << 10
)

var errDamaged = runs.ErrDamaged

// isDamaged reports whether load failed because the file is torn, changed or
// gone, so that its work should be done again.
func isDamaged(err error) bool { return errors.Is(err, errDamaged) || errors.Is(err, fs.ErrNotExist) }

func (f *folder) stagePrefix(stage int) string {
	return fmt.Sprintf("%s%s-stage%d-", prefix, f.manifest.ID, stage)
}

func (f *folder) filesOf(stage int) ([]string, error) {
	names, err := f.names(f.stagePrefix(stage))
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, unfinished) }), err
}

// save stores runs, and a note on them, as a new file of a stage.
func (f *folder) save(ctx context.Context, stage int, note any, sorted sortpartition.Runs) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return f.write(f.stagePrefix(stage)+newID()+fileSuffix, func(file io.Writer) error {
		return writeFile(ctx, file, note, sorted)
	})
}

func writeFile(ctx context.Context, file io.Writer, note any, sorted sortpartition.Runs) error {
	checksum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	buffered := bufio.NewWriterSize(file, 4<<10) // it keeps its first error for Flush
	out := io.MultiWriter(buffered, checksum)
	header := func(kind byte, size int) {
		_, _ = out.Write(binary.LittleEndian.AppendUint32([]byte{kind}, uint32(size)))
	}
	content, err := json.Marshal(note)
	if err != nil {
		return err
	}
	_, _ = io.WriteString(out, magic)
	header(noteSection, len(content))
	_, _ = out.Write(content)
	for _, run := range sorted {
		kind := byte(runSection)
		for chunk := range runs.Chunks(run, sectionSize) {
			if content, err = runs.AppendFrames(content[:0], chunk, runs.Plain); err != nil {
				return err
			}
			header(kind, len(content))
			if _, err := out.Write(content); err != nil || ctx.Err() != nil {
				return errors.Join(err, context.Cause(ctx))
			}
			kind = framesSection
		}
	}
	header(endSection, crc32.Size)
	_, _ = buffered.Write(binary.LittleEndian.AppendUint32(nil, checksum.Sum32()))
	return buffered.Flush()
}

// load reads a file's runs into store, and its note into *note.
func (f *folder) load(name string, store *sortpartition.Store, note any) (sortpartition.Runs, error) {
	path := filepath.Join(f.path, name)
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.File("read", path, err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, fault.File("read", path, err)
	}
	return readFile(file, info.Size(), store, note)
}

func readFile(file io.Reader, size int64, store *sortpartition.Store, note any) (sorted sortpartition.Runs, _ error) {
	r := fileReader{in: bufio.NewReaderSize(file, 64<<10), left: size}
	sections, err := r.readSections(store, note)
	for _, parts := range sections {
		sorted = append(sorted, runs.Concat(parts...))
	}
	if err != nil {
		sorted.Release()
		return nil, err
	}
	return sorted, nil
}

type fileReader struct {
	in       io.Reader
	left     int64
	checksum uint32
	buffer   []byte
}

// read returns the next bytes, which stay valid until the next call.
func (r *fileReader) read(size int) ([]byte, error) {
	r.left -= int64(size)
	if r.left < 0 || size > runs.LargestRecord+2*sectionSize {
		return nil, errDamaged
	}
	r.buffer = slices.Grow(r.buffer[:0], size)[:size]
	if _, err := io.ReadFull(r.in, r.buffer); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	r.checksum = crc32.Update(r.checksum, crc32.MakeTable(crc32.Castagnoli), r.buffer)
	return r.buffer, nil
}

// readSections returns the parts of each run, also those read before an error.
func (r *fileReader) readSections(store *sortpartition.Store, note any) (sorted []sortpartition.Runs, err error) {
	if start, err := r.read(len(magic)); err != nil || string(start) != magic {
		return nil, errDamaged
	}
	for first := true; ; first = false {
		header, err := r.read(sectionHeader)
		if err != nil {
			return sorted, err
		}
		kind, checksum := header[0], r.checksum
		content, err := r.read(int(binary.LittleEndian.Uint32(header[1:])))
		switch {
		case err != nil:
			return sorted, err
		case first:
			if kind != noteSection || json.Unmarshal(content, note) != nil {
				return nil, errDamaged
			}
		case kind == runSection, kind == framesSection && len(sorted) > 0:
			part, err := runs.ReadFrames(store, content)
			if err != nil {
				return sorted, err
			}
			if kind == runSection {
				sorted = append(sorted, nil)
			}
			sorted[len(sorted)-1] = append(sorted[len(sorted)-1], part)
		case kind == endSection && r.left == 0 && bytes.Equal(content, binary.LittleEndian.AppendUint32(nil, checksum)):
			return sorted, nil
		default:
			return sorted, errDamaged
		}
	}
}
