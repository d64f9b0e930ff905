package submit

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/launcher/run"
)

// "Submitted batch job 12", "12.server" and "Job <12> is submitted to…"
var acceptance = regexp.MustCompile(`^(?:Submitted batch job |Job <)?(\d+)\b`)

// submit hands the script to its scheduler and keeps a copy beside the job's
// log. With wait, it returns at the job's end and shows what the job printed.
func (j *job) submit(ctx context.Context, script string, wait bool) error {
	path, err := exec.LookPath(j.System.submit)
	if err != nil {
		return fmt.Errorf("there is no %s on the path; "+
			"submit from the cluster's login node, or see the script with --dry-run", j.System.submit)
	}
	command := exec.CommandContext(ctx, path)
	if wait {
		command.Args = append(command.Args, j.System.wait...)
	}
	command.Stdin, command.Stderr = strings.NewReader(script), os.Stderr
	answer, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	id := ""
	for lines := bufio.NewScanner(answer); lines.Scan(); {
		if found := acceptance.FindStringSubmatch(lines.Text()); found != nil && id == "" {
			id = found[1]
			j.announce(id, script, wait)
		} else {
			fmt.Fprintln(os.Stderr, lines.Text())
		}
	}
	err = command.Wait()
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("stopped waiting, but the job goes on: %s shows it, and %s ends it",
			j.System.watch, j.System.cancel)
	case id == "" && err != nil:
		return fmt.Errorf("%s did not take the job; --dry-run shows the script", j.System.submit)
	case id == "" || !wait:
		return err
	}
	return j.showOutcome(id, err)
}

func (j *job) file(id, kind string) string {
	if kind == "log" && j.Scheduler == "pbs" {
		return j.Name + ".o" + id
	}
	return j.Name + "-" + id + "." + kind
}

func (j *job) announce(id, script string, wait bool) {
	path := j.file(id, j.Scheduler)
	if err := os.WriteFile(path, []byte(script), 0o666); err != nil {
		run.Say("warning: %v", fault.File("keep the script as", path, err))
	}
	results := ""
	if j.PrintsResults() {
		results = ", results in " + j.file(id, "out")
	}
	run.Say("submitted job %s: script in %s, log in %s%s", id, path, j.file(id, "log"), results)
	if !wait {
		fmt.Println(id)
	}
}

func (j *job) showOutcome(id string, ended error) error {
	_ = show(j.file(id, "log"), os.Stderr) // a --directive may have sent it elsewhere
	exit, failed := errors.AsType[*exec.ExitError](ended)
	switch {
	case failed && exit.ExitCode() == 2:
		return fault.Usagef("job %s failed", id)
	case ended != nil:
		return fmt.Errorf("job %s failed", id)
	case j.PrintsResults():
		return show(j.file(id, "out"), os.Stdout)
	}
	return nil
}

func show(path string, out io.Writer) error {
	file, err := os.Open(path)
	if err != nil {
		return fault.File("read", path, err)
	}
	defer file.Close()
	_, err = io.Copy(out, file)
	return err
}
