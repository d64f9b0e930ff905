package pages

import (
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	input "github.com/rankfold/rankfold/internal/input/format"
)

// Packed returns pages of Snappy that hold each string of a column chunk once, or nil. That
// of a plain page has the prefix which says that it has no nulls, whether or not it has.
func Packed(file io.ReaderAt, chunk *format.ColumnChunk, leaf *parquet.Column, rows int64) []input.PackedPage {
	if !CanRead(chunk) || chunk.MetaData.Codec != format.Snappy || chunk.CryptoMetadata.Value != nil ||
		leaf.MaxRepetitionLevel() > 0 || leaf.MaxDefinitionLevel() > 1 {
		return nil
	}
	p := packer{Strings: Open(file, chunk, leaf)}
	defer p.Close()
	for isFirst := true; p.page.next < p.page.end; isFirst = false {
		if p.page.advance() != nil || !p.addPage(isFirst) {
			return nil
		}
	}
	if p.rows != rows || p.used != p.entries {
		return nil
	}
	return p.pages
}

// packer lists the pages of a column chunk.
type packer struct {
	*Strings
	pages         []input.PackedPage
	entries, used int32 // of the dictionary
	rows          int64
}

func (p *packer) addPage(isFirst bool) (isFit bool) {
	header := &p.page.header
	encoding, count := p.page.values()
	switch {
	case header.Type == format.DictionaryPage && isFirst:
		p.entries = header.DictionaryPageHeader.V.NumValues
		return p.list(int64(p.entries), nil)
	case header.Type != format.DataPage || count < 0:
		return false
	}
	p.rows += count
	switch {
	case encoding != format.Plain:
		return p.startPage() == nil && p.usesNextEntries() && p.finishPage() == nil
	case p.leaf.MaxDefinitionLevel() == 0:
		return p.list(count, nil)
	}
	noNulls := append(binary.AppendUvarint(nil, uint64(count)<<1), 1)
	prefix := append(binary.LittleEndian.AppendUint32(nil, uint32(len(noNulls))), noNulls...)
	return header.DataPageHeader.V.DefinitionLevelEncoding == format.RLE && p.list(count, prefix)
}

func (p *packer) list(values int64, prefix []byte) (isFit bool) {
	p.pages = append(p.pages, input.PackedPage{
		Stored: p.page.stored(0), Size: int(p.page.header.UncompressedPageSize), Values: int(values), Prefix: prefix,
	})
	return values >= 0 && p.page.verify() == nil
}

// usesNextEntries reports whether a page of indexes repeats no string.
func (p *packer) usesNextEntries() bool {
	for value := range p.count {
		if levelAt(p.definitions, value) != p.leaf.MaxDefinitionLevel() {
			continue
		}
		if p.nextIndex == len(p.indexes) || p.indexes[p.nextIndex] != p.used {
			return false
		}
		p.nextIndex++
		p.used++
	}
	return true
}
