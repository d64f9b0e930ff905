package output

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rankfold/rankfold/internal/base/fault"
)

// The formats, as --format names them.
const (
	TSV          = "tsv"
	CSV          = "csv"
	JSONLines    = "jsonl"
	Parquet      = "parquet"
	MatrixMarket = "mtx"   // cells joined by spaces; the job gives the Preamble
	GloVe        = "glove" // an Int is 32 bits and a Float 64, little-endian
)

// The compressions, as extensions.
const (
	gzipExtension = ".gz"
	zstdExtension = ".zst"
)

type encoding struct {
	format      string
	compression string // an extension, or ""
}

// FormatOf returns the format that options ask for, or why it cannot be had.
func FormatOf(options Options) (string, error) {
	chosen, err := chooseEncoding(options)
	return chosen.format, err
}

func chooseEncoding(options Options) (encoding, error) {
	name, compression := cutCompression(strings.ToLower(filepath.Base(options.Path)))
	chosen := encoding{formatOfExtension(filepath.Ext(name)), compression}
	if options.Format != "" {
		chosen.format, compression = cutCompression(strings.ToLower(options.Format))
		if compression != "" || strings.HasSuffix(options.Path, "/") {
			chosen.compression = compression
		}
	}
	known := append([]string{TSV, CSV, JSONLines, Parquet}, options.JobFormats...)
	if !slices.Contains(known, chosen.format) {
		return chosen, fault.Usagef("this job cannot write the format %q; --format takes %s",
			chosen.format, strings.Join(known, ", "))
	}
	if chosen.format == Parquet && chosen.compression != "" {
		return chosen, fault.Usagef("Parquet is compressed already, and no reader expects %s around it; leave that off",
			chosen.compression)
	}
	return chosen, nil
}

func cutCompression(name string) (rest, extension string) {
	for _, extension := range []string{gzipExtension, zstdExtension} {
		if rest, found := strings.CutSuffix(name, extension); found {
			return rest, extension
		}
	}
	return name, ""
}

func formatOfExtension(extension string) string {
	switch extension {
	case ".csv", ".jsonl", ".parquet", ".mtx", ".glove":
		return extension[1:]
	case ".ndjson", ".json":
		return JSONLines
	}
	return TSV
}

func (e encoding) hasCompanions() bool { return e.format == MatrixMarket || e.format == GloVe }

// partExtension is empty for TSV, as in Hadoop.
func (e encoding) partExtension() string {
	if e.format == TSV {
		return e.compression
	}
	return "." + e.format + e.compression
}

// withDistinctNames renames empty and repeated columns, for the formats whose
// readers find a column by its name, some in any letter case.
func withDistinctNames(columns []Column) []Column {
	columns = slices.Clone(columns)
	taken := map[string]bool{}
	for i, column := range columns {
		base := column.Name
		if base == "" {
			base = "column" + strconv.Itoa(i+1)
		}
		name := base
		for n := 2; taken[strings.ToLower(name)]; n++ {
			name = base + "_" + strconv.Itoa(n)
		}
		taken[strings.ToLower(name)], columns[i].Name = true, name
	}
	return columns
}
