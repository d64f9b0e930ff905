package source

import "context"

const (
	wantedSplits  = 1024
	fewestBatches = 64
	smallestPiece = 256 << 10
	largestSplit  = 64 << 20
	// smallestRawPiece repays the start of a streaming job's mapper process.
	smallestRawPiece = 8 << 20
	// openCost is how many bytes can be read and counted in the time that it
	// takes to open a file.
	openCost = 4 << 10
)

// sizes returns the size at which big files are cut, and the weight up to which
// small ones are batched. A few small files get a split each, so that every
// rank has work.
func (p *Plan) sizes() (piece, batch int64) {
	if p.Options.SplitSize > 0 {
		return p.Options.SplitSize, p.Options.SplitSize
	}
	weight := p.Bytes() + openCost*int64(len(p.Listed))*int64(p.Options.copies())
	piece = min(max(weight/wantedSplits, smallestPiece), largestSplit)
	if p.Options.Raw {
		piece = max(piece, smallestRawPiece)
	}
	return piece, min(piece, weight/fewestBatches)
}

// split fills in the plan's batches.
func (p *Plan) split(ctx context.Context) error {
	pieceSize, batchWeight := p.sizes()
	var big []int
	for i, file := range p.Listed {
		if file.Size > pieceSize && !file.Builtin {
			big = append(big, i)
		}
	}
	cuts := make([][]int64, len(p.Listed))
	err := inParallel(ctx, len(big), func(i int) (err error) {
		cuts[big[i]], err = p.cutPoints(ctx, p.Listed[big[i]], pieceSize)
		return err
	})
	if err != nil {
		return err
	}

	var weight int64
	hasRoom := false
	for i, file := range p.Listed {
		if len(cuts[i]) > 0 || file.Stream {
			var start int64
			for _, end := range append(cuts[i], file.Size) {
				p.add(Batch{First: i, Count: 1, Start: start, End: end, Home: -1})
				start = end
			}
			hasRoom = false
			continue
		}
		if !hasRoom || weight+file.Size+openCost > batchWeight {
			p.add(Batch{First: i, Home: -1})
			weight, hasRoom = 0, true
		}
		batch := &p.Batches[len(p.Batches)-1]
		batch.Count++
		batch.End += file.Size
		weight += file.Size + openCost
	}
	if len(p.Batches) == 1 && hasRoom {
		p.CopiesPerSplit = int(batchWeight / weight)
	}
	return nil
}

// cutPoints returns where the pieces of a big file start, after the first. It
// returns none for a file that can only be read from its start.
func (p *Plan) cutPoints(ctx context.Context, file File, pieceSize int64) ([]int64, error) {
	stored, err := file.open()
	if err != nil {
		return nil, err
	}
	defer stored.close()
	head := make([]byte, min(headSize, file.Size))
	if _, err := stored.ReadAt(head, 0); err != nil {
		return nil, err
	}
	switch kindOf(head) {
	case kindTar:
		return tarCutPoints(ctx, stored, file.Size, pieceSize)
	case kindZip, kindParquet:
	case kindText:
		part := Part{Name: file.Name(), Extension: extensionOf(file.Path), Named: file.Named, head: head}
		if part.charset, part.mark, err = p.Options.charsetOf(head); err != nil || !canCut(&part, &p.Options) {
			return nil, nil // the reader reports it, or skips the file
		}
	default:
		return nil, nil
	}
	pieces := divideUp(file.Size, pieceSize)
	step := divideUp(file.Size, pieces)
	cuts := make([]int64, 0, pieces)
	for at := step; at < file.Size; at += step {
		cuts = append(cuts, at)
	}
	return cuts, nil
}
