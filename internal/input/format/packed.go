package format

import "io"

// PackedPage is a block of Snappy that unpacks to a prefix and strings, each of which
// follows its length in four bytes, the lowest first.
type PackedPage struct {
	Stored       *io.SectionReader
	Size, Values int
	Prefix       []byte
}

// Unpacker takes the text of records as it is stored, in any order.
type Unpacker interface {
	// Enough returns how many bytes of text it likes to get at once.
	Enough() int
	// Take takes all of the pages or none. It must not take any that is not as described, or not UTF-8.
	Take([]PackedPage) (isTaken bool, _ error)
}

// Offerer is a Reader that can hand over packed text.
type Offerer interface {
	// Offer follows the Select of one column. It returns how many records were taken, which Next leaves out.
	Offer(Unpacker) (records int64, _ error)
}
