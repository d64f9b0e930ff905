package cooccur

import (
	"bytes"
	"encoding/binary"
)

// A stripe is some cells of one row, as one or more pieces with a zero byte
// between them. A piece lists its cells by column, each as two varints that are
// never zero: the step from the column before (the first from -1), and the amount.
const pieceEnd = 0

// appendPiece takes the given columns, which are sorted, out of the tally.
func (t *tally) appendPiece(stripe []byte, columns []uint32) []byte {
	previous := ^uint32(0)
	for _, column := range columns {
		stripe = appendAmount(binary.AppendUvarint(stripe, uint64(column-previous)), t.take(column))
		previous = column
	}
	return stripe
}

func (t *tally) addStripe(stripe []byte) {
	column := ^uint32(0)
	for len(stripe) > 0 {
		if stripe[0] == pieceEnd {
			column, stripe = ^uint32(0), stripe[1:]
			continue
		}
		step, width := binary.Uvarint(stripe)
		column += uint32(step)
		var sum amount
		sum, stripe = readAmount(stripe[width:])
		t.addAmount(column, sum)
	}
}

// joinStripes returns two stripes as one, and reports whether its pieces are due
// to be added up. Adding them at each join would read the growing total once for
// every run, so that waits until the later pieces outweigh the first.
func joinStripes(total, stripe []byte) (joined []byte, due bool) {
	joined = append(append(total, pieceEnd), stripe...)
	return joined, len(joined) > 4*bytes.IndexByte(joined, pieceEnd)+64
}
