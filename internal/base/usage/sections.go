package usage

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Section is a heading of --help.
type Section string

// The sections besides that of a command's own flags.
const (
	Words     Section = "Word flags"
	Inputs    Section = "Input flags"
	Outputs   Section = "Output flags"
	Resources Section = "Resource flags"
	Recovery  Section = "Recovery flags"
	Logs      Section = "Log flags"
	Hosts     Section = "Host flags"
	Queue     Section = "Queue flags"

	own Section = "Flags"
)

const sectionKey = "section of the help"

// Begin puts the flags that are added until end is called under the section's heading.
func (s Section) Begin(flags *pflag.FlagSet) (end func()) {
	before := len(inOrderAdded(flags))
	return func() {
		heading := []string{string(s)}
		for _, flag := range inOrderAdded(flags)[before:] {
			_ = flags.SetAnnotation(flag.Name, sectionKey, heading)
		}
	}
}

func inOrderAdded(flags *pflag.FlagSet) (all []*pflag.Flag) {
	unsorted := *flags
	unsorted.SortFlags = false
	unsorted.VisitAll(func(flag *pflag.Flag) { all = append(all, flag) })
	return all
}

func sectionOf(flag *pflag.Flag) Section {
	if named := flag.Annotations[sectionKey]; named != nil {
		return Section(named[0])
	}
	return own
}

// PrintInSections is the usage function of a command with no commands below it.
func PrintInSections(command *cobra.Command) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Usage:\n  %s\n", command.UseLine())
	if command.HasExample() {
		fmt.Fprintf(&text, "\nExamples:\n%s\n", command.Example)
	}
	for _, section := range []Section{own, Words, Inputs, Outputs, Resources, Recovery, Logs, Hosts, Queue} {
		var flags pflag.FlagSet
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if sectionOf(flag) == section {
				flags.AddFlag(flag)
			}
		})
		if flags.HasAvailableFlags() {
			fmt.Fprintf(&text, "\n%s:\n%s", section, flags.FlagUsages())
		}
	}
	_, err := fmt.Fprint(command.OutOrStderr(), text.String())
	return err
}
