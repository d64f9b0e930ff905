package list

import (
	"cmp"
	"fmt"
	"slices"
)

// listing is what one argument or folder holds.
type listing struct {
	files    Files
	warnings []warning
	revised  string // a file that release 1.0.0 would have listed and this does not, or the reverse
}

// warning is the first of its topic, and how many there were.
type warning struct {
	topic, message string
	count          int
}

func skipped(path, reason string) listing {
	return listing{warnings: []warning{skipping(path, reason)}}
}

func skipping(path, reason string) warning {
	return warning{reason, fmt.Sprintf("skipped %s: %s", path, reason), 1}
}

func (l *listing) warn(next warning) {
	if i := slices.IndexFunc(l.warnings, func(w warning) bool { return w.topic == next.topic }); i >= 0 {
		l.warnings[i].count += next.count
	} else {
		l.warnings = append(l.warnings, next)
	}
}

func (l *listing) messages() (messages []string) {
	for _, w := range l.warnings {
		if w.count > 1 {
			w.message += fmt.Sprintf(" (and %d more like it)", w.count-1)
		}
		messages = append(messages, w.message)
	}
	return messages
}

// mostPending bounds the memory of the listings that wait to be joined.
const mostPending = 1024

// gatherer joins files and listings in the order in which they are given, and
// makes the listings in parallel.
type gatherer struct {
	pool    *pool
	all     listing
	pending []pending
	err     error // after which nothing more is listed
}

type pending struct {
	list  func() (listing, error)
	found listing
	after Files // those given between this listing and the next
}

func (g *gatherer) add(file File) {
	if len(g.pending) == 0 {
		g.all.files.add(file)
	} else {
		g.pending[len(g.pending)-1].after.add(file)
	}
}

func (g *gatherer) later(list func() (listing, error)) {
	g.pending = append(g.pending, pending{list: list})
	if len(g.pending) == mostPending {
		g.flush()
	}
}

func (g *gatherer) flush() {
	if g.err == nil {
		g.err = g.pool.run(len(g.pending), func(i int) (err error) {
			g.pending[i].found, err = g.pending[i].list()
			return err
		})
	}
	for i := range g.pending {
		done := &g.pending[i]
		g.all.files.addAll(&done.found.files)
		g.all.files.addAll(&done.after)
		for _, w := range done.found.warnings {
			g.all.warn(w)
		}
		g.all.revised = cmp.Or(g.all.revised, done.found.revised)
		*done = pending{}
	}
	g.pending = g.pending[:0]
}

func (g *gatherer) finish() (listing, error) {
	g.flush()
	return g.all, g.err
}
