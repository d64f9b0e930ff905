package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/zeebo/xxh3"

	"github.com/rankfold/rankfold/internal/output"
)

const namesOutput = "names an output"

// MarkOutput says that a flag names a file which the job writes, so that a
// checkpoint depends on neither the name nor the file.
func MarkOutput(flags *pflag.FlagSet, name string) {
	_ = flags.SetAnnotation(name, namesOutput, []string{"true"})
}

// commonInIdentity are the common flags that change the answer.
var commonInIdentity = []string{"copies", "local-inputs", "skip-bad-files"}

// identity returns what a checkpoint of some format depends on besides the listed
// inputs: the job's own flags, and the files that those name.
func (s *Settings) identity(command *cobra.Command, arguments []string, format int) map[string]string {
	facts := map[string]string{}
	if s.Facts != nil {
		facts = s.Facts()
		facts["program's arguments"] = fmt.Sprintf("%q", arguments) // it may use them for more than its inputs
	}
	if command.HasParent() {
		facts["command"] = command.Name()
	}
	if format == 1 {
		s.addReleasedFacts(facts, command, arguments)
		return facts
	}
	command.Flags().Visit(func(flag *pflag.Flag) {
		name, value := "--"+flag.Name, flag.Value.String()
		isCommon := s.common.Lookup(flag.Name) == flag
		isSkipping := strings.HasPrefix(flag.Name, "skip-bad-")
		switch {
		case isCommon && !slices.Contains(commonInIdentity, flag.Name):
		case (isCommon || isSkipping) && value == flag.DefValue:
		case flag.Annotations[namesOutput] != nil:
			facts[name] = "FILE"
		default:
			facts[name] = fmt.Sprintf("%q", value)
			if content := describeFile(value); content != "" {
				facts["file "+value+", which "+name+" names"] = content
			}
		}
	})
	return facts
}

// describeFile goes by the content of a small file, and by the size and time of a large one.
func describeFile(path string) string {
	const largest = 64 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	hash := xxh3.New()
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.CopyN(hash, file, largest) // the job reports a file that it cannot read
	}
	if info.Size() > largest {
		_, _ = fmt.Fprint(hash, info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprintf("%x", hash.Sum64())
}

// addReleasedFacts adds those of format 1.
func (s *Settings) addReleasedFacts(facts map[string]string, command *cobra.Command, arguments []string) {
	var options, files []string
	command.Flags().Visit(func(flag *pflag.Flag) {
		if s.common.Lookup(flag.Name) == flag {
			return
		}
		options = append(options, fmt.Sprintf("--%s=%q", flag.Name, flag.Value))
		if info, err := os.Stat(flag.Value.String()); err == nil && info.Mode().IsRegular() {
			files = append(files, fmt.Sprintf("%q %d %d", flag.Value, info.Size(), info.ModTime().UnixNano()))
		}
	})
	slices.Sort(options)
	slices.Sort(files)
	facts["arguments"], facts["options"] = fmt.Sprintf("%q", arguments), strings.Join(options, " ")
	facts["files that options name"] = strings.Join(files, " ")
	facts["format"], _ = output.FormatOf(s.Output)
	if !slices.Contains(s.Output.JobFormats, facts["format"]) {
		facts["format"] = "rows"
	}
	if s.SkipBadFiles {
		facts["--skip-bad-files"] = `"true"`
	}
}
