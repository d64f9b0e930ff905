// Package icu finds word boundaries with the system's ICU. It loads that when it is
// first needed, so a program builds without ICU's headers and starts without its library.
package icu

import (
	"sync"
	"unicode/utf8"
)

// Variable is the environment variable that names the library's file.
const Variable = "RANKFOLD_ICU"

const (
	// Window is the most text that ICU sees at once, which bounds its memory.
	Window = 16 << 10
	// margin is the end of a window, whose boundaries wait for the text that follows.
	margin = 1 << 10
)

// Version loads the library, and returns its version or says what to install.
var Version = sync.OnceValues(load)

// Breaker finds boundaries for one goroutine.
type Breaker struct {
	iterator
	ends [Window]int32
}

// Segments yields what lies between the word boundaries of valid UTF-8, and
// reports whether yield always asked for more.
func (b *Breaker) Segments(text []byte, yield func(start, end int) bool) bool {
	for start, from := 0, 0; from < len(text); {
		to, trusted := len(text), len(text)
		if to-from > Window {
			to, trusted = runeStart(text, from+Window), runeStart(text, from+Window-margin)
		}
		for _, offset := range b.cut(text[from:to]) {
			end := from + int(offset)
			if end > trusted {
				break
			}
			if !yield(start, end) {
				return false
			}
			start = end
		}
		if start > from {
			from = start
		} else {
			from = trusted
		}
	}
	return true
}

func runeStart(text []byte, at int) int {
	for !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
