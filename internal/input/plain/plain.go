// Package plain is the format of a file that is one document of text.
package plain

import (
	"github.com/rankfold/rankfold/internal/input/format"
	"github.com/rankfold/rankfold/internal/input/source"
)

// Format takes the files that no other format does.
var Format = format.Format{Name: "text", Recognize: recognize}

func recognize(_ *source.Part, request *format.Request) format.Match {
	if request.WholeDocuments {
		return format.Match{Evidence: format.Fallback, Sharing: format.Unshared}
	}
	return format.Match{Evidence: format.Fallback, Sharing: format.Anywhere}
}
