package list

import (
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// checkRepeats refuses to read a stream twice, and warns of a file that is
// listed twice unless that is allowed.
func (l *listing) checkRepeats(isAllowed bool) error {
	seed := maphash.MakeSeed()
	suspects := l.repeatedHashes(seed)
	if len(suspects) == 0 {
		return nil
	}
	first := map[Status]int{}
	for i, file := range l.files.From(0) {
		_, isSuspect := slices.BinarySearch(suspects, maphash.Comparable(seed, file.Status))
		if !isSuspect || file.Builtin {
			continue
		}
		switch earlier, isRepeat := first[file.Status]; {
		case !isRepeat:
			first[file.Status] = i
		case file.Stream:
			return ReadOnlyOnce(file)
		case !isAllowed:
			l.warn(warning{"twice", describeRepeat(l.files.At(earlier).Path, file.Path), 1})
		}
	}
	return nil
}

// repeatedHashes takes a tenth of the memory that a map of all the files would.
func (l *listing) repeatedHashes(seed maphash.Seed) (repeated []uint64) {
	hashes := make([]uint64, l.files.Count)
	for i, file := range l.files.From(0) {
		hashes[i] = maphash.Comparable(seed, file.Status)
	}
	slices.Sort(hashes)
	for i := 1; i < len(hashes); i++ {
		if hashes[i] == hashes[i-1] {
			repeated = append(repeated, hashes[i])
		}
	}
	return repeated
}

func describeRepeat(earlier, later string) string {
	if earlier == later {
		return later + " is named twice, and is read twice"
	}
	return fmt.Sprintf("%s and %s are the same file, which is read twice", earlier, later)
}

// ReadOnlyOnce returns the error for a stream that a job would read again.
func ReadOnlyOnce(stream File) error {
	return fault.Usagef("%s can be read only once; save it to a file to read it again", stream.Name())
}
