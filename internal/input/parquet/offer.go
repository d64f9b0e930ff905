package parquet

import (
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/parquet/pages"
)

// Offer hands over whole row groups, until some are declined.
func (p *table) Offer(to format.Unpacker) (rows int64, err error) {
	var offered []format.PackedPage
	var groups []int
	size, all := 0, p.file.Metadata().RowGroups
	for number := range all {
		if packed := p.packedText(number); packed != nil {
			offered, groups = append(offered, packed...), append(groups, number)
			for _, page := range packed {
				size += page.Size
			}
		}
		if size == 0 || size < to.Enough() && number+1 < len(all) {
			continue
		}
		if isTaken, err := to.Take(offered); !isTaken || err != nil {
			return rows, err
		}
		for _, taken := range groups {
			p.isTaken[taken] = true
			rows += all[taken].NumRows
		}
		offered, groups, size = nil, nil, 0
	}
	return rows, nil
}

// packedText returns the text of a row group that belongs to the piece, or nil.
func (p *table) packedText(number int) []format.PackedPage {
	group, leaf := &p.file.Metadata().RowGroups[number], p.columns[p.rows.Selected[0]].leaf
	if leaf.Index() >= len(group.Columns) || !holdsStrings(leaf.Type()) {
		return nil
	}
	if first, end := p.ownRows(group); first == end || first > 0 || end < group.NumRows {
		return nil
	}
	return pages.Packed(p.stored, &group.Columns[leaf.Index()], leaf, group.NumRows)
}
