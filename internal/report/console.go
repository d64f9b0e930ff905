package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/base/memory"
)

// Console takes one JSON log line at a time and writes it for a person. The
// worker and the launcher both show logs through it.
type Console struct {
	Out io.Writer
	// OneRank leaves out where a line comes from, which then says nothing.
	OneRank bool
}

func (c Console) Write(data []byte) (int, error) {
	var line struct {
		Progress
		Level, Message, Host string
		Rank                 int
	}
	if err := json.Unmarshal(data, &line); err != nil {
		return c.Out.Write(data)
	}
	text := map[string]string{"error": "error: ", "warn": "warning: ", "debug": "debug: "}[line.Level]
	if line.Host != "" && !c.OneRank {
		text += fmt.Sprintf("rank %d on %s: ", line.Rank, line.Host)
	}
	if line.Message == ProgressMessage {
		line.Message = line.describe()
	}
	_, err := fmt.Fprintln(c.Out, text+line.Message)
	return len(data), err
}

func (p Progress) describe() string {
	switch {
	case p.Phase != PhaseMap:
		return p.Phase
	case p.TotalBytes == 0:
		return fmt.Sprintf("%s: %s", p.Phase, memory.Size(p.DoneBytes))
	}
	return fmt.Sprintf("%s: %s of %s", p.Phase, memory.Size(p.DoneBytes), memory.Size(p.TotalBytes))
}
