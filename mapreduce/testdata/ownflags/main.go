// Ownflags declares flags with the names and shorthands of common ones, and
// starts each row with their values.
package main

import (
	"flag"
	"os"

	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/mapreduce"
)

var (
	where   = flag.String("where", "", "own")
	profile = flag.String("profile", "", "own")
	height  = flag.String("h", "", "own")
	version = flag.String("version", "", "own")
	field   = pflag.String("field", "", "own")
	memory  = pflag.StringP("memory", "o", "", "own")
)

func main() {
	if name := os.Getenv("DECLARE"); name != "" {
		flag.String(name, "", "own")
	}
	mapreduce.Main(mapreduce.Job[string, int]{
		Map: func(line mapreduce.Record, emit func(string, int)) error {
			emit(*where+*profile+*height+*version+*field+*memory+string(line.Bytes), 1)
			return nil
		},
	})
}
