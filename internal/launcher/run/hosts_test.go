package run

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "hosts")
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestHostfileForms(t *testing.T) {
	const clean = "a slots=2\nb\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, utf16, "\ufeff" + clean, "a:2\nb:1", "a\nb\na\n", "a slots=2\r\n\r\nb\r\n", "a:2\rb\r",
		"# hosts\n\ta  slots = 2 max_slots=8 # big\n b\u00a0\n",
	} {
		if hosts, err := readHostfile(write(t, text)); err != nil || hosts.list() != "a:2,b:1" {
			t.Errorf("%q: got %s, %v", text, hosts.list(), err)
		}
	}
}

func TestBadHostfileLineIsNamed(t *testing.T) {
	for _, line := range []string{
		"b slots=0", "b slots=two", "b:", "b:-1", "b 4", "b c", "b,c", "-oProxyCommand=x", "b;c", "node[1-4]",
		"b:2 slots=2", "b slots=4 max_slots=2", "b user=-x", "b slots=99999999999",
	} {
		if _, err := parseHostfile("hosts", "a\r\n"+line); err == nil || !strings.HasPrefix(err.Error(), "hosts:2: ") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func FuzzHostfile(f *testing.F) {
	f.Add("a slots=2 # x\r\nme@b:3\nc user=me")
	f.Fuzz(func(t *testing.T, text string) {
		hosts, err := parseHostfile("hosts", text)
		if err != nil || hosts.Ranks() > MostRanks {
			return
		}
		again, err := parseHostfile("hosts", strings.ReplaceAll(hosts.list(), ",", "\n"))
		if err != nil || !cmp.Equal(hosts, again) {
			t.Errorf("%s came back as %s, %v", hosts.list(), again.list(), err)
		}
	})
}

func TestSpreadOverfillsNoHostWhileAnotherHasRoom(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var hosts Hosts
		for i, slots := range rapid.SliceOfN(rapid.IntRange(1, 6), 1, 6).Draw(t, "slots") {
			hosts = append(hosts, Host{Name: string(rune('a' + i)), Ranks: slots})
		}
		ranks := rapid.IntRange(1, 40).Draw(t, "ranks")
		placed := hosts.Spread(ranks)
		if placed.Ranks() != ranks || len(placed) != min(ranks, len(hosts)) {
			t.Fatal(placed.list())
		}
		for i, host := range placed {
			if ranks <= hosts.Ranks() && host.Ranks > hosts[i].Ranks || ranks >= hosts.Ranks() && host.Ranks < hosts[i].Ranks {
				t.Fatal(placed.list())
			}
		}
	})
}

func TestBatchJobsHosts(t *testing.T) {
	scontrol := filepath.Join(t.TempDir(), "scontrol")
	if err := os.WriteFile(scontrol, []byte("#!/bin/sh\necho n1; echo n2; echo n3\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Dir(scontrol))
	const slurm = "SLURM_JOB_NODELIST=n[1-3];SLURM_JOB_CPUS_PER_NODE=8(x2),4;SLURM_TASKS_PER_NODE=2(x2),1"
	for _, test := range []struct {
		environment string
		want        Hosts
		threads     int
	}{
		{slurm, Hosts{{"n1", 1, 8}, {"n2", 1, 8}, {"n3", 1, 4}}, 0},
		{slurm + ";SLURM_NTASKS=5", Hosts{{"n1", 2, 8}, {"n2", 2, 8}, {"n3", 1, 4}}, 4},
		{"NCPUS=1;PBS_NODEFILE=" + write(t, "a\nb\n"), Hosts{{"a", 1, 1}, {"b", 1, 1}}, 1},
		{"LSB_MCPU_HOSTS=a 1 b 16 a 15 ", Hosts{{"a", 1, 16}, {"b", 1, 16}}, 16},
	} {
		t.Run("", func(t *testing.T) {
			for setting := range strings.SplitSeq("SLURM_JOB_NODELIST;SLURM_NTASKS;SLURM_NTASKS_PER_NODE;PBS_NODEFILE;"+test.environment, ";") {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			if got, err := batchHosts(); err != nil || !cmp.Equal(got, test.want) || got.threads() != test.threads {
				t.Errorf("%s: got %#v, %v", test.environment, got, err)
			}
		})
	}
}
