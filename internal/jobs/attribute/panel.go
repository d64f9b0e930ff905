package attribute

// panelWidth is how many authors are set against a document at once.
const panelWidth = 16

// panel holds the mean rates of some consecutive authors, word by word, so that
// each lane of a vector can follow one author.
type panel struct {
	first, width int
	means        []float64 // by rank, then author
}

// angles has, for each author of a panel, the two sums that give a cosine: the
// product of their z-scores with the document's, and with themselves.
type angles struct{ products, squares [panelWidth]float64 }

func newPanels(authors []author, words int) (panels []panel) {
	for first := 0; first < len(authors); first += panelWidth {
		p := panel{first: first, width: min(panelWidth, len(authors)-first)}
		p.means = make([]float64, words*p.width)
		for lane, by := range authors[first : first+p.width] {
			for rank := range words {
				p.means[rank*p.width+lane] = by.mean(rank)
			}
		}
		panels = append(panels, p)
	}
	return panels
}

// measurePlainly is the twin of the vector code, which rounds as it does.
func (p *panel) measurePlainly(features []feature, to *angles) {
	for lane := range p.width {
		var product, squares float64
		for i := range features {
			f := &features[i]
			z := f.score(p.means[f.rank*p.width+lane])
			product, squares = product+float64(z*f.z), squares+float64(z*z)
		}
		to.products[lane], to.squares[lane] = product, squares
	}
}
