package input

import (
	"slices"

	"github.com/rankfold/rankfold/internal/input/csv"
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/json"
	"github.com/rankfold/rankfold/internal/input/markup"
	"github.com/rankfold/rankfold/internal/input/parquet"
	"github.com/rankfold/rankfold/internal/input/plain"
	"github.com/rankfold/rankfold/internal/input/source"
)

// formats lists all that can be read. Among equal evidence the earlier one wins.
var formats = []*format.Format{
	&parquet.Format,
	&json.Format,
	&csv.Format,
	&markup.Format,
	&plain.Format,
}

// sniffer tells the formats of files for one request. It is a source.Formats.
type sniffer struct {
	format.Request
	isRaw bool // all is plain text
}

// recognize gives every piece of a file the same answer.
func (s *sniffer) recognize(part *source.Part) (best *format.Format, match format.Match) {
	if s.isRaw {
		return &plain.Format, plain.Format.Recognize(part, &s.Request)
	}
	for _, f := range formats {
		if part.Binary != (f.Signature != nil) || part.Binary && !f.Signature(part.Signature()) {
			continue
		}
		if next := f.Recognize(part, &s.Request); next.Evidence > match.Evidence {
			best, match = f, next
		}
	}
	return best, match
}

func (s *sniffer) IsBinary(head []byte) bool {
	return slices.ContainsFunc(formats, func(f *format.Format) bool { return f.Signature != nil && f.Signature(head) })
}

// CanCut spares a file its survey unless it is so much of the input that the others
// cannot keep the threads busy.
func (s *sniffer) CanCut(part *source.Part, size, inputSize int64) bool {
	_, match := s.recognize(part)
	return match.Sharing == format.Anywhere || match.Sharing == format.Surveyed && size > inputSize/4
}
