package source

import (
	"fmt"
	"sync"
)

// subjectObserver can count a warning about one file once, however many ranks give it.
type subjectObserver interface {
	WarnOf(topic, subject, message string)
}

// warn gives a warning that is to count once for each file or member.
func (r *Reader) warn(topic, name string, message func() string) {
	if r.observer == nil || r.piece.Copy > 0 {
		return
	}
	if file := &r.plan.Listed[r.piece.File]; name == file.Name() && r.piece.End-r.piece.Start < file.Size {
		if _, isRepeat := r.plan.warned.LoadOrStore(warning{topic, name}, true); isRepeat {
			return
		}
		if observer, ok := r.observer.(subjectObserver); ok {
			observer.WarnOf(topic, name, message())
			return
		}
	}
	r.observer.Warn(topic, message())
}

// warnOnce is warn with a format that takes the name.
func (r *Reader) warnOnce(topic, name, format string) {
	r.warn(topic, name, func() string { return fmt.Sprintf(format, name) })
}

func (r *Reader) refuse(name string, named bool, reason Unreadable) error {
	if named {
		return fmt.Errorf("cannot read %s: %w", name, reason)
	}
	r.warn("not text", name, func() string { return fmt.Sprintf("skipped %s: %s", name, reason) })
	return nil
}

// Refuse returns the error for a part that cannot be read for the given reason
// if the user named it. Otherwise it warns that the part is skipped and returns nil.
func (p *Part) Refuse(reason Unreadable) error {
	return p.reader.refuse(p.Name, p.Named, reason)
}

// Warn gives a warning that counts once for the part's file. It is called at most
// once a part.
func (p *Part) Warn(topic string, message func() string) { p.reader.warn(topic, p.Name, message) }

// WarnOfEach passes on a warning that is to be counted every time. Only the first
// of a topic is shown, so later ones reuse its message.
func (p *Part) WarnOfEach(topic string, message func() string) {
	if p.reader.observer != nil {
		first, _ := p.reader.plan.messages.LoadOrStore(topic, sync.OnceValue(message))
		p.reader.observer.Warn(topic, first.(func() string)())
	}
}

// Repair returns text with the bytes that are not UTF-8 read as Windows-1252, and warns.
func (p *Part) Repair(text []byte) []byte {
	p.warnOfDecoding(true)
	return decodeAll(text, utf8Charset)
}

func (p *Part) warnOfDecoding(faulty bool) {
	switch {
	case p.warned:
	case faulty && p.charset.encoding == nil:
		p.warned = true
		p.reader.warnOnce("encoding", p.Name, "%s has bytes that are not UTF-8, which were read as Windows-1252; --encoding names another encoding")
	case faulty:
		p.warned = true
		p.reader.warnOnce("undecodable", p.Name, "%s has bytes that are not "+p.charset.name+", which were read as U+FFFD")
	}
}
