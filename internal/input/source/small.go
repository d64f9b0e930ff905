package source

import (
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
	"github.com/rankfold/rankfold/internal/input/list"
)

// ReadFile returns a small file, such as a list of words, as valid UTF-8.
func ReadFile(path string) ([]byte, error) {
	plan := &Plan{Listed: list.Of(File{Path: path, Named: true, Stream: true})}
	reader := NewReader(plan, Text{}, new(Cache), memory.NewBudget(0), nil)
	defer reader.Close()
	var text []byte
	err := reader.Visit([]Piece{{}}, func(part *Part) error {
		more, err := io.ReadAll(part)
		text = append(text, more...)
		return err
	})
	return text, err
}
