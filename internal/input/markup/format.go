package markup

import (
	"io"
	"slices"

	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Format is a file of HTML or XML, which is one document.
var Format = format.Format{Name: "markup", Recognize: recognize, NewFilter: newFilter}

// recognize gives way to records, whose markup is stripped one by one.
func recognize(part *source.Part, request *format.Request) format.Match {
	isNamedSo := slices.Contains([]string{".html", ".htm", ".xhtml", ".xml"}, part.Extension)
	if request.Format != "" || request.StripMarkup == format.On || request.StripMarkup == format.Unset && isNamedSo {
		return format.Match{Evidence: format.Fallback, Sharing: format.Unshared}
	}
	return format.Match{}
}

func newFilter() func(*source.Part, io.Reader) io.Reader {
	reader := new(Reader)
	return func(part *source.Part, text io.Reader) io.Reader {
		reader.Reset(part.Name, text, part.Extension == ".xml")
		return reader
	}
}
