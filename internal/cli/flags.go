package cli

import "github.com/spf13/pflag"

// AddYielding adds flags to those of a command, which keeps the names and the
// shorthands that it has. So a new common flag breaks no program.
func AddYielding(own, added *pflag.FlagSet) {
	own.SortFlags, added.SortFlags = false, false
	added.VisitAll(func(flag *pflag.Flag) {
		if own.Lookup(flag.Name) != nil {
			return
		}
		if own.ShorthandLookup(flag.Shorthand) != nil {
			flag.Shorthand = ""
		}
		own.AddFlag(flag)
	})
}

// IsReserved reports whether a name is that of a common flag, or its shorthand,
// which cannot give way: the launcher gives it to programs, or reads it.
func IsReserved(name string) bool {
	switch name {
	case "output", "o", "quiet", "q", "checkpoint", "copies", "local-inputs", "log-format", "progress", "report",
		"stall-timeout", "threads", "tmp":
		return true
	}
	return false
}
