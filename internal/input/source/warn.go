package source

import (
	"fmt"
	"sync"

	"github.com/rankfold/rankfold/internal/input/charset"
)

// warn gives a warning that is to count once for each file or member.
func (r *Reader) warn(topic, name string, message func() string) {
	if r.observer == nil || r.piece.Copy > 0 {
		return
	}
	if !r.isCut() || name != r.file.Name() {
		r.observer.Warn(topic, message())
	} else if _, isRepeat := r.cache.warned.LoadOrStore([2]string{topic, name}, true); !isRepeat {
		r.observer.WarnOf(topic, name, message())
	}
}

// warnOnce is warn with a format that takes the name.
func (r *Reader) warnOnce(topic, name, format string) {
	r.warn(topic, name, func() string { return fmt.Sprintf(format, name) })
}

// Warn gives a warning that counts once for the part's file. It is called at most
// once a part.
func (p *Part) Warn(topic string, message func() string) { p.reader.warn(topic, p.Name, message) }

// WarnOfEach passes on a warning that is to be counted every time. Only the first
// of a topic is shown, so later ones reuse its message.
func (p *Part) WarnOfEach(topic string, message func() string) {
	if p.reader.observer != nil {
		first, _ := p.reader.cache.messages.LoadOrStore(topic, sync.OnceValue(message))
		p.reader.observer.Warn(topic, first.(func() string)())
	}
}

// Repair returns text with the bytes that are not UTF-8 read as Windows-1252, and warns.
func (p *Part) Repair(text []byte) []byte {
	p.warnOfDecoding(true)
	return charset.UTF8.Decode(text)
}

func (p *Part) warnOfDecoding(faulty bool) {
	switch {
	case p.warned:
	case faulty && p.charset.IsUTF8():
		p.warned = true
		p.reader.warnOnce("encoding", p.Name,
			"%s has bytes that are not UTF-8, which were read as Windows-1252; --encoding names another encoding")
	case faulty:
		p.warned = true
		p.reader.warnOnce("undecodable", p.Name,
			"%s has bytes that are not "+p.charset.Name+", which were read as U+FFFD")
	}
}
