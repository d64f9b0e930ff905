package cluster

// Collectives run over a binary tree with rank 0 at its root, so that no rank talks
// with more than three others, however many there are. A rank and its children's
// subtrees, in order, cover a range of consecutive ranks:
//
//	     0
//	  1     4
//	2   3  5  6
type subtree struct{ root, end int }

func (s subtree) children() (halves []subtree) {
	middle := s.root + 1 + (s.end-s.root)/2
	for _, half := range [...]subtree{{s.root + 1, middle}, {middle, s.end}} {
		if half.root < half.end {
			halves = append(halves, half)
		}
	}
	return halves
}

// place returns the rank's own subtree and its parent, which for rank 0 is itself.
func (c *Comm) place() (own subtree, parent int) {
	own = subtree{0, c.size}
	for own.root != c.rank {
		parent = own.root
		for _, child := range own.children() {
			if child.root <= c.rank {
				own = child
			}
		}
	}
	return own, parent
}

func (c *Comm) parent() int {
	_, parent := c.place()
	return parent
}

func (c *Comm) children() (ranks []int) {
	own, _ := c.place()
	for _, child := range own.children() {
		ranks = append(ranks, child.root)
	}
	return ranks
}
