package cooccur

import "math"

// A table is a cell with the sums of its row, its column and all cells, and the weight
// that stands for one pair.
type table struct{ cell, row, column, total, unit float64 }

// associations are the measures that need a table.
// A conversion around a product forbids a fused multiply-add, which some processors would round otherwise.
var associations = map[string]func(t table) float64{
	PMI: pmi, PositivePMI: pmi, NormalPMI: normalPMI, G2: logLikelihood, LogDice: logDice, TScore: tScore,
}

// pmi is exactly 0 for a cell that is just what chance predicts, since the two
// equal products round alike.
func pmi(t table) float64 { return log2(t.cell * t.total / (t.row * t.column)) }

func log2(ratio float64) float64 {
	if ratio > 1 && ratio < 2 { // here Log2 would subtract from 1, and lose digits
		return math.Log(ratio) * math.Log2E
	}
	return math.Log2(ratio)
}

func normalPMI(t table) float64 {
	if t.cell == t.row && t.cell == t.column || t.cell == t.total {
		return 1
	}
	return pmi(t) / log2(t.total/t.cell)
}

func logDice(t table) float64 { return 14 + math.Log2(2*t.cell/(t.row+t.column)) }

// excess is the cell less what chance predicts.
func (t table) excess() float64 {
	return (float64(t.cell*t.total) - float64(t.row*t.column)) / t.total
}

func tScore(t table) float64 { return t.excess() / math.Sqrt(t.cell*t.unit) }

// logLikelihood is G² over all four cells, negative for a pair that is rarer than by chance.
func logLikelihood(t table) float64 {
	excess, otherRows, otherColumns := t.excess(), t.total-t.row, t.total-t.column
	term := func(observed, row, column, excess float64) float64 {
		expected := row * column / t.total
		switch {
		case observed <= 0 || expected <= 0:
			return 0
		case math.Abs(excess) < expected/2: // in a large corpus, the ratio is too near 1 to keep its digits
			return float64(observed * math.Log1p(excess/expected))
		}
		return float64(observed * math.Log(observed/expected))
	}
	sum := term(t.cell, t.row, t.column, excess) + term(otherRows-(t.column-t.cell), otherRows, otherColumns, excess) +
		(term(t.row-t.cell, t.row, otherColumns, -excess) + term(t.column-t.cell, otherRows, t.column, -excess))
	g2 := 2 * math.Abs(sum) / t.unit
	if excess < 0 && g2 > 0 {
		return -g2
	}
	return g2
}
