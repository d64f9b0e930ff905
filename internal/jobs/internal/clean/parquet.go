package clean

import (
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/parquet"
	"github.com/rankfold/rankfold/internal/input/parquet/pages"
)

// The library's writer makes a schema of its own and holds a row group in memory. So
// this file keeps the footer's schema and notes as they are, copies the row groups that
// lose nothing, and writes the others column by column, a page at a time (pages.go).

const parquetMagic = "PAR1"

// parquetCopy is a file under way.
type parquetCopy struct {
	from *parquet.Stored
	to   io.Writer
	size int64
}

func (p *parquetCopy) Write(data []byte) (int, error) {
	p.size += int64(len(data))
	return p.to.Write(data)
}

func (k *copier) copyParquet(to io.Writer, file input.Original) error {
	stored, err := file.Stored("Parquet")
	if err != nil {
		return err
	}
	p := &parquetCopy{to: to}
	if p.from, err = parquet.OpenStored(file.Name, stored); err != nil {
		return err
	}
	if _, err := io.WriteString(p, parquetMagic); err != nil {
		return err
	}
	footer := *p.from.Metadata()
	footer.NumRows, footer.RowGroups = 0, nil
	var before int64
	for number, group := range p.from.Metadata().RowGroups {
		dropped := k.takeRows(before, group.NumRows)
		before += group.NumRows
		group, err = p.copyGroup(number, dropped)
		memory.Free(k.task.Memory(), dropped)
		if err != nil {
			return err
		}
		if group.NumRows > 0 {
			group.Ordinal = int16(min(len(footer.RowGroups), 1<<15-1)) // only encryption relies on it
			footer.NumRows, footer.RowGroups = footer.NumRows+group.NumRows, append(footer.RowGroups, group)
		}
	}
	tail, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		return fmt.Errorf("cannot copy the footer of %s: %w", file.Name, err)
	}
	_, err = p.Write(append(binary.LittleEndian.AppendUint32(tail, uint32(len(tail))), parquetMagic...))
	return err
}

// rowSet has a bit for each row of a group.
type rowSet []uint64

func (s rowSet) has(row int64) bool { return row/64 < int64(len(s)) && s[row/64]>>(row%64)&1 != 0 }

func (s rowSet) count() (rows int64) {
	for _, word := range s {
		rows += int64(bits.OnesCount64(word))
	}
	return rows
}

// takeRows returns the dropped rows of a group that has so many others before it.
func (k *copier) takeRows(before, rows int64) (dropped rowSet) {
	for k.drops.areLeft() && k.drops.next.Record <= before+rows {
		if dropped == nil {
			dropped = memory.Alloc[uint64](k.task.Memory(), int(rows+63)/64)
		}
		row := k.drops.next.Record - before - 1
		dropped[row/64] |= 1 << (row % 64)
		k.drops.take(k.drops.next.Record)
	}
	return dropped
}

func (p *parquetCopy) copyGroup(number int, dropped rowSet) (_ format.RowGroup, err error) {
	original := &p.from.Metadata().RowGroups[number]
	group := format.RowGroup{
		NumRows: original.NumRows - dropped.count(), SortingColumns: original.SortingColumns, FileOffset: p.size,
	}
	for column := 0; column < len(original.Columns) && group.NumRows > 0; column++ {
		chunk := original.Columns[column].MetaData
		if dropped == nil {
			err = p.copyChunk(&chunk, p.from.Bytes(number, column))
		} else {
			err = p.rewriteChunk(&chunk, number, column, dropped)
		}
		if err != nil {
			return group, err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk})
		group.TotalByteSize += chunk.TotalUncompressedSize
		group.TotalCompressedSize += chunk.TotalCompressedSize
	}
	return group, nil
}

// copyChunk moves a chunk's offsets to where it copies it. Indexes and Bloom filters stay behind.
func (p *parquetCopy) copyChunk(chunk *format.ColumnMetaData, stored *io.SectionReader) error {
	shift := p.size - pages.Start(chunk)
	chunk.DataPageOffset += shift
	if chunk.DictionaryPageOffset != 0 {
		chunk.DictionaryPageOffset += shift
	}
	chunk.IndexPageOffset, chunk.BloomFilterOffset, chunk.BloomFilterLength = 0, 0, 0
	_, err := io.CopyN(p, stored, stored.Size())
	return err
}

// rewriteChunk leaves out the old bounds too, which may quote a dropped document.
func (p *parquetCopy) rewriteChunk(chunk *format.ColumnMetaData, group, column int, dropped rowSet) error {
	*chunk = format.ColumnMetaData{
		Type: chunk.Type, PathInSchema: slices.Clone(chunk.PathInSchema), Codec: chunk.Codec,
		Encoding: []format.Encoding{format.Plain, format.RLE}, DataPageOffset: p.size,
	}
	values, page := p.from.Values(group, column), newPageWriter(p, p.from.Leaf(column), chunk)
	defer values.Close()
	for row := int64(-1); ; {
		batch, err := values.Next(page.batch[:])
		if err != nil {
			return err
		}
		if len(batch) == 0 {
			return page.flush()
		}
		for _, value := range batch {
			if value.RepetitionLevel() == 0 {
				row++
			}
			if dropped.has(row) {
				continue
			}
			if err := page.add(value); err != nil {
				return err
			}
		}
	}
}
