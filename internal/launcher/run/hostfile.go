package run

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// MostRanks is far above any real job; it stops a slip of the hand early.
const MostRanks = 1 << 20

const largestHostfile = 16 << 20

var (
	hostName     = regexp.MustCompile(`^(\w[\w.-]*@)?\w[\w.-]*$`)
	aroundEquals = regexp.MustCompile(`\s*=\s*`)
)

func readHostfile(path string) (Hosts, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.File("read the hostfile", path, err)
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, largestHostfile+1))
	if err != nil {
		return nil, fault.File("read the hostfile", path, err)
	}
	if len(text) > largestHostfile {
		return nil, fmt.Errorf("%s is too large to be a hostfile, which has one line for each host", path)
	}
	return parseHostfile(path, string(text))
}

// parseHostfile reads Open MPI's form and MPICH's. Lines for one host add up.
func parseHostfile(path, text string) (hosts Hosts, err error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(aroundEquals.ReplaceAllString(line, "="))
		if len(words) == 0 {
			continue
		}
		host, err := parseHost(words)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w; write a line as `node1`, `node1 slots=4` or `node1:4`", path, i+1, err)
		}
		hosts = hosts.add(host)
	}
	if len(hosts) == 0 {
		return nil, fmt.Errorf("%s names no host; write one on each line", path)
	}
	return hosts, nil
}

func parseHost(words []string) (host Host, err error) {
	name, count, hasCount := strings.Cut(words[0], ":")
	if !hostName.MatchString(name) {
		return host, fmt.Errorf("%.60q is not a host name", name)
	}
	settings := words[1:]
	if hasCount {
		settings = append(settings, "slots="+count)
	}
	most := 0
	for _, setting := range settings {
		switch key, value, _ := strings.Cut(setting, "="); strings.ToLower(key) {
		case "slots", "cpu", "count":
			if host.Ranks != 0 {
				return host, errors.New("the slots are given twice")
			}
			host.Ranks, err = parseSlots(value)
		case "max_slots", "max-slots":
			most, err = parseSlots(value)
		case "user", "username":
			name = value + "@" + name
			if !hostName.MatchString(name) {
				err = fmt.Errorf("%.60q is not a user name", value)
			}
		default:
			err = fmt.Errorf("%.60q is not a setting that the launcher knows", setting)
		}
		if err != nil {
			return host, err
		}
	}
	if most != 0 && host.Ranks > most {
		return host, errors.New("slots is above max_slots")
	}
	return Host{Name: name, Ranks: max(host.Ranks, 1)}, nil
}

func parseSlots(text string) (int, error) {
	slots, err := strconv.Atoi(text)
	if err != nil || slots < 1 || slots > MostRanks {
		return 0, fmt.Errorf("%.60q is not a number of slots", text)
	}
	return slots, nil
}
