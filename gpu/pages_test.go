//go:build cuda

package gpu

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/rankfold/rankfold/internal/gpu/dictionary"
	"github.com/rankfold/rankfold/internal/harness"
	"github.com/rankfold/rankfold/internal/input/format"
)

// blockSnappy packs each 64 KiB by itself, as Google's compressor does.
type blockSnappy struct{ compress.Codec }

func (blockSnappy) Encode(dst, text []byte) ([]byte, error) {
	dst = binary.AppendUvarint(dst[:0], uint64(len(text)))
	for block := range slices.Chunk(text, 64<<10) {
		packed := s2.EncodeSnappy(nil, block)
		_, header := binary.Uvarint(packed)
		dst = append(dst, packed[header:]...)
	}
	return dst, nil
}

type testPage struct {
	packed       []byte
	size, values int
}

func pack(values [][]byte) testPage {
	var text []byte
	for _, value := range values {
		text = append(binary.LittleEndian.AppendUint32(text, uint32(len(value))), value...)
	}
	packed, _ := blockSnappy{}.Encode(nil, text)
	return testPage{packed, len(text), len(values)}
}

// strings is the plain twin of the kernels.
func (p testPage) strings() (values [][]byte, isSound bool) {
	if size, err := s2.DecodedLen(p.packed); err != nil || size != p.size {
		return nil, false
	}
	text, err := s2.Decode(nil, p.packed)
	for err == nil && len(text) >= 4 {
		end := 4 + int(binary.LittleEndian.Uint32(text))
		if end > len(text) || !utf8.Valid(text[4:end]) {
			return nil, false
		}
		values, text = append(values, text[4:end]), text[end:]
	}
	return values, err == nil && len(text) == 0 && len(values) == p.values
}

// countPages returns nil if the device refuses so many copies of a page.
func countPages(t *testing.T, card *dictionary.Card, p testPage) (counts map[string]uint64, copies int) {
	const batchesInDevice = 1 << 10
	d := must(card.New(dictionary.Options{Workers: 1, DeviceBytes: int64(4 * max(p.size, 4<<10) * batchesInDevice)}))(t)
	defer d.Close()
	sink := &tally{query: dictionary.Query{Longest: 1}, counts: map[string]uint64{}, last: map[int]string{}}
	feed := must(d.NewFeed(sink))(t)
	defer feed.Close()
	stored := io.NewSectionReader(bytes.NewReader(p.packed), 0, int64(len(p.packed)))
	copies = feed.EnoughPages()/2/p.size + 1
	if must(feed.AddPages(slices.Repeat([]format.PackedPage{{Stored: stored, Size: p.size, Values: p.values}}, copies)))(t) == nil {
		return nil, 0
	}
	check(t, d.Drain(sink, true))
	return sink.counts, copies
}

// checkPage demands that a page is counted as the host would, or else refused.
func checkPage(t *testing.T, card *dictionary.Card, name string, p testPage) (isTaken bool) {
	t.Helper()
	got, copies := countPages(t, card, p)
	values, isSound := p.strings()
	if got != nil && (!isSound || !maps.Equal(got, plainCounts(slices.Repeat(values, copies), 1, 1))) {
		t.Errorf("%s, sound: %v, gave %d words, or wrong counts", name, isSound, len(got))
	}
	return got != nil
}

func TestPagesAreUnpackedOrRefused(t *testing.T) {
	card := dictionary.NewCard(device(t).card, 1<<20)
	defer card.Close()
	texts := awkwardTexts(140 << 10)
	for period := 1; period < 20; period++ {
		texts["near copies"] = append(texts["near copies"], strings.Repeat("abcdefghijklmnopqrs"[:period], 30)+" "...)
	}
	for name, text := range texts {
		if !checkPage(t, card, name, pack(inContexts(text))) {
			t.Errorf("%s was refused", name)
		}
	}

	filler := texts["prefixes"][:5000]
	for _, odd := range []string{
		"\x80", "\xc1\xbf", "\xc2\x80", "\xc3", "\xc3\xa9\xa9", "\xe0\x9f\xbf", "\xe0\xa0\x80", "\xe4\xb8", "\xed\x9f\xbf", "\xed\xa0\x80",
		"\xf0\x8f\xbf\xbf", "\xf0\x90\x80\x80", "\xf0\x90\x80\x80\x80", "\xf4\x8f\xbf\xbf", "\xf4\x90\x80\x80", "\xf5\x80\x80\x80", "\xff",
	} {
		if name := fmt.Sprintf("%q", odd); checkPage(t, card, name, pack([][]byte{[]byte(odd), filler})) != utf8.ValidString(odd) {
			t.Errorf("%s was refused", name)
		}
	}

	random, sound := rand.New(rand.NewPCG(5, 6)), pack(slices.Collect(slices.Chunk(texts["prefixes"][:20_000], 700)))
	for try := range 200 {
		damaged := sound
		damaged.packed = slices.Clone(sound.packed[:len(sound.packed)-try%10/9])
		damaged.packed[random.IntN(len(damaged.packed)>>(try%12))] ^= 1 << random.IntN(8)
		checkPage(t, card, fmt.Sprint("damage ", try), damaged)
	}
}

func TestParquetEqualsTheCPUs(t *testing.T) {
	type row struct {
		Text *string `parquet:"text,optional"`
	}
	const rows, inGroup, oddRow = 20 << 10, 512, 15_000
	broken := "not \xff UTF-8"
	for name, c := range map[string]struct {
		isIndexed bool
		odd       func(before *string) *string
	}{
		"plain":    {false, func(before *string) *string { return before }},
		"a null":   {false, func(*string) *string { return nil }},
		"a repeat": {true, func(before *string) *string { return before }},
		"repaired": {true, func(*string) *string { return &broken }},
	} {
		t.Run(name, func(t *testing.T) {
			all := make([]row, rows)
			for k := range all {
				text := fmt.Sprintf("Row %d, café %s", k, strings.Repeat("and so on ", k%9))
				all[k].Text = &text
			}
			all[oddRow].Text = c.odd(all[oddRow-1].Text)
			text := parquet.Encoded(parquet.String(), &parquet.Plain)
			if c.isIndexed {
				text = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
			}
			path := filepath.Join(t.TempDir(), "rows.parquet")
			check(t, parquet.WriteFile(path, all, parquet.NewSchema("row", parquet.Group{"text": parquet.Optional(text)}),
				parquet.Compression(blockSnappy{&parquet.Snappy}), parquet.DataPageVersion(1), parquet.MaxRowsPerRowGroup(inGroup)))

			command := worker(t, harness.Alone, "count", path, "--threads=2", "--split-size=100K")
			want, onCPU := digest(t, command)
			command.Args = append(command.Args, "--gpu=full")
			got, run := digest(t, with(command, "RANKFOLD_GPU_MEMORY=200M"))
			if got != want || run.Documents != onCPU.Documents || run.Counters["gpu_pages"] == 0 {
				t.Errorf("the same bytes: %v; documents: %d; pages: %d", got == want, run.Documents, run.Counters["gpu_pages"])
			}
		})
	}
}
