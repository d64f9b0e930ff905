package scale

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"

	"github.com/rankfold/rankfold/internal/report"
)

// measure is a figure of one run.
type measure func(*setting, trial) float64

// spread is the median of a measure over a setting's runs, and its range.
type spread struct{ Median, Low, High float64 }

func (s *setting) spread(of measure) spread {
	values := make([]float64, len(s.runs))
	for i, r := range s.runs {
		values[i] = of(s, r)
	}
	slices.Sort(values)
	last := len(values) - 1
	return spread{(values[last/2] + values[(last+1)/2]) / 2, values[0], values[last]}
}

// rateSpread is for a measure that falls as the time grows. Its median is that
// of the median time, so that the baseline's is 1 also after an even number of runs.
func (s *setting) rateSpread(rate measure) spread {
	inverse := s.spread(func(s *setting, r trial) float64 { return 1 / rate(s, r) })
	return spread{1 / inverse.Median, 1 / inverse.High, 1 / inverse.Low}
}

// inMedianRun is a measure of the run with the median time, or the mean of the two.
// Parts of the time so add up to its median, which their own medians need not.
func (s *setting) inMedianRun(of measure) float64 {
	runs := slices.SortedFunc(slices.Values(s.runs), func(a, b trial) int { return cmp.Compare(a.Seconds, b.Seconds) })
	last := len(runs) - 1
	return (of(s, runs[last/2]) + of(s, runs[(last+1)/2])) / 2
}

// Range is for the page.
func (s spread) Range(decimals int) string {
	return fmt.Sprintf("%.[1]*[2]f–%.[1]*[3]f", decimals, s.Low, s.High)
}

// Overlaps reports whether two ranges share a value.
func (s spread) Overlaps(other spread) bool { return s.Low <= other.High && other.Low <= s.High }

// measured returns the settings that have a run. The first is the baseline.
func (e *experiment) measured() []*setting {
	return slices.DeleteFunc(slices.Clone(e.settings), func(s *setting) bool { return len(s.runs) == 0 })
}

func seconds(_ *setting, r trial) float64     { return r.Seconds }
func wallSeconds(_ *setting, r trial) float64 { return r.wall.Seconds() }

// speedup is the work done in a second, against the baseline's.
func (e *experiment) speedup(s *setting, r trial) float64 {
	base, work := e.settings[0], 1.0
	if e.Weak {
		work = float64(s.ranks()) / float64(base.ranks()) // for a job that reads no input
		if base.runs[0].InputBytes > 0 {
			work = float64(r.InputBytes) / float64(base.runs[0].InputBytes)
		}
	}
	return work * base.spread(seconds).Median / r.Seconds
}

func (e *experiment) idealSpeedup(s *setting) float64 {
	return float64(s.cores()) / float64(e.settings[0].cores())
}

func (e *experiment) efficiency(s *setting, r trial) float64 {
	return e.speedup(s, r) / e.idealSpeedup(s)
}

// phaseSeconds is the mean over the ranks.
func phaseSeconds(phase string) measure {
	return func(_ *setting, r trial) float64 {
		return mean(r, func(rank report.Rank) float64 { return rank.Phases[phase] })
	}
}

// startUp is the time outside all phases, which is mostly MPI's start.
func startUp(s *setting, r trial) float64 {
	left := r.Seconds
	for _, phase := range report.Phases {
		left -= phaseSeconds(phase)(s, r)
	}
	return max(left, 0)
}

func mean(r trial, amount func(report.Rank) float64) (sum float64) {
	for _, rank := range r.PerRank {
		sum += amount(rank) / float64(len(r.PerRank))
	}
	return sum
}

func inputOf(rank report.Rank) float64    { return float64(rank.InputBytes) }
func receivedBy(rank report.Rank) float64 { return float64(rank.ReceivedRecords) }

// share is a rank's amount against the mean, or 1 if no rank has any.
func share(r trial, rank int, amount func(report.Rank) float64) float64 {
	if average := mean(r, amount); average > 0 && rank < len(r.PerRank) {
		return amount(r.PerRank[rank]) / average
	}
	return 1
}

// imbalance is the largest share.
func imbalance(amount func(report.Rank) float64) measure {
	return func(_ *setting, r trial) float64 {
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
	columns := []measure{seconds, e.speedup, e.efficiency}
	for _, phase := range report.Phases {
		columns = append(columns, phaseSeconds(phase))
	}
	columns = append(columns, wallSeconds, imbalance(inputOf), imbalance(receivedBy))
	for _, s := range e.settings {
		for i, r := range s.runs {
			row := []string{
				fmt.Sprint(s.ranks()), fmt.Sprint(len(s.job.Hosts)), fmt.Sprint(s.job.Threads),
				fmt.Sprint(i + 1), fmt.Sprint(r.InputBytes),
			}
			for _, column := range columns {
				row = append(row, fmt.Sprintf("%.6f", column(s, r)))
			}
			rows = append(rows, append(row, fmt.Sprint(s.oversubscribed)))
		}
	}
	var text bytes.Buffer
	_ = csv.NewWriter(&text).WriteAll(rows) // a buffer takes everything
	return text.Bytes()
}
