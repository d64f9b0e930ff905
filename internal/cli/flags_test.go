package cli

import (
	"testing"

	"github.com/spf13/cobra"
)

func TestACheckpointDependsOnAnOwnFlagWithACommonName(t *testing.T) {
	command, settings := new(cobra.Command), new(Settings)
	command.Flags().String("memory", "", "")
	settings.common = settings.flags()
	AddYielding(command.Flags(), settings.common)
	if err := command.Flags().Parse([]string{"--memory", "mine", "--threads", "2"}); err != nil {
		t.Fatal(err)
	}
	if got, want := settings.identity(command, nil, 1)["options"], `--memory="mine"`; got != want {
		t.Errorf("in format 1 it depends on %s, want %s", got, want)
	}
	if got := settings.identity(command, nil, 2); len(got) != 1 || got["--memory"] != `"mine"` {
		t.Errorf("in format 2 it depends on %s", got)
	}
}
