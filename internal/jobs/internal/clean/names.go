package clean

import (
	"path/filepath"

	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input"
)

// nameOf returns what a file is called in the copy: its path below the folder or the
// pattern's start that the user named, or else its own name.
func nameOf(file input.File) string {
	if file.Named {
		return filepath.Base(file.Path)
	}
	return filepath.Clean(file.Below(file.Path))
}

func (c *Copy) names(yield func(string) bool) {
	for _, file := range c.plan.Files() {
		if !yield(nameOf(file)) {
			return
		}
	}
}

// checkNames refuses two files of one name, and a file with the name of a folder, in
// the folder that this rank answers for.
func (c *Copy) checkNames() error {
	type user struct {
		file     int32
		isFolder bool
	}
	rank := c.job.Comm().Rank()
	users := map[xxh3.Uint128]user{}
	for _, share := range c.shares {
		if c.tree.FolderOf[share.rank] != rank {
			continue
		}
		for _, piece := range c.plan.Pieces(share.first) {
			file := c.plan.File(piece.File)
			own := nameOf(file)
			if !filepath.IsLocal(own) {
				return fault.Usagef("--clean would write %s outside its folder; name it without ..", file.Path)
			}
			for name := own; name != "."; name = filepath.Dir(name) {
				hash := xxh3.HashString128(name)
				if other, isTaken := users[hash]; isTaken && (name == own || !other.isFolder) {
					return fault.Usagef("--clean would need the name %s for both %s and %s; name the folder above "+
						"them, or quote a pattern such as '*/*.jsonl', or clean each by itself",
						name, c.plan.File(int(other.file)).Path, file.Path)
				}
				users[hash] = user{int32(piece.File), name != own}
			}
		}
	}
	return nil
}
