package pages

import (
	"bytes"
	"io"

	"github.com/parquet-go/parquet-go/format"
)

// longEntry is the mean size of entries from which a dictionary is read as a stream.
const longEntry = 256

// dictionary gives the entries of a column chunk's dictionary. Writers put documents
// there too, a whole row group of them, in the order of their first use. So a
// dictionary of long entries is read along with the indexes, and holds only the
// entries that are wanted again.
type dictionary struct {
	unpacked
	size    int      // in entries
	entries [][]byte // those read so far; nil where one is not held
	uses    []int32  // how often each is still wanted; nil if all are held
	last    int      // the last entry to read
}

func (d *dictionary) reset(file io.ReaderAt, chunk *format.ColumnMetaData) {
	d.unpacked.reset(file, chunk)
	d.size, d.entries, d.uses = 0, nil, nil
}

// open starts on the chunk's first page, and reports whether that is a dictionary.
func (d *dictionary) open() (bool, error) {
	header := &d.page.header
	if err := d.page.advance(); err != nil || header.Type != format.DictionaryPage {
		return false, err
	}
	d.size = int(header.DictionaryPageHeader.V.NumValues)
	if d.size < 0 || d.size > int(header.UncompressedPageSize/4) {
		return false, errMalformed
	}
	return true, d.unpack(0, true)
}

func (d *dictionary) hasLongEntries() bool {
	return d.size > 0 && int(d.page.header.UncompressedPageSize)/d.size >= longEntry
}

// holdAll reads every entry.
func (d *dictionary) holdAll() error {
	all := make([]byte, 0, d.page.header.UncompressedPageSize)
	for range d.size {
		entry, err := d.takeWithLength()
		if err != nil {
			return err
		}
		all = append(all, entry...)
		d.entries = append(d.entries, all[len(all)-len(entry):])
	}
	return d.finishPage()
}

// expect notes indexes that entry will be asked for.
func (d *dictionary) expect(indexes []int32) {
	if d.uses == nil {
		d.uses, d.last = make([]int32, d.size), 0
	}
	for _, index := range indexes {
		if uint(index) < uint(d.size) {
			d.uses[index]++
			d.last = max(d.last, int(index))
		}
	}
}

// holds reports whether an entry can be given without overwriting earlier ones.
func (d *dictionary) holds(index int32) bool {
	return int(index) < len(d.entries) || int(index) == len(d.entries) && int(index) < d.last && d.holdsValue()
}

func (d *dictionary) entry(index int32) (entry []byte, err error) {
	switch {
	case uint(index) >= uint(d.size):
		return nil, errMalformed
	case d.uses == nil:
		return d.entries[index], nil
	case d.uses[index] == 0: // the file has changed since expect
		return nil, errMalformed
	}
	d.uses[index]--
	if int(index) < len(d.entries) {
		entry = d.entries[index]
		if d.uses[index] == 0 {
			d.entries[index] = nil
		}
	}
	for len(d.entries) <= int(index) && err == nil {
		entry, err = d.readEntry()
	}
	return entry, err
}

func (d *dictionary) readEntry() ([]byte, error) {
	index := len(d.entries)
	entry, err := d.takeWithLength()
	if err != nil {
		return nil, err
	}
	var held []byte
	if d.uses[index] > 0 || index == d.last {
		held = bytes.Clone(entry)
	}
	d.entries = append(d.entries, held)
	if index == d.last {
		return held, d.finishPage()
	}
	return entry, nil
}
