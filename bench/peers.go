package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// The peers' names.
const (
	clickHouse  = "ClickHouse"
	duckDB      = "DuckDB"
	scikitLearn = "scikit-learn"
)

// chdb is the npm package in which its makers ship ClickHouse 26.7.
const chdb = "chdb@3.4.0"

// clickhouse returns a command that writes the result of a query as TSV.
func (b *bench) clickhouse(query, output string) command {
	installed := b.cached("chdb", func(folder string) {
		if _, err := exec.LookPath("npm"); err != nil {
			failf("npm is missing, which installs ClickHouse; install nodejs and npm, or add -skip ClickHouse")
		}
		command{args: []string{"npm", "install", "--prefix", folder, chdb}}.run()
	})
	sql := fmt.Sprintf("INSERT INTO FUNCTION file(%s, TSV) %s", sqlString(output), query)
	return command{
		name: clickHouse, folder: installed, result: output,
		args: []string{"node", "-e", "require('chdb').query(process.argv[1], 'TSV')", sql},
	}
}

// duckdb returns a command that runs SQL, formatted as by fmt.Sprintf.
func (b *bench) duckdb(format string, args ...any) command {
	settings := fmt.Sprintf("SET threads = %d; SET temp_directory = %s; ", cores, sqlString(b.path("duckdb-spill")))
	sql := fmt.Sprintf(format, args...)
	program := b.find("duckdb", []string{b.duckdbPath, "--version"}, "duckdb-cli")
	c := command{name: duckDB, args: []string{program, "-bail", "-c", settings + sql}}
	target := regexp.MustCompile(`\bTO '(` + regexp.QuoteMeta(b.dataFolder) + `/[^']+)'`)
	if to := target.FindStringSubmatch(sql); to != nil {
		c.result = to[1]
	}
	return c
}

// python returns a command that runs a script of this folder.
func (b *bench) python(script string, args ...string) command {
	const hasModules = "from importlib.util import find_spec as f; assert f('pyarrow') and f('sklearn')"
	program := b.find("python", []string{b.pythonPath, "-c", hasModules}, "pyarrow", "scikit-learn")
	return command{args: append([]string{program, filepath.Join("bench", script)}, args...)}
}

// find returns the probe's program if the probe succeeds, or else one that it
// installs from packages of conda-forge.
func (b *bench) find(program string, probe []string, packages ...string) string {
	if exec.Command(probe[0], probe[1:]...).Run() == nil {
		return probe[0]
	}
	return b.install(program, program, packages...)
}

// install returns a program of conda-forge's packages, which it keeps in a folder of the data.
func (b *bench) install(folder, program string, packages ...string) string {
	installed := b.path(filepath.Join(folder, "bin", program))
	if _, err := exec.LookPath(installed); err == nil {
		return installed
	}
	wanted := strings.Join(packages, " and ")
	for _, installer := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(installer); err == nil {
			progressf("installing %s with %s", wanted, installer)
			create := []string{installer, "create", "-y", "-p", b.path(folder), "-c", "conda-forge"}
			command{args: append(create, packages...)}.run()
			return installed
		}
	}
	failf("there is no micromamba or conda to install %s; get one, or see -help for how to name or skip a peer", wanted)
	return ""
}

func sqlString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// sqlLines is DuckDB's table with a row for each line of files, in the column "line".
// It leaves out the lines that are not UTF-8.
func sqlLines(pattern string) string {
	return fmt.Sprintf("read_csv(%s, columns = {'line': 'VARCHAR'}, delim = '\x01', quote = '', escape = '', "+
		"header = false, auto_detect = false, ignore_errors = true)", sqlString(pattern))
}
