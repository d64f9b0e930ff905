package words

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rankfold/rankfold/internal/fault"
)

// largestWordList keeps a corpus that is named by mistake from filling memory.
const largestWordList = 16 << 20

// Options are the flags that choose a Rule. The zero value is the default rule.
type Options struct {
	Words     string
	KeepCase  bool
	Stopwords string
}

// AddFlags declares the flags.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Words, "words", "standard", "the word `RULE`: standard, uax29, space or regex:PATTERN")
	flags.BoolVar(&o.KeepCase, "keep-case", false, "count Dog and dog apart")
	flags.StringVar(&o.Stopwords, "stopwords", "", "leave out the words in `FILE`")
}

// Rule returns the rule that the options describe.
func (o Options) Rule() (*Rule, error) {
	rule, err := parseRule(o.Words)
	if err != nil {
		return nil, err
	}
	rule.keepCase = o.KeepCase
	if o.Stopwords == "" {
		return rule, nil
	}
	list, err := readWordList(o.Stopwords)
	if err != nil {
		return nil, err
	}
	rule.stopwords = listedWords(rule, list)
	return rule, nil
}

// listedWords cuts and folds a list as the rule does text, less the comments,
// which are the lines that start with "#" and a space.
func listedWords(rule *Rule, list []byte) map[string]struct{} {
	listed := map[string]struct{}{}
	scanner := rule.NewScanner()
	for line := range bytes.FieldsFuncSeq(list, isLineEnd) {
		if bytes.HasPrefix(line, []byte("# ")) {
			continue
		}
		for word := range scanner.Words(line) {
			listed[string(word)] = struct{}{}
		}
	}
	return listed
}

func readWordList(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.File("read the stop words in", path, err)
	}
	defer func() { _ = file.Close() }()
	decoded := transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	list, err := io.ReadAll(io.LimitReader(decoded, largestWordList+1))
	switch {
	case err != nil:
		return nil, fault.File("read the stop words in", path, err)
	case len(list) > largestWordList:
		return nil, fmt.Errorf("--stopwords %s is over %d MB; it should list words, one a line", path, largestWordList>>20)
	case bytes.IndexByte(list, 0) >= 0:
		return nil, fmt.Errorf("--stopwords %s is not plain text; save it uncompressed, as UTF-8", path)
	case !utf8.Valid(list):
		return charmap.Windows1252.NewDecoder().Bytes(list)
	}
	return list, nil
}
