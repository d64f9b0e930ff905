package source

import (
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/input/listing"
	"github.com/rankfold/rankfold/internal/memory"
)

// ReadFile returns a small file, such as a list of words, as valid UTF-8.
func ReadFile(path string) ([]byte, error) {
	reader := NewReader(&Plan{Listed: listing.Of(File{Path: path, Named: true, Stream: true})}, memory.NewBudget(0), nil)
	defer reader.Close()
	var text []byte
	for part, err := range reader.Open(Piece{}) {
		if err != nil {
			return nil, err
		}
		if part.Parquet {
			return nil, fmt.Errorf("cannot read %s: it is a Parquet file, not text", path)
		}
		more, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		text = append(text, more...)
	}
	return text, nil
}
