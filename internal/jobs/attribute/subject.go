package attribute

// subject is a document, and the model as it is without that document if it is held out.
type subject struct {
	*model
	holdOut bool

	profile  profile
	rates    []float64 // the document's, by rank
	held     []float64 // those rates if it is held out, else zeros
	heldFrom int       // its author, or -1
}

func (m *model) newSubject(holdOut bool) subject {
	s := subject{model: m, holdOut: holdOut, heldFrom: -1, rates: make([]float64, len(m.words))}
	s.held = s.rates
	if !holdOut {
		s.held = make([]float64, len(m.words))
	}
	return s
}

// take turns to another document.
func (s *subject) take(p profile) {
	s.profile = p
	clear(s.rates)
	for _, c := range p.counts {
		s.rates[c.rank] = p.rate(c)
	}
	if s.holdOut {
		s.heldFrom = s.byName[p.author]
	}
}

func (s *subject) documentsBy(author int) int {
	if author == s.heldFrom {
		return s.authors[author].documents - 1
	}
	return s.authors[author].documents
}

// meanOf returns an author's mean rate of a word.
func (s *subject) meanOf(author, rank int) float64 {
	if author == s.heldFrom {
		return s.authors[author].rates[rank].without(s.held[rank]) / float64(s.documentsBy(author))
	}
	return s.authors[author].mean(rank)
}
