package csv

func (p *plainRows) cut() { cutPlainRows(p) }

// cutPlainRows is cutPortably in half the instructions.
//
//go:noescape
func cutPlainRows(p *plainRows)
