package source

import (
	"context"
	"sort"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/input/list"
	"github.com/rankfold/rankfold/internal/input/unpack"
)

const (
	wantedSplits     = 1024
	fewestExtents    = 64
	splitsPerThread  = 16
	extentsPerThread = 4
	smallestPiece    = 256 << 10
	largestSplit     = 64 << 20
	// smallestRawPiece repays the start of a streaming job's mapper process.
	smallestRawPiece = 8 << 20
	// openCost is how many bytes can be read and counted in the time that it
	// takes to open a file.
	openCost = 4 << 10
)

// Sizes decide a plan's splits.
type Sizes struct {
	Piece  int64 `json:"piece"`  // at which big files are cut
	Extent int64 `json:"extent"` // the weight up to which small ones share a split
}

// sizes gives a few small files a split each, so that every thread has work.
func (p *Plan) sizes() Sizes {
	if p.Options.SplitSize > 0 {
		return Sizes{p.Options.SplitSize, p.Options.SplitSize}
	}
	if p.Options.Sizes.Piece > 0 {
		return p.Options.Sizes
	}
	threads := int64(p.Options.Threads)
	weight := p.Bytes() + openCost*int64(p.FileCount())*int64(p.Options.copies())
	piece := min(max(weight/max(wantedSplits, splitsPerThread*threads), smallestPiece), largestSplit)
	if p.Options.Raw {
		piece = max(piece, smallestRawPiece)
	}
	extent := weight / max(fewestExtents, extentsPerThread*threads)
	if p.Options.ParquetInBulk && threads > 0 && p.isSpreadOverParquet() {
		piece = max(piece, min(extent, largestSplit))
	}
	return Sizes{piece, min(piece, extent)}
}

// isSpreadOverParquet reports whether most of the input is Parquet, and no file so much
// of it that IsMuch needs small pieces to share its row groups.
func (p *Plan) isSpreadOverParquet() bool {
	var parquet, largest int64
	for _, file := range p.Files() {
		largest = max(largest, file.Size)
		if list.Extension(file.Path) == ".parquet" {
			parquet += file.Size
		}
	}
	return parquet > p.Size/2 && largest <= p.Size/4
}

// isAnchor picks files that start a split whatever lies before them, one in about
// four splits. So a file that comes, goes or changes moves only its neighbours to
// other splits.
func (p *Plan) isAnchor(file *File, extentWeight int64) bool {
	isOneExtent := p.Size+openCost*int64(p.FileCount()) <= extentWeight
	return p.Options.Threads > 0 && !isOneExtent &&
		xxh3.HashString(file.Path)%uint64(4*extentWeight+1) < uint64(file.Size+openCost)
}

// split fills in the plan's extents.
func (p *Plan) split(ctx context.Context, formats Formats) error {
	p.Sizes = []Sizes{p.sizes()}
	pieceSize, extentWeight := p.Sizes[0].Piece, p.Sizes[0].Extent
	cuts, err := p.cutBigFiles(ctx, formats, pieceSize)
	if err != nil {
		return err
	}
	var weight int64
	hasRoom := false
	for i, file := range p.Files() {
		if len(cuts[i]) > 0 || file.Stream {
			var start int64
			for _, end := range append(cuts[i], file.Size) {
				p.add(Extent{First: i, Count: 1, Start: start, End: end, Home: -1})
				start = end
			}
			hasRoom = false
			continue
		}
		if !hasRoom || weight+file.Size+openCost > extentWeight || p.isAnchor(&file, extentWeight) {
			p.add(Extent{First: i, Home: -1})
			weight, hasRoom = 0, true
		}
		extent := &p.Extents[len(p.Extents)-1]
		extent.Count++
		extent.End += file.Size
		weight += file.Size + openCost
	}
	if len(p.Extents) == 1 && hasRoom {
		p.CopiesPerSplit = int(extentWeight / weight)
	}
	return nil
}

// cutBigFiles returns the cutPoints of the files that are bigger than a piece.
func (p *Plan) cutBigFiles(ctx context.Context, formats Formats, pieceSize int64) (map[int][]int64, error) {
	var big []int
	for i, file := range p.Files() {
		if file.Size > pieceSize && !file.Builtin {
			big = append(big, i)
		}
	}
	var mutex sync.Mutex
	cuts := map[int][]int64{}
	return cuts, list.InParallel(ctx, len(big), func(i int) error {
		points, err := p.cutPoints(ctx, formats, p.File(big[i]), pieceSize)
		mutex.Lock()
		defer mutex.Unlock()
		cuts[big[i]] = points
		return err
	})
}

// cutPoints returns where the pieces of a big file start, after the first. It
// returns none for a file that is read from its start.
func (p *Plan) cutPoints(ctx context.Context, formats Formats, file File, pieceSize int64) ([]int64, error) {
	stored, err := openStored(&file, new(list.Folders))
	if err != nil && p.Options.SkipBadFiles {
		return nil, nil // a Reader skips it
	} else if err != nil {
		return nil, err
	}
	defer stored.close()
	head := make([]byte, min(headSize, file.Size))
	if _, err := stored.ReadAt(head, 0); err != nil {
		return nil, err
	}
	if damageOf(&file, stored, head) != "" {
		return nil, nil
	}
	switch unpack.KindOf(head) {
	case unpack.Tar:
		return tarCutPoints(ctx, stored, file.Size, pieceSize)
	case unpack.Zip:
		return evenCuts(file.Size, pieceSize), nil
	case unpack.Text:
		part := Part{Extension: list.Extension(file.Path), Named: file.Named, head: head}
		isReadable := part.findCharset(&p.Options, formats) == ""
		if isReadable && part.charset.CanStartMidway() && formats.CanCut(&part, file.Size, p.Bytes()) {
			return evenCuts(file.Size, pieceSize), nil
		}
	}
	return nil, nil
}

func evenCuts(size, pieceSize int64) (cuts []int64) {
	step := divideUp(size, divideUp(size, pieceSize))
	for at := step; at < size; at += step {
		cuts = append(cuts, at)
	}
	return cuts
}

// IsMuch reports whether so many bytes of a cut file are over a quarter of the input.
// It goes only by the file and its cuts, which a checkpoint keeps when other files come or go.
// With the splits of release 1.0.0 nothing is, since that shared no row group.
func (p *Part) IsMuch(size int64) bool {
	const fewestPieces = 16
	extents := p.reader.plan.Extents
	first := sort.Search(len(extents), func(i int) bool { return extents[i].First >= p.Piece.File })
	piece, input := extents[first].End, p.size
	if piece > smallestPiece {
		input = piece * wantedSplits
	}
	return p.reader.plan.Options.Threads > 0 && size >= fewestPieces*piece && size > input/4
}
