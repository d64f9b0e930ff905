package input

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Origin returns two hashes of a split, which checkpoints store. Splits with the
// same key give the same records if they have the same bytes; they surely have if
// the stamp is the same too, which a copy of the files does not keep.
func (p *Plan) Origin(split int) (key, stamp uint64) {
	var named, stamped []byte
	settings := p.Options.settings()
	delete(settings, "skip-bad-rows") // work that was done without it met no such row
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		named = appendTexts(named, name, settings[name])
	}
	var cursor list.Cursor
	for _, piece := range p.Pieces(split) {
		file := cursor.At(&p.Listed, piece.File)
		named = appendTexts(named, file.Path, file.Below(file.Path))
		named = appendNumbers(named, file.Number, file.Size, file.Modified, int64(piece.Copy), piece.Start, piece.End)
		if file.Named {
			named = appendTexts(named, "named")
		}
		if p.Labels != nil {
			named = appendTexts(named, p.Labels[piece.File])
		}
		if p.Options.Raw { // a streaming mapper is told both
			named = appendNumbers(named, int64(piece.Number), int64(p.PieceCount()))
		}
		stamped = appendNumbers(stamped, int64(file.Inode), file.Changed)
	}
	return xxh3.Hash(named), xxh3.Hash(stamped)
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

// FirstRevised returns a file that release 1.0.0 read in another way, or "". It is
// collective, and opens every file.
func (p *Plan) FirstRevised(ctx context.Context, rank Rank) (string, error) {
	if p.Revised != "" {
		return p.Revised, nil
	}
	s := &survey{rank: rank, plan: p, sniffer: p.Options.documents()}
	names, err := gather(ctx, s, 0, len(p.Extents), func(r *fileReader, split int) ([]string, error) {
		// The job itself meets any error, with the work saved.
		_ = r.parts.Visit(p.Pieces(split)[:p.Extents[split].Count], func(part *source.Part) error {
			if _, match := r.recognize(part); match.Revised {
				r.parts.Revised = part.Name
			}
			return nil
		})
		return []string{r.parts.Revised}, nil
	})
	for _, name := range names {
		if name != "" {
			return name, err
		}
	}
	return "", err
}
