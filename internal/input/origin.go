package input

import (
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Origin returns two hashes of a split, which checkpoints store. Splits with the
// same key give the same records if they have the same bytes; they surely have if
// the stamp is the same too, which a copy of the files does not keep.
func (p *Plan) Origin(split int) (key, stamp uint64) {
	origins := p.originsOfExtents()
	extent := origins[split%len(origins)]
	copies := appendNumbers(nil, int64(split/len(origins)), int64(p.CopiesPerSplit), int64(p.Options.Copies))
	return xxh3.HashSeed(copies, extent.key), extent.stamp
}

// Stamp is a hash of the origins of all the splits, and of which argument led to each file.
func (p *Plan) Stamp() uint64 {
	var all []byte
	for split := range p.Extents {
		key, stamp := p.Origin(split)
		all = appendNumbers(all, int64(key), int64(stamp))
	}
	for _, file := range p.Files() {
		all = appendNumbers(all, int64(file.Argument))
	}
	return xxh3.Hash(all)
}

// Label gives, for each file, whatever else its records depend on, such as its
// group. It comes before any split is read.
func (p *Plan) Label(byFile []string) { p.origins = origins{labels: byFile} }

// origins are those of a plan's extents, once they are asked for.
type origins struct {
	labels   []string
	once     sync.Once
	byExtent []origin
}

type origin struct{ key, stamp uint64 }

func (p *Plan) originsOfExtents() []origin {
	p.origins.once.Do(func() {
		var options []byte
		settings := p.Options.settings()
		delete(settings, "skip-bad-rows") // work that was done without it met no such row
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			options = appendTexts(options, name, settings[name])
		}
		for _, extent := range p.Extents {
			p.origins.byExtent = append(p.origins.byExtent, p.originOf(extent, slices.Clip(options)))
		}
	})
	return p.origins.byExtent
}

func (p *Plan) originOf(extent source.Extent, named []byte) origin {
	var stamped []byte
	var cursor list.Cursor
	named = appendNumbers(named, extent.Start, extent.End)
	if p.Options.Raw { // a streaming mapper is told its number, and how many there are
		named = appendNumbers(named, int64(extent.Before), int64(p.PieceCount()))
	}
	for index := extent.First; index < extent.First+extent.Count; index++ {
		file := cursor.At(&p.Listed, index)
		named = appendTexts(named, file.Path, file.Below(file.Path))
		named = appendNumbers(named, file.Number, file.Size, file.Modified)
		if p.origins.labels != nil {
			named = appendTexts(named, p.origins.labels[index])
		}
		stamped = appendNumbers(stamped, int64(file.Inode), file.Changed)
	}
	return origin{xxh3.Hash(named), xxh3.Hash(stamped)}
}

// Content returns a hash of a split's stored bytes, or 0 if they cannot be read. It
// reads the pieces whose digests are not known by their numbers.
func (p *Plan) Content(split int, known map[int]uint64) uint64 {
	var digests []byte
	for _, piece := range p.Pieces(split) {
		digest := known[piece.Number]
		if digest == 0 {
			digest = p.Digest(piece)
		}
		if digest == 0 {
			return 0
		}
		digests = binary.LittleEndian.AppendUint64(digests, digest)
	}
	return xxh3.Hash(digests)
}

func appendTexts(data []byte, texts ...string) []byte {
	for _, text := range texts {
		data = append(appendNumbers(data, int64(len(text))), text...)
	}
	return data
}

func appendNumbers(data []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		data = binary.AppendVarint(data, number)
	}
	return data
}
