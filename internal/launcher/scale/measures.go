package scale

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"

	"github.com/rankfold/rankfold/internal/report"
)

// spread is the median of a measure over a setting's runs, and its range.
type spread struct{ median, low, high float64 }

func (s *setting) spread(measure func(*setting, run) float64) spread {
	values := make([]float64, len(s.runs))
	for i, r := range s.runs {
		values[i] = measure(s, r)
	}
	slices.Sort(values)
	last := len(values) - 1
	return spread{(values[last/2] + values[(last+1)/2]) / 2, values[0], values[last]}
}

// rateSpread is for a measure that falls as the time grows. Its median is that
// of the median time, so that the baseline's is 1 also after an even number of runs.
func (s *setting) rateSpread(rate func(*setting, run) float64) spread {
	inverse := s.spread(func(s *setting, r run) float64 { return 1 / rate(s, r) })
	return spread{1 / inverse.median, 1 / inverse.high, 1 / inverse.low}
}

func (s spread) format(decimals int) string {
	return fmt.Sprintf("%.[1]*[2]f (%.[1]*[3]f–%.[1]*[4]f)", decimals, s.median, s.low, s.high)
}

// measured returns the settings that have a run. The first is the baseline.
func (e *experiment) measured() []*setting {
	return slices.DeleteFunc(slices.Clone(e.settings), func(s *setting) bool { return len(s.runs) == 0 })
}

func seconds(_ *setting, r run) float64 { return r.Seconds }

// speedup is the work done in a second, against the baseline's.
func (e *experiment) speedup(s *setting, r run) float64 {
	base, work := e.settings[0], 1.0
	if e.Weak {
		work = float64(s.ranks()) / float64(base.ranks()) // for a job that reads no input
		if base.runs[0].InputBytes > 0 {
			work = float64(r.InputBytes) / float64(base.runs[0].InputBytes)
		}
	}
	return work * base.spread(seconds).median / r.Seconds
}

func (e *experiment) idealSpeedup(s *setting) float64 {
	return float64(s.cores()) / float64(e.settings[0].cores())
}

func (e *experiment) efficiency(s *setting, r run) float64 {
	return e.speedup(s, r) / e.idealSpeedup(s)
}

// phaseSeconds is the mean over the ranks.
func phaseSeconds(phase string) func(*setting, run) float64 {
	return func(_ *setting, r run) float64 {
		return mean(r, func(rank report.Rank) float64 { return rank.Phases[phase] })
	}
}

// startUp is the time outside all phases, which is mostly MPI's start.
func startUp(s *setting, r run) float64 {
	left := r.Seconds
	for _, phase := range report.Phases {
		left -= phaseSeconds(phase)(s, r)
	}
	return max(left, 0)
}

func mean(r run, amount func(report.Rank) float64) (sum float64) {
	for _, rank := range r.PerRank {
		sum += amount(rank) / float64(len(r.PerRank))
	}
	return sum
}

func inputOf(rank report.Rank) float64    { return float64(rank.InputBytes) }
func receivedBy(rank report.Rank) float64 { return float64(rank.ReceivedRecords) }

// share is a rank's amount against the mean, or 1 if no rank has any.
func share(r run, rank int, amount func(report.Rank) float64) float64 {
	if average := mean(r, amount); average > 0 && rank < len(r.PerRank) {
		return amount(r.PerRank[rank]) / average
	}
	return 1
}

// imbalance is the largest share.
func imbalance(amount func(report.Rank) float64) func(*setting, run) float64 {
	return func(_ *setting, r run) float64 {
		busiest := 0
		for rank := range r.PerRank {
			if amount(r.PerRank[rank]) > amount(r.PerRank[busiest]) {
				busiest = rank
			}
		}
		return share(r, busiest, amount)
	}
}

func (e *experiment) table() []byte {
	rows := [][]string{slices.Concat(
		[]string{"ranks", "hosts", "threads", "run", "input_bytes", "seconds", "speedup", "efficiency"},
		report.Phases,
		[]string{"wall_seconds", "input_imbalance", "received_imbalance", "oversubscribed"})}
	decimal := func(value float64) string { return strconv.FormatFloat(value, 'f', 6, 64) }
	for _, s := range e.settings {
		for i, r := range s.runs {
			row := []string{
				strconv.Itoa(s.ranks()), strconv.Itoa(len(s.job.Hosts)), strconv.Itoa(s.job.Threads), strconv.Itoa(i + 1),
				strconv.FormatInt(r.InputBytes, 10), decimal(r.Seconds), decimal(e.speedup(s, r)), decimal(e.efficiency(s, r)),
			}
			for _, phase := range report.Phases {
				row = append(row, decimal(phaseSeconds(phase)(s, r)))
			}
			rows = append(rows, append(row, decimal(r.wall.Seconds()),
				decimal(imbalance(inputOf)(s, r)), decimal(imbalance(receivedBy)(s, r)), strconv.FormatBool(s.oversubscribed)))
		}
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(rows) // a buffer takes everything
	return text.Bytes()
}
