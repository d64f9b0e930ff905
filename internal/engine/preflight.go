package engine

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// checkPaths fails now for a path that would fail after work has been done.
func (o *Options) checkPaths(rank int) error {
	if o.Tmp != "" {
		if err := checkFolder("--tmp", o.Tmp); err != nil {
			return err
		}
	}
	if o.Report == "" || rank != 0 {
		return nil
	}
	return checkReportPath(o.Report)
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
	case path == "-":
		return fault.Usagef("--report needs a file, since standard output is for the result; /dev/stderr will do")
	case err == nil && info.IsDir():
		return fault.Usagef("--report names the folder %s; give it a file", path)
	case err == nil && !info.Mode().IsRegular():
		return nil
	case err != nil:
		if err := checkFolder("--report", filepath.Dir(path)); err != nil {
			return err
		}
		defer os.Remove(path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return fault.File("write the report", path, err)
	}
	return file.Close()
}
