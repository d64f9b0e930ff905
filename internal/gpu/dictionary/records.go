package dictionary

import (
	"encoding/binary"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/cpu"

	"github.com/rankfold/rankfold/internal/gpu/cuda"
)

// recordHeader mirrors kernels/records.cuh.
const recordHeader = 16

// Record is a word or an n-gram. It is valid until the worker's next.
type Record struct {
	Text  []byte
	Count uint64
	// Documents is how many of those with its label hold it, if they are kept.
	Documents uint64

	tag uint32
	_   cpu.CacheLinePad
}

// records are tokens, words or n-grams on the device, each with its count.
type records struct {
	words, letters address
	ranks, starts  address // only for n-grams
	length, count  int     // of a record in words, and of the records
	counts, labels address
}

// share gives each worker a stretch of so many items, which are size bytes, and a stream.
func (d *Dictionary) share(items, size int, work func(worker int, s *stream, first, end int) error) error {
	defer d.time("take results")()
	workers := min(d.options.Workers, items, cuda.DivideUp(size, d.card.windowBytes()))
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() error {
			s, err := d.card.take()
			if err != nil {
				return err
			}
			defer d.card.giveBack(s)
			if err := work(worker, s, items*worker/workers, items*(worker+1)/workers); err != nil {
				return err
			}
			return s.Wait()
		})
	}
	return group.Wait()
}

// eachWindow gives use the bytes from one offset up to another, while the next are on their way.
// locate says where on the device they will be, and may have them written to room.
func (s *stream) eachWindow(
	from, to int, locate func(from, size int, room address) address, use func(from int, data []byte),
) error {
	window := len(s.pinned) / cuda.RingBuffers
	request := func(from, half int) (data []byte) {
		if size := min(to-from, window); size > 0 {
			data = s.pinned[half*window:][:size]
			s.Download(data, locate(from, size, s.window))
			s.Mark(half)
		}
		return data
	}
	for half, data := 0, request(from, 0); data != nil; half, from = 1-half, from+window {
		next := request(from+window, 1-half)
		if err := s.WaitForMark(half); err != nil {
			return err
		}
		use(from, data)
		data = next
	}
	return nil
}

// fetch gives the workers an array that is ready on the device. A window holds whole items.
func (d *Dictionary) fetch(array address, items, itemBytes int, use func(worker, first int, data []byte)) error {
	return d.share(items, items*itemBytes, func(worker int, s *stream, first, end int) error {
		return s.eachWindow(first*itemBytes, end*itemBytes,
			func(from, _ int, _ address) address { return array + address(from) },
			func(from int, data []byte) { use(worker, from/itemBytes, data) })
	})
}

// visit spells out the records for the workers. After each window, passed is told the
// number of the worker's next record.
func (d *Dictionary) visit(
	r records, visit func(worker int, r *Record), passed func(worker, next int),
) error {
	offsets := d.main.Allocate(8 * (r.count + 1))
	defer d.main.Free(offsets)
	d.main.each("measureRecords", r.count, r.words, r.ranks, r.starts, uint64(r.length), uint64(r.count), offsets)
	size := d.main.total(offsets, r.count)
	if err := d.main.Wait(); err != nil {
		return err
	}
	return d.share(r.count, size, func(worker int, s *stream, first, end int) error {
		write := func(from, size int, room address) address {
			s.each("writeRecords", cuda.DivideUp(size, recordHeader), r.words, r.ranks, r.starts, uint64(r.length),
				uint64(r.count), r.letters, r.counts, r.labels, offsets, uint64(from), uint64(size), room)
			return room
		}
		reader := &recordReader{worker: worker, visit: visit, hasDocuments: r.labels != 0, next: first}
		return s.eachWindow(s.read(offsets+address(8*first)), s.read(offsets+address(8*end)), write, func(_ int, data []byte) {
			reader.read(data)
			if passed != nil {
				passed(worker, reader.next)
			}
		})
	})
}

// recordReader finds one worker's records in its windows.
type recordReader struct {
	worker       int
	visit        func(worker int, r *Record)
	hasDocuments bool
	next         int
	begun        []byte // of a record that the last window cut
	record       Record
}

func sizeOfRecord(start []byte) int {
	if len(start) < recordHeader {
		return recordHeader
	}
	return recordHeader + int(binary.LittleEndian.Uint32(start[8:]))
}

func (r *recordReader) read(data []byte) {
	for len(r.begun) > 0 && len(data) > 0 {
		n := min(sizeOfRecord(r.begun)-len(r.begun), len(data))
		r.begun, data = append(r.begun, data[:n]...), data[n:]
		if len(r.begun) == sizeOfRecord(r.begun) {
			r.take(r.begun)
			r.begun = r.begun[:0]
		}
	}
	for size := sizeOfRecord(data); size <= len(data); size = sizeOfRecord(data) {
		r.take(data[:size:size])
		data = data[size:]
	}
	r.begun = append(r.begun, data...)
}

func (r *recordReader) take(data []byte) {
	out := &r.record
	out.Text, out.Count, out.tag = data[recordHeader:], binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint32(data[12:])
	if r.hasDocuments {
		out.Count, out.Documents = uint64(uint32(out.Count)), out.Count>>32
	}
	r.visit(r.worker, out)
	r.next++
}
