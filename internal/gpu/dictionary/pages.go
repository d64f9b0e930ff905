package dictionary

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
	"github.com/rankfold/rankfold/internal/input/format"
)

// These mirror kernels/pages.cuh.
const (
	segmentBytes       = 4 << 10
	unpackedBlockBytes = 64 << 10
	guessBytes         = 24
	blockEntryBytes    = 24
	longestPrefix      = 8
)

type page struct {
	packed, packedSize, text, size uint64
	values, prefix, prefixSize     uint64
	firstBlock                     uint64
}

// sampleBytes is how much of the pages' text the host sees.
const sampleBytes = 32 << 10

// pageLayout is where pages lie on the device: their text between margins, what is packed,
// and what the kernels note. Until place is called, it holds offsets.
type pageLayout struct {
	pages                  []page
	textSize, packedSize   int
	blockCount             int
	text, packed           address
	guesses, blocks, table address
}

func roundUp(n, size int) int { return cuda.DivideUp(n, size) * size }

func layOut(packed []format.PackedPage) (l pageLayout) {
	for _, p := range packed {
		var prefix [longestPrefix]byte
		copy(prefix[:], p.Prefix)
		l.pages = append(l.pages, page{
			packed: uint64(l.packedSize), packedSize: uint64(p.Stored.Size()), text: uint64(l.textSize), size: uint64(p.Size),
			values: uint64(p.Values), prefix: binary.LittleEndian.Uint64(prefix[:]), prefixSize: uint64(len(p.Prefix)),
			firstBlock: uint64(l.blockCount),
		})
		l.textSize += roundUp(p.Size+1, stretchBytes)
		l.packedSize += roundUp(int(p.Stored.Size())+1, segmentBytes)
		l.blockCount += cuda.DivideUp(p.Size, unpackedBlockBytes)
	}
	l.text = textMargin
	l.packed = l.text + address(l.textSize+textMargin)
	l.guesses = l.packed + address(l.packedSize+textMargin)
	l.blocks = l.guesses + address(l.packedSize/segmentBytes*guessBytes)
	l.table = l.blocks + address(l.blockCount*blockEntryBytes)
	return l
}

func (l *pageLayout) bytes() int { return int(l.table) + len(cuda.Bytes(l.pages)) }

func (l *pageLayout) place(start address) {
	for _, at := range []*address{&l.text, &l.packed, &l.guesses, &l.blocks, &l.table} {
		*at += start
	}
	for k := range l.pages {
		l.pages[k].text += l.text
		l.pages[k].packed += l.packed
	}
}

// EnoughPages returns how much text is best given to AddPages at once.
func (f *Feed) EnoughPages() int { return 2 * f.batchBytes }

// AddPages unpacks pages on the device, and counts their strings in a dictionary that keeps
// only Counts. It returns the start of their text, until the next call. If that is nil it
// has counted nothing: the pages are too few to pay, too large, or unusual.
func (f *Feed) AddPages(packed []format.PackedPage) (sample []byte, _ error) {
	const usualBatches, mostBatches = 4, 16
	fewest := f.batchBytes / 4 * 3 // the host unpacks less in the time that the kernels always take
	l, s := layOut(packed), f.stream
	isUnfit := func(p format.PackedPage) bool { return p.Size > f.batchBytes/4 || len(p.Prefix) > longestPrefix }
	if l.textSize < fewest || l.bytes() > mostBatches*f.batchBytes || slices.ContainsFunc(packed, isUnfit) {
		return nil, nil
	}
	if err := f.Flush(); err != nil {
		return nil, err
	}
	s.pages.reserve(s, max(l.bytes(), usualBatches*f.batchBytes))
	l.place(s.pages.start)
	for k, p := range packed {
		if !f.send(l.pages[k].packed, p.Stored) {
			return nil, s.Wait() // the host meets a failure to read again, and explains it
		}
	}
	if isSound := s.unpack(&l); !isSound || s.Wait() != nil {
		return nil, s.Wait()
	}
	sample = s.pinned[:min(sampleBytes, len(s.pinned), l.textSize)]
	s.Download(sample, l.text)
	if err := s.Wait(); err != nil {
		return nil, err
	}
	return sample, f.countPages(&l)
}

func (f *Feed) send(to address, stored *io.SectionReader) (isSent bool) {
	for at := int64(0); at < stored.Size(); {
		buffer := f.ring.Buffer()
		buffer = buffer[:min(int64(len(buffer)), stored.Size()-at)]
		if n, _ := stored.ReadAt(buffer, at); n < len(buffer) || f.ring.Send(to+address(at), n) != nil {
			return false
		}
		at += int64(len(buffer))
	}
	return true
}

// unpack gives a page, and a few blocks, a warp each: their threads mostly wait for memory.
func (s *stream) unpack(l *pageLayout) (isSound bool) {
	const blocksPerWarp = 8
	isRefused, count, segments := s.window, len(l.pages), l.packedSize/segmentBytes
	s.write(l.table, cuda.Bytes(l.pages))
	s.Zero(isRefused, 8)
	s.Zero(l.text-textMargin, l.textSize+2*textMargin)
	s.Launch("guessWalks", cuda.DivideUp(segments, blocksPerWarp), blocksPerWarp, l.packed, uint64(segments), l.guesses)
	s.Launch("findBlocks", count, 1, l.table, uint64(count), l.packed, l.guesses, l.blocks, isRefused)
	s.Launch("unpackBlocks", l.blockCount/blocksPerWarp+1, blocksPerWarp, l.table, l.blocks, uint64(l.blockCount), isRefused)
	s.Launch("findStrings", count, 1, l.table, uint64(count), isRefused)
	s.each("checkUTF8", l.textSize/8, l.text, uint64(l.textSize/8), isRefused)
	return s.read(isRefused) == 0
}

// countPages counts the text in batches of whole pages.
func (f *Feed) countPages(l *pageLayout) error {
	from := l.text
	for k := range l.pages {
		end := l.text + address(l.textSize)
		if k+1 < len(l.pages) {
			end = l.pages[k+1].text
		}
		if size := int(end - from); size >= f.batchBytes/4*3 || k+1 == len(l.pages) {
			if err := f.dictionary.count(from, size, &f.labels, f.sink); err != nil {
				return err
			}
			from = end
		}
	}
	return nil
}
