package output

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"sync"
	"unsafe"
)

// Rows are passed to their piece about so many bytes at a time. Each such block is
// compressed alone, so it is then longer.
const (
	plainBlock      = 64 << 10
	compressedBlock = 512 << 10
)

var rowBuffers sync.Pool // of *[]byte

// style is a format in a form that is quick to test for each cell. The styles
// before jsonStyle only join cells with a separator.
type style uint8

const (
	tsvStyle style = iota
	csvStyle
	jsonStyle
	gloveStyle
	parquetStyle
)

// Rows encodes one piece of the result. Give each row's cells in the order of
// the columns, then call EndRow. It is for one goroutine. The first error is
// kept for Close, and later rows are dropped.
type Rows struct {
	buffer    []byte // each cell is followed by separator
	style     style
	separator byte
	cells     int // in the current row; counted from jsonStyle on
	rowStart  int
	blockSize int
	table     *parquetTable

	encoder *encoder
	piece   piece
	keep    func(*piece) error
	packed  []byte
	err     error
	closed  bool
}

func (e *encoder) newRows() *Rows {
	r := &Rows{encoder: e, separator: '\t', blockSize: plainBlock}
	switch e.format {
	case CSV:
		r.style, r.separator = csvStyle, ','
	case JSONLines:
		r.style, r.separator = jsonStyle, ','
	case MatrixMarket:
		r.separator = ' '
	case GloVe:
		r.style = gloveStyle
	case Parquet:
		r.style, r.table = parquetStyle, newParquetTable(e.schema.Columns)
		if e.digests {
			r.table.digest = &r.piece.Digest
		}
	}
	if e.compression != "" {
		r.blockSize = compressedBlock
	}
	if used, ok := rowBuffers.Get().(*[]byte); ok {
		r.buffer = (*used)[:0]
	}
	return r
}

// Text adds a cell of text.
func (r *Rows) Text(text []byte) {
	switch r.style {
	case tsvStyle:
		r.buffer = append(appendTSV(r.buffer, text), r.separator)
	case csvStyle:
		isGuarded := !r.encoder.rawCells && isFormula(text)
		if isGuarded {
			r.piece.Guarded++
		}
		r.buffer = append(appendCSV(r.buffer, text, isGuarded), ',')
	case jsonStyle:
		r.addJSONText(text)
	case parquetStyle:
		r.fail(r.table.addText(r.nextColumn(), text))
	case gloveStyle:
		r.fail(fmt.Errorf("GloVe's records cannot hold the text %q", string(text)))
	}
}

func (r *Rows) addJSONText(text []byte) {
	column := r.nextColumn()
	buffer := append(r.buffer, r.encoder.jsonKeys[column]...)
	buffer, isValue := r.encoder.schema.Columns[column].Kept.AppendJSON(buffer, text)
	if !isValue {
		buffer = appendJSON(buffer, text)
	}
	r.buffer = append(buffer, ',')
}

// String is Text for a string.
func (r *Rows) String(text string) { r.Text(unsafe.Slice(unsafe.StringData(text), len(text))) }

// Int adds an integer.
func (r *Rows) Int(value int64) {
	switch r.style {
	case tsvStyle, csvStyle:
		if uint64(value) < 10 { // most counts
			r.buffer = append(r.buffer, '0'+byte(value), r.separator)
		} else {
			r.buffer = append(strconv.AppendInt(r.buffer, value, 10), r.separator)
		}
	case jsonStyle:
		r.buffer = append(strconv.AppendInt(r.withKey(), value, 10), ',')
	case parquetStyle:
		r.fail(r.table.addInt(r.nextColumn(), value))
	case gloveStyle:
		if value != int64(int32(value)) {
			r.fail(fmt.Errorf("the id %d does not fit GloVe's 32 bits; use --max-vocab or --min-count", value))
		}
		r.buffer = binary.LittleEndian.AppendUint32(r.buffer, uint32(value))
	}
}

// Float adds a number. In JSON, which has no NaN or infinity, those are null.
func (r *Rows) Float(value float64) {
	switch r.style {
	case tsvStyle, csvStyle:
		r.buffer = append(r.AppendFloat(r.buffer, value), r.separator)
	case jsonStyle:
		if math.IsNaN(value) || math.IsInf(value, 0) {
			r.Null()
		} else {
			r.buffer = append(AppendFloat(r.withKey(), value), ',')
		}
	case parquetStyle:
		r.fail(r.table.addFloat(r.nextColumn(), value))
	case gloveStyle:
		r.buffer = binary.LittleEndian.AppendUint64(r.buffer, math.Float64bits(value))
	}
}

// AppendFloat appends a number as Float writes it in TSV, for Raw.
func (r *Rows) AppendFloat(to []byte, value float64) []byte {
	if r.encoder.rounds {
		value = roundForReading(value)
	}
	return AppendFloat(to, value)
}

// Null adds a cell with no value, which TSV and CSV leave empty.
func (r *Rows) Null() {
	switch r.style {
	case jsonStyle:
		r.buffer = append(r.withKey(), "null,"...)
	case parquetStyle:
		r.table.addNull(r.nextColumn())
	default:
		r.Text(nil)
	}
}

func (r *Rows) withKey() []byte { return append(r.buffer, r.encoder.jsonKeys[r.nextColumn()]...) }

// nextColumn stays within the schema; EndRow reports a row that does not.
func (r *Rows) nextColumn() int {
	r.cells++
	return min(r.cells, len(r.encoder.schema.Columns)) - 1
}

// EndRow ends the current row.
func (r *Rows) EndRow() {
	r.piece.Rows++
	if end := len(r.buffer); r.style < jsonStyle && end > r.rowStart+1 {
		r.buffer[end-1] = '\n'
	} else {
		r.endOtherRow()
	}
	r.rowStart = len(r.buffer)
	if r.rowStart >= r.blockSize {
		r.drain()
	}
}

func (r *Rows) endOtherRow() {
	switch r.style {
	case tsvStyle:
		r.buffer = append(r.buffer[:r.rowStart], '\n')
	case csvStyle: // readers skip a blank line
		r.buffer = append(r.buffer[:r.rowStart], "\"\"\n"...)
	case jsonStyle:
		if r.checkCells() {
			r.buffer = append(r.buffer[:len(r.buffer)-1], "}\n"...)
		}
	case parquetStyle:
		r.checkCells()
		r.table.rows++
		if r.table.size >= rowGroupBytes {
			r.drain()
		}
	case gloveStyle:
	}
}

// checkCells reports whether the row had a cell for each column, and fails if not.
func (r *Rows) checkCells() bool {
	cells, columns := r.cells, len(r.encoder.schema.Columns)
	r.cells = 0
	if cells != columns {
		r.fail(fmt.Errorf("a row has %d cells, but the result has %d columns", cells, columns))
	}
	return cells == columns
}

// Raw adds bytes that are encoded already, between two rows, and counts them as
// so many rows. Parquet cannot take them.
func (r *Rows) Raw(data []byte, rows int) {
	if r.style == parquetStyle {
		r.fail(fmt.Errorf("this job's result cannot be written as %s", Parquet))
	}
	r.piece.Rows += int64(rows)
	if len(r.buffer) == 0 && len(data) >= r.blockSize {
		r.store(data)
		return
	}
	r.buffer = append(r.buffer, data...)
	r.rowStart = len(r.buffer)
	if r.rowStart >= r.blockSize {
		r.drain()
	}
}

func (r *Rows) drain() {
	if r.table != nil && r.table.rows > 0 {
		var group rowGroup
		var err error
		r.buffer, group, err = r.table.appendGroup(r.buffer)
		r.piece.Groups = append(r.piece.Groups, group)
		r.fail(err)
	}
	r.store(r.buffer)
	r.buffer, r.rowStart = r.buffer[:0], 0
}

func (r *Rows) store(data []byte) {
	if r.err != nil || len(data) == 0 {
		return
	}
	if r.encoder.digests && r.table == nil {
		r.piece.Digest.add(data)
	}
	if r.encoder.compression != "" {
		r.packed = compress(r.encoder.compression, r.packed[:0], data)
		data = r.packed
	}
	r.err = r.piece.write(data)
}

func (r *Rows) fail(err error) {
	if err != nil && r.err == nil {
		r.err = err
	}
}

// Err returns the error that Close will return, so that a long loop can stop.
func (r *Rows) Err() error { return r.err }

// Close adds the piece to the result. Calling it again changes nothing.
func (r *Rows) Close() error {
	if r.closed {
		return r.err
	}
	r.drain()
	if r.err == nil && r.piece.draft != nil {
		r.err = r.piece.draft.advance(&r.piece, 0, true)
	}
	used := r.buffer
	rowBuffers.Put(&used)
	r.closed, r.buffer, r.packed, r.table = true, nil, nil, nil
	if r.err == nil {
		r.err = r.keep(&r.piece)
	}
	if r.err != nil {
		r.piece.release()
	}
	return r.err
}
