package pages

import (
	"bytes"

	"github.com/parquet-go/parquet-go/format"
)

// SkipPages passes over up to most values, where that needs no unpacking: whole pages
// of plain values, and what is left of one.
func (s *Strings) SkipPages(most int64) (skipped int64, _ error) {
	if s.count == 0 || s.isIndexed || int64(s.count-s.next) > most {
		return 0, nil
	}
	skipped, s.next = int64(s.count-s.next), s.count
	if skipped > 0 { // the reader of the page's last value checks its end
		s.text.Reset(bytes.NewReader(nil))
	}
	for s.page.next < s.page.end {
		start := s.page.next
		if err := s.page.advance(); err != nil {
			return 0, err
		}
		encoding, count := s.page.values()
		if encoding != format.Plain || count <= 0 || skipped+count > most {
			s.page.next = start
			break
		}
		skipped += count
	}
	return skipped, nil
}

// values describes the current page, if it is a data page.
func (r *pageReader) values() (_ format.Encoding, count int64) {
	if r.header.Type == format.DataPageV2 {
		return r.header.DataPageHeaderV2.V.Encoding, int64(r.header.DataPageHeaderV2.V.NumValues)
	}
	return r.header.DataPageHeader.V.Encoding, int64(r.header.DataPageHeader.V.NumValues)
}
