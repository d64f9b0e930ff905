//go:build faults

package faults

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rankfold/rankfold/internal/harness"
)

// breakShard spoils one input file, and resumes as a user would:
//
//	damage    a bit is flipped, and the file is then removed
//	truncate  it is cut short, and then repaired, or skipped with --skip-bad-files
//	vanish    it is removed while the job runs
func (r round) breakShard(t *testing.T, a attempt) string {
	job, shared := jobs[r.job], a.inputs
	a.inputs = t.TempDir()
	check(t, os.CopyFS(filepath.Join(a.inputs, job[1]), os.DirFS(filepath.Join(shared, job[1]))))
	name := shardName(job[1], shardCount/4+int(r.moment*shardCount*3/4))
	path := filepath.Join(a.inputs, name)
	whole, err := os.ReadFile(path)
	check(t, err)
	at := len(whole)/2 + r.where%(len(whole)/2)
	switch spoilt := slices.Clone(whole); r.fault {
	case "damage":
		spoilt[at] ^= 1 << (r.where % 8)
		check(t, os.WriteFile(path, spoilt, 0o666))
	case "truncate":
		check(t, os.Truncate(path, int64(at)))
	}
	// Most rounds spare the cost of starting MPI.
	onRanks := [...]int{harness.Alone, harness.Alone, harness.Alone, 2}[r.victim]
	process := harness.Command{Dir: a.inputs, Ranks: onRanks, Args: slices.Concat(a.args, []string{"--progress"})}.Start(t)
	if r.fault == "vanish" {
		process.Await("the map phase", func() bool { return strings.Contains(process.Stderr(), `"phase":"map"`) })
		check(t, os.Remove(path))
	}
	ended := process.Wait()
	if a.isWhole(t, ended) {
		return tooLate
	}
	demandOneError(t, ended, name)

	var flags []string
	switch {
	case r.fault == "truncate" && r.visit == 1:
		check(t, os.WriteFile(path, whole, 0o666))
		return a.resume(t, r.resumeRanks/4*2, a.clean.answer)
	case r.fault == "truncate":
		flags = []string{"--skip-bad-files"}
	case r.fault == "damage":
		check(t, os.Remove(path))
	}
	fresh := harness.Command{Dir: a.inputs, Args: slices.Concat(job, flags)}.Output(t)
	return a.resume(t, r.resumeRanks/4*2, fresh, flags...)
}
