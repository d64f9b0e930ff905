package checkpoint

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Identity gives the facts that are known before a job starts, as a format names
// them. From format 2 on, a fact whose name starts with -- is a flag that was given.
type Identity func(format int) map[string]string

// mayBeAdded are flags that change nothing in work which was finished without them.
var mayBeAdded = []string{"--skip-bad-rows", "--skip-bad-files"}

func (f *folder) confirmIdentity(identity Identity) error {
	if identity == nil {
		return nil
	}
	facts, saved := identity(f.manifest.FormatVersion), f.manifest.Facts
	both := maps.Clone(saved)
	maps.Copy(both, facts)
	isChanged := false
	for _, name := range slices.Sorted(maps.Keys(both)) {
		now, isGiven := facts[name]
		was, wasGiven := saved[name]
		isFlag := strings.HasPrefix(name, "--")
		isSame := isGiven == wasGiven && now == was || !isFlag && isGiven != wasGiven
		isAllowed := !wasGiven && slices.Contains(mayBeAdded, name)
		if !isSame && !isAllowed && f.holdsWork() {
			return f.refusal(describeDifference(name, was, now))
		}
		isChanged = isChanged || !isSame && !isAllowed
	}
	if isChanged {
		return f.restart(identity)
	}
	f.manifest.Facts = both
	return f.writeManifest()
}

func describeDifference(name, was, now string) string {
	switch {
	case name == "options": // of format 1
		return "options, which were: " + was
	case !strings.HasPrefix(name, "--"):
		return name
	case was == "":
		return "options: it did not have " + name
	case now == "":
		return fmt.Sprintf("options: it had %s=%s", name, was)
	}
	return fmt.Sprintf("options: it had %s=%s, not %s", name, was, now)
}

func (f *folder) refusal(difference string) error {
	return fmt.Errorf("the checkpoint in %s was saved by a run that differs in its %s; "+
		"run the same command to resume, or remove the folder to start again", f.path, difference)
}

// restart gives the checkpoint up for a new one. That has another id, since other
// hosts may hold files in folders of their own.
func (f *folder) restart(identity Identity) error {
	f.manifest = manifest{FormatVersion: FormatVersion, ID: newID(), Facts: map[string]string{}}
	if identity != nil {
		f.manifest.Facts = identity(FormatVersion)
	}
	if err := f.writeManifest(); err != nil {
		return err
	}
	return f.sweep()
}

// confirm, on the owner, notes a fact that the work depends on. It fails if work
// was saved when the fact was different.
func (f *folder) confirm(name, value string) error {
	was, known := f.manifest.Facts[name]
	if was == value && known {
		return nil
	}
	if known && f.holdsWork() {
		return f.refusal(name)
	}
	if known {
		f.manifest.ID = newID() // as in restart
	}
	f.manifest.Facts[name] = value
	return f.writeManifest()
}
