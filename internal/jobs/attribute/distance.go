package attribute

import (
	"encoding/binary"
	"math"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
)

// A cosine says which author lies in a document's direction, but not how far away.
// So a stranger is told by a distance, against what is usual in the training set.
const (
	// burstiness is how much more a word's count varies than if words were drawn at random.
	burstiness = 2
	// leastLimit serves where few authors have a second document.
	leastLimit = 0.3
	// usualShare of the training documents are within the limit of their own author.
	usualShare = 0.95
	// distanceSteps to a unit are told apart in finding the limit.
	distanceSteps = 1000
)

// distance is about the share by which the document's rates of the most frequent
// words differ from an author's, beyond what the texts' lengths explain.
func (s *subject) distance(author, words int) float64 {
	byDocument, documents := 1/float64(s.profile.words), float64(s.documentsBy(author))
	inverseLengths := s.authors[author].inverseLengths
	if author == s.heldFrom {
		inverseLengths = inverseLengths.plus(-byDocument)
	}
	byAuthor := inverseLengths.without(0) / (documents * documents)
	var excess, covered float64
	for rank := range min(words, len(s.words)) {
		rate, mean := s.rates[rank], s.meanOf(author, rank)
		usual := s.model.rates[rank].without(0) / float64(s.documents)
		noise := float64(rate*byDocument) + float64(mean*byAuthor)
		excess += (float64((rate-mean)*(rate-mean)) - float64(burstiness*noise)) / (rate + mean + usual + usual)
		covered += usual
	}
	return 2 * math.Sqrt(max(0, excess/covered))
}

// findLimit returns the distance beyond which a document is like no author.
func (a *attribution) findLimit(m *model, training *engine.Dataset) (float64, error) {
	one := wordcount.AppendAmount(nil, 1)
	distances := training.Then(distancesStage, wordcount.Summed, func(t *engine.Task, in *engine.Records) error {
		s := m.newSubject(true)
		for in.NextGroup() {
			s.take(readProfile(in))
			if s.profile.words > 0 && s.documentsBy(s.heldFrom) > 0 {
				step := math.Ceil(distanceSteps * s.distance(s.heldFrom, a.Features))
				t.Emit(binary.BigEndian.AppendUint32(nil, uint32(step)), one)
			}
		}
		return nil
	})
	type band struct {
		step   uint32
		nearer uint64 // documents in the bands before it
	}
	var bands []band
	var documents uint64
	err := distances.Broadcast(nil, func(key, value []byte) error {
		bands = append(bands, band{binary.BigEndian.Uint32(key), documents})
		documents += wordcount.Amount(value)
		return nil
	})
	limit := leastLimit
	for _, b := range bands {
		if float64(b.nearer+1) <= usualShare*float64(documents) {
			limit = max(limit, float64(b.step)/distanceSteps)
		}
	}
	return limit, err
}
