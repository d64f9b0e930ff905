package pages

import (
	"fmt"
	"io"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// nextPage reads all of the next page that comes before its plain values.
func (s *Strings) nextPage() error {
	if !s.isStarted {
		s.isStarted = true
		if err := s.startDictionary(); err != nil {
			return err
		}
	}
	if err := s.finishPage(); err != nil {
		return err
	}
	if err := s.page.advance(); err != nil {
		return err
	}
	return s.startPage()
}

func (s *Strings) startPage() error {
	s.next, s.count = 0, 0
	switch header := &s.page.header; header.Type {
	case format.DataPage:
		return unexpected(s.startVersion1(&header.DataPageHeader.V))
	case format.DataPageV2:
		return unexpected(s.startVersion2(&header.DataPageHeaderV2.V))
	}
	return nil
}

func (s *Strings) startDictionary() error {
	isThere, err := s.dictionary.open()
	switch {
	case err != nil || !isThere:
		return err
	case !s.dictionary.hasLongEntries():
		return unexpected(s.dictionary.holdAll())
	}
	return s.countUses()
}

// countUses shows the dictionary the indexes of all pages, and goes back to the first.
func (s *Strings) countUses() error {
	first := s.page.next
	s.dictionary.expect(nil)
	for s.page.next < s.page.end {
		if err := s.page.advance(); err != nil {
			return err
		}
		if encoding, _ := s.page.values(); encoding == format.Plain {
			continue
		}
		if err := s.startPage(); err != nil {
			return err
		}
		s.dictionary.expect(s.indexes[:min(s.count, len(s.indexes))])
	}
	s.page.next = first
	return nil
}

// startVersion1 reads the levels, which are packed with the values.
func (s *Strings) startVersion1(header *format.DataPageHeader) error {
	err := s.unpack(0, true)
	read := func(levels *[]byte, most int, encoding format.Encoding) {
		*levels = (*levels)[:0]
		if most == 0 || err != nil {
			return
		}
		var stored []byte
		if encoding != format.RLE {
			err = fmt.Errorf("levels in the obsolete encoding %v cannot be read", encoding)
		} else if stored, err = s.takeWithLength(); err == nil {
			*levels, err = decodeLevels(*levels, stored, most, header.NumValues)
		}
	}
	read(&s.repetitions, s.leaf.MaxRepetitionLevel(), header.RepetitionLevelEncoding)
	read(&s.definitions, s.leaf.MaxDefinitionLevel(), header.DefinitionLevelEncoding)
	if err != nil {
		return err
	}
	return s.startValues(header.Encoding, header.NumValues)
}

// startVersion2 reads the levels, which come before what is packed.
func (s *Strings) startVersion2(header *format.DataPageHeaderV2) error {
	if err := s.readLevels(header); err != nil {
		return err
	}
	levels := header.RepetitionLevelsByteLength + header.DefinitionLevelsByteLength
	if err := s.unpack(levels, !header.IsCompressed.Valid || header.IsCompressed.V); err != nil {
		return err
	}
	return s.startValues(header.Encoding, header.NumValues)
}

func (s *Strings) readLevels(header *format.DataPageHeaderV2) error {
	split := header.RepetitionLevelsByteLength
	size := split + header.DefinitionLevelsByteLength
	if split < 0 || size < split || size > s.page.header.CompressedPageSize {
		return errMalformed
	}
	stored := make([]byte, size)
	_, err := io.ReadFull(s.page.stored(0), stored)
	if err == nil {
		s.repetitions, err = decodeLevels(s.repetitions, stored[:split], s.leaf.MaxRepetitionLevel(), header.NumValues)
	}
	if err == nil {
		s.definitions, err = decodeLevels(s.definitions, stored[split:], s.leaf.MaxDefinitionLevel(), header.NumValues)
	}
	return err
}

func decodeLevels(dst, stored []byte, most int, count int32) (levels []byte, err error) {
	if most == 0 {
		return dst[:0], nil
	}
	defer malformedOnPanic(&err)
	levels, err = (&rle.Encoding{BitWidth: bits.Len(uint(most))}).DecodeLevels(dst, stored)
	if err == nil && len(levels) < int(count) {
		err = errMalformed
	}
	return levels, err
}

func (s *Strings) startValues(encoding format.Encoding, count int32) (err error) {
	s.count, s.nextIndex = max(int(count), 0), 0
	s.isIndexed = encoding != format.Plain
	switch encoding {
	case format.Plain:
		return nil
	case oldDictionary, format.RLEDictionary:
		defer malformedOnPanic(&err)
		stored, err := io.ReadAll(s.text)
		if err == nil {
			s.indexes, err = new(rle.DictionaryEncoding).DecodeInt32(s.indexes, stored)
		}
		return err
	}
	return errMalformed
}

// malformedOnPanic is for the library's run-length decoder, which trusts its input.
func malformedOnPanic(err *error) {
	if recover() != nil {
		*err = errMalformed
	}
}
