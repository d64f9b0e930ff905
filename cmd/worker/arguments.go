package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rankfold/rankfold/internal/cli"
	"github.com/rankfold/rankfold/internal/jobs/count"
)

// defaultCommand is the job of "worker" and "worker INPUT…".
const defaultCommand = "count"

// firstCommands are those of release 1.0.0, which took any other name for a file to count.
var firstCommands = []string{
	"attribute", "compare", "completion", "cooccur", "count", "help", "join", "series", "stats", "stream", "sum",
}

// withCommand puts the default command in front of arguments that name none.
func withCommand(root *cobra.Command, arguments []string) []string {
	if len(arguments) == 0 {
		return []string{defaultCommand}
	}
	first := arguments[0]
	if slices.Contains([]string{"-h", "--help", "-v", "--version"}, first) {
		return arguments
	}
	if strings.HasPrefix(first, cobra.ShellCompRequestCmd) {
		return append([]string{first}, toComplete(root, arguments[1:])...)
	}
	if first == "--gpu" { // or the search for a command would skip the next word as its value
		arguments = append([]string{"--gpu=auto"}, arguments[1:]...)
	}
	counting := append([]string{defaultCommand}, arguments...)
	command, _, err := root.Find(arguments)
	if err != nil || command == root {
		if isMistypedCommand(root, first) {
			return arguments
		}
		return counting
	}
	name := command.Name()
	if slices.Contains(firstCommands, name) || !exists(name) {
		return arguments
	}
	if inputs := inputsOfCount(arguments); len(inputs) == 1 || len(inputs) > 1 && inputs[0] != name {
		return counting
	}
	cli.WarnAtStart(command, fmt.Sprintf("%s is the command here, and not the file of that name; "+
		"to count that, write worker count %[1]s", name))
	return arguments
}

// toComplete does the same for the words of a shell's completion, whose last is unfinished.
func toComplete(root *cobra.Command, words []string) []string {
	if len(words) == 0 || len(words) == 1 && !strings.HasPrefix(words[0], "-") {
		return words
	}
	if command, _, err := root.Find(words[:len(words)-1]); err == nil && command != root {
		return words
	}
	return append([]string{defaultCommand}, words...)
}

// isMistypedCommand reports whether an argument is no input, but nearly a command.
// It leaves root set to suggest only the nearest ones.
func isMistypedCommand(root *cobra.Command, argument string) bool {
	if exists(argument) || strings.HasPrefix(argument, "-") || strings.ContainsAny(argument, "@*?[{") {
		return false
	}
	for root.SuggestionsMinimumDistance = 1; root.SuggestionsMinimumDistance <= 2; root.SuggestionsMinimumDistance++ {
		if len(root.SuggestionsFor(argument)) > 0 {
			return true
		}
	}
	return false
}

// inputsOfCount returns nothing for arguments that count would refuse.
func inputsOfCount(arguments []string) []string {
	flags := count.Command().Flags()
	flags.Usage = func() {}
	if flags.ParseAll(arguments, func(*pflag.Flag, string) error { return nil }) != nil {
		return nil
	}
	return flags.Args()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
