package bzip2

const (
	longestCode = 20
	shortCode   = 10 // bits that one look-up decodes
	mostSymbols = 258

	lengthBits = 5
	lengthMask = 1<<lengthBits - 1
	noSymbol   = 511<<lengthBits | longestCode
)

// code is a canonical Huffman code. Its entries are a symbol above lengthBits bits of length.
type code struct {
	short   [1 << shortCode]uint16  // by the next bits; 0 if the code is longer
	ends    [longestCode + 1]uint32 // by length: past its last code, padded to the longest
	before  [longestCode + 1]uint32 // by length: how many codes are shorter
	entries [mostSymbols]uint16     // in the order of their codes
	last    uint32                  // the symbol that ends a block
}

func (c *code) read(from *stretch, symbols int) error {
	var lengths [mostSymbols]uint16
	length := uint16(from.take(5))
	for symbol := range symbols {
		for length >= 1 && length <= longestCode && from.at <= from.end && from.take(1) == 1 {
			length += 1 - 2*uint16(from.take(1))
		}
		if length < 1 || length > longestCode {
			return errMalformed
		}
		lengths[symbol] = length
	}
	return c.build(lengths[:symbols])
}

func (c *code) build(lengths []uint16) error {
	clear(c.short[:])
	c.last = uint32(len(lengths) - 1)
	var next, count uint32
	for length := uint16(1); length <= longestCode; length++ {
		c.before[length] = count
		for symbol, own := range lengths {
			if own != length {
				continue
			}
			entry, end := uint16(symbol)<<lengthBits|length, next+1<<(longestCode-length)
			if end > 1<<longestCode {
				return errMalformed
			}
			for ; length <= shortCode && next < end; next += 1 << (longestCode - shortCode) {
				c.short[next>>(longestCode-shortCode)] = entry
			}
			c.entries[count] = entry
			next, count = end, count+1
		}
		c.ends[length] = next
	}
	return nil
}

func (c *code) findLong(next uint64) uint16 {
	padded := uint32(next >> (64 - longestCode))
	for length := shortCode + 1; length <= longestCode; length++ {
		if padded < c.ends[length] {
			return c.entries[c.before[length]+(padded-c.ends[length-1])>>(longestCode-length)]
		}
	}
	return noSymbol
}
