package output

import (
	"iter"
	"os"
	"syscall"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
)

// claimedFile is a file that the job writes: of the result, or besides it.
type claimedFile struct {
	flag, shown string
	path        string // resolved
}

// Alongside announces the file that a flag such as --report names. It refuses one
// that is also the result or another such file, and makes RefuseInputs cover it.
func (d *Destination) Alongside(flag, path string) error {
	if path == "" || d.comm.Rank() != 0 {
		return nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil // nothing is replaced
	}
	resolved, err := disk.Resolve(path)
	if err != nil {
		return fault.File("write", path, err)
	}
	id := identify(resolved)
	for _, other := range d.claimedFiles() {
		if other.path == resolved || id != (fileID{}) && id == identify(other.path) {
			return fault.Usagef("%s and %s both name the same file, %s; give each its own", flag, other.flag, path)
		}
	}
	d.sideFiles = append(d.sideFiles, claimedFile{flag, path, resolved})
	return nil
}

// claimedFiles lists every file that the job will write over or remove.
func (d *Destination) claimedFiles() []claimedFile {
	var files []claimedFile
	if !d.target.isStream() {
		paths, _ := d.target.replacedFiles() // a folder that is not there holds nothing
		for _, path := range paths {
			files = append(files, claimedFile{"-o", d.target.Shown, path})
		}
	}
	return append(files, d.sideFiles...)
}

// RefuseInputs returns an error if the job would replace one of its inputs, under
// whatever name. Each comes as its path and its inode number, or 0; the number
// spares a look at nearly all. Call it on each rank that listed inputs.
func (d *Destination) RefuseInputs(inputs iter.Seq2[string, uint64]) error {
	claimed, inodes := map[fileID]claimedFile{}, map[uint64]bool{0: true}
	for _, file := range d.claimedFiles() {
		if id := identify(file.path); id != (fileID{}) {
			claimed[id], inodes[id.inode] = file, true
		}
	}
	if len(claimed) == 0 {
		return nil
	}
	for path, inode := range inputs {
		if !inodes[inode] {
			continue
		}
		if file, found := claimed[identify(path)]; found {
			return fault.Usagef("%s %s would replace the input %s; write somewhere else", file.flag, file.shown, path)
		}
	}
	return nil
}

// fileID is the same under all names of a file, and zero if there is no such file.
type fileID struct{ device, inode uint64 }

func identify(path string) fileID {
	var status syscall.Stat_t
	if syscall.Stat(path, &status) != nil {
		return fileID{}
	}
	return fileID{uint64(status.Dev), status.Ino} //nolint:unconvert // Dev is 32 bits on macOS
}
