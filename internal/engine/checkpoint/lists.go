package checkpoint

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rankfold/rankfold/internal/cluster"
)

// For each list of inputs, counted from 1, a checkpoint has a note in its manifest
// and an inventory in a file. Neither counts until some work has been saved.
const inventorySuffix = ".files"

func inventoryName(list int) string { return fmt.Sprintf("%slist%d%s", prefix, list, inventorySuffix) }

// ListNote reads a list's note, if it has one, into *note on every rank.
func (s *Session) ListNote(list int, note any) error {
	var saved []byte
	if s.comm.Rank() == 0 && s.folder.holdsWork() {
		saved = s.folder.manifest.Lists[list]
	}
	saved, err := cluster.BroadcastValue(s.job, s.comm, saved)
	if err == nil && len(saved) > 0 {
		_ = json.Unmarshal(saved, note) // without it, more work is done again
	}
	return err
}

// ReadInventory, on rank 0, calls read with a list's inventory, which may be empty.
func (s *Session) ReadInventory(list int, read func(io.ReaderAt)) {
	file, err := os.Open(filepath.Join(s.folder.path, inventoryName(list)))
	if err == nil {
		defer file.Close()
	}
	if err != nil || !s.folder.holdsWork() {
		read(strings.NewReader(""))
		return
	}
	read(file)
}

// SaveList, on rank 0, stores a list's note and its inventory.
func (s *Session) SaveList(list int, note any, writeInventory func(io.Writer) error) error {
	content, err := json.Marshal(note)
	if err != nil {
		return err
	}
	if s.folder.manifest.Lists == nil {
		s.folder.manifest.Lists = map[int]json.RawMessage{}
	}
	s.folder.manifest.Lists[list] = content
	if err := s.folder.writeManifest(); err != nil {
		return err
	}
	return s.folder.write(inventoryName(list), writeInventory)
}
