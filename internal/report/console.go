package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/memory"
)

// Console returns a writer that takes one JSON log line at a time and writes it
// to out for a person. The worker and the launcher both show logs through it.
func Console(out io.Writer) io.Writer { return console{out} }

type console struct{ out io.Writer }

func (c console) Write(data []byte) (int, error) {
	var line struct {
		Progress
		Level, Message, Host string
		Rank                 int
	}
	if err := json.Unmarshal(data, &line); err != nil {
		return c.out.Write(data)
	}
	text := map[string]string{"error": "error: ", "warn": "warning: ", "debug": "debug: "}[line.Level]
	if line.Host != "" {
		text += fmt.Sprintf("rank %d on %s: ", line.Rank, line.Host)
	}
	if line.Message != ProgressMessage {
		text += line.Message
	} else if text += fmt.Sprint(line.Phase, ": ", memory.Size(line.DoneBytes)); line.TotalBytes > 0 {
		text += fmt.Sprint(" of ", memory.Size(line.TotalBytes))
	}
	_, err := fmt.Fprintln(c.out, text)
	return len(data), err
}
