package chunk

import "io"

// Fill reads until p is full. Unlike io.ReadFull it returns io.EOF for a clean
// end only, so that a decompressor's io.ErrUnexpectedEOF stays an error.
func Fill(from io.Reader, p []byte) (filled int, err error) {
	for filled < len(p) && err == nil {
		var n int
		n, err = from.Read(p[filled:])
		filled += n
	}
	return filled, err
}
