package source

import (
	"fmt"
	"io"
	"os"

	"github.com/rankfold/rankfold/internal/fault"
	"github.com/rankfold/rankfold/internal/memory"
)

// ReadFile returns a small file, such as a list of words, as valid UTF-8.
func ReadFile(path string) ([]byte, error) {
	file := File{Path: path, Named: true, Stream: true}
	reader := NewReader(&Plan{Listed: []File{file}}, memory.NewBudget(0), nil)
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

// readList returns a list of paths. Only a byte order mark makes it decode them:
// a name need not be UTF-8.
func readList(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", fault.File("read the list", path, err)
	}
	if set, mark, err := new(Options).charsetOf(data[:min(len(data), headSize)]); err == nil && mark > 0 {
		data = decodeAll(data[mark:], set)
	}
	return string(data), nil
}
