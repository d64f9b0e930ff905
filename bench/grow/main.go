// Grow makes a large corpus from a small one, with the statistics that mere
// copies lack: the vocabulary grows as size^0.66, as real text's does, and most
// long n-grams are new. In each copy after the first, words of about the same
// frequency trade places, and the rarest get a new spelling.
//
//	go run ./bench/grow -copies 8 -o DIR [-text] SEED.jsonl…
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

const (
	growth     = 0.66
	fixedWords = 100 // the most frequent words keep their places
)

// document is gaps[0], word words[0], gaps[1], …, and a last gap.
type document struct {
	source string
	gaps   []string
	words  []int32
}

type corpus struct {
	documents []document
	numbers   map[string]int32
	spellings []string
	counts    []int
	ranked    []int32 // the words, most frequent first
}

func isLetter(b byte) bool { return b >= 0x80 || b|0x20 >= 'a' && b|0x20 <= 'z' }

func read(paths []string) *corpus {
	c := &corpus{numbers: map[string]int32{}}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(err)
		for line := range bytes.Lines(data) {
			var record struct{ Source, Text string }
			check(json.Unmarshal(line, &record))
			c.add(record.Source, record.Text)
		}
	}
	slices.SortStableFunc(c.ranked, func(a, b int32) int { return cmp.Compare(c.counts[b], c.counts[a]) })
	return c
}

func (c *corpus) add(source, text string) {
	d := document{source: source}
	for at := 0; ; {
		start := at
		for start < len(text) && !isLetter(text[start]) {
			start++
		}
		d.gaps = append(d.gaps, text[at:start])
		if start == len(text) {
			break
		}
		for at = start; at < len(text) && isLetter(text[at]); {
			at++
		}
		d.words = append(d.words, c.count(text[start:at]))
	}
	c.documents = append(c.documents, d)
}

// count notes one use of a word, and returns its number.
func (c *corpus) count(word string) int32 {
	number, known := c.numbers[word]
	if !known {
		number = int32(len(c.counts))
		c.numbers[word] = number
		c.spellings = append(c.spellings, word)
		c.ranked = append(c.ranked, number)
		c.counts = append(c.counts, 0)
	}
	c.counts[number]++
	return number
}

// spell returns how copy k writes each word.
func (c *corpus) spell(k int, seed uint64) []string {
	spellings := slices.Clone(c.spellings)
	if k == 0 {
		return spellings
	}
	random, n := rand.New(rand.NewPCG(seed, uint64(k))), len(c.ranked)
	firstNew := n - int(float64(n)*(math.Pow(float64(k+1), growth)-math.Pow(float64(k), growth)))
	for from := fixedWords; from < firstNew; {
		band := c.ranked[from:min(from+from/4, firstNew)]
		for i, j := range random.Perm(len(band)) {
			spellings[band[i]] = c.spellings[band[j]]
		}
		from += len(band)
	}
	for _, id := range c.ranked[firstNew:] {
		spellings[id] += string([]byte{'a' + byte(k%26), 'a' + byte(k/26%26)})
	}
	return spellings
}

func (c *corpus) write(k int, seed uint64, folder string, plain bool) {
	name := fmt.Sprintf("%04d.jsonl", k)
	if plain {
		name = fmt.Sprintf("%04d.txt", k)
	}
	file, err := os.Create(filepath.Join(folder, name))
	check(err)
	out, spellings := bufio.NewWriterSize(file, 1<<20), c.spell(k, seed)
	records := json.NewEncoder(out)
	records.SetEscapeHTML(false)
	var text []byte
	for i, d := range c.documents {
		text = append(text[:0], d.gaps[0]...)
		for j, id := range d.words {
			text = append(append(text, spellings[id]...), d.gaps[j+1]...)
		}
		if plain {
			_, err = out.Write(append(text, "\n\n"...))
		} else {
			id := fmt.Sprintf("%d-%d", k, i)
			err = records.Encode(map[string]string{"id": id, "source": d.source, "text": string(text)})
		}
		check(err)
	}
	check(out.Flush())
	check(file.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	copies := flag.Int("copies", 8, "how many files to write")
	folder := flag.String("o", "grown", "where")
	plain := flag.Bool("text", false, "write plain text instead of JSON Lines")
	seed := flag.Uint64("seed", 1, "of the random choices")
	flag.Parse()
	c := read(flag.Args())
	check(os.MkdirAll(*folder, 0o755))
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for k := range *copies {
		group.Go(func() error {
			c.write(k, *seed, *folder, *plain)
			return nil
		})
	}
	check(group.Wait())
}
