package attribute

import "github.com/rankfold/rankfold/internal/engine"

// The log has remarks on a few documents.
const (
	loggedDocuments = 5
	loggedWords     = 5
)

// The counters of the report.
const (
	judgedCounter    = "documents"
	rightCounter     = "documents_right"
	strangersCounter = "documents_like_no_author"
)

// remarks are what is logged below the table.
type remarks struct{ first, strangers []verdict }

func (r *remarks) add(v verdict) (kept bool) {
	if len(r.first) < loggedDocuments {
		r.first, kept = append(r.first, v), true
	}
	if v.isStranger() && len(r.strangers) < loggedDocuments {
		r.strangers, kept = append(r.strangers, v), true
	}
	return kept
}

func gatherRemarks(verdicts *engine.Dataset) (all remarks, err error) {
	var own remarks
	err = verdicts.Broadcast(func(_, value []byte) bool { return own.add(decodeVerdict(value)) },
		func(_, value []byte) error {
			all.add(decodeVerdict(value))
			return nil
		})
	return all, err
}

func (a *attribution) log(r remarks) {
	log, counters := a.job.LogOnce(), a.job.Counters()
	switch {
	case a.Evidence > 0:
	case counters[judgedCounter] > loggedDocuments:
		log.Info().Msg("for the words that decided, add --evidence 5")
	default:
		for _, v := range r.first {
			if v.RunnerUp != "" && !v.isStranger() {
				log.Info().Msgf("%s: %s rather than %s, for %s", v.Document, v.Author, v.RunnerUp, v.Evidence)
			}
		}
	}
	if a.LeaveOneOut {
		log.Info().Msgf("%d of %d documents are attributed to their own authors",
			counters[rightCounter], counters[judgedCounter])
	}
	for _, v := range r.strangers {
		log.Warn().Msgf("%s is like none of the authors, so distrust %q: its strangeness is %.2f, "+
			"where their own texts seldom pass 1; it may have another author, genre or language",
			v.Document, v.Author, v.strangeness)
	}
	if n := counters[strangersCounter]; n > loggedDocuments {
		log.Warn().Msgf("%d of %d documents are like none of the authors; "+
			"they have over 1 in the column that --strangeness adds", n, counters[judgedCounter])
	}
}
