package stream

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// command is a mapper, combiner or reducer.
type command struct {
	role      string
	text      string // as the user gave it
	arguments []string
	program   string // where this host has arguments[0]
}

func (c *command) String() string {
	const longest = 80
	if letters := []rune(c.text); len(letters) > longest {
		return fmt.Sprintf("the %s %q", c.role, string(letters[:longest])+"…")
	}
	return fmt.Sprintf("the %s %q", c.role, c.text)
}

// command returns the command of a role. It is nil if there is none, or if it is
// the class of Hadoop's that changes nothing.
func (a *Arguments) command(role, identityClass string) (*command, error) {
	flag := "-" + role
	text := a.value(flag)
	arguments := splitCommand(text)
	switch {
	case !a.has(flag) || hadoopClass(text) == identityClass:
		return nil, nil
	case strings.HasPrefix(text, "org.apache."):
		return nil, refusedClass(flag, text)
	case role != "mapper" && strings.EqualFold(text, "aggregate"):
		return nil, fault.Usagef("%s %s is not supported: it is a Java class; give a command that adds the values up",
			flag, text)
	case len(arguments) == 0:
		return nil, fault.Usagef("%s has an empty command", flag)
	}
	return &command{role: role, text: text, arguments: arguments}, nil
}

// splitCommand follows Hadoop, not the shell: a quote also ends the argument
// before it, empty arguments vanish, and a backslash is an ordinary character.
func splitCommand(text string) (arguments []string) {
	for text != "" {
		ends := ` '"`
		if text[0] == '\'' || text[0] == '"' {
			ends, text = text[:1], text[1:]
		}
		end := strings.IndexAny(text, ends)
		if end < 0 {
			end = len(text)
		}
		if end > 0 {
			arguments = append(arguments, text[:end])
		}
		text = text[end:]
		if text != "" && (len(ends) == 1 || text[0] == ' ') {
			text = text[1:]
		}
	}
	return arguments
}

// find returns the command with its program, which it looks for among the shipped
// files, on PATH, and then in the current folder. No command stays none.
func (c *command) find(shipped string) (*command, error) {
	if c == nil {
		return nil, nil
	}
	name := c.arguments[0]
	candidates := []string{name, "./" + name}
	if shipped != "" && !filepath.IsAbs(name) {
		candidates = append([]string{filepath.Join(shipped, name)}, candidates...)
	}
	for _, candidate := range candidates {
		if program, err := exec.LookPath(candidate); err == nil {
			return &command{c.role, c.text, c.arguments, absolute(program)}, nil
		}
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("cannot run %s: %s is not executable; "+
			"run chmod +x on it, ship it with -file, or put its interpreter in front", c, name)
	}
	if len(c.arguments) == 1 && looksLikeJavaClass(name) {
		return nil, refusedClass("-"+c.role, name)
	}
	return nil, fmt.Errorf("cannot run %s: %s is not on PATH, in the current folder or among the -file files", c, name)
}

func looksLikeJavaClass(name string) bool {
	return regexp.MustCompile(`^(([a-z]\w*\.)+[A-Z][\w$]{2,}|[A-Z]\w*(Mapper|Reducer|Combiner))$`).MatchString(name)
}

// startError explains the puzzling case of a script that is there, and yet is
// "not found".
func (c *command) startError(err error) error {
	if file, openErr := os.Open(c.program); openErr == nil {
		defer func() { _ = file.Close() }()
		line, _ := bufio.NewReader(file).ReadSlice('\n')
		if first := string(line); errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(first, "#!") {
			if strings.HasSuffix(first, "\r\n") {
				return fmt.Errorf("cannot run %s: its #! line ends in CRLF; save it with Unix line ends", c)
			}
			return fmt.Errorf("cannot run %s: this host lacks its interpreter, %s", c, strings.TrimSpace(first[2:]))
		}
	}
	return fault.File("run", c.String(), err)
}

// shellHint names the usual cause when a command that looks like a pipeline fails.
func (c *command) shellHint() string {
	isOperator := func(argument string) bool { return slices.Contains([]string{"|", ">", "<", "&&"}, argument) }
	if slices.ContainsFunc(c.arguments, isOperator) {
		return ` (as in Hadoop, no shell runs it; write sh -c '…' for a pipeline)`
	}
	return ""
}
