package mediawiki

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/base/lazy"
)

const (
	mediaNamespace    = -2
	fileNamespace     = 6
	categoryNamespace = 14
)

// canonicalNamespaces hold in every language.
var canonicalNamespaces = map[string]int{
	"media": mediaNamespace, "talk": 1, "user": 2, "user talk": 3, "project": 4, "file": fileNamespace,
	"image": fileNamespace, "mediawiki": 8, "template": 10, "help": 12, "category": categoryNamespace,
}

// site is what the start of a dump says of its wiki.
type site struct {
	namespaces map[string]int // by name, in lower case
}

var namespaceElement = lazy.Regexp(`<namespace [^>]*key=["'](-?\d+)["'][^>/]*>([^<]+)<`)

func siteOf(head []byte) site {
	s := site{maps.Clone(canonicalNamespaces)}
	for _, match := range namespaceElement().FindAllSubmatch(head, -1) {
		s.namespaces[strings.ToLower(string(match[2]))], _ = strconv.Atoi(string(match[1]))
	}
	return s
}

func (s *site) namespaceOf(title []byte) int {
	prefix, _, hasPrefix := bytes.Cut(title, []byte(":"))
	if !hasPrefix {
		return 0
	}
	return s.namespaces[strings.ToLower(strings.ReplaceAll(string(bytes.TrimSpace(prefix)), "_", " "))]
}

var (
	language       = lazy.Regexp(`^([a-z]{2,3}(-[a-z]+)*|simple):`)
	fileExtensions = []string{
		".jpg", ".jpeg", ".png", ".gif", ".svg", ".tif", ".tiff", ".webp", ".pdf", ".djvu",
		".ogg", ".oga", ".ogv", ".webm", ".mp3", ".wav", ".flac", ".mid",
	}
)

// hides reports whether a link puts a file, a category or another language on the
// page, and no words. Dumps do not list the other names that files may have.
func (s *site) hides(target []byte, hasLabel bool) bool {
	if bytes.IndexByte(target, ':') <= 0 {
		return false
	}
	switch s.namespaceOf(target) {
	case fileNamespace, categoryNamespace:
		return true
	case 0:
		isFile := slices.Contains(fileExtensions, strings.ToLower(path.Ext(string(target))))
		return isFile || !hasLabel && language().Match(target)
	}
	return false
}
