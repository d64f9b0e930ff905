package words

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"

	"github.com/rankfold/rankfold/internal/base/fault"
)

type algorithm func(*snowballstem.Env) bool

var algorithms = map[string]algorithm{
	"ar": arabic.Stem,
	"da": danish.Stem,
	"de": german.Stem,
	"en": english.Stem,
	"es": spanish.Stem,
	"fi": finnish.Stem,
	"fr": french.Stem,
	"ga": irish.Stem,
	"hu": hungarian.Stem,
	"it": italian.Stem,
	"nl": dutch.Stem,
	"no": norwegian.Stem,
	"pt": portuguese.Stem,
	"ro": romanian.Stem,
	"ru": russian.Stem,
	"sv": swedish.Stem,
	"ta": tamil.Stem,
	"tr": turkish.Stem,
}

func algorithmFor(code string) (algorithm, error) {
	found := algorithms[cmp.Or(code, "en")]
	if found == nil {
		return nil, fault.Usagef("--stem has no stemmer for --language %s; it has those for %s",
			code, strings.Join(slices.Sorted(maps.Keys(algorithms)), " "))
	}
	return found, nil
}

// The tables of tokens bring a word here once. These limits are for the callers
// that have none, and keep a stemmer under a megabyte.
const (
	mostRemembered    = 4 << 10
	longestRemembered = 48
)

// stemmer stems folded words, for one thread.
type stemmer struct {
	algorithm algorithm
	env       snowballstem.Env
	stems     map[string][]byte
}

func (s *stemmer) stem(word []byte) []byte {
	if stem, found := s.stems[string(word)]; found {
		return stem
	}
	whole := string(word)
	s.env.SetCurrent(whole)
	s.algorithm(&s.env)
	stem := []byte(cmp.Or(s.env.Current(), whole))
	if len(s.stems) == mostRemembered {
		clear(s.stems)
	}
	if len(word) <= longestRemembered {
		s.stems[whole] = stem
	}
	return stem
}
