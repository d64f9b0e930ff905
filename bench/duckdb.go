package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// duckdb returns a command that runs SQL, formatted as by fmt.Sprintf.
func (b *bench) duckdb(format string, args ...any) command {
	settings := fmt.Sprintf("SET threads = %d; SET temp_directory = %s; ", cores, sqlString(b.path("duckdb-spill")))
	sql := fmt.Sprintf(format, args...)
	c := command{name: "DuckDB", args: []string{b.findDuckDB(), "-bail", "-c", settings + sql}}
	if to := regexp.MustCompile(`\bTO '(` + regexp.QuoteMeta(b.dataFolder) + `/[^']+)'`).FindStringSubmatch(sql); to != nil {
		c.result = to[1]
	}
	return c
}

func sqlString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// sqlLines is a table with a row for each line of a file, in the column "line".
// It leaves out the lines that are not UTF-8.
func sqlLines(path string) string {
	return fmt.Sprintf("read_csv(%s, columns = {'line': 'VARCHAR'}, delim = '\x01', quote = '', escape = '', "+
		"header = false, auto_detect = false, ignore_errors = true)", sqlString(path))
}

func (b *bench) findDuckDB() string {
	installed := b.path("duckdb/bin/duckdb")
	for _, program := range []string{b.duckdbPath, installed} {
		if path, err := exec.LookPath(program); err == nil {
			return path
		}
	}
	for _, installer := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(installer); err == nil {
			progressf("installing DuckDB with %s", installer)
			command{args: []string{installer, "create", "-y", "-p", b.path("duckdb"), "-c", "conda-forge", "duckdb-cli"}}.run()
			return installed
		}
	}
	failf("DuckDB is missing, and so are micromamba and conda, which could install it; set DUCKDB to its path")
	return ""
}
