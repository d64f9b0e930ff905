package input

import (
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/rankfold/rankfold/internal/input/arrow"
	"github.com/rankfold/rankfold/internal/input/conllu"
	"github.com/rankfold/rankfold/internal/input/csv"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/gutenberg"
	"github.com/rankfold/rankfold/internal/input/json"
	"github.com/rankfold/rankfold/internal/input/markup"
	"github.com/rankfold/rankfold/internal/input/mediawiki"
	"github.com/rankfold/rankfold/internal/input/parquet"
	"github.com/rankfold/rankfold/internal/input/plain"
	"github.com/rankfold/rankfold/internal/input/source"
	"github.com/rankfold/rankfold/internal/input/subtitles"
	"github.com/rankfold/rankfold/internal/input/warc"
)

// formats lists all that can be read. Among equal evidence the earlier one wins.
var formats = []*format.Format{
	&parquet.Format,
	&arrow.Format,
	&warc.Format,
	&mediawiki.Dump,
	&mediawiki.Extracted,
	&conllu.Format,
	&subtitles.Format,
	&markup.TEI,
	&gutenberg.Format,
	&json.Format,
	&csv.Format,
	&markup.Format,
	&plain.Format,
}

// sniffer tells the formats of files for one request. It is a source.Formats.
type sniffer struct {
	format.Request
	candidates  []*format.Format
	pathPattern *regexp.Regexp // of --path-fields
	needsSurvey atomic.Bool    // CanCut has allowed it for a Surveyed file
}

// newSniffer goes by the name in the request, if there is one.
func newSniffer(request format.Request, isAsWritten bool) *sniffer {
	request.AsWritten = isAsWritten
	isAsWritten = isAsWritten || request.Separator != 0 || request.NoHeader || request.StripMarkup == format.Off
	isRuledOut := func(f *format.Format) bool {
		if request.Format != "" {
			return f.Name != request.Format
		}
		return f.Extracts && isAsWritten
	}
	return &sniffer{Request: request, candidates: slices.DeleteFunc(slices.Clone(formats), isRuledOut)}
}

func (s *sniffer) withPaths(pattern *regexp.Regexp) *sniffer {
	s.pathPattern, s.OfEveryPath = pattern, []string{fileField}
	if pattern != nil {
		s.OfEveryPath = append(s.OfEveryPath, pattern.SubexpNames()...)
	}
	return s
}

// recognize gives every piece of a file the same answer, which is nil only if the
// file is not of the named format.
func (s *sniffer) recognize(part *source.Part) (best *format.Format, match format.Match) {
	for _, f := range s.candidates {
		if part.Binary != (f.Signature != nil) || part.Binary && !f.Signature(part.Signature()) {
			continue
		}
		if next := f.Recognize(part, &s.Request); next.Evidence > match.Evidence {
			best, match = f, next
		}
	}
	if named := s.candidates[0]; best == nil && named.Signature == nil && (part.Named || !named.Extracts) {
		return named, format.Match{Evidence: format.Fallback, Sharing: format.Unshared}
	}
	return best, match
}

// advise lets the formats that are used only when named warn of a plain file.
func (s *sniffer) advise(part *source.Part) {
	for _, f := range s.candidates {
		if f.Advise != nil {
			f.Advise(part)
		}
	}
}

func (s *sniffer) IsBinary(head []byte) bool {
	return slices.ContainsFunc(s.candidates, func(f *format.Format) bool {
		return f.Signature != nil && f.Signature(head)
	})
}

// CanCut spares a file its survey unless it is so much of the input that the others
// cannot keep the threads busy.
func (s *sniffer) CanCut(part *source.Part, size, inputSize int64) bool {
	_, match := s.recognize(part)
	if match.Sharing == format.Surveyed && size > inputSize/4 {
		s.needsSurvey.Store(true)
		return true
	}
	return match.Sharing == format.Anywhere
}
