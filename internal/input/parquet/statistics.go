package parquet

import (
	"bytes"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rankfold/rankfold/internal/input/where"
	"github.com/rankfold/rankfold/internal/value/celltype"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

// mayPass reports false only if a row group's statistics prove that no row meets the conditions.
func (p *table) mayPass(group *format.RowGroup) bool {
	for _, condition := range p.where {
		i, err := p.names.Find(condition.Field)
		if err != nil || condition.PassesMissing() || p.columns[i].filled > 0 {
			continue
		}
		chunk := &group.Columns[p.columns[i].leaf.Index()].MetaData
		if chunk.NumValues > 0 && chunk.Statistics.NullCount == chunk.NumValues {
			return false
		}
		least, greatest := p.columns[i].bound(chunk.Statistics.MinValue), p.columns[i].bound(chunk.Statistics.MaxValue)
		hasOrder := !isBinary(p.columns[i].leaf.Type()) && p.columns[i].leaf.Type().Kind() != parquet.Int96
		if len(least) == 0 || len(greatest) == 0 || !hasOrder {
			continue
		}
		if !mayLieBetween(condition, p.types[i].Kind, least, greatest) {
			return false
		}
	}
	return true
}

// bound returns the text of a statistic, or nothing if it is missing or malformed.
func (c *column) bound(stored []byte) []byte {
	t := c.leaf.Type()
	switch {
	case holdsStrings(t): // a writer may have cut it short inside a character
		return stored
	case len(stored) == 0 || len(stored) != t.EstimateSize(1):
		return nil
	}
	return c.format(nil, t.Kind().Value(stored))
}

func mayLieBetween(c *where.Condition, kind celltype.Kind, least, greatest []byte) bool {
	var isOrdered bool
	switch kind {
	case celltype.Int, celltype.Unsigned, celltype.Float, celltype.Decimal:
		if c.Operator == where.Equal { // the same text is the same number
			c, _ = where.Parse("value<=" + c.Value)
			return c == nil || !c.IsNumeric() || mayMeet(c, where.Equal, least, greatest)
		}
		isOrdered = c.IsNumeric()
	case celltype.String: // cells are trimmed
		if end := slices.IndexFunc(least, func(b byte) bool { return b <= ' ' }); end >= 0 {
			least = least[:end]
		}
		isOrdered = !c.IsNumeric() && len(least) > 0
	case celltype.Date, celltype.Timestamp: // the text is in order down to the seconds, for years of four digits
		const seconds = len("2006-01-02 15:04:05")
		isOrdered = !c.IsNumeric() && bytes.IndexByte(least, '-') == 4 && bytes.IndexByte(greatest, '-') == 4
		least, greatest = least[:min(len(least), seconds)], append(greatest[:min(len(greatest), seconds)], 0xFF)
	}
	return !isOrdered || mayMeet(c, c.Operator, least, greatest)
}

// mayMeet reports whether a value between two others may stand so to the condition's.
func mayMeet(c *where.Condition, operator where.Operator, least, greatest []byte) bool {
	var tester where.Tester
	low, hasLow := tester.Compare(c, least, decimal.Unknown)
	high, hasHigh := tester.Compare(c, greatest, decimal.Unknown)
	if !hasLow || !hasHigh {
		return true
	}
	switch operator {
	case where.Equal:
		return low <= 0 && high >= 0
	case where.Below:
		return low < 0
	case where.AtMost:
		return low <= 0
	case where.Above:
		return high > 0
	case where.AtLeast:
		return high >= 0
	}
	return true
}
