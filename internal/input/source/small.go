package source

import (
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/list"
)

// ReadFile returns a small file, such as a list of words, as valid UTF-8.
func ReadFile(path string) ([]byte, error) {
	reader := NewReader(&Plan{Listed: list.Of(File{Path: path, Named: true, Stream: true})}, memory.NewBudget(0), nil)
	defer reader.Close()
	var text []byte
	err := reader.visit(Piece{}, func(part *Part) error {
		if part.Parquet {
			return fmt.Errorf("cannot read %s: it is a Parquet file, not text", path)
		}
		more, err := io.ReadAll(part)
		text = append(text, more...)
		return err
	})
	return text, err
}
