package mapreduce

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/rankfold/rankfold/internal/base/parallel"
	"github.com/rankfold/rankfold/internal/engine"
	"github.com/rankfold/rankfold/internal/output"
	"github.com/rankfold/rankfold/internal/value/codec"
)

// Column is the name and type of one cell of every row.
type Column struct{ column output.Column }

// Text returns a column of text.
func Text(name string) Column { return Column{output.Column{Name: name, Type: output.Text}} }

// Int returns a column of integers.
func Int(name string) Column { return Column{output.Column{Name: name, Type: output.Int}} }

// Float returns a column of numbers.
func Float(name string) Column { return Column{output.Column{Name: name, Type: output.Float}} }

// Named returns a column of the same type with another name.
func (c Column) Named(name string) Column {
	c.column.Name = name
	return c
}

func schemaOf(columns []Column, noHeader bool) (output.Schema, error) {
	schema := output.Schema{Header: !noHeader}
	if len(columns) == 0 {
		return schema, errors.New("a job that writes its own rows needs Columns to describe them")
	}
	for _, c := range columns {
		schema.Columns = append(schema.Columns, c.column)
	}
	return schema, nil
}

// Rows writes the result, in whichever format the user chose. Call [Rows.Row],
// or add a cell for each column and then call [Rows.End]. A failure to write
// ends the job.
type Rows struct {
	to      *output.Rows
	columns int
	added   int // cells in the current row

	// A map-only job's rows pass through the engine as records, so that they can
	// be checkpointed. There, a cell is one of the tags below and then its bytes.
	keeper *engine.Task
	cells  []byte
}

const (
	endTag = iota
	nullTag
	intTag
	floatTag
	textTag // plus the length

	keptBytes = 8 << 10
)

// Row writes a whole row. A cell may be a string, []byte, integer, float, bool,
// time.Time or nil.
func (r *Rows) Row(cells ...any) {
	for _, cell := range cells {
		switch cell := cell.(type) {
		case nil:
			r.Null()
		case string:
			r.Text(cell)
		case []byte:
			r.Bytes(cell)
		case int:
			r.Int(int64(cell))
		case int64:
			r.Int(cell)
		case float64:
			r.Float(cell)
		case time.Time:
			var text [len(time.RFC3339Nano)]byte
			r.Bytes(cell.AppendFormat(text[:0], time.RFC3339Nano))
		default:
			r.uncommon(reflect.ValueOf(cell))
		}
	}
	r.End()
}

func (r *Rows) uncommon(cell reflect.Value) {
	switch {
	case cell.CanInt():
		r.Int(cell.Int())
	case cell.CanUint() && cell.Uint() <= math.MaxInt64:
		r.Int(int64(cell.Uint()))
	case cell.Kind() == reflect.Float32:
		r.Float(codec.Widen(float32(cell.Float())))
	case cell.CanFloat():
		r.Float(cell.Float())
	case cell.Kind() == reflect.Bool:
		r.Text(strconv.FormatBool(cell.Bool()))
	case cell.Kind() == reflect.String:
		r.Text(cell.String())
	default:
		panic(fmt.Sprintf("Row cannot write this %v; make it a string", cell.Type()))
	}
}

// Text adds a cell of text.
func (r *Rows) Text(text string) { r.Bytes(codec.Text(&text)) }

// Bytes adds a cell of text.
func (r *Rows) Bytes(text []byte) {
	r.added++
	if r.to != nil {
		r.to.Text(text)
	} else {
		r.cells = append(binary.AppendUvarint(r.cells, textTag+uint64(len(text))), text...)
	}
}

// Int adds an integer.
func (r *Rows) Int(n int64) {
	r.added++
	if r.to != nil {
		r.to.Int(n)
	} else {
		r.cells = binary.AppendVarint(append(r.cells, intTag), n)
	}
}

// Float adds a number.
func (r *Rows) Float(x float64) {
	r.added++
	if r.to != nil {
		r.to.Float(x)
	} else {
		r.cells = binary.LittleEndian.AppendUint64(append(r.cells, floatTag), math.Float64bits(x))
	}
}

// Null adds a cell with no value, in a column of any type.
func (r *Rows) Null() {
	r.added++
	if r.to != nil {
		r.to.Null()
	} else {
		r.cells = append(r.cells, nullTag)
	}
}

// End ends the row.
func (r *Rows) End() {
	if r.added != r.columns {
		panic(parallel.Stop{Err: fmt.Errorf("a row has %d cells, but the job has %d Columns", r.added, r.columns)})
	}
	r.added = 0
	if r.to != nil {
		r.to.EndRow()
		return
	}
	r.cells = append(r.cells, endTag)
	if len(r.cells) >= keptBytes {
		r.keep()
	}
}

func (r *Rows) checkEnded() error {
	if r.added != 0 {
		return errors.New("a row was left unfinished; call End after its last cell")
	}
	return nil
}

// keep hands the cells so far to the engine.
func (r *Rows) keep() {
	if len(r.cells) > 0 {
		r.keeper.Emit(nil, r.cells)
	}
	r.cells = r.cells[:0]
}

func replay(cells []byte, to *output.Rows) {
	for len(cells) > 0 {
		tag, size := binary.Uvarint(cells)
		cells = cells[size:]
		switch tag {
		case endTag:
			to.EndRow()
		case nullTag:
			to.Null()
		case intTag:
			n, size := binary.Varint(cells)
			to.Int(n)
			cells = cells[size:]
		case floatTag:
			to.Float(math.Float64frombits(binary.LittleEndian.Uint64(cells)))
			cells = cells[8:]
		default:
			to.Text(cells[:tag-textTag])
			cells = cells[tag-textTag:]
		}
	}
}
