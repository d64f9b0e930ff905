// Package pages writes the page that a job's --html names.
package pages

import (
	"fmt"
	"os"
	"unicode"

	"github.com/rankfold/rankfold/internal/base/disk"
	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/engine"
)

// CheckPath refuses now what would fail, or do harm, when the work is done. It comes
// before the inputs are listed. An empty path is no page.
func CheckPath(job *engine.Job, path string) error {
	if path == "" || job.Comm().Rank() != 0 {
		return nil
	}
	if path == "-" {
		return fault.Usagef("--html takes the name of a file, since the table goes to standard output")
	}
	if page, err := os.Stat(path); err == nil && !page.Mode().IsRegular() {
		return fault.Usagef("--html needs a plain file, which %s is not", path)
	}
	if err := disk.CheckFile(path); err != nil {
		return fault.File("write", path, err)
	}
	return job.Output().Alongside("--html", path)
}

// Write has rank 0 render the page and write it, whole or not at all.
func Write(job *engine.Job, path string, render func() ([]byte, error)) error {
	if job.Comm().Rank() != 0 {
		return nil
	}
	page, err := render()
	if err != nil {
		return err
	}
	if err := disk.WriteFile(path, page); err != nil {
		return fault.File("write", path, err)
	}
	return nil
}

// Whole writes a number with commas between its thousands.
func Whole(n uint64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Whole(n/1000), n%1000)
}

// OneLine makes one space of any white space, and drops the marks that would turn the line around.
func OneLine(text string) string {
	var runes []rune
	for _, r := range text {
		if unicode.IsSpace(r) || unicode.IsControl(r) {
			r = ' '
		}
		if !unicode.Is(unicode.Bidi_Control, r) && (r != ' ' || len(runes) == 0 || runes[len(runes)-1] != ' ') {
			runes = append(runes, r)
		}
	}
	return string(runes)
}
