package find

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/jobs/internal/groups"
)

// What bounds the page, and the memory of the ranks that gather it.
const (
	shownPhrases = 24
	mostGroups   = 10_000
	usualLines   = 12
	mostLines    = 200
)

func (o *options) shownLines() int { return min(cmp.Or(o.sample, usualLines), mostLines) }

// survey is what the page shows.
type survey struct {
	all       figures
	groups    []*figures // the first mostGroups
	allGroups int
	lines     [shownPhrases][]shownLine // in the order of the rows
}

// figures are those of one group, or of all.
type figures struct {
	name     string
	size     amounts
	byPhrase [shownPhrases]amounts
}

func (f *figures) addRecord(phrase int, document, value []byte) {
	if phrase < 0 {
		f.size.addRecord(document, value)
	} else {
		f.byPhrase[phrase].addRecord(document, value)
	}
}

type shownLine struct {
	line
	place []byte
}

func (s *search) survey(found *engine.Dataset) (*survey, error) {
	v := new(survey)
	isShown := func(key, _ []byte) bool {
		if key[0] != countRecord {
			return key[0] == pageRecord
		}
		_, phrase, _ := s.cutCountKey(key)
		return phrase < shownPhrases
	}
	err := found.Broadcast(isShown, func(key, value []byte) error {
		if key[0] == countRecord {
			group, phrase, document := s.cutCountKey(key)
			v.addCount(group, phrase, document, value)
		} else {
			v.addLine(key[1+phraseSize+hashSize:], value, s.shownLines())
		}
		return nil
	})
	for _, lines := range v.lines {
		slices.SortFunc(lines, func(a, b shownLine) int { return bytes.Compare(a.place, b.place) })
	}
	return v, err
}

func (v *survey) addCount(group []byte, phrase int, document, value []byte) {
	v.all.addRecord(phrase, document, value)
	if len(group) == 0 {
		return
	}
	if phrase < 0 { // a group's first record
		v.allGroups++
	}
	if v.allGroups > mostGroups {
		return
	}
	if len(v.groups) < v.allGroups {
		v.groups = append(v.groups, &figures{name: string(groups.Name(group))})
	}
	v.groups[len(v.groups)-1].addRecord(phrase, document, value)
}

// addLine is given each phrase's lines by rising hash.
func (v *survey) addLine(place, value []byte, most int) {
	l := readLine(place, bytes.Clone(value))
	if lines := &v.lines[l.phrase]; len(*lines) < most {
		*lines = append(*lines, shownLine{l, bytes.Clone(place)})
	}
}
