package record

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// Columns are the names of a table's columns. A table with no header has the
// names 1, 2, 3….
type Columns []string

// Find returns the index of the column with this name, in any letter case, or
// else with this number from 1. Its error lists the columns.
func (c Columns) Find(name string) (int, error) {
	found := c.named(name)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return 0, fault.Usagef("columns %d and %d are both called %q; give the number of the one you mean",
			found[0]+1, found[1]+1, name)
	}
	if number, err := strconv.Atoi(name); err == nil && number >= 1 && number <= len(c) {
		return number - 1, nil
	}
	return 0, fault.Usagef("there is no column %q; the columns are %s", name, c)
}

// Holds reports whether each of names is the name of a column.
func (c Columns) Holds(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return c.named(name) == nil })
}

// named returns the columns with exactly this name, or else those that differ
// only in letter case or Unicode composition.
func (c Columns) named(name string) []int {
	name = strings.Trim(name, " \t")
	folded := fold(name)
	var exact, alike []int
	for i, column := range c {
		if column == name {
			exact = append(exact, i)
		} else if fold(column) == folded {
			alike = append(alike, i)
		}
	}
	if exact != nil {
		return exact
	}
	return alike
}

func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// Match returns, for each of c, the index of the column of that name in other,
// or -1. Columns that share a name pair off in order.
func (c Columns) Match(other Columns) []int {
	order := slices.Repeat([]int{-1}, len(c))
	taken := make([]bool, len(other))
	for _, spelling := range []func(string) string{strings.Clone, fold} {
		free := map[string][]int{}
		for i, name := range other {
			if !taken[i] {
				free[spelling(name)] = append(free[spelling(name)], i)
			}
		}
		for i, name := range c {
			if same := free[spelling(name)]; order[i] < 0 && len(same) > 0 {
				order[i], taken[same[0]], free[spelling(name)] = same[0], true, same[1:]
			}
		}
	}
	return order
}

// String lists the columns for a message.
func (c Columns) String() string {
	const most = 200
	var names []string
	for _, name := range c[:min(len(c), most)] {
		names = append(names, Quote([]byte(name)))
	}
	if len(c) > most {
		names = append(names, "and "+strconv.Itoa(len(c)-most)+" more")
	}
	return strings.Join(names, ", ")
}
