package merge

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/input"
	"github.com/rankfold/rankfold/internal/input/record"
	"github.com/rankfold/rankfold/internal/jobs/internal/wordcount"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
	"github.com/rankfold/rankfold/internal/value/decimal"
)

type mapper struct {
	*merging
	task   *engine.Task
	reader *input.TableReader

	// Results are mostly sorted, and the rows that rise need no sort.
	rising  *engine.RunWriter
	highest []byte

	file      string
	isGuarded bool

	groupName  []byte
	groupEnd   int // in key; 0 before the first row
	key, value []byte
}

func (m *merging) newMapper(t *engine.Task) (engine.Mapper, error) {
	var skipped func(error)
	if m.input.Table.SkipBadRows {
		skipped = func(err error) { t.Warn("bad row", "skipped "+err.Error()) }
	}
	return &mapper{merging: m, task: t, reader: m.table.NewReader(t.Memory(), t, skipped), rising: t.NewRun()}, nil
}

func (m *mapper) Map(split int) error {
	defer m.rising.Close()
	m.highest = m.highest[:0]
	return m.reader.Read(split, m.add)
}

func (m *mapper) add(row *record.Row) error {
	if row.File != m.file {
		m.file, m.isGuarded = row.File, m.guarded[row.File]
	}
	m.value = m.value[:0]
	for column := m.labels; column < len(m.places); column++ {
		amount, err := m.amount(row, column)
		if err != nil {
			return err
		}
		m.value = wordcount.AppendAmount(m.value, amount)
	}
	for column, place := range m.places[:m.labels] {
		if row.IsNull(place) {
			return row.Errorf("the row has no %s", m.columns[column])
		}
	}
	var group []byte
	if m.labels > 1 {
		group = m.label(row, 0)
	}
	m.startKey(group)
	if m.hasTotals() {
		m.task.Emit(m.key, m.value)
	}
	m.key = codec.AppendText(m.key, m.label(row, m.labels-1))
	if bytes.Compare(m.key, m.highest) > 0 {
		m.rising.Add(m.key, m.value)
		m.highest = append(m.highest[:0], m.key...)
	} else {
		m.task.EmitRare(m.key, m.value)
	}
	if row.Ahead > 0 {
		return nil
	}
	return m.task.Err()
}

func (m *mapper) label(row *record.Row, column int) []byte {
	if m.isGuarded {
		return output.Unguard(row.Cell(m.places[column]))
	}
	return row.Cell(m.places[column])
}

// startKey leaves in key only the group, which is mostly that of the row before.
func (m *mapper) startKey(group []byte) {
	switch {
	case m.groupEnd > 0 && bytes.Equal(group, m.groupName):
		m.key = m.key[:m.groupEnd]
		return
	case m.hasGroupField():
		m.key = m.groups.AppendKey(m.key[:0], &input.Document{Group: group, GroupMark: decimal.Point})
	default:
		m.key = codec.AppendText(m.key[:0], group)
	}
	m.groupName, m.groupEnd = append(m.groupName[:0], group...), len(m.key)
}

func (m *mapper) amount(row *record.Row, column int) (uint64, error) {
	cell := row.Trimmed(m.places[column])
	amount, err := strconv.ParseUint(string(cell), 10, 63)
	if err == nil {
		return amount, nil
	}
	if _, err := strconv.ParseFloat(string(cell), 64); err != nil {
		return 0, row.Errorf("the %s %s is no number", m.columns[column], record.Quote(cell))
	}
	// This is no bad row, since the others of such a result are no counts either.
	return 0, fmt.Errorf("%s: the %s %s is no whole count; fractions such as rates, weights and measures "+
		"do not add up, so count the inputs again without them", row.Where(), m.columns[column], record.Quote(cell))
}

func (*mapper) Flush() error { return nil }

func (m *mapper) Close() { m.reader.Close() }
