package wordcount

// Shortlists spare the sort the words that cannot be among the Top of their group.
// The words of a group must come in order.
type Shortlists struct {
	Top     int64 // 0 admits all
	byGroup map[string]*shortlist
}

// Admits reports whether a word of this count may be among its group's top.
func (s *Shortlists) Admits(group []byte, n uint64) bool {
	const overhead = 16 // of a list, in counts
	list := s.byGroup[string(group)]
	if list == nil {
		if s.Top == 0 || s.Top > largestShortlist || int64(len(s.byGroup))*(s.Top+overhead) > 4*largestShortlist {
			return true
		}
		if s.byGroup == nil {
			s.byGroup = map[string]*shortlist{}
		}
		list = new(shortlist)
		s.byGroup[string(group)] = list
	}
	return list.admits(n, int(s.Top))
}
