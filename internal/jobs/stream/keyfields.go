package stream

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// keySpec is one -k of KeyFieldBasedComparator or KeyFieldBasedPartitioner.
// Fields and bytes count from 1. A lastField of 0 is the end of the key, and a
// lastByte of 0 the end of the field.
type keySpec struct {
	firstField, firstByte int
	lastField, lastByte   int
	numeric, reverse      bool
}

// parseKeySpecs reads options such as "-k1,1 -k2.3,2nr". Hadoop passes over a
// word that it does not know, and so sorts by something else; that is refused.
func parseKeySpecs(options string) ([]keySpec, error) {
	syntax := regexp.MustCompile(`^-k([1-9]\d{0,5})(?:\.([1-9]\d{0,5}))?[nr]*(?:,(\d{1,6})(?:\.(\d{1,6}))?[nr]*)?$`)
	var specs []keySpec
	whole := keySpec{firstField: 1, firstByte: 1}
	words := strings.Fields(options)
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-k" && i+1 < len(words) {
			i++
			word += words[i]
		}
		numeric, reverse := strings.Contains(word, "n"), strings.Contains(word, "r")
		if word == "-n" || word == "-r" || word == "-nr" {
			whole.numeric, whole.reverse = whole.numeric || numeric, whole.reverse || reverse
			continue
		}
		match := syntax.FindStringSubmatch(word)
		if match == nil {
			return nil, fmt.Errorf("%q is not -n, -r, -nr or a key such as -k2,2nr", word)
		}
		number := func(group int) int {
			n, _ := strconv.Atoi(match[group]) // 0 if it is left out
			return n
		}
		specs = append(specs, keySpec{number(1), max(number(2), 1), number(3), number(4), numeric, reverse})
	}
	for i := range specs {
		if spec := &specs[i]; !spec.numeric && !spec.reverse {
			spec.numeric, spec.reverse = whole.numeric, whole.reverse
		}
	}
	if len(specs) == 0 && len(words) > 0 {
		return []keySpec{whole}, nil
	}
	return specs, nil
}

// cut returns the bytes of key that the spec selects, or false if they start
// past its end.
func (s keySpec) cut(key, separator []byte) ([]byte, bool) {
	start, _, found := locateField(key, separator, s.firstField)
	start += s.firstByte - 1
	if !found || start >= len(key) {
		return nil, false
	}
	end := len(key)
	if s.lastField > 0 {
		if at, length, found := locateField(key, separator, s.lastField); found && s.lastByte > 0 {
			end = min(at+s.lastByte, end)
		} else if found {
			end = min(at+length, end)
		}
	}
	return key[start:max(start, end)], true
}

// locateField measures as Hadoop does, which steps over only one byte of each
// separator. With a longer separator its later fields come out shifted, and keys
// must land in the same parts all the same.
func locateField(key, separator []byte, field int) (start, length int, found bool) {
	for {
		length = bytes.Index(key, separator)
		field--
		if length < 0 {
			return start, len(key), field == 0
		} else if field == 0 {
			return start, length, true
		}
		start, key = start+length+len(separator), key[length+1:]
	}
}
