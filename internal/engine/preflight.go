package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
)

// preflight fails now for a path that would fail after work has been done.
func (j *Job) preflight() error {
	if j.comm.Rank() == 0 {
		if err := checkTmp(j.options.Tmp); err != nil {
			return err
		}
		if err := checkReportPath(j.options.Report); err != nil {
			return err
		}
	}
	return j.prepareTmpOnOtherHosts()
}

// prepareTmpOnOtherHosts makes the spill folder where it is missing, since PBS makes
// a job's TMPDIR only on the first node. It waits for rank 0 to find the name right.
func (j *Job) prepareTmpOnOtherHosts() error {
	hosts := j.comm.Hosts()
	if !slices.ContainsFunc(hosts, func(host string) bool { return host != hosts[0] }) {
		return nil
	}
	if _, err := j.comm.Broadcast(j.ctx, nil); err != nil || hosts[j.comm.Rank()] == hosts[0] {
		return err
	}
	_ = os.Mkdir(j.Tmp(), 0o700) // as a rule it is there
	return checkTmp(j.options.Tmp)
}

// checkTmp leaves the default folder alone, as most jobs never spill.
func checkTmp(path string) error {
	if path == "" {
		return nil
	}
	if err := checkFolder("--tmp", path); err != nil {
		return err
	}
	if err := disk.CheckFolder(path); err != nil {
		return fmt.Errorf("%w; name another folder with --tmp", fault.File("write in", path, err))
	}
	return nil
}

func checkFolder(flag, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%w; %s needs a folder that exists", fault.File("use the folder", path, err), flag)
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a folder; %s needs a folder that exists", path, flag)
	}
	return nil
}

func checkReportPath(path string) error {
	info, err := os.Stat(path)
	switch {
	case path == "":
		return nil
	case path == "-":
		return fault.Usagef("--report needs a file, since standard output is for the result; /dev/stderr will do")
	case err == nil && info.IsDir():
		return fault.Usagef("--report names the folder %s; give it a file", path)
	case isStream(path):
		return nil
	case err != nil:
		if err := checkFolder("--report", filepath.Dir(path)); err != nil {
			return err
		}
	}
	if err := disk.CheckFile(path); err != nil {
		return fault.File("write the report", path, err)
	}
	return nil
}

// isStream reports whether path is a device, a pipe, or an open descriptor such as
// /dev/stderr, none of which a new file may replace.
func isStream(path string) bool {
	info, err := os.Stat(path)
	isDescriptor, _ := regexp.MatchString(`^/dev/(std...|fd/\d+)$|^/proc/`, path)
	return err == nil && (isDescriptor || !info.Mode().IsRegular())
}
