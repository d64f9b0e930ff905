package engine

// Source is input that comes in numbered splits. An *input.Plan is one.
type Source interface {
	Splits() int
	// SplitBytes says how much work a split is; 0 if that is not known.
	SplitBytes(split int) int64
	// Home is -1, or for a plan that was listed on several hosts, what the plan says.
	Home(split int) int
	// Stream reports that only the rank that listed the split can read it.
	Stream(split int) bool
}

// Numbered is a source of that many splits, which any rank can map and which
// read no input.
type Numbered int

func (n Numbered) Splits() int        { return int(n) }
func (Numbered) SplitBytes(int) int64 { return 0 }
func (Numbered) Home(int) int         { return -1 }
func (Numbered) Stream(int) bool      { return false }

// Sources numbers the splits of several sources, one after another.
type Sources []Source

// Locate returns which source has a split, and the split's number there.
func (s Sources) Locate(split int) (source, within int) {
	for split >= s[source].Splits() {
		split -= s[source].Splits()
		source++
	}
	return source, split
}

func (s Sources) Splits() (total int) {
	for _, source := range s {
		total += source.Splits()
	}
	return total
}

func (s Sources) SplitBytes(split int) int64 {
	source, within := s.Locate(split)
	return s[source].SplitBytes(within)
}

func (s Sources) Home(split int) int {
	source, within := s.Locate(split)
	return s[source].Home(within)
}

func (s Sources) Stream(split int) bool {
	source, within := s.Locate(split)
	return s[source].Stream(within)
}
