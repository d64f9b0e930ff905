// Package report defines what a worker tells other programs about a run: the
// JSON of --report and the lines of --log-format json.
package report

import (
	"encoding/json"
	"os"
)

// FormatVersion changes only when a field is removed or changes its meaning.
const FormatVersion = 1

// Report describes one finished job.
type Report struct {
	FormatVersion int              `json:"format_version"`
	Version       string           `json:"version"`
	MPI           string           `json:"mpi"`
	Command       []string         `json:"command"`
	JobID         string           `json:"job_id"`
	Ranks         int              `json:"ranks"`
	Seconds       float64          `json:"seconds"`
	InputBytes    int64            `json:"input_bytes"`
	ResumedBytes  int64            `json:"resumed_bytes"`
	Documents     int64            `json:"documents"` // or rows of tables
	Files         map[string]int64 `json:"files"`     // by format
	OutputRecords int64            `json:"output_records"`
	OutputDigest  string           `json:"output_digest,omitempty"` // release 1.0.0 wrote none
	BoundaryKeys  []string         `json:"boundary_keys"`
	Counters      map[string]int64 `json:"counters"`
	PerRank       []Rank           `json:"per_rank"`
	Skipped       []Skipped        `json:"skipped"` // release 1.0.0 wrote none
}

// Skipped is an input file that was left out, or whose end was.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Rank is one rank's share of the job.
type Rank struct {
	Rank            int                `json:"rank"`
	Host            string             `json:"host"`
	Threads         int                `json:"threads"`
	InputBytes      int64              `json:"input_bytes"`
	ReceivedRecords int64              `json:"received_records"`
	SentBytes       int64              `json:"sent_bytes"`
	SpilledBytes    int64              `json:"spilled_bytes"`
	PeakRSSBytes    int64              `json:"peak_rss_bytes"`
	Phases          map[string]float64 `json:"phases"`
}

// The phases of a job. Stages add their time to the same names.
const (
	PhaseList      = "list"
	PhaseMap       = "map"
	PhaseSplitters = "splitters"
	PhaseExchange  = "exchange"
	PhaseFixup     = "fixup"
	PhaseReduce    = "reduce"
	PhaseWrite     = "write"
)

// Phases lists the phases in the order in which they run.
var Phases = []string{PhaseList, PhaseMap, PhaseSplitters, PhaseExchange, PhaseFixup, PhaseReduce, PhaseWrite}

// Read returns what --report wrote to path.
func Read(path string) (report Report, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &report)
	}
	return report, err
}
