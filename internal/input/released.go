package input

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/input/charset"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Only checkpoints of format 1, which release 1.0.0 wrote, need this file.

// Fingerprint changes whenever a path, size, time of change, split or option that
// bears on the text does. Checkpoints of format 1 store it, so it must not change
// from one release to the next.
func (p *Plan) Fingerprint() string {
	hash := xxh3.New()
	settings := p.Options.settings()
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		_, _ = fmt.Fprintf(hash, "option %s %q\n", name, settings[name])
	}
	for _, file := range p.Files() {
		_, _ = fmt.Fprintf(hash, "file %x %d %d %d %t\n",
			file.Path, file.Size, file.Modified, file.Argument, file.Named)
	}
	for _, extent := range p.Extents {
		_, _ = fmt.Fprintf(hash, "batch %d %d %d %d %d\n",
			extent.First, extent.Count, extent.Start, extent.End, extent.Home)
	}
	_, _ = fmt.Fprintf(hash, "copies %d %d\n", max(p.Options.Copies, 1), max(p.CopiesPerSplit, 1))
	return fmt.Sprintf("%x", hash.Sum128().Bytes())
}

// FirstRevised returns a file that release 1.0.0 read in another way, or "". It is
// collective, and opens every file.
func (p *Plan) FirstRevised(ctx context.Context, rank Rank) (string, error) {
	if p.Revised != "" {
		return p.Revised, nil
	}
	if p.Options.AllColumns {
		if name := firstWithFolderFields(&p.Plan); name != "" {
			return name, nil
		}
	}
	s := &survey{rank: rank, plan: p, sniffer: p.Options.documents()}
	names, err := gather(ctx, s, 0, len(p.Extents), func(r *fileReader, split int) (revised []string, _ error) {
		// The job itself meets any error, with the work saved.
		_ = r.parts.Visit(p.Pieces(split)[:p.Extents[split].Count], func(part *source.Part) error {
			if f, match := r.recognize(part); match.Revised || f != nil && isRevised(f, part) {
				revised = []string{part.Name}
			}
			return nil
		})
		return revised, nil
	})
	if len(names) == 0 {
		return "", err
	}
	return names[0], err
}

func isRevised(f *format.Format, part *source.Part) bool {
	return f.Extracts || hasHole(part) || f.IsRevised != nil && part.First && f.IsRevised(part)
}

// hasHole reports whether a text has zeros in it, for which release 1.0.0 may have skipped it.
func hasHole(part *source.Part) bool {
	return !part.Binary && charset.HasHole(part.Signature()) && charset.HasHole(bytes.TrimRight(part.Head(), "\x00"))
}

// firstWithFolderFields returns a file whose rows had fewer columns in release 1.0.0, or "".
func firstWithFolderFields(plan *source.Plan) string {
	for _, file := range plan.Files() {
		if len(folderFields(file.Below(file.Name()))) > 0 {
			return file.Path
		}
	}
	return ""
}
