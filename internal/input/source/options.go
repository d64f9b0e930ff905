package source

import (
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/input/charset"
)

// Options say how inputs are listed and read. They travel with the Plan.
type Options struct {
	Copies    int    // read every input this many times; 0 means once
	SplitSize int64  // bytes in a split; 0 chooses by the size of the input
	Encoding  string // the encoding of files without a byte order mark; "" finds it
	Repeats   bool   // a file may be named twice without a warning

	KeepsCards, TablesAreRecords bool // those of list.Options

	// Threads is how many the whole job has, which the number of splits follows. With
	// 0 the splits are those of release 1.0.0.
	Threads int
	// Sizes, if set, are those of an earlier run's plan, whose splits are wanted again.
	Sizes Sizes
	// ParquetInBulk asks for few, large pieces of Parquet: a GPU takes as long to unpack a few pages as many.
	ParquetInBulk bool

	// SkipBadFiles goes on past files that cannot be opened or are cut short.
	SkipBadFiles bool

	// Raw passes bytes unchanged once they are unpacked. As Hadoop does, it drops
	// a UTF-8 byte order mark and skips names that start with an underscore.
	Raw bool

	// SpoolFolder, if set, is where List copies standard input and pipes, for a
	// job that reads its input more than once.
	SpoolFolder string

	// LeaveOut is a folder of the job's own that folders and patterns do not lead into.
	LeaveOut string

	// Builtin maps an argument to the text that it stands for.
	Builtin map[string]string
}

func (o *Options) check() error {
	const mostCopies = 1_000_000
	if o.Copies < 0 || o.Copies > mostCopies {
		return fault.Usagef("--copies must be from 1 to %d", mostCopies)
	}
	_, err := charset.Named(o.Encoding)
	return err
}

func (o *Options) copies() int { return max(o.Copies, 1) }
