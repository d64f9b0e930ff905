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
	"github.com/rankfold/rankfold/internal/launcher/launch"
)

// "Submitted batch job 12", "12.server" and "Job <12> is submitted to…"
var acceptance = regexp.MustCompile(`^(?:Submitted batch job |Job <)?(\d+)\b`)

// Submit hands the script to its scheduler and keeps a copy beside the job's
// log. With wait, it returns at the job's end and shows what the job printed.
func (s *Script) Submit(ctx context.Context, wait bool) error {
	path, err := exec.LookPath(s.scheduler.submit)
	if err != nil {
		return fmt.Errorf("there is no %s on the path; submit from the cluster's login node, or see the script with --dry-run", s.scheduler.submit)
	}
	command := exec.CommandContext(ctx, path)
	if wait {
		command.Args = append(command.Args, s.scheduler.wait...)
	}
	command.Stdin, command.Stderr = strings.NewReader(s.Text), os.Stderr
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
			s.announce(id, wait)
		} else {
			fmt.Fprintln(os.Stderr, lines.Text())
		}
	}
	err = command.Wait()
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("stopped waiting, but the job goes on: %s shows it, and %s ends it", s.scheduler.watch, s.scheduler.cancel)
	case id == "" && err != nil:
		return fmt.Errorf("%s did not take the job; --dry-run shows the script", s.scheduler.submit)
	case id == "" || !wait:
		return err
	}
	return s.showOutcome(id, err)
}

func (s *Script) file(id, kind string) string {
	if kind == "log" && s.scheduler.name == "pbs" {
		return s.options.Name + ".o" + id
	}
	return s.options.Name + "-" + id + "." + kind
}

func (s *Script) announce(id string, wait bool) {
	script := s.file(id, s.scheduler.name)
	if err := os.WriteFile(script, []byte(s.Text), 0o666); err != nil {
		launch.Say("warning: %v", fault.File("keep the script as", script, err))
	}
	results := ""
	if s.printsResults() {
		results = ", results in " + s.file(id, "out")
	}
	launch.Say("submitted job %s: script in %s, log in %s%s", id, script, s.file(id, "log"), results)
	if !wait {
		fmt.Println(id)
	}
}

func (s *Script) showOutcome(id string, ended error) error {
	_ = show(s.file(id, "log"), os.Stderr) // a --directive may have sent it elsewhere
	exit, failed := errors.AsType[*exec.ExitError](ended)
	switch {
	case failed && exit.ExitCode() == 2:
		return fault.Usagef("job %s failed", id)
	case ended != nil:
		return fmt.Errorf("job %s failed", id)
	case s.printsResults():
		return show(s.file(id, "out"), os.Stdout)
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
