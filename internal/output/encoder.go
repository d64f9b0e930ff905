package output

// encoder is all that decides the bytes of a result.
type encoder struct {
	encoding
	schema   Schema
	jsonKeys []string
	rawCells bool
	digests  bool
	rounds   bool // a person reads the rows
}

// head returns the bytes that a file has before its pieces.
func (e *encoder) head(rows int64, empty bool) []byte {
	if e.format == Parquet {
		return []byte(parquetMagic)
	}
	if text := e.headText(rows); len(text) > 0 || empty { // an empty file is not valid gzip
		return compress(e.compression, nil, text)
	}
	return nil
}

func (e *encoder) headText(rows int64) []byte {
	if e.schema.Preamble != nil {
		return e.schema.Preamble(rows)
	}
	hasHeader := e.format == CSV || e.format == TSV && e.schema.Header
	if !hasHeader || len(e.schema.Columns) == 0 {
		return nil
	}
	header := e.newRows()
	for _, column := range e.schema.Columns {
		header.String(column.Name)
	}
	return append(header.buffer[:len(header.buffer)-1], '\n')
}
