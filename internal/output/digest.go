package output

import (
	"fmt"
	"hash/crc32"
)

// digest sums up a sequence of bytes, however it was cut into pieces. It is two
// CRCs, since processors compute those at the speed of memory, and since the CRC
// of a whole follows from those of its pieces:
//
//	crc(a+b) = crc(a) × x^(8·len(b)) + crc(b), modulo the CRC's polynomial
type digest struct {
	CRCs [len(digestPolynomials)]uint32
	Size int64
}

var digestPolynomials = [...]uint32{crc32.Castagnoli, crc32.IEEE}

func (d *digest) add(data []byte) {
	for i, polynomial := range digestPolynomials {
		d.CRCs[i] = crc32.Update(d.CRCs[i], crc32.MakeTable(polynomial), data) // these two tables are cached
	}
	d.Size += int64(len(data))
}

// join has the effect of adding the bytes that next sums up.
func (d *digest) join(next digest) {
	for i, polynomial := range digestPolynomials {
		power := uint32(1 << (31 - 8)) // x⁸
		for size := next.Size; size > 0; size /= 2 {
			if size%2 == 1 {
				d.CRCs[i] = multiplyModulo(d.CRCs[i], power, polynomial)
			}
			power = multiplyModulo(power, power, polynomial)
		}
		d.CRCs[i] ^= next.CRCs[i]
	}
	d.Size += next.Size
}

// multiplyModulo multiplies two polynomials over GF(2). The highest bit is x⁰.
func multiplyModulo(a, b, modulus uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ modulus*(b&1)
	}
	return product
}

// Digest sums up the result's rows in their order, and depends on nothing but
// them and their format. It needs Options.Digest, and is valid on rank 0 after
// Commit.
func (d *Destination) Digest() string {
	return fmt.Sprintf("%08x%08x", d.digest.CRCs[0], d.digest.CRCs[1])
}
