package count

import (
	"errors"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/value/wide"
)

// DocumentLimit is a number of documents, or a share of them. It can be a command-line
// flag, and its zero value is no limit.
type DocumentLimit struct {
	text string
	// A share is number ÷ whole.
	number, whole uint64
}

var percentage = regexp.MustCompile(`^\d{0,3}(\d|\.\d{1,12})%$`)

// Set reads a number such as 5, or a share such as 95%.
func (l *DocumentLimit) Set(text string) error {
	if number, err := strconv.ParseUint(text, 10, 64); err == nil {
		*l = DocumentLimit{text: text, number: number}
		return nil
	}
	if percentage.MatchString(text) {
		percent, _ := new(big.Rat).SetString(strings.TrimSuffix(text, "%"))
		*l = DocumentLimit{text, percent.Num().Uint64(), 100 * percent.Denom().Uint64()}
		if l.number <= l.whole {
			return nil
		}
	}
	return errors.New("give a number of documents such as 5, or a share up to 100% such as 95%")
}

func (l DocumentLimit) String() string { return l.text }

// Type names the flag's value in help.
func (DocumentLimit) Type() string { return "N" }

func (l DocumentLimit) isSet() bool   { return l.text != "" }
func (l DocumentLimit) isShare() bool { return l.whole > 0 }

// isBelow reports whether the limit is lower than another, whatever the corpus.
func (l DocumentLimit) isBelow(other DocumentLimit) bool {
	if !l.isSet() || !other.isSet() || l.isShare() != other.isShare() {
		return false
	}
	limit, held := l.against(other.number, other.whole)
	return limit.Less(held)
}

// against brings the limit, and so many of all the documents, to one scale.
func (l DocumentLimit) against(documents, all uint64) (limit, held wide.Uint) {
	if !l.isShare() {
		return wide.Uint{Low: l.number}, wide.Uint{Low: documents}
	}
	return wide.Product(l.number, all), wide.Product(documents, l.whole)
}

func (o *Options) limitsDocuments() bool { return o.MinDocuments.isSet() || o.MaxDocuments.isSet() }
func (o *Options) limitsByShare() bool   { return o.MinDocuments.isShare() || o.MaxDocuments.isShare() }

// allows reports whether a word that so many of all the documents hold is within the limits.
func (o *Options) allows(documents, all uint64) bool {
	if limit, held := o.MinDocuments.against(documents, all); held.Less(limit) {
		return false
	}
	limit, held := o.MaxDocuments.against(documents, all)
	return !o.MaxDocuments.isSet() || !limit.Less(held)
}
