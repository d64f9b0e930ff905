package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/rankfold/rankfold/internal/base/fault"
	"github.com/rankfold/rankfold/internal/base/memory"
)

// The values of a log line's "event". A program acts on these, never on the
// wording of a message.
const (
	EventProgress = "progress" // the line holds a Progress
	EventDone     = "done"     // the summary of a job that has succeeded
	EventStopped  = "stopped"  // the failure of a job that was sent a signal
)

// Line is one line of --log-format json.
type Line struct {
	Progress
	Level   string `json:"level"`
	Event   string `json:"event"`
	Message string `json:"message"`
	Rank    int    `json:"rank"`
	Host    string `json:"host"`
	Retry   bool   `json:"retry"`  // running the job again may help
	Signal  string `json:"signal"` // of EventStopped, such as SIGTERM
}

// ParseLine reports whether text is a log line, and returns it if so.
func ParseLine(text []byte) (line Line, isLog bool) {
	err := json.Unmarshal(text, &line)
	if line.Event == "" && line.Phase != "" { // from a program built with release 1.0.0
		line.Event = EventProgress
	}
	return line, err == nil
}

// Progress is how far the whole job has come. TotalBytes is 0 when it is not
// known, as for standard input.
type Progress struct {
	Phase      string `json:"phase"`
	DoneBytes  int64  `json:"done_bytes"`
	TotalBytes int64  `json:"total_bytes"`
}

// Bytes says how much of the input is done, as in "50M of 100M".
func (p Progress) Bytes() string {
	if p.TotalBytes == 0 {
		return memory.Size(p.DoneBytes).String()
	}
	return fmt.Sprintf("%v of %v", memory.Size(p.DoneBytes), memory.Size(p.TotalBytes))
}

// Console takes one JSON log line at a time and writes it for a person. The
// worker and the launcher both show logs through it.
type Console struct {
	Out io.Writer
	// OneRank leaves out where a line comes from, which then says nothing.
	OneRank bool
}

func (c Console) Write(data []byte) (int, error) {
	line, isLog := ParseLine(data)
	if !isLog {
		return c.Out.Write(data)
	}
	text := map[string]string{"error": "error: ", "warn": "warning: ", "debug": "debug: "}[line.Level]
	if line.Host != "" && !c.OneRank {
		text += fmt.Sprintf("rank %d on %s: ", line.Rank, line.Host)
	}
	switch {
	case line.Event != EventProgress:
		text += line.Message
	case line.Phase == PhaseMap:
		text += line.Phase + ": " + line.Bytes()
	default:
		text += line.Phase
	}
	_, err := fmt.Fprintln(c.Out, fault.Printable(text))
	return len(data), err
}
